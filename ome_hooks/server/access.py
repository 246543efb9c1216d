"""Who is calling, and which scopes they may use."""

from collections.abc import Iterable

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from ome_hooks.api import tokens
from ome_hooks.api.tokens import Token
from ome_hooks.errors import OmeError
from ome_hooks.server.guard import Refuse


class Authentication:
    """Middleware that puts the caller's token in `request.state.token`; None while there are no tokens.

    Tokens are read for each request, so one that is made or revoked counts at once. A server that has required a token
    goes on doing so: revoking the last one must not let everybody in.
    """

    def __init__(self, app: ASGIApp, refuse: Refuse, data_dir: str, required: bool) -> None:
        self.app = app
        self.refuse = refuse
        self.data_dir = data_dir
        self.required = required

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            try:
                scope.setdefault("state", {})["token"] = self._token(Headers(scope=scope))
            except OmeError as error:
                return await self.refuse(error)(scope, receive, send)
        return await self.app(scope, receive, send)

    def _token(self, headers: Headers) -> Token | None:
        try:
            known = tokens.load(self.data_dir)
        except (OmeError, OSError):
            raise OmeError("The tokens cannot be read. `ome token list` on the server says why.", "io_error") from None
        self.required |= bool(known)
        scheme, _, secret = headers.get("authorization", "").partition(" ")
        token = tokens.find(known, secret.strip()) if scheme.lower() == "bearer" else None
        if self.required and not token:
            raise OmeError("Send a valid token, as `Authorization: Bearer TOKEN`.", "unauthorized")
        return token


def check_reading(token: Token | None, scope_ids: Iterable[str]) -> None:
    for scope_id in scope_ids:
        if token and scope_id not in token.scopes:
            raise OmeError(f"This call uses the scope {scope_id!r}, and the token is not for it.", "forbidden")


def check_writing(token: Token | None) -> None:
    """Also on a server without tokens, which anyone on the machine can reach."""
    if not (token and token.write):
        advice = "This call needs a token from `ome token create --scope ID --write`."
        raise OmeError(advice, "forbidden" if token else "unauthorized")
