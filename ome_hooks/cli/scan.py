"""`ome reflect scan`."""

from typing import Annotated, Any

import typer

from ome_hooks.cli import door
from ome_hooks.text import one_line

_MOST_SHOWN = 10


def scan(
    provider: Annotated[str | None, typer.Option(help="Only one host: codex, claude or hermes.")] = None,
    since: Annotated[str | None, typer.Option(help="A span such as 30d, or a date such as 2026-03-01.")] = None,
    focus: Annotated[str | None, typer.Option(help="Only corrections about this topic.")] = None,
    all_projects: Annotated[bool, typer.Option("--all-projects", help="Read every project's transcripts.")] = False,
) -> None:
    """Find your corrections in past conversations, and write an evidence pack to draft cards from."""
    from ome_hooks.api import scanning

    pack = scanning.scan(door.workspace(), provider, since, focus, all_projects)
    door.emit(pack, lambda: _page(pack))


def _page(pack: dict[str, Any]) -> str:
    counts = pack["counts"]
    lines = ["Conversations: {sessions}. Typed messages: {messages}. Corrections: {corrections}.".format(**counts)]
    for group in pack["groups"][:_MOST_SHOWN]:
        overlap = ", ".join(card["id"] for card in group["overlap"])
        lines.append(f"{group['count']:4}x  {one_line(group['quotes'][0]['said'], 90)}")
        lines += [f"       overlaps {overlap}"] if overlap else []
    if pack["path"]:
        lines.append(f"Evidence pack ({len(pack['groups'])} of {counts['groups']} groups): {pack['path']}")
        lines.append("Ask your agent to draft cards from it, then run `ome review`.")
    else:
        lines.append("There is nothing to draft from, so no pack was written.")
    if counts["elsewhere"] and not pack["path"]:
        lines.append(f"Conversations in other projects: {counts['elsewhere']}. --all-projects reads them too.")
    return "\n".join(lines + door.warnings(pack))
