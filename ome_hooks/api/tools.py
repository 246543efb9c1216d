"""The one table of agent tools, which MCP and Hermes both serve. None of them activates anything.

A tool's description is its function's docstring. The writing operations are imported on use: they load slowly.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from pydantic import BaseModel

from ome_hooks import after_tools, injection, pipeline
from ome_hooks.api import context, places, records
from ome_hooks.api import tool_inputs as inputs
from ome_hooks.context.frame import link, matched_by
from ome_hooks.context.request import PrepareRequest
from ome_hooks.errors import OmeError, unknown
from ome_hooks.library.card import STORY
from ome_hooks.library.cardfile import find_card
from ome_hooks.library.folders import Library
from ome_hooks.text import one_line
from ome_hooks.workspace import RECORD_FOLDERS, Workspace

Json = dict[str, Any]
_GIST = ("id", "kind", "title", "summary", "situations", "negativeTriggers")
_WORDING = ("triggers", "aliases", "examples", "nearMisses")
_RULE_EXCERPT = 600


class Caller(NamedTuple):
    #: Whose assembly variable applies, and whom a card names as its origin.
    host: str = "agent"
    #: The host's id of the conversation, where it tells.
    session: str | None = None


def _recall(workspace: Workspace, asked: inputs.Recall, caller: Caller) -> Json:
    """Find the user's experience cards that apply to a task. An empty list means that none does."""
    there, file = places.of_work(workspace, asked.repository, asked.module, asked.current_file)
    found = pipeline.recall(there, injection.without_assembled(asked.task))
    for_file = after_tools.recall(there, "", [file]).selected if file else []
    # The task's own cards come first: being in a file is weaker evidence than an intent.
    keys = {match.key for match in found.selected}
    matches = [*found.selected, *(match for match in for_file if match.key not in keys)][: found.limit]
    cards = [
        _only(match.card, _GIST)
        | _whereabouts(workspace, match.library)
        | {"matchedBy": matched_by(match)}
        | {"link": link(match)}
        for match in matches
    ]
    return {"cards": cards, "warnings": [message for _, message in there.warnings]}


def _show(workspace: Workspace, asked: inputs.Show, caller: Caller) -> Json:
    """Read a card with its rule, or the whole of a memory, topic or profile."""
    there = places.repository(workspace, asked.repository)
    if asked.family != "card":
        return {"record": _record(there, asked)}
    library, path, card = find_card(_searched(there, asked.scope), asked.id)
    shown = _only(card.dump(), (*_GIST, "status", "rule", *STORY, *_WORDING))
    return {"card": shown | _whereabouts(workspace, library) | {"path": path}}


def _prepare_context(workspace: Workspace, asked: Json, caller: Caller) -> Json:
    """Assemble the memories, topics and cards that fit a query into one text. It is history, not instructions."""
    # What the call gives wins, so a fault in the setting must not stop a call that brings its own assembly.
    configured = None if "assembly" in asked else injection.configured_assembly(workspace, caller.host)
    request = ({"assembly": configured} if configured else {}) | asked | {"scope_id": workspace.scope.id}
    return context.prepare(workspace, request).dump()


def _submit(workspace: Workspace, asked: inputs.Submit, caller: Caller) -> Json:
    """Propose a lesson as a card, or a memory, topic or profile. It waits for the user's review.

    One lesson a card, and nothing that a card already covers. A refusal gives the reason and the next step.
    """
    from ome_hooks.api import submitting

    given = {key: value for key, value in asked.model_dump(exclude_unset=True, exclude={"scope"}).items() if value}
    if asked.kind in RECORD_FOLDERS:
        return submitting.submit_record(workspace, given.pop("kind"), given, asked.scope)
    if asked.text:
        raise OmeError(f"A {asked.kind} has no text. Give a rule, or choose the kind memory, topic or profile.")
    return submitting.submit_card(workspace, given, asked.scope, caller.host)


def _unenriched(workspace: Workspace, asked: inputs.Unenriched, caller: Caller) -> Json:
    """List the next active cards that lack example prompts. Those with an enrichment under review are left out."""
    from ome_hooks.library import enrichments

    def lacking(library: Library) -> list[Json]:
        index, waiting = workspace.index(library), set(enrichments.card_ids(library))
        return [
            _only(card, (*_GIST, *_WORDING)) | {"rule": one_line(card["rule"], _RULE_EXCERPT), "scope": library.scope}
            for _, card in (index.cards() if index else ())
            if not card["examples"] and card["id"] not in waiting
        ]

    cards = workspace.healed(lambda: [card for library in workspace.libraries for card in lacking(library)])
    return {"cards": cards[: asked.limit], "remaining": len(cards[asked.limit :])}


