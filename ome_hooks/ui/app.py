"""The pages put together behind their guards."""

from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.staticfiles import StaticFiles

from ome_hooks.errors import OmeError
from ome_hooks.server.body_limit import BodyLimit
from ome_hooks.server.guard import Guard
from ome_hooks.server.headers import with_headers
from ome_hooks.ui import editor, governance, library, overview, review, workbench
from ome_hooks.ui.admission import POLICIES, Admission, refuse, status_of
from ome_hooks.ui.visit import Site, Visit


def create_app(site: Site) -> FastAPI:
    app = FastAPI(
        openapi_url=None,
        redirect_slashes=False,
        middleware=[
            Middleware(with_headers, lambda: POLICIES),
            Middleware(Guard, refuse),
            Middleware(Admission, site.keys),
            Middleware(BodyLimit, refuse),
        ],
    )
    app.state.site = site
    for pages in (overview, review, library, editor, workbench, governance):
        app.include_router(pages.router, prefix=site.keys.root)
    app.mount(f"{site.keys.root}/static", StaticFiles(directory=Path(__file__).with_name("static")))
    for failure in (OmeError, OSError, RequestValidationError, HTTPException):
        app.add_exception_handler(failure, _error_page)
    return app


def _error_page(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        status, message = error.status_code, "There is no such page." if error.status_code == 404 else error.detail
    elif isinstance(error, RequestValidationError):
        status, message = 400, " ".join(f"{fault['loc'][-1]}: {fault['msg']}." for fault in error.errors())
    else:
        status, message = status_of(error) if isinstance(error, OmeError) else 500, str(error)
    return Visit(request.app.state.site, "", "").page("error", status, message=message)
