"""Letting in only the browser that was given this launch's token, and telling it what the pages may do."""

from html import escape
from secrets import compare_digest, token_urlsafe

from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from ome_hooks.errors import OmeError

_COOKIE = "ome"
_STATUSES = {"forbidden": 403, "not_found": 404, "scope_not_found": 404, "conflict": 409, "request_too_large": 413}
POLICIES = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    # Under `no-referrer`, our own forms would come with `Origin: null`, which the guard refuses.
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class Keys:
    """One launch's secrets."""

    def __init__(self) -> None:
        self.token = token_urlsafe(24)
        self.cookie = token_urlsafe(24)
        #: A browser sends a cookie to every port of a host, but only under its path. So the pages lie under one that
        #: another user's server cannot guess.
        self.root = f"/{token_urlsafe(12)}"
        self.entrance = f"/?token={self.token}"


class Admission:
    """Middleware that trades the token for the cookie, and asks for the cookie everywhere else."""

    def __init__(self, app: ASGIApp, keys: Keys) -> None:
        self.app = app
        self.keys = keys

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        reply = self._reply_at_the_door(Request(scope)) if scope["type"] == "http" else None
        await (reply or self.app)(scope, receive, send)

    def _reply_at_the_door(self, request: Request) -> Response | None:
        if request.scope["path"] == "/" and _same(request.query_params.get("token", ""), self.keys.token):
            # After a redirect, a visit that began in a file or another site would come without a strict cookie.
            welcome = HTMLResponse(forwarding_page(f"{self.keys.root}/overview"))
            welcome.set_cookie(_COOKIE, self.keys.cookie, path=self.keys.root, httponly=True, samesite="strict")
            return welcome
        if _same(request.cookies.get(_COOKIE, ""), self.keys.cookie):
            return None
        return refuse(OmeError("Open the whole address that `ome ui` printed. Each launch has its own.", "forbidden"))


def status_of(error: OmeError) -> int:
    return _STATUSES.get(error.code, 400)


def refuse(error: OmeError) -> Response:
    """Plain text, since a page would tell a stranger where the pages are."""
    return PlainTextResponse(str(error), status_of(error))


def forwarding_page(url: str) -> str:
    return (
        '<!doctype html><html lang="en"><title>ome</title><meta name="color-scheme" content="light dark">'
        f'<link rel="icon" href="data:,"><meta http-equiv="refresh" content="0; url={escape(url)}">'
        f'<a href="{escape(url)}">Open ome</a>'
    )


def _same(given: str, secret: str) -> bool:
    return compare_digest(given.encode(errors="replace"), secret.encode())
