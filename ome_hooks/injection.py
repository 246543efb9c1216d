"""What a hook puts before the model for one prompt."""

from __future__ import annotations

from ome_hooks import pipeline
from ome_hooks.context.frame import frame, link_target

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container

    from ome_hooks.hosts import Adapter
    from ome_hooks.recall.candidate import Candidate
    from ome_hooks.workspace import Workspace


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


def framed(workspace: Workspace, host: Adapter, cards: list[Candidate], seen: Container[str]) -> Injection:
    """The frame for the cards that the conversation has not seen. Weaker cards do not take their places."""
    budget = workspace.settings["retrieval.additionalContextMaxChars"]
    unseen = [card for card in cards if mark(card) not in seen]
    return Injection(*frame(unseen, lambda text: len(text) <= budget and host.fits(text)))


def for_prompt(workspace: Workspace, host: Adapter, prompt: str, seen: Container[str]) -> Injection:
    recall = pipeline.recall(workspace, prompt)
    injection = framed(workspace, host, recall.selected, seen)
    injection.recall = recall
    return injection
