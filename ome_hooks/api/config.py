"""Reading and changing settings."""

import os
from typing import Any

from ome_hooks import config_file, locations
from ome_hooks.errors import OmeError, unknown
from ome_hooks.files import parse_json
from ome_hooks.workspace import Workspace


def effective(workspace: Workspace) -> dict[str, Any]:
    """The stored file, with every setting that it leaves out at its default."""
    config = config_file.stored(workspace.data_dir) | {"dataDir": workspace.data_dir}
    for key, value in workspace.settings.items():
        config = config_file.with_value(config, key, value)
    return config


def value_of(workspace: Workspace, key: str) -> Any:
    value: Any = effective(workspace)
    for name in key.split("."):
        if not isinstance(value, dict) or name not in value:
            raise unknown("setting", key, workspace.settings)
        value = value[name]
    return value


def change(workspace: Workspace, key: str, typed: str, write: bool) -> dict[str, Any]:
    """Set one key to a value as it is typed on a command line. A wrong value in the file can be mended this way."""
    from ome_hooks import settings  # it brings pydantic, which would triple the time of reading

    if key == "dataDir":
        previous, new = workspace.data_dir, locations.absolute(typed)
        if write:
            point_to(new)
    else:
        new = settings.checked(key, parse_json(typed.encode(), key) if key == "context.assembly" else typed)
        if key == "context.assembly" and new is not None:
            from ome_hooks.context.request import Assembly

            Assembly.parse(new, key)
        previous = settings.value_in(config_file.stored(workspace.data_dir), key)
        if write:
            config_file.store(workspace.data_dir, key, new)
    diff = [{"key": key, "previous": previous, "next": new}] if previous != new else []
    return {"ok": True, "changed": write and bool(diff), "key": key, "previous": previous, "next": new, "diff": diff}


def point_to(data_dir: str) -> None:
    """Make `data_dir` the library that every `ome` finds, whatever its environment. No card is moved."""
    if os.path.exists(data_dir) and not os.path.isdir(data_dir):
        raise OmeError(f"{data_dir} is not a folder.")
    for folder in dict.fromkeys([data_dir, locations.config_home()]):
        config_file.store(folder, "dataDir", data_dir)
