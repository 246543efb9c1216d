from typing import Annotated, Any

import typer

from ome_hooks.cli import door

app = typer.Typer(help="Manage the bearer tokens of `ome serve`.")


@app.command()
def create(
    scope: Annotated[list[str], typer.Option(metavar="ID", help="A scope that it may read. Repeat for more.")],
    write: Annotated[bool, typer.Option("--write", help="It may also give feedback in those scopes.")] = False,
) -> None:
    """Make a token and print it, this once. From now on every call needs a token."""
    from ome_hooks.api import tokens

    made = tokens.create(door.workspace(), scope, write)
    door.emit(made, made["token"])
    if not door.options.get().json:
        for line in (f"Token {made['id']} is shown only this once.", *made["warnings"]):
            typer.echo(line, err=True)


@app.command("list")
def list_() -> None:
    """List the tokens and their rights."""
    from ome_hooks.api import tokens

    listing = tokens.list_tokens(door.workspace())
    door.emit(listing, "\n".join(map(_row, listing["tokens"])) or "No tokens. Make one with `ome token create`.")


@app.command()
def revoke(token_id: str) -> None:
    """End a token, also for a server that is running."""
    from ome_hooks.api import tokens

    revoked = tokens.revoke(door.workspace(), token_id)
    door.emit(revoked, f"Revoked {revoked['id']}.")


def _row(token: dict[str, Any]) -> str:
    rights = "write" if token["write"] else "read"
    return f"{token['id']}  {rights:5}  {token['createdAt'][:10]}  {', '.join(token['scopes'])}"
