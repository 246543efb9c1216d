"""Where the global library is: the same places, in the same order, as oh-my-experience."""

from __future__ import annotations

import os

from ome_hooks.errors import OmeError
from ome_hooks.files import read_json_object

LIBRARY_FOLDER = ".oh-my-experience"
CONFIG_FILE = "config.json"


def absolute(path: str | os.PathLike[str]) -> str:
    return os.path.abspath(os.path.expanduser(path))


def config_home() -> str:
    chosen = os.environ.get("OH_MY_EXPERIENCE_CONFIG_HOME") or os.environ.get("OME_CONFIG_HOME")
    return absolute(chosen or f"~/{LIBRARY_FOLDER}")


def named_by_environment() -> str | None:
    return os.environ.get("OH_MY_EXPERIENCE_DATA_DIR") or os.environ.get("OME_HOME")


def data_dir(given: str | os.PathLike[str] | None = None) -> str:
    chosen = given or named_by_environment()
    if chosen:
        return absolute(chosen)
    home = config_home()
    pointer = read_json_object(os.path.join(home, CONFIG_FILE)).get("dataDir")
    # A relative pointer starts at the config home, since hooks run in any folder.
    return absolute(os.path.join(home, os.path.expanduser(pointer))) if isinstance(pointer, str) else home


def data_dir_or_home(given: str | None) -> str:
    """For what must go on even when the settings that could point elsewhere cannot be read."""
    try:
        return data_dir(given)
    except OmeError:
        return config_home()
