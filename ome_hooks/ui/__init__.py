"""The local pages behind `ome ui`."""
