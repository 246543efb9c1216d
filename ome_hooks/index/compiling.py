"""From a card's file to what the index keeps of it. Cold."""

import marshal
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from ome_hooks.errors import OmeError
from ome_hooks.library.card import Card
from ome_hooks.library.folders import STATUSES
from ome_hooks.recall.candidate import digest
from ome_hooks.recall.language import Language
from ome_hooks.recall.profile import compile_card

_MANY_FILES = 500
_FILES_PER_PROCESS = 1000


class Compiled(NamedTuple):
    """Without an `id` the file is no valid card, and `problem` says why."""

    problem: str | None
    id: str | None = None
    tags: bytes | None = None
    profile: bytes = b""
    card: bytes = b""
    #: The card's words, and how much each says of it, from 0 to 255.
    words: tuple[str, ...] = ()
    weights: bytes = b""


@contextmanager
def compiled(
    paths: list[str], read: Callable[[str], Card], language: Language, processes: int
) -> Iterator[Iterator[Compiled]]:
    """The files in order. Several processes are forked, so ask for them only where no thread is running."""
    if len(paths) > _MANY_FILES:
        language.fetch_all()
    if (processes := min(processes, len(paths) // _FILES_PER_PROCESS)) < 2:
        yield (_compile(path, read, language) for path in paths)
        return
    from multiprocessing import get_context

    with get_context("fork").Pool(processes, _inherited.extend, [(read, language)]) as pool:
        yield pool.imap(_compile_in_worker, paths, chunksize=100)


#: In a forked worker: what cannot be sent to it.
_inherited: list[Any] = []


def _compile_in_worker(path: str) -> Compiled:
    return _compile(path, *_inherited)


def _compile(path: str, read: Callable[[str], Card], language: Language) -> Compiled:
    try:
        card = read(path)
    except (OmeError, OSError) as error:
        return Compiled(error.strerror if isinstance(error, OSError) else str(error))
    place, warning = os.path.basename(os.path.dirname(path)), None
    if place in STATUSES and card.status != place:
        warning = f"its status is {card.status} but it lies in {place}/, so it is not recalled; make the two agree"
        card.status = card.status_in(place)  # type: ignore[assignment]
    dumped = card.dump()
    profile = compile_card(card, language)
    profile["digest"] = digest(dumped)
    tags = marshal.dumps(own) if (own := _tags(card, place)) else None
    about, rarity = profile["about"], profile["rarity"]
    weights = bytes([int(255 * share * rarity[word]) for word, share in about.items()])
    return Compiled(warning, card.id, tags, marshal.dumps(profile), marshal.dumps(dumped), tuple(about), weights)


def _tags(card: Card, place: str) -> list[tuple[Any, ...]]:
    scope = card.applicability
    tags: list[tuple[Any, ...]] = [("signal", name) for name in card.required_signals + card.required_all_signals]
    if scope.level != "global":
        tags.append(("scope", scope.level, scope.project_key, scope.module_path))
    if card.paths:
        tags.append(("paths",))
    if card.recall_policy == "off" or (place == "active" and card.status != "active"):
        tags.append(("silent",))
    return tags