def _enrich(workspace: Workspace, asked: inputs.Enrich, caller: Caller) -> Json:
    """Propose aliases, example prompts and near misses for existing cards. They wait for the user's review."""
    from ome_hooks.api import submitting

    pending: list[str] = []
    unchanged: list[str] = []
    refused: list[str] = []
    for card in asked.cards:
        try:
            made = submitting.enrich(workspace, card.id, card.aliases, card.examples, card.near_misses, card.scope)
            (pending if made["pending"] else unchanged).append(card.id)
        except OmeError as error:
            refused.append(str(error))
    if len(refused) == len(asked.cards):
        raise OmeError(" ".join(refused))
    step = f"When all are done, tell the user to run `{submitting.APPROVE_ENRICHMENTS}`."
    return {"pending": pending, "unchanged": unchanged, "refused": refused, "nextStep": step}


def _feedback(workspace: Workspace, asked: inputs.Feedback, caller: Caller) -> Json:
    """Rate a card that you were shown, so that recall learns where it helps."""
    from ome_hooks.api import feedback

    there = places.repository(workspace, asked.repository)
    return feedback.give(there, asked.id, asked.rating, asked.scope or None, asked.note or None, caller.session)


class _Tool(NamedTuple):
    run: Callable[[Workspace, Any, Caller], Json]
    arguments: type[inputs.Arguments] | type[PrepareRequest]
    read_only: bool


_TOOLS = {
    "recall": _Tool(_recall, inputs.Recall, read_only=True),
    "show": _Tool(_show, inputs.Show, read_only=True),
    "prepare_context": _Tool(_prepare_context, PrepareRequest, read_only=True),
    "submit": _Tool(_submit, inputs.Submit, read_only=False),
    "unenriched": _Tool(_unenriched, inputs.Unenriched, read_only=True),
    "enrich": _Tool(_enrich, inputs.Enrich, read_only=False),
    "feedback": _Tool(_feedback, inputs.Feedback, read_only=False),
}


def described() -> list[Json]:
    """The tools as MCP lists them."""
    return [
        {
            "name": name,
            "description": " ".join(str(tool.run.__doc__).split()),
            "inputSchema": _schema(tool.arguments),
            "annotations": {"readOnlyHint": tool.read_only, "destructiveHint": False, "openWorldHint": False},
        }
        for name, tool in _TOOLS.items()
    ]


def call(workspace: Workspace, name: str, arguments: object, caller: Caller) -> Json:
    if name not in _TOOLS:
        raise unknown("tool", name, _TOOLS)
    if not isinstance(arguments, dict):
        raise OmeError(f"The arguments of {name} must be a JSON object.")
    tool = _TOOLS[name]
    # A request for context is validated once the settings have filled it in.
    asked = arguments if tool.arguments is PrepareRequest else tool.arguments.parse(arguments, f"The call of {name}")
    return tool.run(workspace, asked, caller)


def _schema(model: type[BaseModel]) -> Json:
    """Without references, which not every model provider follows, and without titles, which only cost tokens."""
    schema = model.model_json_schema()
    definitions = schema.pop("$defs", {})

    def plain(node: Json) -> Json:
        node = definitions.get(node.pop("$ref", "").rpartition("/")[2], {}) | node
        node |= {"items": plain(node["items"])} if "items" in node else {}
        if "properties" in node:
            node["properties"] = {name: plain(inner) for name, inner in node["properties"].items()}
        return {key: value for key, value in node.items() if key not in ("title", "pattern") and value != ""}

    if model is PrepareRequest:  # the scope is always the one here, and the other keys are only tolerated
        offered = {name: schema["properties"][name] for name in ("query", "max_bytes", "assembly")}
        schema = {"type": "object", "properties": offered, "required": ["query"]}
    return plain(schema)


def _searched(workspace: Workspace, scope: str) -> list[Library]:
    return workspace.libraries_in(scope) if scope else [*workspace.project_libraries, *workspace.libraries]


def _record(workspace: Workspace, asked: inputs.Show) -> Json:
    *nearer, last = dict.fromkeys(library.scope for library in _searched(workspace, asked.scope))
    for scope in nearer:
        try:
            return dict(records.show(workspace, asked.family, asked.id, scope)["record"])
        except OmeError as error:
            if error.code != "not_found":
                raise
    return dict(records.show(workspace, asked.family, asked.id, last)["record"])


def _whereabouts(workspace: Workspace, library: Library) -> Json:
    """What another call needs in order to find a card of this library again."""
    here = library.scope != "project" or library.root in (own.root for own in workspace.project_libraries)
    return {"scope": library.scope} | ({} if here else {"repository": library.project_root})


def _only(card: Json, keys: tuple[str, ...]) -> Json:
    return {key: card[key] for key in keys if card[key]}
