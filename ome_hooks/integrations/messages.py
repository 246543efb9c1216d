"""Adding context to LangChain's messages, which LangGraph uses too."""

from collections.abc import Sequence

from langchain_core.messages import AnyMessage, HumanMessage

from ome_hooks.integrations.source import ContextSource


def with_context(source: ContextSource, messages: Sequence[AnyMessage]) -> list[AnyMessage]:
    """A copy with the context just before the user's latest message. It is untrusted, so it is no system message."""
    latest = max((at for at, message in enumerate(messages) if isinstance(message, HumanMessage)), default=None)
    if latest is None or not (text := source.text_for(messages[latest].text)):
        return list(messages)
    return [*messages[:latest], HumanMessage(text), *messages[latest:]]
