"""The text that a model receives. No I/O."""
