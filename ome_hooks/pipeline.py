"""One prompt's way from words to selected cards. The hook, the API, `ome eval` and the workbench all take it."""

from __future__ import annotations

import time
from functools import cached_property, lru_cache

from ome_hooks import usage
from ome_hooks.context.frame import without_frames
from ome_hooks.library.applicability import applies, comparable
from ome_hooks.project import is_path_key
from ome_hooks.recall import scoring, selection
from ome_hooks.recall.reading import Reading
from ome_hooks.recall.signals import Signals
from ome_hooks.recall.wording import bounded, named_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ome_hooks.index.reader import Index
    from ome_hooks.library.folders import Library
    from ome_hooks.recall.candidate import Candidate
    from ome_hooks.workspace import Workspace

#: Of each library, only the cards that share most with the prompt are scored in full.
SHORTLIST = 10
#: A card that shares less than this is not among them: it could not come near any threshold.
_LEAST_SHARED = 0.08 * 255
#: The floors of `governance` lie under this, so it need not be imported for the sake of a card that scores more.
_CLEAR_OF_FLOORS = 30
_TOO_WEAK = ("below-threshold", "below-floor", "weak-page")
#: One prompt is matched against cards, memories and topics in turn.
_reading = lru_cache(maxsize=1)(Reading)


class Recall:
    """The outcome for one prompt, with all that `--explain` tells of it."""

    def __init__(self, workspace: Workspace, prompt: str, limit: int | None, threshold: float | None) -> None:
        self.workspace = workspace
        self.prompt = prompt
        self.limit: int = limit or workspace.settings["retrieval.maxCards"]
        self.threshold: float = workspace.settings["retrieval.minScore"] if threshold is None else threshold
        self.weights = scoring.weights_for(workspace.language.data["weights"], workspace.settings)
        self.reading = _reading(without_frames(bounded(prompt)), workspace.language, self.weights["related_scale"])
        self.indexes: list[Index] = []
        #: The numbers of each index's cards that are scoped to somewhere else.
        self.out_of_scope: list[tuple[Index, list[int]]] = []
        #: How many applicable cards share anything with the prompt.
        self.reached = 0
        #: Every card that was scored, best first once selected.
        self.candidates: list[Candidate] = []
        self.selected: list[Candidate] = []
        self.milliseconds = 0.0
        self._holders: dict[str, int] = {}

    @property
    def complete(self) -> bool:
        return all(index.complete for index in self.indexes)

    @property
    def dropped_by_low_confidence(self) -> int:
        """Cards that were near and too weak, which tells "the floor removed it" from "nothing was there"."""
        return sum(
            (candidate.rejection or "").removeprefix("post-selection:").startswith(_TOO_WEAK)
            and candidate.score >= self.threshold / 2
            for candidate in self.candidates
        )

    @cached_property
    def files(self) -> list[str]:
        return named_files(self.reading.wording.text)

    def signals(self, library: Library) -> Signals:
        modes = self.workspace.language.data["envelope"]["intentModes"]
        return Signals(self.reading.wording, self.workspace.signals(library), modes)

    def search(self, index: Index) -> None:
        """Score the index's most promising cards that apply here."""
        signals = self.signals(index.library)
        shortlist = index.candidates(self._shortlist(index, signals))
        for candidate in shortlist:
            scoring.score(candidate, self.reading, signals, self.weights)
        self.consider(index, shortlist)

    def consider(self, index: Index, scored: list[Candidate]) -> None:
        # `show --scope project` finds the nearest card of an id, so a farther one must not be offered under it.
        nearer = [other for other in self.indexes if other.library.scope == index.library.scope]
        self.candidates += [one for one in scored if not any(other.has(one.id) for other in nearer)]
        self.indexes.append(index)

    def select(self) -> None:
        cards = sum(index.count for index in self.indexes)
        average_length = sum(index.length for index in self.indexes) / max(cards, 1) or 1
        for candidate in self.candidates:
            candidate.raw_score = selection.bm25f(candidate.profile["about"], self._holders, cards, average_length)
        governed = self._govern()
        self.selected = selection.select(self.candidates, self.threshold, self.limit, self.weights["gap"])
        if governed:
            from ome_hooks.recall.governance import page

            self.selected = page(self.selected)

    def is_foreign(self, candidate: Candidate) -> bool:
        """Whether the card was learned in another repository."""
        origin = candidate.profile["origin"]
        names = (comparable(name) for name, _ in self.workspace.project.names())
        return bool(origin) and comparable(origin) not in names

    def _govern(self) -> bool:
        """False if there was nothing to govern, which is the usual case and costs no import."""
        contenders = [one for one in self.candidates if not one.rejection and one.score >= self.threshold]
        table = usage.cooling_table(self.workspace.data_dir) if contenders else b""
        if not table and not any(
            one.score < _CLEAR_OF_FLOORS or (one.profile["kind"] == "experience" and self.is_foreign(one))
            for one in contenders
        ):
            return False
        from ome_hooks.recall import governance
        from ome_hooks.usage.cooling import Table

        cooling, project = Table(table), self.workspace.project.key
        # A mute is a person's decision, so it holds when the rest is switched off.
        governance.reject_muted(contenders, lambda one: cooling.is_muted(one.key))
        if self.workspace.settings["recall.governance"] == "off":
            return False
        governance.govern(
            contenders, self.threshold, self.is_foreign, lambda one: cooling.of(one.key, one.digest, project)
        )
        return True

    def _shortlist(self, index: Index, signals: Signals) -> list[int]:
        shared: dict[int, float] = {}
        sought, so_far = self.reading.sought(), shared.get
        for word, numbers, weights in index.postings(sought):
            fit = sought[word]
            self._holders[word] = self._holders.get(word, 0) + len(numbers)
            for number, weight in zip(numbers, weights, strict=True):
                shared[number] = so_far(number, 0) + weight * fit
        for (tag, *names), tagged in index.tags.items():
            if tag == "signal" and signals.known.get(names[0], {}).get("narrow") and signals.raised(names[0]):
                shared.update({number: shared.get(number, 0) + 2 * 255 for number in tagged})
        for number in self.barred(index):
            shared.pop(number, None)
        self.reached += len(shared)
        best = sorted(shared, key=shared.__getitem__, reverse=True)[: max(SHORTLIST, self.limit + 2)]
        return [number for number in best if shared[number] >= _LEAST_SHARED and number <= index.last]

    def barred(self, index: Index) -> list[int]:
        """The numbers of the cards that may not be recalled here, whatever the prompt says."""
        elsewhere = [
            number
            for (tag, *scope), numbers in index.tags.items()
            if tag == "scope" and not self._applies(index.library, *scope)
            for number in numbers
        ]
        self.out_of_scope.append((index, elsewhere))
        return elsewhere + index.tags.get(("silent",), [])

    def _applies(self, library: Library, level: str, key: str | None, module: str | None) -> bool:
        if key and library.scope == "project" and is_path_key(key):  # the folder has moved, with its library in it
            key = self.workspace.project.key
        return applies(level, key, module, self.workspace.project, self.files if module else [])


def recall(
    workspace: Workspace,
    prompt: str,
    limit: int | None = None,
    threshold: float | None = None,
    indexes: Callable[[], list[Index | None]] | None = None,
) -> Recall:
    """Match the prompt against the active cards that apply in the workspace, or against `indexes()`."""

    def attempt() -> Recall:
        started = time.monotonic()
        outcome = Recall(workspace, prompt, limit, threshold)
        for index in indexes() if indexes else map(workspace.index, workspace.libraries):
            if index:
                outcome.search(index)
        outcome.select()
        outcome.milliseconds = round(1000 * (time.monotonic() - started), 1)
        return outcome

    return workspace.healed(attempt)
