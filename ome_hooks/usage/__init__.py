"""What was shown and what was used."""
