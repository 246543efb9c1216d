from typing import Annotated

import typer

from ome_hooks.cli import door

app = typer.Typer()


@app.command()
def feedback(
    card_id: str,
    rating: Annotated[str, typer.Argument(help="helpful, used, not_helpful, outdated or wrong.")],
    scope: Annotated[str | None, typer.Option(help="Which library, if two have a card of this id.")] = None,
    note: Annotated[str | None, typer.Option(help="Why; `ome govern` shows it.")] = None,
) -> None:
    """Rate a card."""
    from ome_hooks.api.feedback import give

    given = give(door.workspace(), card_id, rating, scope, note)
    door.emit(given, f"Recorded: {given['id']} is {given['rating'].replace('_', ' ')}.")
