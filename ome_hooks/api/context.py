"""Assembling context, reading a cited topic, and matching, all by scope id.

Errors have the codes of PowerContext's contract: `invalid_request`, `scope_not_found` and `artifact_not_found`.
"""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import ConfigDict, Field

from ome_hooks import injection
from ome_hooks.api import records
from ome_hooks.api.matching import budgeted_context
from ome_hooks.api.shapes import Budget, BudgetedContext, MatchRequest
from ome_hooks.context.assembly import assemble, check_cap, limits
from ome_hooks.context.request import Assembly, NotBlank, PrepareRequest, ScopeId, Section, Wire
from ome_hooks.errors import OmeError
from ome_hooks.gathering import Gathering, entry_cap
from ome_hooks.workspace import Workspace

__all__ = [
    "Assembly",
    "PrepareRequest",
    "PreparedContext",
    "ScopeMatchRequest",
    "Section",
    "Topic",
    "TopicRequest",
    "match",
    "prepare",
    "scopes_read",
    "topic",
]


class PreparedContext(Wire):
    model_config = ConfigDict(json_schema_serialization_defaults_required=True)

    schema_: Literal["powercontext.prepared-context.v1"] = Field("powercontext.prepared-context.v1", alias="schema")
    status: Literal["ready", "empty"]
    content: str | None
    content_bytes: int


class TopicReference(Wire):
    family: Literal["topic-memory"]
    artifact_id: str = Field(pattern=r"^[!-~]{1,128}$")
    revision: int = Field(ge=1)


class TopicRequest(Wire):
    scope_id: ScopeId
    artifact: TopicReference


class Topic(Wire):
    artifact: TopicReference
    title: str
    summary: str
    detail: str
    source_refs: list[dict[str, str]] = Field(description="Always empty: a topic is written, not derived.")


class ScopeMatchRequest(Wire):
    """`MatchRequest` with a scope id in place of a folder."""

    scope_id: ScopeId
    prompt: NotBlank
    provider: str | None = None
    limit: int | None = Field(None, ge=1, le=100)
    budget: Budget = Field(default_factory=Budget)


def prepare(
    workspace: Workspace, request: PrepareRequest | Mapping[str, Any], context_assembly_max_entries: int | None = None
) -> PreparedContext:
    """The text for a query. Without `context_assembly_max_entries`, the cap comes from the environment, or is 8."""
    asked = PrepareRequest.parse(request)
    there = workspace.in_scope(asked.scope_id)
    assembly = asked.assembly.dump() if asked.assembly else None
    if assembly:
        check_cap(assembly, entry_cap(context_assembly_max_entries))
    found = Gathering(there, injection.without_assembled(asked.query), limits(assembly))
    there.note_skipped_files()
    text, _ = assemble(found.ranked, assembly, asked.max_bytes, asked.scope_id)
    return PreparedContext(status="ready" if text else "empty", content=text or None, content_bytes=len(text.encode()))


def topic(workspace: Workspace, request: TopicRequest | Mapping[str, Any]) -> Topic:
    """Exactly the revision that was cited, for as long as the topic is active."""
    asked = TopicRequest.parse(request)
    there, cited = workspace.in_scope(asked.scope_id), asked.artifact
    try:
        now = records.show(there, "topic", cited.artifact_id, asked.scope_id)["record"]
        then = records.show(there, "topic", cited.artifact_id, asked.scope_id, cited.revision)["record"]
        if now["status"] == then["status"] == "active":
            return Topic(
                artifact=cited, title=then["title"], summary=then["summary"], detail=then["text"], source_refs=[]
            )
    except OmeError:
        pass
    raise OmeError("That scope has no such revision of an active topic.", "artifact_not_found")


def match(workspace: Workspace, request: ScopeMatchRequest | Mapping[str, Any]) -> BudgetedContext:
    asked = ScopeMatchRequest.parse(request)
    by_folder = MatchRequest(prompt=asked.prompt, provider=asked.provider, limit=asked.limit, budget=asked.budget)
    return budgeted_context(workspace.in_scope(asked.scope_id), by_folder)


def scopes_read(workspace: Workspace, scope_id: str) -> list[str]:
    """The ids that `prepare` and `match` read for a scope: itself, then its references. `topic` reads only the first.

    Pass the same workspace to the operation, so that both see one state of the registry.
    """
    return [scope_id, *workspace.in_scope(scope_id).references]
