"""One folder for each host, holding all that is particular to it. `ome_hooks.hosts` loads them by name."""
