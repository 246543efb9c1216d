"""The workbench. Prompts are posted, so that they stay out of the browser's history."""

from typing import Any

from fastapi import APIRouter, Response

from ome_hooks.api import workbench
from ome_hooks.errors import OmeError
from ome_hooks.hosts import HOSTS
from ome_hooks.ui.visit import Submitted, Visit, Visiting

router = APIRouter()
_BLANK = {"prompt": "", "host": HOSTS[0], "find": "", "id": "", "scope": "", "lesson": "", "wording": ""}


@router.get("/workbench")
def blank(visit: Visiting) -> Response:
    return _page(visit, _BLANK)


@router.post("/workbench")
def attempt(visit: Visiting, submitted: Submitted) -> Response:
    """With a `lesson`, the card is taught first."""
    form = _BLANK | submitted
    visit.project = form.get("project", visit.project)
    if not form["lesson"]:
        return _page(visit, form)
    arguments = (form[name] for name in ("id", "scope", "lesson", "wording", "prompt", "host"))
    try:
        effect = workbench.teach(visit.fresh_workspace(), *arguments)
    except (OmeError, OSError) as error:
        return _page(visit, form, refusal=str(error))
    return _page(visit, form | {"find": ""}, effect)


def _page(visit: Visit, form: dict[str, str], effect: dict[str, Any] | None = None, refusal: str = "") -> Response:
    workspace = visit.workspace
    trial = workbench.trial(workspace, form["prompt"], form["host"]) if form["prompt"].strip() else None
    found = visit.site.catalogue.search(workspace, form["find"], "card", "active") if form["find"].strip() else None
    return visit.page("workbench", form=form, hosts=HOSTS, trial=trial, found=found, effect=effect, refusal=refusal)
