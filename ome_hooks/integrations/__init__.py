"""Context for agent frameworks, each an extra."""
