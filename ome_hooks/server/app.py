"""The HTTP API: check the caller's rights, call one operation, reply."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial, wraps
from typing import Annotated, Literal, ParamSpec, TypeVar
from uuid import uuid4

from fastapi import Depends, FastAPI, Request
from fastapi.security import HTTPBearer
from pydantic import Field
from starlette.middleware import Middleware

from ome_hooks import __version__
from ome_hooks.api import context, feedback, tokens
from ome_hooks.api.shapes import BudgetedContext
from ome_hooks.api.tool_inputs import Rating
from ome_hooks.context.request import NotBlank, ScopeId, Wire
from ome_hooks.errors import OmeError
from ome_hooks.gathering import entry_cap
from ome_hooks.library.cardfile import find_card
from ome_hooks.server import refusals
from ome_hooks.server.access import Authentication, check_reading, check_writing
from ome_hooks.server.body_limit import BodyLimit
from ome_hooks.server.guard import Guard, host_name, is_loopback
from ome_hooks.server.headers import with_headers
from ome_hooks.workspace import Workspace

P = ParamSpec("P")
T = TypeVar("T")

#: One can answer while the other compiles a library. More would only fight over the GIL.
_WORKERS = 2


class PrepareRequest(context.PrepareRequest):
    query: Annotated[NotBlank, Field(max_length=8192)]


class FeedbackRequest(Wire):
    scope_id: ScopeId
    card_id: Annotated[NotBlank, Field(max_length=256)]
    rating: Rating
    note: str | None = Field(None, max_length=feedback.LONGEST_NOTE)


class Rated(Wire):
    card_id: str
    rating: Rating


class Health(Wire):
    status: Literal["ok"]


def create_app(data_dir: str, host: str = "127.0.0.1", allowed_hosts: Iterable[str] = ()) -> FastAPI:
    """The API for a server that will listen on `host`. What would make it unsafe or useless is refused now."""
    protected = bool(tokens.load(data_dir))
    if not protected and not is_loopback(host):
        raise OmeError(f"{host} can be reached from other machines. First run `ome token create --scope ID`.")
    entry_cap()
    app = FastAPI(
        title="ome",
        version=__version__,
        docs_url=None,  # both pages would load scripts from the internet
        redoc_url=None,
        redirect_slashes=False,
        dependencies=[Depends(HTTPBearer(auto_error=False))],  # for the OpenAPI document; the middleware checks it
        responses={status: {"model": refusals.Refusal} for status in refusals.STATUSES.values()},
        middleware=[
            Middleware(with_headers, lambda: {"X-PowerContext-Request-ID": uuid4().hex}),
            Middleware(Guard, refusals.refuse, [_allowed_name(name) for name in allowed_hosts]),
            Middleware(Authentication, refusals.refuse, data_dir, protected),
            Middleware(BodyLimit, refusals.refuse),
        ],
    )
    refusals.install(app)
    _add_routes(app, data_dir)
    return app


def _add_routes(app: FastAPI, data_dir: str) -> None:
    readers, writer = ThreadPoolExecutor(_WORKERS), ThreadPoolExecutor(1)  # a rating may wait long for a lock

    def opened(request: Request, scope_id: str, with_references: bool = True) -> Workspace:
        """Rights come first, so that a token learns nothing of the scopes that are not its own."""
        check_reading(request.state.token, [scope_id])
        workspace = Workspace(data_dir, os.sep).in_scope(scope_id)
        if with_references:
            check_reading(request.state.token, context.scopes_read(workspace, scope_id))
        return workspace

    @app.post("/v1/context/prepare")
    @_on(readers)
    def prepare_context(request: Request, asked: PrepareRequest) -> context.PreparedContext:
        """Assemble the records and cards that fit a query, within a budget."""
        return context.prepare(opened(request, asked.scope_id), asked)

    @app.post("/v1/topic-memory/get")
    @_on(readers)
    def get_topic_memory(request: Request, asked: context.TopicRequest) -> context.Topic:
        """Read exactly the revision of a topic that was cited."""
        return context.topic(opened(request, asked.scope_id, with_references=False), asked)

    @app.post("/v1/match")
    @_on(readers)
    def match(request: Request, asked: context.ScopeMatchRequest) -> BudgetedContext:
        """The frame for a prompt, as a hook would inject it."""
        return context.match(opened(request, asked.scope_id), asked)

    @app.post("/v1/feedback")
    @_on(writer)
    def give_feedback(request: Request, asked: FeedbackRequest) -> Rated:
        """Rate a card of the scope, or of one that it references. Needs a write token."""
        check_writing(request.state.token)
        there = opened(request, asked.scope_id)
        libraries = [library for scope in there.scopes for library in scope.libraries]
        owner, _, _ = find_card(libraries, asked.card_id)
        feedback.give(there, asked.card_id, asked.rating, owner.scope, asked.note)
        return Rated(card_id=asked.card_id, rating=asked.rating)

    @app.get("/health")
    @app.get("/health/live", include_in_schema=False)
    async def health() -> Health:
        return Health(status="ok")


def _on(threads: ThreadPoolExecutor) -> Callable[[Callable[P, T]], Callable[P, Awaitable[T]]]:
    """FastAPI would run a plain handler on any of forty threads, and then validate its reply on another."""

    def decorate(handler: Callable[P, T]) -> Callable[P, Awaitable[T]]:
        @wraps(handler)
        async def run(*arguments: P.args, **named: P.kwargs) -> T:
            return await asyncio.get_running_loop().run_in_executor(threads, partial(handler, *arguments, **named))

        return run

    return decorate


def _allowed_name(given: str) -> str:
    if "*" in given or not (name := host_name(given) or host_name(f"[{given}]")):
        raise OmeError(f"--allow-host takes one name or address, such as ome.example.com, not {given!r}.")
    return name
