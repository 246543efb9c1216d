"""Checking that the hosts reach us and that the libraries are sound."""

from collections.abc import Sequence
from typing import Any

from ome_hooks.errors import OmeError
from ome_hooks.hook import HOST_TIMEOUT_SECONDS, LONGEST_DEADLINE_MS
from ome_hooks.hosts import HOSTS
from ome_hooks.registration import hook_arguments
from ome_hooks.setup import host_checks, installation, library_checks, trial
from ome_hooks.workspace import Workspace


def hook_status(workspace: Workspace, providers: Sequence[str] = ()) -> dict[str, Any]:
    """What is registered and when it last fired. Nothing is run."""
    names = installation.named_hosts(providers or ["all"])
    fired = host_checks.last_fired(workspace.data_dir, names)
    return {"ok": True, "hosts": [host_checks.status(name, fired.get(name)) for name in names]}


def try_hook(workspace: Workspace) -> dict[str, Any]:
    """Run the installed hook on an example card, which does not enter the user's library."""
    try:
        done = trial.run(workspace, [installation.program(), *hook_arguments(HOSTS[0])], HOST_TIMEOUT_SECONDS)
    except OmeError as error:
        raise OmeError(f"The hook {error}.") from None
    return {"ok": True, "prompt": trial.PROMPT, "additionalContext": done.context, "durationMs": done.milliseconds}


def doctor(workspace: Workspace) -> dict[str, Any]:
    from ome_hooks.api.setup import registration  # it brings pydantic, which would double `hook_status`'s time

    cards, findings = library_checks.check(workspace, LONGEST_DEADLINE_MS)
    findings += host_checks.on_path(installation.program())
    names = installation.found_hosts()
    fired = host_checks.last_fired(workspace.data_dir, names)
    hosts = []
    for name in names:
        state, found = host_checks.check(workspace, name, fired.get(name), registration, HOST_TIMEOUT_SECONDS)
        hosts.append(state)
        findings += found
    if not names:
        findings.append(host_checks.NO_HOST)

    def of(level: str) -> list[str]:
        return [f"{found.message} {found.fix}" for found in findings if found.level == level]

    checked = {"dataDir": workspace.data_dir, "program": installation.program(), "experiences": cards, "hosts": hosts}
    return {"ok": not of("error"), "errors": of("error"), "warnings": of("warning"), "checked": checked}
