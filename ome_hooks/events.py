"""What the hook does on each kind of event."""

from __future__ import annotations

from ome_hooks import injection
from ome_hooks.recall.wording import bounded
from ome_hooks.text import one_line
from ome_hooks.usage.conversation import Conversation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ome_hooks.hosts import Adapter, Event, Json
    from ome_hooks.workspace import Workspace

#: A prompt that runs one of these is about the cards, not about a task that they apply to.
_MAINTENANCE = tuple(
    f"ome {command}"
    for command in ("config", "doctor", "eval", "experience", "hook", "init", "learn", "match", "reflect", "stats")
)


def handle(workspace: Workspace, host: Adapter, event: Event, record: Json) -> Json:
    """The host's reply. `record` is the journal entry, which is written if it is given a `kind`."""
    conversation = Conversation(workspace.data_dir, event.session)
    if event.kind == "compacted":
        conversation.compacted()
    elif event.kind == "prompt" and not _is_maintenance(event.text):
        return _on_prompt(workspace, host, event, conversation, record)
    return {}


def _on_prompt(workspace: Workspace, host: Adapter, event: Event, conversation: Conversation, record: Json) -> Json:
    record |= {"kind": "prompt", "session": event.session, "project": workspace.project.key}
    if workspace.settings["privacy.saveRawPrompt"]:
        record["prompt"] = bounded(event.text)
    if event.remembered is not None:
        conversation.keep_only(event.remembered)
    made = injection.for_prompt(workspace, host, event.text, conversation.seen())
    if made.marks and not conversation.claim(made.marks):
        return {}

    record |= {"cards": [{"key": card.key, "score": card.score} for card in made.cards], "chars": len(made.text)}
    if made.recall and not made.recall.complete:
        record["complete"] = False
    notice = made.complaint
    if made.cards and workspace.settings["hooks.systemMessage"]:
        notice = "OME: " + "; ".join(one_line(card.profile["title"], 60) for card in made.cards)
    return host.reply(event, made.text, notice)


def _is_maintenance(prompt: str) -> bool:
    return any(line.lstrip(" $`!").startswith(_MAINTENANCE) for line in bounded(prompt).splitlines())
