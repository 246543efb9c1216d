from typing import Annotated, Any

import typer

from ome_hooks.api import cards
from ome_hooks.cli import door
from ome_hooks.cli.card_options import card_page, report, with_card_options
from ome_hooks.cli.editor import edited
from ome_hooks.text import one_line

app = typer.Typer(help="List, show and change cards.")


@app.command("list")
def list_(
    scope: door.Scope = "global",
    status: Annotated[str | None, typer.Option(help="draft, active or archived.")] = None,
    compact: Annotated[
        bool, typer.Option("--compact", "--index", help="With --json, only id, title, status, category.")
    ] = False,
) -> None:
    """List a library's cards."""
    workspace = door.workspace()
    listing = cards.list_cards(workspace, scope, status)
    if compact:
        short = [{key: card[key] for key in ("id", "title", "status", "category")} for card in listing["experiences"]]
        listing |= {"experiences": short, "total": len(short), "compact": True}
    root = workspace.libraries_in(scope)[0].root
    door.emit(listing, lambda: _table(listing, f"No cards in {root}. Write one with `ome learn`."))


@app.command()
def show(
    card_id: str,
    scope: door.Scope = "global",
    section: Annotated[str | None, typer.Option(help=f"One of {', '.join(cards.SECTIONS)}.")] = None,
    revision: Annotated[int | None, typer.Option(help="Exactly the text that was cited under this number.")] = None,
) -> None:
    """Print a card, or one section of it."""
    shown = cards.show_card(door.workspace(), card_id, scope, section, revision)
    card = shown["card"]
    head = f"{card['title']} ({card['id']}, {card['status']}, revision {card['revision']})\n{card['path']}"
    door.emit(shown, shown["content"] if section else f"{head}\n\n{card_page(card)}")


@app.command()
def search(
    words: list[str],
    scope: Annotated[str | None, typer.Option(help="Only one library: global, project or a scope id.")] = None,
    status: Annotated[str | None, typer.Option(help="draft, active or archived.")] = None,
) -> None:
    """Find the cards that hold all of these words."""
    found = cards.search(door.workspace(), " ".join(words), scope, status)
    door.emit(found, lambda: _table(found, "No card holds these words."))


@app.command()
def history(card_id: str, scope: door.Scope = "global") -> None:
    """List a card's revisions. `show --revision` prints one."""
    found = cards.revisions(door.workspace(), card_id, scope)
    notes = {True: "", False: "  (not written by ome)"}
    report(found, *(f"{one['savedAt']}  {one['revision']}{notes[one['writtenByOme']]}" for one in found["revisions"]))


@app.command("enable", help="Another name for promote.")
@app.command()
def promote(card_id: str, scope: door.Scope = "global") -> None:
    """Make a draft active, so that it is recalled."""
    from ome_hooks.api import lifecycle

    _moved(lifecycle.promote(door.workspace(), card_id, scope))


@app.command()
def archive(card_id: str, scope: door.Scope = "global", reason: str | None = None) -> None:
    """Take a card out of use. Its file is kept."""
    from ome_hooks.api import lifecycle

    _moved(lifecycle.archive(door.workspace(), card_id, scope, reason))


@app.command()
def restore(card_id: str, scope: door.Scope = "global") -> None:
    """Undo archive."""
    from ome_hooks.api import lifecycle

    _moved(lifecycle.restore(door.workspace(), card_id, scope))


@app.command()
@with_card_options
def edit(fields: dict[str, Any], card_id: str, scope: door.Scope = "global") -> None:
    """Replace the fields that are given as options; with none, open the card in $EDITOR."""
    from ome_hooks.api import lifecycle

    workspace = door.workspace()
    if fields:
        card = lifecycle.edit(workspace, card_id, fields, scope)
    else:
        old = cards.show_card(workspace, card_id, scope)
        card = edited(old["text"], lambda text: lifecycle.edit_text(workspace, card_id, text, scope, old["digest"]))
    report(card, f"{card_id} is at revision {card['revision']}: {card['path']}")


@app.command()
def move(
    card_id: str,
    to: Annotated[str, typer.Option(help="The library to move it to: global, project or a scope id.")],
    scope: Annotated[
        str | None, typer.Option(help="Where it is now; by default, the other of global and project.")
    ] = None,
) -> None:
    """Move a card to another library."""
    from ome_hooks.api import lifecycle

    _moved(lifecycle.move(door.workspace(), card_id, to, scope or ("project" if to == "global" else "global")))


@app.command()
def merge(
    card_id: str, target: Annotated[str, typer.Option(help="The card to add it to.")], scope: door.Scope = "global"
) -> None:
    """Add a card's rule and terms to another card, and archive it."""
    from ome_hooks.api import lifecycle

    card = lifecycle.merge(door.workspace(), card_id, target, scope)
    report(card, f"Merged {card_id} into {target}, and archived it.")


@app.command()
def migrate_legacy(
    scope: door.Scope = "global",
    status: Annotated[str | None, typer.Option(help="Only draft, active or archived cards.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would be done.")] = False,
    backup: Annotated[bool, typer.Option("--backup", hidden=True)] = False,  # the history always keeps one
) -> None:
    """Bring cards that lack `schema: ome-card` up to date."""
    from ome_hooks.api import migrating

    done = migrating.migrate_legacy(door.workspace(), scope, status, dry_run)
    lines = [f"{'Would migrate' if dry_run else 'Migrated'} {card['path']}" for card in done["migrated"]]
    lines += [f"Skipped {card['path']}: {card['reason']}" for card in done["skipped"]]
    report(done, *(lines or ["There are no legacy cards."]))


def _moved(card: dict[str, Any]) -> None:
    report(card, f"{card['id']} is {'a draft' if card['status'] == 'draft' else card['status']}: {card['path']}")


def _table(listing: dict[str, Any], when_empty: str) -> str:
    lines = [
        f"{card['status']:8}  {card['id']}  {one_line(card['title'], 80)}"
        + (f"  (--scope {scope})" if (scope := card.get("libraryScope", "global")) != "global" else "")
        for card in listing["experiences"]
    ] or [when_empty]
    lines += [f"Skipped {card['path']}: {card['message']}" for card in listing["invalidCards"]]
    return "\n".join(lines + door.warnings(listing))
