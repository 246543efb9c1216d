"""Registering with the hosts, and checking that it worked."""
