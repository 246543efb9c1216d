"""Making cards and keeping them good."""
