"""Governance: the queue, and carrying out its actions."""

from typing import Annotated, Any

from fastapi import APIRouter, Form, Response

from ome_hooks.errors import OmeError
from ome_hooks.files import parse_json
from ome_hooks.ui.visit import Notice, Visiting

router = APIRouter()


@router.get("/governance")
def governance(visit: Visiting, kind: str = "", page: int = 1) -> Response:
    standing = visit.site.queues[visit.workspace.scope.id].look(visit.workspace, kind, page)
    return visit.page("governance", standing=standing, kind=kind)


@router.post("/governance")
def act(
    visit: Visiting,
    action: Annotated[str, Form()],
    replacement: Annotated[str, Form()] = "",
    kind: str = "",
    page: int = 1,
) -> Response:
    """`action` is one of the queue's, as JSON."""
    proposed: Any = parse_json(action.encode(), "The action")
    if not isinstance(proposed, dict):
        raise OmeError("The action must be a JSON object.")
    try:
        queue = visit.site.queues[visit.workspace.scope.id]
        done = queue.apply(visit.workspace, proposed | {"replacement": replacement.strip()})
        notice = Notice(
            _told(proposed, replacement.strip()), link=visit.link("item", id=done["id"], scope=done["scope"])
        )
    except OmeError as error:
        notice = Notice(str(error), "bad")
    return visit.redirect([notice], "governance", kind=kind, page=page)


def _told(action: dict[str, Any], replacement: str) -> str:
    sentences = {
        "narrow": "Replaced “{term}” with “{replacement}” in {id}." if replacement else "Dropped “{term}” from {id}.",
        "scope": "{id} is now recalled only in {projectKey}.",
        "split": "Moved those terms of {id} to a draft, which waits for review.",
        "merge": "Merged {id} into {into}.",
        "archive": "Archived {id}.",
        "mute": "Muted {id} on this machine.",
        "unmute": "Unmuted {id}.",
    }
    return sentences[action["type"]].format_map(action | {"replacement": replacement})
