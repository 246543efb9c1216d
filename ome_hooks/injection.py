"""What a hook puts before the model for one prompt: the frame, or the assembly that the user has configured.

The assembler is imported only where there is an assembly or a record, so that other prompts do not pay for it.
"""

from __future__ import annotations

import json
import os

from ome_hooks import pipeline
from ome_hooks.context.frame import DISCLOSURE, frame, link, link_target
from ome_hooks.errors import OmeError
from ome_hooks.text import one_line
from ome_hooks.workspace import RECORD_FOLDERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Container, Iterable, Iterator
    from typing import Any

    from ome_hooks.context.layouts import Entry
    from ome_hooks.gathering import Gathering
    from ome_hooks.hosts import Adapter
    from ome_hooks.recall.candidate import Candidate
    from ome_hooks.workspace import Workspace

_BUDGET_STEP = 256


class Injection:
    def __init__(self, text: str, cards: list[Candidate], recall: pipeline.Recall | None = None) -> None:
        self.text = text
        #: The cards in the text.
        self.cards = cards
        #: How the cards were chosen, for the journal.
        self.recall = recall
        #: A mark for each thing in the text, with a piece of the text that only that thing has.
        self.marks = {mark(card): link_target(card.path) for card in cards}
        #: One line for the user, when something is wrong that only they can put right.
        self.complaint = ""


def mark(card: Candidate) -> str:
    """What a conversation remembers of a card. An edit changes it, so the card is shown again."""
    return f"{card.key}@{card.digest:x}"


def for_prompt(workspace: Workspace, host: Adapter, prompt: str, seen: Container[str]) -> Injection:
    prompt = without_assembled(prompt)
    try:
        assembly = configured_assembly(workspace, host.NAME)
    except OmeError as error:
        return _refusal(workspace, error)
    if assembly:
        return _assembled(workspace, host, prompt, assembly, seen)

    recall = pipeline.recall(workspace, prompt)
    injection = _frame(workspace, host, recall.selected, seen)
    injection.recall = recall
    if _has_records(workspace):
        _add_records(injection, workspace, host, prompt, seen)
    return injection


def framed(workspace: Workspace, host: Adapter, cards: list[Candidate], seen: Container[str]) -> Injection:
    """The frame for cards that something other than a prompt recalled, unless the assembly rules cards out."""
    try:
        assembly = configured_assembly(workspace, host.NAME)
    except OmeError:
        return Injection("", [])  # the user is told at each prompt
    wanted = not assembly or any(section["family"] == "experience" for section in assembly["sections"])
    return _frame(workspace, host, cards if wanted else [], seen)


def configured_assembly(workspace: Workspace, host: str) -> dict[str, Any] | None:
    """The valid `Assembly.dump()` of the host's variable, or else of the setting; None if neither is set."""
    source = f"POWERCONTEXT_{host.upper()}_CONTEXT_ASSEMBLY"
    if not (typed := os.environ.get(source, "").strip()) and workspace.settings["context.assembly"] is None:
        return None
    from ome_hooks.gathering import checked_assembly

    if typed:
        return checked_assembly(workspace, os.fsencode(typed), source)
    return checked_assembly(workspace, json.dumps(workspace.settings["context.assembly"]).encode(), "context.assembly")


def without_assembled(prompt: str) -> str:
    """A prompt without the assembled context pasted into it, whose words would recall their own records again."""
    if "_POWERCONTEXT_PREPARED_" not in prompt:
        return prompt
    from ome_hooks.context.layouts import without_documents

    return without_documents(prompt)


def _frame(workspace: Workspace, host: Adapter, cards: list[Candidate], seen: Container[str]) -> Injection:
    """Weaker cards do not take the places of those that the conversation has seen."""
    unseen = [card for card in cards if mark(card) not in seen]
    return Injection(*frame(unseen, lambda text: _within_budget(workspace, host, text)))


