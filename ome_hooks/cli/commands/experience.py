from typing import Annotated, Any

import typer

from ome_hooks.api import cards
from ome_hooks.cli import door
from ome_hooks.text import one_line

app = typer.Typer(help="List, show and change cards.")


@app.command("list")
def list_(
    scope: door.Scope = "global",
    status: Annotated[str | None, typer.Option(help="draft, active or archived.")] = None,
    compact: Annotated[bool, typer.Option("--compact", help="With --json, only id, title, status, category.")] = False,
) -> None:
    """List a library's cards."""
    listing = cards.list_cards(door.workspace(), scope, status)
    if compact:
        short = [{key: card[key] for key in ("id", "title", "status", "category")} for card in listing["experiences"]]
        listing |= {"experiences": short, "total": len(short), "compact": True}
    door.emit(listing, lambda: _table(listing))


@app.command()
def show(
    card_id: str,
    scope: door.Scope = "global",
    section: Annotated[str | None, typer.Option(help=f"One of {', '.join(cards.SECTIONS)}.")] = None,
) -> None:
    """Print a card, or one section of it."""
    shown = cards.show_card(door.workspace(), card_id, scope, section)
    door.emit(shown, shown["content"] if section else _page(shown["card"]))


def _table(listing: dict[str, Any]) -> str:
    lines = [f"{card['status']:8}  {card['id']}  {one_line(card['title'], 80)}" for card in listing["experiences"]]
    lines = lines or ["No cards. Write one with `ome learn`."]
    lines += [f"Skipped {card['path']}: {card['message']}" for card in listing["invalidCards"]]
    return "\n".join(lines + [f"Warning: {warning}" for warning in listing["warnings"]])


def _page(card: dict[str, Any]) -> str:
    lists = {"Use when": card["situations"], "Terms": card["triggers"], "Ignore when": card["negativeTriggers"]}
    head = [f"{card['title']} ({card['id']}, {card['status']}, revision {card['revision']})", card["path"]]
    criteria = [f"{label}: {'; '.join(entries)}" for label, entries in lists.items() if entries]
    return "\n".join([*head, "", card["summary"], *criteria, "", card["rule"]])
