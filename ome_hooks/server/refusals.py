"""Every failure as a reply in PowerContext's error envelope."""

import json
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from ome_hooks.context.request import Wire
from ome_hooks.errors import OmeError, invalid

STATUSES = {
    "unauthorized": 401,
    "forbidden": 403,
    "scope_not_found": 404,
    "artifact_not_found": 404,
    "request_too_large": 413,
    "invalid_request": 422,
    "invalid_access_request": 422,
    "unavailable": 503,
}
#: The contract's words for the operations' own codes. Any other fault lies in the library, not in the request.
_RENAMED = {"not_found": "artifact_not_found", "secret": "invalid_request"}
_MOST_ERRORS = 20


class Error(Wire):
    code: str
    message: str
    details: dict[str, Any] | None


class Refusal(Wire):
    error: Error


def refuse(error: OmeError) -> Response:
    code = error.code if error.code in STATUSES else _RENAMED.get(error.code, "unavailable")
    headers = {"WWW-Authenticate": "Bearer"} if code == "unauthorized" else None
    return _envelope(STATUSES[code], code, str(error), error.details, headers)


def install(app: FastAPI) -> None:
    @app.exception_handler(OmeError)
    async def refused(request: Request, error: OmeError) -> Response:
        return refuse(error)

    @app.exception_handler(OSError)
    async def unreadable(request: Request, error: OSError) -> Response:
        return refuse(OmeError(str(error), "io_error"))

    @app.exception_handler(RequestValidationError)
    async def misshapen(request: Request, error: RequestValidationError) -> Response:
        return refuse(_invalid(error, authenticated=request.state.token is not None))

    @app.exception_handler(HTTPException)
    async def unrouted(request: Request, error: HTTPException) -> Response:
        if error.status_code == HTTPStatus.BAD_REQUEST:  # FastAPI's answer to bytes that it cannot even decode
            return refuse(OmeError("The request body is not valid JSON.", "invalid_request"))
        return _envelope(
            error.status_code, HTTPStatus(error.status_code).name.lower(), error.detail, None, error.headers
        )


def _invalid(error: RequestValidationError, authenticated: bool) -> OmeError:
    """Names the fields and never their values."""
    if isinstance(error.body, bytes):
        return OmeError("Send the body as `Content-Type: application/json`.", "invalid_request")
    errors = [{key: one[key] for key in ("type", "loc", "msg")} for one in error.errors()[:_MOST_ERRORS]]
    message = str(invalid("The request is invalid", errors))
    # PowerContext meets a misshapen field while it checks access, and so gives it another code once tokens are in use.
    if authenticated and all(one["type"] not in ("json_invalid", "value_error") for one in errors):
        return OmeError(message, "invalid_access_request")
    return OmeError(message, "invalid_request", {"errors": errors})


def _envelope(status: int, code: str, message: str, details: object, headers: Any) -> Response:
    # ASCII, because a message may quote a key that holds half a surrogate pair.
    body = json.dumps({"error": {"code": code, "message": message, "details": details}})
    return Response(body, status, headers, "application/json")
