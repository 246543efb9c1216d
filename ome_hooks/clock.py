"""Times as they are stored."""

import os
from datetime import UTC, datetime


def now() -> str:
    """The current time, written as oh-my-experience writes times."""
    return _written(datetime.now(UTC))


def modified(path: str) -> str:
    """When a file last changed. One that has just gone changed now."""
    try:
        return _written(datetime.fromtimestamp(os.path.getmtime(path), UTC))
    except FileNotFoundError:
        return now()


def _written(moment: datetime) -> str:
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
