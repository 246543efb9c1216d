"""Times as they are stored."""

from datetime import UTC, datetime


def now() -> str:
    """The current time, written as oh-my-experience writes times."""
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
