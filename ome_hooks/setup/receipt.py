"""What `ome init` found and made in one host's folder, so that `ome uninstall` can undo exactly that."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from ome_hooks.errors import OmeError, other_version
from ome_hooks.files import make_untracked, read_json_object, write_json

VERSION = 1


def folder(home: Path) -> Path:
    """Private and ignored by Git: settings can hold keys, and people keep these folders in repositories."""
    return home / "ome-hooks"


def path(home: Path) -> Path:
    return folder(home) / "receipt.json"


@dataclass
class Receipt:
    """Paths are relative to the host's folder, so that a home can be moved or copied."""

    version: int = VERSION
    #: Each settings file before we first changed it, a character for each byte; None if there was none.
    originals: dict[str, str | None] = field(default_factory=dict)
    #: The SHA-256 of each whole file that we wrote.
    digests: dict[str, str] = field(default_factory=dict)
    #: The folders that we made.
    folders: list[str] = field(default_factory=list)

    @classmethod
    def load(cls, home: Path) -> Self:
        stored = read_json_object(path(home))
        if stored.get("version", VERSION) != VERSION:
            raise other_version(path(home), stored["version"], VERSION)
        blank = asdict(cls())
        if any(type(value) is not type(blank.get(key)) or value is None for key, value in stored.items()):
            raise OmeError(f"{path(home)} is damaged. Delete it and run `ome init` again.")
        return cls(**stored)

    def save(self, home: Path) -> None:
        make_untracked(folder(home))
        write_json(path(home), asdict(self), 0o600)

    def original(self, name: str) -> bytes | None:
        text = self.originals.get(name)
        return None if text is None else text.encode("latin-1")
