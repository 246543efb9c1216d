"""Advice on how a card is written. It never blocks a save."""

import marshal
import os
from collections.abc import Iterator
from difflib import get_close_matches

from ome_hooks import text
from ome_hooks.curation import situations
from ome_hooks.curation.vocabulary import is_generic
from ome_hooks.library.card import Card
from ome_hooks.library.folders import Library
from ome_hooks.pipeline import Recall
from ome_hooks.recall import scoring
from ome_hooks.recall.candidate import Candidate, digest
from ome_hooks.recall.profile import compile_card, terms
from ome_hooks.workspace import Workspace

#: `code`, `field` and `message`.
Advice = dict[str, str]

#: Of a card's examples, only so many are tried, which keeps every write quick.
MOST_TRIED = 16
_LONGEST_TERM = 6  # words
_SITUATIONS = "criteria.use_when"
_PATTERN = 'Name a task, an area or a symptom, as in "When changing the refund webhook".'


def advise(workspace: Workspace, card: Card, library: Library | None = None) -> list[Advice]:
    """What would make the card recall better, judged from the card alone. `library` decides which signals exist."""
    home = library or next(iter(workspace.project_libraries), workspace.global_library)
    return workspace.healed(
        lambda: [
            *_on_situations(card),
            *_on_terms(workspace, card),
            *_on_places(workspace, card),
            *_on_signals(workspace, card, home),
            *_on_examples(workspace, card, home),
        ]
    )


def on_merge(source: Card, target: Card) -> Iterator[Advice]:
    where = {"level", "project_key", "module_path"}
    scopes = [card.applicability.model_dump(include=where) for card in (source, target)]
    if target.applicability.level != "global" and scopes[0] != scopes[1]:
        message = (
            f"{target.id} applies only in {target.applicability.project_key}, so now the lesson of {source.id} does "
            f"too. To widen it, run `ome experience edit {target.id} --scope-level global`."
        )
        yield advice("narrower-scope", "scope", message)


def advice(code: str, field: str, message: str) -> Advice:
    return {"code": code, "field": field, "message": message}


def quoted(entry: str) -> str:
    return f'"{text.one_line(entry, 70)}"'


def terms_of(card: Card) -> list[tuple[str, str]]:
    """Each term with its field. A card without terms borrows its situations, which are not judged as terms."""
    own = [term for term in card.triggers if term not in card.situations or situations.is_bare_topic(term)]
    fields = {"recall.triggers": own, "recall.aliases": card.all_aliases}
    return [(field, entry) for field, entries in fields.items() for entry in entries]


def _on_situations(card: Card) -> Iterator[Advice]:
    # oh-my-experience copies a card's terms into `use_when`; that is one fault, not one for each term.
    copied = {term for _, term in terms_of(card)} if len(card.situations) > 1 else set()
    own = [situation for situation in card.situations if situation not in copied]
    if not own:
        yield advice("no-situation", _SITUATIONS, f"The card does not say when it applies. {_PATTERN}")
    for situation in own:
        if situations.is_summary(situation) or text.phrase(situation) == text.phrase(card.summary):
            message = f"{quoted(situation)} tells what the card says, not when it is needed. {_PATTERN}"
            yield advice("summary-as-situation", _SITUATIONS, message)
        elif situations.is_bare_topic(situation):
            yield advice("vague-situation", _SITUATIONS, f"{quoted(situation)} does not say when. {_PATTERN}")
        elif situations.joins_several(situation):
            message = f"{quoted(situation)} joins several situations with OR. Give each its own card, or its own entry."
            yield advice("several-situations", _SITUATIONS, message)


def _on_terms(workspace: Workspace, card: Card) -> Iterator[Advice]:
    seen: dict[tuple[str, bool], str] = {}
    for field, entry in terms_of(card):
        for term in terms([entry]):
            # `checkout api` and `checkout-api` are two spellings of a name, and both are welcome.
            form = text.phrase(term), any(joiner in term for joiner in "-_./")
            if form in seen:
                yield advice("duplicate-term", field, f"{quoted(term)} repeats {quoted(seen[form])}. Keep one.")
            elif situations.length(term) > _LONGEST_TERM:
                message = f"{quoted(term)} is a sentence. Shorten it to what people type, or make it an example."
                yield advice("long-term", field, message)
            elif is_generic(term, workspace.language):
                message = (
                    f"{quoted(term)} is in too many prompts, so it cannot recall the card alone. "
                    "Add a name, an error or a longer phrase."
                )
                yield advice("generic-term", field, message)
            seen.setdefault(form, term)


def _on_places(workspace: Workspace, card: Card) -> Iterator[Advice]:
    scope = card.applicability
    if scope.level != "global" and not scope.project_key:
        message = "The card is limited to a project and names none, so it never applies. See `ome project status`."
        yield advice("no-project-key", "scope.project_key", message)
    outside = ("~", os.path.expanduser("~/"), f"{workspace.project.root or workspace.cwd}/")
    for field, path in [("scope.module_path", scope.module_path or ""), *(("recall.paths", one) for one in card.paths)]:
        if path.startswith(outside):
            yield advice("absolute-path", field, f"{quoted(path)} never matches. Start it at the project's root.")


def _on_signals(workspace: Workspace, card: Card, library: Library) -> Iterator[Advice]:
    hints = {"positive": card.required_signals, "required_all": card.required_all_signals}
    for key, names in (hints | {"negative": card.blocked_signals}).items():
        for name in names:
            if name not in (known := workspace.signals(library)):
                near = get_close_matches(name, known, 1)
                hint = f"Did you mean {near[0]}?" if near else "See `ome signal list`."
                message = f"There is no signal {quoted(name)}, so the card relies on its words. {hint}"
                yield advice("unknown-signal", f"engine_hints.{key}", message)


def _on_examples(workspace: Workspace, card: Card, library: Library) -> Iterator[Advice]:
    if not card.examples:
        message = "The card has no example prompts. A few, as people would type them, help recall most."
        yield advice("no-examples", "recall.examples", message)
    missed = []
    for example in card.examples[:MOST_TRIED]:
        rest = card.model_copy(update={"examples": [other for other in card.examples if other != example]})
        if not (outcome := _tried(workspace, rest, library, example)).eligible:
            missed.append(f"{quoted(example)} ({outcome.rejection})")
    if missed:
        message = (
            f"The rest of the card would not recall {', '.join(missed)}. "
            "Prompts in other words may be missed too: add the key words as aliases."
        )
        yield advice("example-not-recalled", "recall.examples", message)


def _tried(workspace: Workspace, card: Card, library: Library, prompt: str) -> Candidate:
    """The card as recall would judge it, were it the only one."""
    dumped = card.dump()
    profile = compile_card(card, workspace.language) | {"digest": digest(dumped)}
    candidate = Candidate(library, "", profile, marshal.dumps(dumped))
    recall = Recall(workspace, prompt, None, None)
    scoring.score(candidate, recall.reading, recall.signals(library), recall.weights)
    recall.candidates.append(candidate)
    recall.select()
    return candidate
