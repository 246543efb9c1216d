from typing import Annotated, Any

import typer

from ome_hooks import pipeline
from ome_hooks.api import explaining
from ome_hooks.api.account import verdict
from ome_hooks.cli import door
from ome_hooks.context.frame import link
from ome_hooks.errors import OmeError
from ome_hooks.files import parse_json
from ome_hooks.text import one_line
from ome_hooks.workspace import Workspace

app = typer.Typer()
_NEAR_SHARE = 0.25  # of the threshold; weaker cards are listed only under --explain


@app.command()
def match(
    text: Annotated[list[str] | None, typer.Argument(help="The prompt.")] = None,
    explain: Annotated[bool, typer.Option("--explain", help="Add the envelope and every scored card.")] = False,
    limit: Annotated[int | None, typer.Option(min=1, max=100, help="The most cards to show.")] = None,
    threshold: Annotated[float | None, typer.Option(min=0, max=100, help="The score that a card needs.")] = None,
    request: Annotated[str | None, typer.Option(metavar="FILE|-", help="Answer a JSON request instead.")] = None,
) -> None:
    """Show which cards a prompt recalls, and why."""
    if bool(text) == bool(request):
        raise OmeError('Give either a prompt, as in `ome match "fix the flaky test"`, or --request FILE.')
    if request:
        _answer(request)
        return
    recall = pipeline.recall(door.workspace(), " ".join(text or ()), limit, threshold)
    told = explaining.explanation(recall) if explain or not door.options.get().json else explaining.output(recall)
    door.emit(told, lambda: "\n".join(_account(recall, told, explain)))


def _answer(path: str) -> None:
    from ome_hooks.api.matching import budgeted_context
    from ome_hooks.api.shapes import MatchRequest

    asked = MatchRequest.parse(parse_json(door.read_input(path), "The request"))
    here = door.workspace()
    door.options.set(door.options.get()._replace(json=True))
    door.emit(budgeted_context(Workspace(here.data_dir, asked.cwd or here.cwd), asked).dump(), "")


def _account(recall: pipeline.Recall, told: dict[str, Any], in_full: bool) -> list[str]:
    facts = told["diagnostics"]
    over_budget = [one.id for one in recall.selected if link(one) not in told["additionalContext"]]
    shown = len(recall.selected) - len(over_budget)
    lines = [f"{shown} of {facts['inputCardCount']} cards shown (threshold {told['threshold']:g})."]
    if not facts["inputCardCount"]:
        lines.append(f"There are no active cards in {recall.workspace.data_dir} yet.")
        lines.append("Write one with `ome learn`, or try `ome init --examples`.")
    if over_budget:
        lines.append(f"Left out, as the frame would pass retrieval.additionalContextMaxChars: {', '.join(over_budget)}")
    if in_full:
        lines += ["", *_envelope(told)]
    for row in facts["candidates"]:
        if in_full or row["selected"] or row["score"] >= _NEAR_SHARE * told["threshold"]:
            title = one_line(row["title"], 80)
            lines += [
                "",
                f"{row['score']:5.1f}  {title} ({row['id']}, {row['libraryScope']})",
                f"       {verdict(row['rejectionReason'])}",
            ]
            lines += [
                f"       {reason['weight']:+6.1f} {reason['field']}: {one_line(reason['term'], 70)} ({reason['kind']})"
                for reason in row["reasons"]
            ]
    if elsewhere := [card["id"] for card in told["filteredByApplicability"]]:
        lines += ["", f"Scoped to another project or module: {', '.join(elsewhere)}"]
    return lines + door.warnings(told)


def _envelope(told: dict[str, Any]) -> list[str]:
    described = told["envelope"] | {"ruleSignals": [signal["id"] for signal in told["envelope"]["ruleSignals"]]}
    lists = [f"{key}: {', '.join(value)}" for key, value in described.items() if value and isinstance(value, list)]
    return [f"project: {told['projectContext']['projectKey'] or 'none'}", f"language: {described['language']}", *lists]
