"""Keeping web pages in the user's browser away from a local server.

A foreign page can send a request here, which its `Origin` gives away, or point its own name at this machine, which the
`Host` gives away.
"""

from collections.abc import Callable, Iterable
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from ome_hooks.errors import OmeError

#: Turns an error into the reply that this server gives for it.
Refuse = Callable[[OmeError], Response]


def is_loopback(name: str) -> bool:
    try:
        return ip_address(name).is_loopback
    except ValueError:
        return name == "localhost"


def host_name(authority: str) -> str:
    """The name in `name[:port]`, in lower case and without brackets; empty if that is not what it holds."""
    try:
        parts = urlsplit(f"//{authority}")
    except ValueError:
        return ""
    return parts.hostname or "" if parts.netloc == authority and "@" not in authority else ""


class Guard:
    """Middleware that refuses a `Host` other than loopback or an allowed one, and any `Origin` but the server's own."""

    def __init__(self, app: ASGIApp, refuse: Refuse, allowed_hosts: Iterable[str] = ()) -> None:
        self.app = app
        self.refuse = refuse
        self.allowed_hosts = frozenset(allowed_hosts)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        objection = self._objection(Headers(scope=scope)) if scope["type"] == "http" else None
        await (self.refuse(OmeError(objection, "forbidden")) if objection else self.app)(scope, receive, send)

    def _objection(self, headers: Headers) -> str | None:
        host = headers.get("host", "").lower()
        name = host_name(host)
        if not is_loopback(name) and name not in self.allowed_hosts:
            return "The Host header names neither this machine's loopback address nor an allowed host."
        if any(origin.lower() not in (f"http://{host}", f"https://{host}") for origin in headers.getlist("origin")):
            return "Requests from a web page of another origin are refused."
        return None
