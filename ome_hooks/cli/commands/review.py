import sys
from collections import Counter
from typing import Annotated, Any

import typer

from ome_hooks.api import waiting
from ome_hooks.cli import door
from ome_hooks.cli.card_options import advice_lines, card_page, report
from ome_hooks.cli.editor import edited
from ome_hooks.errors import OmeError
from ome_hooks.text import one_line

app = typer.Typer()
Json = dict[str, Any]
_ACTIONS = ("skip", "approve", "edit", "merge", "reject", "quit")  # the first is what Enter alone means


@app.command()
def review(
    approve: Annotated[list[str] | None, typer.Option(help="Approve the item with this id. Repeat for more.")] = None,
    reject: Annotated[list[str] | None, typer.Option(help="Reject the item with this id. Repeat for more.")] = None,
    merge: Annotated[list[str] | None, typer.Option(help="Merge this item into the card --target.")] = None,
    target: Annotated[str | None, typer.Option(help="The card that --merge adds to.")] = None,
    reason: Annotated[str, typer.Option(help="Kept with a rejection.")] = "",
    approve_all: Annotated[bool, typer.Option("--approve-all", help="Approve all that --list shows.")] = False,
    list_: Annotated[bool, typer.Option("--list", help="Only list what waits.")] = False,
    kind: Annotated[str | None, typer.Option(help=f"Only one of {', '.join(waiting.KINDS)}.")] = None,
    scope: Annotated[str | None, typer.Option(help="Only one library: global, project or a scope id.")] = None,
) -> None:
    """Walk through all that waits for review. Approving makes it active."""
    workspace = door.workspace()
    named = {"approve": approve, "reject": reject, "merge": merge}
    if sum([any(named.values()), approve_all, list_]) > 1:
        raise OmeError("Use only one of --list, --approve-all, and the options that name items.", "usage")
    if any(named.values()):
        chosen = {action: waiting.find(workspace, names, scope, kind) for action, names in named.items() if names}
        keys = Counter(key for items in chosen.values() for key in {item["key"] for item in items})
        if (most := keys.most_common(1)[0])[1] > 1:
            raise OmeError(f"{most[0]} is given two different decisions, so nothing was changed.", "usage")
        return _decide(chosen, target, reason)
    listing = waiting.list_pending(workspace, scope, kind)
    if approve_all:
        return _decide({"approve": listing["pending"]}, None, reason)
    warnings = door.warnings(listing)
    if list_ or door.options.get().json or not listing["pending"]:
        lines = [f"{item['kind']:10}  {item['scope']:7}  {_name(item)}" for item in listing["pending"]]
        return report(listing, *(lines or ["Nothing waits for review."]), *warnings)
    for number, item in enumerate(listing["pending"], 1):
        if not _ask(item, f"{number}/{len(listing['pending'])}"):
            break
    return report({}, *warnings) if warnings else None


def _decide(chosen: dict[str, list[Json]], target: str | None, reason: str) -> None:
    from ome_hooks.api import pending

    with door.progress("Saving") as progress:
        results = [
            pending.decide(door.workspace(), items, action, target if action == "merge" else None, reason, progress)
            for action, items in chosen.items()
        ]
    decided, failed = ([item for result in results for item in result[key]] for key in ("decided", "failed"))
    outcome = {"ok": not failed, "decided": decided, "failed": failed}
    report(outcome, *(_outcomes(outcome) or ["Nothing waits for review."]))
    raise typer.Exit(1 if failed else 0)


def _ask(item: Json, position: str) -> bool:
    """Show one item until it is settled. False means to stop reviewing."""
    from ome_hooks.api import pending

    while True:
        shown = pending.describe(door.workspace(), item)
        report({}, f"\n[{position}] {item['kind']} in the {item['scope']} library: {_name(item)}", *_details(shown))
        if (action := _choice()) in ("skip", "quit"):
            return action == "skip"
        try:
            if action == "edit":
                item = _edit(item)
                continue
            nearest = (shown["nearest"] or {}).get("id", "")
            target = None
            if action == "merge":
                if (typed := _answer(f"Into which card? [{nearest}] ")) is None:
                    return False
                target = typed or nearest
            result = pending.decide(door.workspace(), [item], action, target)
        except OmeError as error:
            door.fail(error)
            continue
        report({}, *_outcomes(result))
        if result["ok"]:
            return True


def _choice() -> str:
    while (answer := _answer("[a]pprove, [e]dit, [m]erge, [r]eject, [s]kip, [q]uit: ")) is not None:
        for action in _ACTIONS:
            if action.startswith(answer.lower()):
                return action
    return "quit"


def _answer(question: str) -> str | None:
    """None at the end of the input."""
    print(question, end="", flush=True)
    line = sys.stdin.readline()
    return line.strip() if line else None


def _edit(item: Json) -> Json:
    from ome_hooks.api import pending
    from ome_hooks.library import frontmatter
    from ome_hooks.library.editing import compose

    before = pending.editable(door.workspace(), item)

    def save(text: str) -> None:
        after = frontmatter.parse(frontmatter.split(text)[0])
        if changes := {name: value for name, value in after.items() if value != before.get(name)}:
            pending.edit(door.workspace(), item, changes)

    edited(compose(before, ""), save)
    return waiting.find(door.workspace(), [item["key"]], item["scope"], item["kind"])[0]


def _details(item: Json) -> list[str]:
    content, nearest = item["content"], item["nearest"]
    if item["kind"] == "enrichment":
        lists = {"alias": "aliases", "example": "examples", "near miss": "nearMisses"}
        lines = [f"+ {label}: {entry}" for label, key in lists.items() for entry in content[key]]
    elif item["kind"] in ("candidate", "draft"):
        lines = [card_page(content)]
    else:
        lines = [content.get("summary") or "", content["text"]]
    if nearest:
        label = "Nearest card" if "similarity" in nearest else "Approving adds this to"
        lines.append(f"\n{label}: {_name(nearest)}: {one_line(nearest['summary'], 160)}")
    return lines + advice_lines(item["advice"])


def _outcomes(result: Json) -> list[str]:
    return [f"{item['id']}: {item['outcome']}" for item in result["decided"]] + [
        f"{item['id']}: failed: {item['error']}" for item in result["failed"]
    ]


def _name(item: Json) -> str:
    return f"{item['id']}  {one_line(item['title'], 80)}"
