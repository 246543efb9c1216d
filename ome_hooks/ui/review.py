"""Review: deciding on what waits, one item or many."""

from typing import Annotated, Any

from fastapi import APIRouter, Form, Query, Response

from ome_hooks.api import reviewing
from ome_hooks.api.browsing import PAGE_SIZE
from ome_hooks.errors import OmeError
from ome_hooks.text import one_line
from ome_hooks.ui.display import counted
from ome_hooks.ui.visit import Notice, Visiting

router = APIRouter()
Position = Annotated[int, Query(ge=0)]
_DONE = {"approve": "Approved", "reject": "Rejected", "merge": "Merged"}


@router.get("/review")
def review(
    visit: Visiting, kind: str = "", key: str = "", at: Position = 0, page: Annotated[int, Query(ge=1)] = 1
) -> Response:
    desk = reviewing.desk(visit.workspace, kind, key, at or (page - 1) * PAGE_SIZE)
    return visit.page("review", desk=desk, kind=kind)


@router.post("/review")
def decide(
    visit: Visiting,
    action: Annotated[str, Form()],
    item: Annotated[list[str] | None, Form()] = None,
    target: Annotated[str, Form()] = "",
    kind: str = "",
    at: Position = 0,
) -> Response:
    """Each `item` is a seal, a space and a key."""
    seals = {key: seal for seal, _, key in (named.partition(" ") for named in item or ())}
    try:
        outcome = reviewing.decide(visit.workspace, seals, action, target.strip() if action == "merge" else None)
    except OmeError as error:
        return visit.redirect([Notice(str(error), "bad")], "review", kind=kind, at=at)
    notices = [Notice(f"{_DONE[action]} {_named(outcome['decided'])}.")] if outcome["decided"] else []
    notices += [
        Notice(f"{_named([failed])} was left as it is. {failed['error']}", "bad") for failed in outcome["failed"]
    ]
    return visit.redirect(notices, "review", kind=kind, at=at)


def _named(items: list[dict[str, Any]]) -> str:
    return f"“{one_line(items[0]['title'], 80)}”" if len(items) == 1 else counted(len(items), "item")
