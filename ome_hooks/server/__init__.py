"""The HTTP API behind `ome serve`."""
