from collections.abc import Iterator
from typing import Annotated, Any

import typer

from ome_hooks.cli import door
from ome_hooks.errors import OmeError
from ome_hooks.text import one_line

app = typer.Typer(help="List the cards that need a decision, act on one, or mute one.")
AnyScope = Annotated[str | None, typer.Option("--scope", help="Which library, if two have a card of this id.")]
_MOST_ITEMS = 30


@app.callback(invoke_without_command=True)
def govern(context: typer.Context) -> None:
    from ome_hooks.api import governing

    if context.invoked_subcommand is None:
        found = governing.queue(door.workspace())
        door.emit(found, lambda: "\n".join(_report(found)))


@app.command()
def apply(
    card_id: str,
    action: Annotated[str, typer.Argument(help="narrow, scope, split, merge, archive or mute.")],
    scope: AnyScope = None,
    replacement: Annotated[str | None, typer.Option(help="For narrow: the term to use instead.")] = None,
) -> None:
    """Carry out an action that the queue proposes for a card."""
    from ome_hooks.api import governing
    from ome_hooks.api.feedback import located

    workspace = door.workspace()
    library, _ = located(workspace, card_id, scope)
    items = [item for item in governing.queue(workspace)["queue"] if item["id"] == card_id]
    proposed = [one for item in items if item["scope"] == library.scope for one in _actions(item)]
    chosen = next((one for one in proposed if one["type"] == action), None)
    if not chosen:
        offer = ", ".join(dict.fromkeys(one["type"] for one in proposed)) or "nothing"
        raise OmeError(f"For {card_id} the queue proposes {offer}, not {action!r}.")
    done = governing.apply(workspace, chosen | {"replacement": replacement})
    draft = f" Edit the new draft {done['draft']}, then promote it." if "draft" in done else ""
    door.emit(done, f"Done: {action} {card_id}.{draft}")


@app.command()
def mute(card_id: str, scope: AnyScope = None) -> None:
    """Stop recalling a card on this machine. Its file stays as it is."""
    from ome_hooks.api import governing

    door.emit(governing.mute(door.workspace(), card_id, scope), f"Muted {card_id}.")


@app.command()
def unmute(card_id: str, scope: AnyScope = None) -> None:
    """Recall a muted card again."""
    from ome_hooks.api import governing

    door.emit(governing.mute(door.workspace(), card_id, scope, muted=False), f"Unmuted {card_id}.")


def _actions(item: dict[str, Any]) -> list[dict[str, Any]]:
    return [item["action"], *item["alternatives"]]


def _report(found: dict[str, Any]) -> Iterator[str]:
    for item in found["queue"][:_MOST_ITEMS]:
        flags = "" if item["scope"] == "global" else f" --scope {item['scope']}"
        yield f"{item['kind']}: {one_line(item['title'], 80)} ({item['id']})"
        yield f"  {item['summary']}"
        yield from (f"  Note: {note}" for note in item["evidence"].get("notes", ()))
        for term in item["evidence"].get("terms", ())[:3]:
            yield f'  "{term["term"]}": recalled {term["recalls"]}, used {term["used"]}'
        for action in _actions(item):
            command = (
                f"experience edit {item['id']}" if action["manual"] else f"govern apply {item['id']} {action['type']}"
            )
            yield f"  - {one_line(action['label'], 200)}: ome {command}{flags}"
        yield ""
    if len(found["queue"]) > _MOST_ITEMS:
        yield f"--json lists all {len(found['queue'])}."
    if not found["queue"]:
        yield "No card needs a decision."
    if found["muted"]:
        yield f"Muted: {', '.join(card['id'] for card in found['muted'])}"
    yield from door.warnings(found)
