"""What lasts for a launch, and what each request is given: its workspace, its links and its ways to answer."""

from collections import defaultdict
from functools import cached_property
from secrets import token_hex
from typing import Annotated, Any, NamedTuple
from urllib.parse import urlencode

from fastapi import Depends, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from ome_hooks.api import glance, scopes
from ome_hooks.api.browsing import Catalogue
from ome_hooks.api.standing import StandingQueue
from ome_hooks.ui.admission import Keys
from ome_hooks.ui.display import templates
from ome_hooks.workspace import Workspace


class Notice(NamedTuple):
    text: str
    tone: str = "good"
    #: Where to see what it speaks of.
    link: str = ""


class Site:
    def __init__(self, data_dir: str, cwd: str) -> None:
        self.data_dir, self.cwd = data_dir, cwd
        self.keys = Keys()
        self.catalogue = Catalogue()
        self.queues: dict[str, StandingQueue] = defaultdict(StandingQueue)
        #: What the page after a redirect will say. The address holds only a ticket for it.
        self.notices: dict[str, list[Notice]] = {}

    def warm_up(self, workspace: Workspace) -> None:
        """Build the indexes, add up the journal and compile the templates, which no page should wait for."""
        _ = workspace.settings, workspace.language
        self.catalogue.search(workspace)
        glance.connections(workspace)
        self.queues[workspace.scope.id].look(workspace)
        for name in templates.list_templates():
            templates.get_template(name)


class Visit:
    def __init__(self, site: Site, project: str, ticket: str) -> None:
        self.site = site
        #: The id of the scope that was chosen; empty for the folder in which `ome ui` was started.
        self.project = project
        self.notices = site.notices.pop(ticket, [])

    @cached_property
    def workspace(self) -> Workspace:
        return self.fresh_workspace()

    def fresh_workspace(self) -> Workspace:
        started = Workspace(self.site.data_dir, self.site.cwd)
        return started.in_scope(self.project) if self.project else started

    def projects(self) -> list[str]:
        listed = scopes.list_scopes(Workspace(self.site.data_dir, self.site.cwd))["scopes"]
        return [scope["id"] for scope in listed if scope["exists"]]

    def link(self, page: str, /, **query: object) -> str:
        given = {name: value for name, value in ({"project": self.project} | query).items() if value}
        return f"{self.site.keys.root}/{page}?{urlencode(given, errors='replace')}".removesuffix("?")

    def page(self, name: str, status: int = 200, /, **values: Any) -> Response:
        html = templates.get_template(f"{name}.html").render(values, visit=self, link=self.link)
        return HTMLResponse(html.encode(errors="replace"), status)

    def redirect(self, notices: list[Notice], page: str, /, **query: object) -> Response:
        self.site.notices[ticket := token_hex(4)] = notices
        return RedirectResponse(self.link(page, **query, said=ticket), 303)


async def _visit(request: Request, project: str = "", said: str = "") -> Visit:
    return Visit(request.app.state.site, project, said)


async def _submitted(request: Request) -> dict[str, str]:
    """A browser sends every line break as CRLF."""
    async with request.form() as form:
        return {name: value.replace("\r\n", "\n") for name, value in form.items() if isinstance(value, str)}


Visiting = Annotated[Visit, Depends(_visit)]
Submitted = Annotated[dict[str, str], Depends(_submitted)]
