"""The one error that users see."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from typing import Any


class OmeError(Exception):
    """Something that the user can put right. The message is one line: what failed, why, and what to do."""

    def __init__(self, message: str, code: str = "invalid_input", details: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.details = details


def invalid(subject: str, problems: Iterable[Mapping[str, Any]]) -> OmeError:
    """Name each field of pydantic's `problems` without repeating its value, which may be a secret."""
    causes = [
        f"{'.'.join(map(str, problem['loc']))}: ".removeprefix(": ") + problem["msg"].removeprefix("Value error, ")
        for problem in problems
    ]
    return OmeError(f"{subject}: {'; '.join(causes)}")


def unknown(kind: str, name: str, known: Iterable[str]) -> OmeError:
    """Say that `name` does not exist, and offer the nearest names that do."""
    from difflib import get_close_matches

    names = sorted(known)
    near = [other for other in names if name and name in other][:3] or get_close_matches(name, names, cutoff=0.5)
    hint = f" Did you mean {', '.join(near)}?" if near else ""
    return OmeError(f"There is no {kind} {name!r}.{hint}", "not_found")


def other_version(path: object, found: object, known: int) -> OmeError:
    """Refuse a stored file of a format that this ome does not know."""
    return OmeError(f"{path} has version {found}, and this ome reads {known}. Upgrade ome.")
