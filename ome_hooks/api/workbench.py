"""Trying a prompt as a hook would take it, and teaching a card what it got wrong. No trial is journalled."""

from itertools import groupby
from typing import Any
from unicodedata import normalize

from ome_hooks import events, hosts, injection, pipeline, text
from ome_hooks.api import account, cards, explaining, lifecycle
from ome_hooks.api.submitting import LONGEST_ENTRY, MOST_ENTRIES
from ome_hooks.context.frame import matched_by
from ome_hooks.errors import OmeError, unknown
from ome_hooks.library.cardtext import novel, union
from ome_hooks.recall.candidate import Candidate
from ome_hooks.recall.governance import exact_terms
from ome_hooks.recall.reading import Reading
from ome_hooks.workspace import Workspace

Json = dict[str, Any]
#: What a prompt can be saved as: the card's field for it, and the field that says the opposite.
LESSONS = {"example": ("examples", "nearMisses"), "near miss": ("nearMisses", "examples")}
_MOST_REJECTED = 5


def trial(workspace: Workspace, prompt: str, provider: str) -> Json:
    """What the first prompt of a conversation would get.

    `context` is the injected text. `cards` are the near ones, the first `listed` of them worth showing. `pieces` is
    the prompt as it was read, cut where the places in `cards` of those that matched it change.
    """
    hosts.checked(provider)
    skipped = events.is_maintenance(prompt)
    made = (
        injection.Injection("", []) if skipped else injection.for_prompt(workspace, hosts.adapter(provider), prompt, ())
    )
    recall = made.recall or pipeline.recall(workspace, prompt)
    near = explaining.selected_first(recall)
    listed = near[: len(recall.selected) + _MOST_REJECTED]
    injected = {card.key for card in made.cards}
    notes = ["A prompt that runs `ome` is about the cards themselves, so the hook passes it by."] if skipped else []
    return {
        "ok": True,
        "context": made.text,
        "threshold": recall.threshold,
        "activeCards": sum(index.count for index in recall.indexes),
        "cards": [_judged(card, card.key in injected) for card in near],
        "listed": len(listed),
        "pieces": _pieces(recall.reading, listed),
        "warnings": notes + cards.warnings(workspace, recall.indexes),
    }


def teach(
    workspace: Workspace, card_id: str, scope: str, lesson: str, wording: str, prompt: str, provider: str
) -> Json:
    """Save `wording` as a card's example or near miss, and tell how the card fares on `prompt` `before` and `after`.

    Either is None where the card was not near. `mended` says whether the card now does as the lesson asks.
    """
    if lesson not in LESSONS:
        raise unknown("lesson", lesson, LESSONS)
    field, opposite = LESSONS[lesson]
    wording = " ".join(wording.split())
    if not 0 < len(wording) <= LONGEST_ENTRY:
        raise OmeError(f"The {lesson} must have 1 to {LONGEST_ENTRY} characters. Keep the words that matter.")
    shown = cards.show_card(workspace, card_id, scope)
    card = shown["card"]
    changes = {
        field: union(card[field], [wording]),
        opposite: [entry for entry in card[opposite] if novel([wording], [entry])],
    }
    if len(changes[field]) > MOST_ENTRIES:
        raise OmeError(f"Recall reads only {MOST_ENTRIES} of these, and the card has as many. Edit it to drop some.")

    def standing(there: Workspace) -> Json | None:
        near = trial(there, prompt, provider)["cards"]
        return next((one for one in near if (one["id"], one["scope"]) == (card_id, scope)), None)

    before = standing(workspace)
    lifecycle.edit(workspace, card_id, changes, scope, shown["digest"])
    after = standing(Workspace(workspace.data_dir, workspace.cwd).in_scope(workspace.scope.id))
    mended = bool(after and after["shown"]) == (lesson == "example")
    named = {"id": card_id, "scope": scope, "title": card["title"], "lesson": lesson}
    return {"ok": True} | named | {"before": before, "after": after, "mended": mended}


def _judged(card: Candidate, shown: bool) -> Json:
    left_out = not (shown or card.rejection)
    return {
        "id": card.id,
        "scope": card.library.scope,
        "title": card.profile["title"],
        "score": card.score,
        "postSelectionScore": card.post_selection_score,
        "shown": shown,
        "verdict": "left out: it matches, but the injected text has no place for it"
        if left_out
        else account.verdict(card.rejection),
        "matchedBy": matched_by(card),
        "reasons": explaining.reasons(card),
    }


def _pieces(reading: Reading, near: list[Candidate]) -> list[Json]:
    prompt, spans = reading.wording.text, _spans(reading)
    matched: list[list[int]] = [[] for _ in prompt]
    for number, card in enumerate(near):
        stretches = [
            (reading.starts[at], reading.starts[at] + (len(word) if text.is_chinese(word := reading.words[at]) else 1))
            for at in card.places
        ]
        stretches += reading.wording.occurrences("|".join(filter(None, map(text.phrase, exact_terms(card)))))
        for at in {at for start, end in stretches for at in range(spans[start][0], spans[end - 1][1])}:
            matched[at].append(number)
    return [
        {"text": "".join(prompt[at] for at in run), "cards": numbers}
        for numbers, run in groupby(range(len(prompt)), matched.__getitem__)
    ]


def _spans(reading: Reading) -> list[tuple[int, int]]:
    """Where each token stands in the prompt as typed. The tokenizer saw it normalised, at another length."""
    prompt = reading.wording.text
    forms = [normalize("NFKD", character).replace("’", "'") for character in prompt]
    origins = [at for at, form in enumerate(forms) for _ in form]
    flat, reached, spans = "".join(forms), 0, []
    for token, unit in zip(reading.wording.tokens, reading.wording.units, strict=True):
        form = normalize("NFKD", token)
        if unit in text.BREAKS or (start := flat.find(form, reached)) < 0:
            spans.append((len(prompt), 0))
        else:
            reached = start + len(form)
            spans.append((origins[start], origins[reached - 1] + 1))
    return spans
