"""One module for each `ome` command, named after it, with a Typer `app`. Only the one called is imported."""
