"""The library: searching it, and the page of a card or a record."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from ome_hooks.api import cards, records, revising, statistics
from ome_hooks.ui.visit import Notice, Visiting

router = APIRouter()


@router.get("/library")
def library(
    visit: Visiting, q: str = "", family: str = "", status: str = "", scope: str = "", page: int = 1
) -> Response:
    listing = visit.site.catalogue.search(visit.workspace, q, family, status, scope, page)
    return visit.page("library", listing=listing, filters={"q": q, "family": family, "status": status, "scope": scope})


@router.get("/item")
def item(
    visit: Visiting, id: str, family: str = "card", scope: str = "global", revision: int | None = None
) -> Response:
    workspace, address = visit.workspace, {"family": family, "id": id, "scope": scope}
    if family != "card":
        return visit.page("record", address=address, record=records.show(workspace, family, id, scope)["record"])
    history = cards.revisions(workspace, id, scope)
    former = None if revision == history["current"] else revision
    return visit.page(
        "card",
        address=address,
        card=cards.show_card(workspace, id, scope, revision=former)["card"],
        former=former,
        history=history,
        usage=statistics.card_usage(workspace, id, scope),
    )


@router.post("/item")
def shift(visit: Visiting, id: str, family: str, scope: str, action: Annotated[str, Form()]) -> Response:
    done = revising.shift(visit.workspace, family, id, scope, action)
    said = "a draft again, and waits for review" if done["status"] == "draft" else done["status"]
    return visit.redirect([Notice(f"The {family} is {said}.")], "item", family=family, id=done["id"], scope=scope)
