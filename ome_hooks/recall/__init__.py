"""From a prompt and compiled cards to a selection. No I/O."""
