"""Context for a LangChain agent: `create_agent(model, middleware=[OmeMiddleware()])`."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, Unpack

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse

from ome_hooks.integrations.messages import with_context
from ome_hooks.integrations.source import ContextSource, Options

Request = ModelRequest[Any]
Response = ModelResponse[Any]


class OmeMiddleware(AgentMiddleware[Any, Any]):
    """Adds context to each model call. The agent's state never holds it."""

    def __init__(self, **options: Unpack[Options]) -> None:
        self._source = ContextSource("langchain", options)

    def wrap_model_call(self, request: Request, handler: Callable[[Request], Response]) -> Response:
        return handler(self._completed(request))

    async def awrap_model_call(self, request: Request, handler: Callable[[Request], Awaitable[Response]]) -> Response:
        return await handler(await asyncio.to_thread(self._completed, request))

    def _completed(self, request: Request) -> Request:
        return request.override(messages=with_context(self._source, request.messages))
