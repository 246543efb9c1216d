"""Cards as Markdown files, and the folders that hold them."""
