"""Matching a request and fitting the frame to its budget."""

import os
from collections.abc import Mapping
from typing import Any

from ome_hooks import hosts, pipeline
from ome_hooks.api.shapes import BudgetedContext, MatchRequest
from ome_hooks.context.frame import frame
from ome_hooks.workspace import Workspace


def match(request: MatchRequest | Mapping[str, Any], data_dir: str | os.PathLike[str] | None = None) -> BudgetedContext:
    """The frame for a prompt, as a hook would inject it in a new conversation. Nothing is recorded.

    >>> match({"prompt": "Fix UI and validate in browser", "budget": {"maxChars": 6000}}).cards  # doctest: +SKIP
    ['browser-validation']
    """
    asked = MatchRequest.parse(request)
    return budgeted_context(Workspace(data_dir, asked.cwd), asked)


def budgeted_context(workspace: Workspace, request: MatchRequest) -> BudgetedContext:
    selected = pipeline.recall(workspace, request.prompt, request.limit).selected
    budget = request.budget.max_chars or workspace.settings["retrieval.additionalContextMaxChars"]
    host = hosts.adapter(request.provider) if request.provider in hosts.HOSTS else None
    text, shown = frame(selected, lambda text: len(text) <= budget and (host is None or host.fits(text)))
    return BudgetedContext(
        cards=[card.id for card in shown],
        additional_context=text,
        truncated=len(shown) < len(selected),
        budget_used_chars=len(text),
    )
