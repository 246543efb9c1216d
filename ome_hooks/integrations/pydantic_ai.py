"""Context for a Pydantic AI agent: `Agent(model, capabilities=[OmeContext()])`."""

import asyncio
from dataclasses import replace
from typing import Any, Unpack

from pydantic_ai import RunContext
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.messages import ModelRequest, TextContent, UserPromptPart
from pydantic_ai.models import ModelRequestContext

from ome_hooks.integrations.source import ContextSource, Options


class OmeContext(AbstractCapability[Any]):
    """Adds context just before the user's latest prompt, in each model request. The history never holds it."""

    def __init__(self, **options: Unpack[Options]) -> None:
        super().__init__()
        self._source = ContextSource("pydantic_ai", options)

    async def before_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        messages = list(request_context.messages)
        prompts = [
            (number, message, at, part)
            for number, message in enumerate(messages)
            if isinstance(message, ModelRequest)
            for at, part in enumerate(message.parts)
            if isinstance(part, UserPromptPart)
        ]
        for number, message, at, part in prompts[-1:]:
            if text := await asyncio.to_thread(self._source.text_for, _words(part)):
                parts = [*message.parts[:at], UserPromptPart(text), *message.parts[at:]]
                messages[number] = replace(message, parts=parts)
        return replace(request_context, messages=messages)


def _words(prompt: UserPromptPart) -> str:
    pieces = [prompt.content] if isinstance(prompt.content, str) else prompt.content
    texts = (piece.content if isinstance(piece, TextContent) else piece for piece in pieces)
    return "\n".join(text for text in texts if isinstance(text, str))
