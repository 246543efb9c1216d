"""The overview: what the hooks did, and whether it helped."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from ome_hooks.api import glance, statistics
from ome_hooks.scoping import GLOBAL
from ome_hooks.ui.charts import chart
from ome_hooks.ui.visit import Visiting

router = APIRouter()


@router.get("/overview")
def overview(
    visit: Visiting, days: Annotated[int, Query(ge=0, le=9999)] = 30, host: str = "", of: str = ""
) -> Response:
    """0 days are all of them. `of` is a project's key, or `global` for the prompts outside any."""
    figures = statistics.overview(visit.workspace, days or None, host or None, "" if of == GLOBAL else of or None)
    return visit.page(
        "overview",
        days=days,
        host=host,
        of=of,
        projects=[key or GLOBAL for key in glance.projects(visit.workspace)],
        figures=figures,
        prompts=chart(figures["daily"], "prompts"),
        cards=chart(figures["daily"], "shown", "used"),
        helpfulness=glance.helpfulness(visit.workspace, host or None),
        connections=glance.connections(visit.workspace),
    )
