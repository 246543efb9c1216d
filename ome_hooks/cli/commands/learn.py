from typing import Annotated, Any

import typer

from ome_hooks.cli import door
from ome_hooks.cli.card_options import report, with_card_options
from ome_hooks.cli.editor import edited
from ome_hooks.errors import OmeError

app = typer.Typer()

_TEMPLATE = """\
---
title:
summary:          # what goes wrong, in a sentence or two
criteria:
  use_when: []    # a situation, such as "When changing the refund webhook"
recall:
  triggers: []    # terms that people type
  aliases: []     # the same in the other language, everyday words, error names
  examples: []    # prompts that should recall this card
  near_misses: [] # prompts with the same words that should not
# The rule goes between the fences below.
---
## 完整规则

```text
```
"""


@app.command()
@with_card_options
def learn(
    fields: dict[str, Any],
    file: Annotated[str | None, typer.Argument(help="A card as Markdown, JSON or YAML; - for standard input.")] = None,
    from_file: Annotated[str | None, typer.Option("--from-file", "--file", hidden=True)] = None,
    activate: Annotated[bool, typer.Option("--activate", help="Make it active at once, not a draft.")] = False,
    scope: door.Scope = "global",
) -> None:
    """Make a card in one step: from options, from a file, or in $EDITOR."""
    from ome_hooks.api import learning

    workspace = door.workspace()
    flags = workspace.libraries_in(scope)[0].flags

    def from_editor(text: str) -> dict[str, Any]:
        if text == _TEMPLATE:
            raise OmeError("Nothing was written, so no card was made.", "cancelled")
        return learning.learn_file(workspace, text.encode(), "The card", {}, scope, activate)

    if path := file or from_file:
        card = learning.learn_file(workspace, door.read_input(path), path, fields, scope, activate)
    elif fields:
        card = learning.learn(workspace, fields, scope, activate)
    else:
        card = edited(_TEMPLATE, from_editor)
    made = f"Made the {card['status']} card" if card["created"] else f"This is already the {card['status']} card"
    step = f"To have it recalled: ome experience promote {card['id']}{flags}" if card["status"] == "draft" else ""
    report(card, f"{made} {card['id']}: {card['path']}", step)
