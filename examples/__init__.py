"""Example cards, laid out as a library. `ome init --examples` copies them."""