def _assembled(
    workspace: Workspace, host: Adapter, prompt: str, assembly: dict[str, Any], seen: Container[str]
) -> Injection:
    from ome_hooks.context.assembly import limits
    from ome_hooks.gathering import Gathering

    found = Gathering(workspace, prompt, limits(assembly))

    def with_links(text: str, entries: list[Entry]) -> str:
        cards = [found.cards[entry] for entry in entries if entry in found.cards]
        links = [f"Final link if used: {link(card)} for Experience {number}" for number, card in enumerate(cards, 1)]
        return "\n".join([text, "", DISCLOSURE, *links]) if links else text

    injection = _fitting(workspace, found, assembly, seen, with_links, host.fits)
    injection.recall = found.recall
    return injection


def _add_records(made: Injection, workspace: Workspace, host: Adapter, prompt: str, seen: Container[str]) -> None:
    """After the frame, in the room that it leaves: the memories and topics that match."""
    from ome_hooks.gathering import Gathering

    def after_frame(text: str, entries: list[Entry]) -> str:
        return f"{made.text}\n\n{text}" if made.text else text

    found = Gathering(workspace, prompt, ("memory", "topic-memory"), referenced_topics=True)
    records = _fitting(workspace, found, None, seen, after_frame, lambda text: _within_budget(workspace, host, text))
    made.text = records.text or made.text
    made.marks |= records.marks


def _fitting(
    workspace: Workspace,
    found: Gathering,
    assembly: dict[str, Any] | None,
    seen: Container[str],
    surround: Callable[[str, list[Entry]], str],
    fits: Callable[[str], bool],
) -> Injection:
    """Assembled text is never cut. Where it does not fit with what surrounds it, it is assembled again in less."""
    from ome_hooks.context.assembly import DEFAULT_BYTES, FEWEST_BYTES, assemble

    marks = {
        entry: mark(found.cards[entry]) if entry in found.cards else "/".join(map(str, entry.key))
        for entries in found.ranked.values()
        for entry in entries
    }
    known = {entry for entry in marks if marks[entry] in seen}
    budget = DEFAULT_BYTES
    while budget >= FEWEST_BYTES:
        content, citations = assemble(found.ranked, assembly, budget, workspace.scope.id, known, inside_tags=True)
        if not content:
            break
        text = surround("\n".join([content, *_topic_commands(workspace, citations)]), list(citations))
        if fits(text):
            injection = Injection(text, [found.cards[entry] for entry in citations if entry in found.cards])
            injection.marks |= {marks[entry]: cited for entry, cited in citations.items() if entry not in found.cards}
            return injection
        budget = len(content.encode()) - _BUDGET_STEP
    return Injection("", [])


def _topic_commands(workspace: Workspace, entries: Iterable[Entry]) -> Iterator[str]:
    """A topic is shown as its summary, so the agent is told how to read the rest."""
    from ome_hooks.context.layouts import TOPIC_COMMAND

    for entry in entries:
        if entry.family == "topic-memory":
            scope = "project" if entry.scope == workspace.scope.id and workspace.project.key else entry.scope
            yield f"{TOPIC_COMMAND} {entry.id} --scope {scope}"


def _within_budget(workspace: Workspace, host: Adapter, text: str) -> bool:
    return len(text) <= workspace.settings["retrieval.additionalContextMaxChars"] and host.fits(text)


def _has_records(workspace: Workspace) -> bool:
    folders = [RECORD_FOLDERS["memory"], RECORD_FOLDERS["topic"]]
    return any(os.path.isdir(f"{library.root}/{folder}") for library in workspace.libraries for folder in folders)


def _refusal(workspace: Workspace, error: OmeError) -> Injection:
    injection = Injection("", [])
    injection.complaint = one_line(f"OME injected nothing. {error}", 300)
    workspace.warnings.append((workspace.data_dir, injection.complaint))
    return injection
