"""How things stand, from the rollup and the hosts' settings alone: no host is started and no journal is searched."""

from heapq import nlargest
from typing import Any

from ome_hooks.api.statistics import card_row, date_of
from ome_hooks.errors import OmeError
from ome_hooks.hosts import HOSTS
from ome_hooks.setup import installation
from ome_hooks.usage import ledger
from ome_hooks.usage.rollup import COUNTERS
from ome_hooks.workspace import Workspace

Json = dict[str, Any]


def connections(workspace: Workspace) -> list[Json]:
    """Each host's `state` (connected, waiting, broken, not registered or not found), `lastDay` and `nextStep`."""
    found = installation.found_hosts()
    return [_connection(name, name in found, _last_day(workspace, name)) for name in HOSTS]


def helpfulness(workspace: Workspace, provider: str | None = None, most: int = 8) -> Json:
    """Since the beginning: the row of `all` cards together, and those of the most recalled `cards`.

    A card that is active here has its `title` and `scope`.
    """
    counted = ledger.read(workspace.data_dir, lambda book: book.sums("cards", "card"), host=provider)
    total = {name: sum(counts[name] for counts in counted.values()) for name in COUNTERS["cards"][1]}
    keys = nlargest(most, counted, key=lambda key: counted[key]["recalls"])

    def named() -> dict[str, Json]:
        found = {}
        for library in workspace.libraries:
            ids = [key.rpartition("/")[2] for key in keys if key.rpartition("/")[0] == library.identity]
            if ids and (index := workspace.index(library)):
                for card in index.candidates(filter(None, map(index.ids().get, ids))):
                    found[card.key] = {"title": card.profile["title"], "scope": library.scope}
        return found

    names = workspace.healed(named)
    rows = [card_row(key, counted[key], "") | names.get(key, {"title": None, "scope": None}) for key in keys]
    return {"ok": True, "all": card_row("", total, ""), "cards": rows}


def projects(workspace: Workspace) -> list[str]:
    """The key of every project that has counts, and "" for prompts typed outside any."""
    return sorted(ledger.read(workspace.data_dir, lambda book: book.sums("activity", "project")))


def card_rows(workspace: Workspace, keys: list[str]) -> dict[str, Json]:
    """The statistics of a few cards, by their keys. One that has no counts is left out."""

    def look(book: ledger.Ledger) -> dict[str, Json]:
        return {key: card_row(key, row, "") for key in keys if (row := book.sums("cards", "card", key).get(key))}

    return ledger.read(workspace.data_dir, look)


def _last_day(workspace: Workspace, host: str) -> str | None:
    daily = ledger.read(workspace.data_dir, lambda book: book.sums("activity", "day"), host=host)
    day = max((day for day, counts in daily.items() if counts["prompts"]), default=None)
    return date_of(day) if day else None


def _connection(name: str, found: bool, last_day: str | None) -> Json:
    host, register = installation.host_setup(name), f"Run `ome init --provider {name}`."

    def state() -> tuple[str, str]:
        if not host.commands():
            if last_day:
                return "not registered", f"That is right if it has the marketplace plugin. Otherwise: {register}"
            return ("not registered", register) if found else ("not found", "It is not installed on this machine.")
        findings, trust = host.inspect()
        if errors := [finding for finding in findings if finding.level == "error"]:
            return "broken", f"{errors[0].message} {errors[0].fix}"
        return ("connected", "") if last_day and trust not in ("untrusted", "modified") else ("waiting", host.NEXT_STEP)

    try:
        found_state, step = state()
    except (OmeError, OSError) as error:
        found_state, step = "broken", f"{error} Run `ome doctor`."
    return {"provider": name, "name": host.TITLE, "state": found_state, "lastDay": last_day, "nextStep": step}
