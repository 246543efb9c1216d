"""Everything compiled ahead of a prompt. `cache`, `reader` and `lexicon` are warm; the builders are cold."""
