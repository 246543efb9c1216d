"""What was shown, what was used, and what it cost. Beside every rate, `denominators` has what it was divided by.

`days` counts back from today in UTC, and `provider` names one host. Without them, all is counted.
"""

import time
from collections import Counter
from collections.abc import Iterable
from typing import Any

from ome_hooks import hosts
from ome_hooks.errors import OmeError
from ome_hooks.usage import DAY, ledger
from ome_hooks.usage.ledger import Counts, Ledger
from ome_hooks.usage.rollup import COUNTERS
from ome_hooks.workspace import Workspace

Json = dict[str, Any]

_LONGEST_SERIES = 366
_DAILY = ("prompts", "abstained", "shown", "used", "ignored")
_UNUSED = dict.fromkeys(COUNTERS["cards"][1], 0)
_IDLE = dict.fromkeys(COUNTERS["activity"][1], 0)


def stats(workspace: Workspace, days: int | None = None, provider: str | None = None) -> Json:
    """`overview`, with `cards`."""
    _check(days, provider)
    return ledger.read(
        workspace.data_dir,
        lambda book: _overview(book, days, provider) | {"cards": _cards(workspace, book)},
        days,
        provider,
    )


def overview(
    workspace: Workspace, days: int | None = None, provider: str | None = None, project: str | None = None
) -> Json:
    """The totals, the same under `byHost` and `byProject`, and `daily`, which has a row for every day.

    `project` is a project's key, or "" for what happened outside any.
    """
    _check(days, provider)
    return ledger.read(workspace.data_dir, lambda book: _overview(book, days, provider), days, provider, project)


def card_usage(workspace: Workspace, card_id: str, scope: str | None = None) -> Json:
    """One card's row, with its own `terms` that recalled it, `projects`, `ratings`, and the points of `cooling`."""
    from ome_hooks.api.feedback import journalled, located

    library, card = located(workspace, card_id, scope)
    key, digest = journalled(workspace, library, card).values()

    def look(book: Ledger) -> Json:
        state = state_of(book, key, digest) if card.status == "active" else card.status
        return card_row(key, book.sums("cards", "card", key).get(key, _UNUSED), state) | {
            "terms": [{"term": term} | counts for term, counts in book.sources(key, "term").items()],
            "projects": [{"project": name or None} | counts for name, counts in book.sources(key, "project").items()],
            "ratings": [
                {"rating": given["rating"], "note": given["note"], "date": date_of(given["at"] // DAY)}
                for given in book.ratings(key)
            ],
            "cooling": book.cooling.cooled_in(key, digest),
        }

    return ledger.read(workspace.data_dir, look)


def state_of(book: Ledger, key: str, digest: int | None) -> str:
    return "muted" if book.cooling.is_muted(key) else "cooled" if book.cooling.cooled_in(key, digest) else "active"


def _check(days: int | None, provider: str | None) -> None:
    if days is not None and days < 1:
        raise OmeError("The number of days is at least 1.")
    if provider is not None:
        hosts.checked(provider, "unknown")


def _overview(book: Ledger, days: int | None, provider: str | None) -> Json:
    hosts, times = book.sums("activity", "host"), book.times("host")
    projects, project_times = book.sums("activity", "project"), book.times("project")
    daily = book.sums("activity", "day")
    return {
        "ok": True,
        "days": days,
        "provider": provider,
        **_figures(_IDLE | _sum(hosts.values()), _sum(times.values())),
        "byHost": {host: _figures(counts, times.get(host, {})) for host, counts in hosts.items()},
        "byProject": [
            {"project": name or None} | _figures(counts, project_times.get(name, {}))
            for name, counts in sorted(projects.items(), key=lambda item: -item[1]["prompts"])
        ],
        "daily": [
            {"date": date_of(day)} | {name: daily.get(day, _IDLE)[name] for name in _DAILY}
            for day in range(max(book.first_day, book.today - _LONGEST_SERIES + 1), book.today + 1)
        ],
        "warnings": book.warnings(),
    }


def _figures(counts: Counts, calls: dict[float, int]) -> Json:
    figures: Json = dict(counts)
    figures["droppedByLowConfidence"] = figures.pop("dropped")
    return figures | {
        "abstentionRate": _rate(counts["abstained"], counts["prompts"]),
        "positiveShare": _rate(counts["positiveConversations"], counts["conversationsWithFeedback"]),
        "hookMs": {"p50": ledger.percentile(calls, 0.5), "p95": ledger.percentile(calls, 0.95)},
        "denominators": {
            "abstentionRate": counts["prompts"],
            "positiveShare": counts["conversationsWithFeedback"],
            "hookMs": sum(calls.values()),
        },
    }


def _cards(workspace: Workspace, book: Ledger) -> list[Json]:
    counted = book.sums("cards", "card")
    governed = book.cooling.states()

    def active_states() -> dict[str, str]:
        states: dict[str, str] = {}
        for index in filter(None, map(workspace.index, workspace.libraries)):
            numbers = {f"{index.library.identity}/{card_id}": number for card_id, number in index.ids().items()}
            states |= dict.fromkeys(numbers, "active")
            for card in index.candidates(numbers[key] for key in governed.keys() & numbers.keys()):
                states[card.key] = state_of(book, card.key, card.digest)
        return states

    states = workspace.healed(active_states)
    here = {library.identity for library in workspace.libraries}
    for key in counted.keys() - states.keys():
        # Another project's cards cannot be seen from here.
        states[key] = "inactive" if key.rpartition("/")[0] in here else state_of(book, key, None)
    rows = [card_row(key, counted.get(key, _UNUSED), states[key]) for key in sorted(states)]
    return sorted(rows, key=lambda row: -row["recalls"])


def card_row(key: str, counts: Counts, state: str) -> Json:
    library, _, card_id = key.rpartition("/")
    recalls, helpful, traced = counts["recalls"], counts["helpful"], counts["traced"]
    rated = helpful + counts["notHelpful"]
    return {
        "id": card_id,
        "library": library,
        "state": state,
        "recalls": recalls,
        "used": counts["used"],
        "ignored": counts["ignored"],
        "helpful": helpful,
        "notHelpful": counts["notHelpful"],
        "outdated": counts["outdated"],
        "wrong": counts["wrong"],
        "helpfulRate": _rate(helpful, rated),
        "feedbackCoverage": _rate(min(counts["covered"], recalls), recalls),
        "crossRepoShare": _rate(counts["away"], traced),
        "denominators": {"helpfulRate": rated, "feedbackCoverage": recalls, "crossRepoShare": traced},
    }


def _rate(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def _sum(rows: Iterable[dict[Any, int]]) -> dict[Any, int]:
    total: Counter[Any] = Counter()
    for row in rows:
        total.update(row)
    return total


def date_of(day: int) -> str:
    return time.strftime("%Y-%m-%d", time.gmtime(day * DAY))
