"""The operations that the command line, the servers and Python callers share, one module a subject."""
