"""What the hook does on each kind of event. Each kind imports only what it needs."""

from __future__ import annotations

from ome_hooks.recall.candidate import aliases
from ome_hooks.usage.conversation import Conversation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ome_hooks.hosts import Adapter, Event, Json
    from ome_hooks.injection import Injection
    from ome_hooks.recall.candidate import Candidate
    from ome_hooks.workspace import Workspace

#: A prompt that runs one of these is about the cards, not about a task that they apply to.
_MAINTENANCE = tuple(
    f"ome {command}"
    for command in (
        *("config", "doctor", "eval", "experience", "feedback", "govern", "hook"),
        *("init", "learn", "lint", "match", "reflect", "stats"),
    )
)
#: What the journal keeps of the terms that recalled a card.
_MOST_TERMS, _LONGEST_TERM = 2, 60


def handle(workspace: Workspace, host: Adapter, event: Event, record: Json) -> Json:
    """The host's reply. `record` is the journal entry, which is written if it is given a `kind`."""
    conversation = Conversation(workspace.data_dir, event.session)
    if event.kind == "prompt":
        return _on_prompt(workspace, host, event, conversation, record)
    if event.kind == "tool":
        return _on_tool(workspace, host, event, conversation, record)
    if event.kind == "stop":
        _on_stop(workspace, host, event, conversation)
    elif event.kind == "compacted":
        conversation.compacted()
    return {}


def is_maintenance(prompt: str) -> bool:
    from ome_hooks.recall.wording import bounded

    return any(line.lstrip(" $`!").startswith(_MAINTENANCE) for line in bounded(prompt).splitlines())


def _on_prompt(workspace: Workspace, host: Adapter, event: Event, conversation: Conversation, record: Json) -> Json:
    from ome_hooks import injection
    from ome_hooks.recall.wording import bounded

    if is_maintenance(event.text):
        return {}
    record |= {"kind": "prompt", "session": conversation.name, "project": workspace.project.key}
    if workspace.settings["privacy.saveRawPrompt"]:
        from ome_hooks.library.secrets import redact

        record["prompt"] = redact(bounded(event.text))
    if event.remembered is not None:
        conversation.keep_only(event.remembered)
    made = injection.for_prompt(workspace, host, event.text, conversation.seen())
    return _show(workspace, host, event, conversation, record, made)


def _on_tool(workspace: Workspace, host: Adapter, event: Event, conversation: Conversation, record: Json) -> Json:
    """Without a session id a card could not be kept from coming back after every call."""
    if not (workspace.settings["recall.afterTools"] and conversation.name):
        return {}
    errors = ""
    if event.text:
        from ome_hooks.symptoms import error_lines

        errors = error_lines(event.command, event.text, event.failed)
    if not (errors or event.files):
        return {}
    from ome_hooks import after_tools, injection

    recall = after_tools.recall(workspace, errors, event.files)
    made = injection.framed(workspace, host, recall.selected, conversation.seen())
    if not made.cards:
        return {}
    made.recall = recall
    record |= {"kind": "tool", "session": conversation.name, "project": workspace.project.key}
    return _show(workspace, host, event, conversation, record, made)


def _on_stop(workspace: Workspace, host: Adapter, event: Event, conversation: Conversation) -> None:
    """Nothing of the answer is kept but which cards it cites. The reply stays empty, or the agent would go on."""
    import sqlite3

    from ome_hooks.usage import folding, journal

    judged = conversation.judge(event.text) if event.text else []
    if judged:
        cards = [{key: value for key, value in card.items() if key not in ("link", "host")} for card in judged]
        model = event.model and event.model[:80]
        entry = {"kind": "stop", "host": host.NAME, "session": conversation.name, "model": model, "cards": cards}
        journal.append(workspace.data_dir, entry)
    try:
        folding.fold_a_little(workspace.data_dir, urgent=bool(judged))
    except sqlite3.OperationalError as error:
        if error.sqlite_errorname != "SQLITE_BUSY":
            raise


def _show(
    workspace: Workspace, host: Adapter, event: Event, conversation: Conversation, record: Json, made: Injection
) -> Json:
    from ome_hooks.context.frame import link_target
    from ome_hooks.text import one_line

    shown = [{"key": card.key, "digest": card.digest, "terms": _own_terms(card)} for card in made.cards]
    place = {"host": host.NAME, "project": workspace.project.key}
    to_judge = [facts | place | {"link": link_target(card.path)} for facts, card in zip(shown, made.cards, strict=True)]
    if made.marks and not conversation.claim(made.marks, to_judge):
        del record["kind"]  # the other hook counts this prompt
        return {}

    record |= {"cards": shown, "chars": len(made.text)}
    if recall := made.recall:
        for facts, card in zip(shown, made.cards, strict=True):
            facts |= {"score": card.score} | ({"away": recall.is_foreign(card)} if card.profile["origin"] else {})
        record["droppedByLowConfidence"] = recall.dropped_by_low_confidence
        if withheld := len(recall.selected) - len(made.cards):
            record["withheld"] = withheld
        if not recall.complete:
            record["complete"] = False
    notice = made.complaint
    if made.cards and workspace.settings["hooks.systemMessage"]:
        notice = "OME: " + "; ".join(one_line(card.profile["title"], 60) for card in made.cards)
    return host.reply(event, made.text, notice)


def _own_terms(candidate: Candidate) -> list[str]:
    """The terms that recalled the card. Each is checked against the card, so no word of the prompt can slip in."""
    card = candidate.card
    own = "\n".join(card["triggers"] + aliases(card))
    found = [
        term
        for field, term, weight, _ in candidate.reasons
        if field in ("triggers", "aliases") and weight > 0 and len(term) <= _LONGEST_TERM and term in own
    ]
    return list(dict.fromkeys(found))[:_MOST_TERMS]
