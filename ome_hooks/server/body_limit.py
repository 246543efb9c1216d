"""Refusing a large request before it is in memory. Starlette's own limit can answer only in plain text."""

from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ome_hooks.errors import OmeError
from ome_hooks.server.guard import Refuse

LARGEST_BODY = 1 << 20


class BodyLimit:
    """Middleware that reads the whole body, counting as it goes, and then hands it on."""

    def __init__(self, app: ASGIApp, refuse: Refuse) -> None:
        self.app = app
        self.refuse = refuse

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        try:
            unread = [await _body(Request(scope, receive))]
        except ClientDisconnect:
            return None
        except OmeError as error:
            return await self.refuse(error)(scope, receive, send)

        async def replay() -> Message:
            return {"type": "http.request", "body": unread.pop()} if unread else await receive()

        return await self.app(scope, replay, send)


async def _body(request: Request) -> bytes:
    _check(int(request.headers.get("content-length", 0)))
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        _check(len(body))
    return bytes(body)


def _check(size: int) -> None:
    if size > LARGEST_BODY:
        raise OmeError(f"The request body is larger than {LARGEST_BODY >> 20} MB.", "request_too_large")
