"""`config.json` as it is stored. Nothing is validated here, so reading or recording a key needs no pydantic."""

import os
from typing import Any

from ome_hooks.clock import now
from ome_hooks.errors import other_version
from ome_hooks.files import make_untracked, read_json_object, write_json
from ome_hooks.locations import CONFIG_FILE

VERSION = 1


def stored(data_dir: str) -> dict[str, Any]:
    """The file as it is, with the keys that oh-my-experience insists on filled in."""
    path = os.path.join(data_dir, CONFIG_FILE)
    required = {"version": VERSION, "dataDir": data_dir, "privacy": {}, "codex": {"sessionsDir": None}}
    config = required | {"createdAt": now(), "updatedAt": now()} | read_json_object(path)
    if str(config["version"]) not in (str(VERSION), f"{VERSION}.0"):
        raise other_version(path, config["version"], VERSION)
    return config


def with_value(section: object, key: str, value: object) -> dict[str, Any]:
    """A copy with one dotted key replaced. All other keys stay, unknown ones too."""
    kept = section if isinstance(section, dict) else {}
    name, _, rest = key.partition(".")
    return kept | {name: with_value(kept.get(name), rest, value) if rest else value}


def store(folder: str, key: str, value: object) -> None:
    """A file that would not change is left alone, since after any write the settings are compiled again."""
    path = os.path.join(folder, CONFIG_FILE)
    if with_value(stored(folder), key, value) == read_json_object(path):
        return
    from filelock import FileLock  # slow to import, and reading needs no lock

    make_untracked(os.path.join(folder, "indexes"))
    with FileLock(os.path.join(folder, "indexes", "config.lock")):
        write_json(path, with_value(stored(folder), key, value) | {"updatedAt": now()})
