from typing import Annotated, Any

import typer

from ome_hooks.cli import door

app = typer.Typer()


@app.command()
def lint(
    card_ids: Annotated[list[str] | None, typer.Argument(help="Only these cards.")] = None,
    scope: Annotated[str | None, typer.Option(help="Only one library: global or project.")] = None,
) -> None:
    """Advise on how the draft and active cards are written. Advice blocks nothing."""
    from ome_hooks.api import linting

    with door.progress("Checking cards") as progress:
        report = linting.lint(door.workspace(), card_ids or (), scope, progress)
    door.emit(report, lambda: _page(report))


def _page(report: dict[str, Any]) -> str:
    lines = []
    for card in report["cards"]:
        lines.append(f"{card['id']}  {card['path']}")
        lines += [f"  {entry['code']} ({entry['field']}): {entry['message']}" for entry in card["advice"]]
        lines.append("")
    lines += door.warnings(report)
    counts = ", ".join(f"{count} {code}" for code, count in report["counts"].items())
    return "\n".join([*lines, f"Cards checked: {report['checked']}. Advice: {counts or 'none'}."])
