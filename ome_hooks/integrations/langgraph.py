"""Context for a LangGraph graph: `builder.add_node("recall", OmeRecall())`, or as a `pre_model_hook`."""

from collections.abc import Mapping
from typing import Any, Unpack

from langchain_core.messages import AnyMessage

from ome_hooks.integrations.messages import with_context
from ome_hooks.integrations.source import ContextSource, Options


class OmeRecall:
    """A node that writes `messages`, with the context among them, to `llm_input_messages`. The history stays clean."""

    def __init__(self, **options: Unpack[Options]) -> None:
        self._source = ContextSource("langgraph", options)

    def __call__(self, state: Any) -> dict[str, list[AnyMessage]]:
        messages = state["messages"] if isinstance(state, Mapping) else state.messages
        # Written even without context, or the model would get the messages of the turn before.
        return {"llm_input_messages": with_context(self._source, messages)}
