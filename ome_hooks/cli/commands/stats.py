from typing import Annotated, Any

import typer

from ome_hooks.cli import door

app = typer.Typer()
_MOST_CARDS = 25
_COUNTS = ("recalls", "used", "ignored", "outdated", "wrong")
_CARD_RATES = {"helpfulRate": "helpful", "feedbackCoverage": "feedback", "crossRepoShare": "other repos"}


@app.command()
def stats(
    days: Annotated[int | None, typer.Option(min=1, help="Only the last so many days.")] = None,
    provider: Annotated[str | None, typer.Option(help="Only this host: codex, claude or hermes.")] = None,
) -> None:
    """Show how often cards are recalled and used, and what the hook costs."""
    from ome_hooks.api import statistics

    found = statistics.stats(door.workspace(), days, provider)
    door.emit(found, lambda: _report(found))


def _report(found: dict[str, Any]) -> str:
    hosts = [["host", "prompts", "abstained", "positive conversations", "characters", "p50 ms", "p95 ms"]]
    for name, row in (found["byHost"] | {"all": found}).items():
        rates = [_share(row, rate) for rate in ("abstentionRate", "positiveShare")]
        times = [str(milliseconds or "-") for milliseconds in row["hookMs"].values()]
        hosts.append([name, str(row["prompts"]), *rates, f"{row['charsInjected']:,}", *times])
    active = [card for card in found["cards"] if any(card[name] for name in (*_COUNTS, "helpful", "notHelpful"))]
    cards = [[*_COUNTS, *_CARD_RATES.values(), "state", "card"]] + [
        [
            *(str(card[name]) for name in _COUNTS),
            *(_share(card, rate) for rate in _CARD_RATES),
            card["state"],
            card["id"] + ("" if card["library"] == "global" else f" ({card['library']})"),
        ]
        for card in active[:_MOST_CARDS]
    ]
    lines = [*_table(hosts), "", *(_table(cards) if active else ["No card has been recalled or rated."])]
    if rest := len(found["cards"]) - len(active[:_MOST_CARDS]):
        lines.append(f"--json also lists the other cards ({rest}).")
    if found["errors"]:
        lines.append(f"Hook calls with an error: {found['errors']}. Run `ome doctor`.")
    return "\n".join(lines + door.warnings(found))


def _share(row: dict[str, Any], rate: str) -> str:
    return "-" if row[rate] is None else f"{row[rate]:.0%} of {row['denominators'][rate]}"


def _table(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
