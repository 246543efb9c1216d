"""Registering with the hosts, and removing that again."""

import os
import shlex
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ome_hooks import config_file, locations
from ome_hooks.api import config, indexing, libraries
from ome_hooks.errors import OmeError
from ome_hooks.files import write_atomic
from ome_hooks.hook import HOST_TIMEOUT_SECONDS
from ome_hooks.hosts import HOSTS
from ome_hooks.library.folders import ACTIVE, STATUSES, cards_folder
from ome_hooks.registration import Launcher
from ome_hooks.setup import host_checks, installation, receipt
from ome_hooks.setup.installation import host_setup
from ome_hooks.setup.plan import Plan, Removal
from ome_hooks.workspace import Workspace


def init(
    workspace: Workspace,
    providers: Sequence[str] = (),
    *,
    hooks: bool = True,
    examples: bool = False,
    point: bool = False,
    dry_run: bool = False,
    progress: Callable[[int, int], None] | None = None,
) -> dict[str, Any]:
    """Register with the named hosts, or with those found. A file that cannot be read stops it before any change.

    `point` makes the workspace's library the one that every `ome` finds from now on. Without it, the library that a
    replaced hook of oh-my-experience names is adopted, unless ours is in use.
    """
    from ome_hooks import settings  # it brings pydantic, which `uninstall` has no need of

    names = installation.named_hosts(providers) or installation.found_hosts()
    plans = {name: registration(name) for name in names if hooks}
    displaced = _displaced_libraries(list(plans), workspace.data_dir)
    if not point and len(displaced) == 1 and _can_adopt(displaced[0], workspace.data_dir):
        workspace, point = Workspace(displaced.pop(), workspace.cwd), True
    if os.path.exists(workspace.data_dir) and not os.path.isdir(workspace.data_dir):
        raise OmeError(f"{workspace.data_dir} is not a folder.")
    settings.load(workspace.data_dir)
    cards = _missing_examples(workspace) if examples else {}
    report = {"ok": True, "dryRun": dry_run, "dataDir": workspace.data_dir, "examples": sorted(cards)}
    warnings: list[str] = []
    if not dry_run:
        libraries.lay_out(workspace.global_library)
        config_file.store(workspace.data_dir, "dataDir", workspace.data_dir)
        if point:
            config.point_to(workspace.data_dir)
        for name, content in cards.items():
            write_atomic(workspace.global_library.path(ACTIVE, name), content)
        built = indexing.build(workspace, progress)  # before any hook is registered, so that none meets a cold cache
        report["cards"], warnings = built["cards"], built["warnings"]
        for name, plan in plans.items():
            plan.apply()
            config_file.store(workspace.data_dir, f"hooks.providers.{name}.enabled", True)
        _ = Workspace(workspace.data_dir).settings  # recording the hosts has outdated the compiled settings
    warnings += [f"{found.message} {found.fix}" for found in host_checks.on_path(installation.program())]
    warnings += [
        f"The former hook read the library {folder}, and ours reads {workspace.data_dir}. "
        f"To use the former, run `ome init --data-dir {shlex.quote(folder)}`."
        for folder in displaced
    ]
    hosts = [_described(name, plan) | {"nextStep": host_setup(name).NEXT_STEP} for name, plan in plans.items()]
    return report | {"hosts": hosts, "warnings": warnings}


def uninstall(workspace: Workspace, providers: Sequence[str] = (), dry_run: bool = False) -> dict[str, Any]:
    """Take out what `init` put into the hosts. The libraries stay; the cache goes with the last host."""
    names = installation.named_hosts(providers or ["all"])
    plans = {name: plan for name in names if (plan := _removal(name))}
    if not dry_run:
        for name, plan in plans.items():
            plan.apply()
            if plan.changes and os.path.isdir(workspace.data_dir):
                with suppress(OmeError):  # this only records; broken settings must not keep a hook installed
                    config_file.store(workspace.data_dir, f"hooks.providers.{name}.enabled", False)
        if not any(map(_has_receipt, HOSTS)):
            _remove_cache(Path(workspace.cache.folder))
    return {
        "ok": True,
        "dryRun": dry_run,
        "hosts": [_described(name, plan) for name, plan in plans.items() if plan.changes or plan.notes],
        "library": {"kept": True, "path": workspace.data_dir},
        "program": installation.program(),
    }


def registration(name: str) -> Plan:
    def schemas() -> object:
        from ome_hooks.api import tools

        return {"ok": True, "tools": tools.described()}

    return installation.registration(host_setup(name), _launcher(), schemas)


def _launcher() -> Launcher:
    return Launcher(installation.program(), HOST_TIMEOUT_SECONDS)


def _displaced_libraries(hosts: list[str], ours: str) -> list[str]:
    """The other libraries that the hooks which ours replace have on their command lines."""
    entries = [entry for name in hosts for entry in host_setup(name).entries(_launcher())]
    named = {os.path.expanduser(os.path.expandvars(one)) for entry in entries for one in entry.displaced_libraries()}
    return sorted({os.path.normpath(one) for one in named if os.path.realpath(one) != os.path.realpath(ours)})


def _can_adopt(former: str, ours: str) -> bool:
    """Ours must be the default one, which nobody chose, and hold no card or record."""
    is_default = ours == locations.config_home() and not locations.named_by_environment()
    return is_default and os.path.isabs(former) and os.path.isdir(former) and not any(Path(ours).rglob("*.md"))


def _removal(name: str) -> Plan | None:
    host = host_setup(name)
    try:
        return Removal(host.home(), host.entries(_launcher()))
    except OmeError:
        if _has_receipt(name):
            raise
        return None  # a host that we never touched, whose broken file is no reason to stop


def _remove_cache(folder: Path) -> None:
    """Earlier versions left theirs beside it."""
    for ours in {folder, *(lexicon.parent for lexicon in folder.parent.glob("*/lexicon.db"))}:
        shutil.rmtree(ours, ignore_errors=True)
    with suppress(OSError):
        folder.parent.rmdir()


def _has_receipt(name: str) -> bool:
    return receipt.path(host_setup(name).home()).exists()


def _described(name: str, plan: Plan) -> dict[str, Any]:
    changes = [{"path": str(path), "what": what} for path, what in plan.changes.items()]
    return {"provider": name, "name": host_setup(name).TITLE, "changes": changes, "notes": plan.notes}


def _missing_examples(workspace: Workspace) -> dict[str, bytes]:
    """One that the user has edited or archived is not missing."""
    library = workspace.global_library
    return {
        name: content
        for name, content in installation.example_cards().items()
        if not any(os.path.lexists(library.path(cards_folder(status), name)) for status in STATUSES)
    }
