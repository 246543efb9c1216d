"""Finding the one file that an id means."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from ome_hooks.errors import OmeError
from ome_hooks.index.cache import DAMAGE, pointer_file
from ome_hooks.index.reader import Index, unchanged_card
from ome_hooks.library.folders import SEARCH_ORDER, Library, cards_folder
from ome_hooks.workspace import Workspace

_OTHER_SCOPE = {"global": "project", "project": "global"}


@contextmanager
def scope_hint(workspace: Workspace, scope: str, find: Callable[[list[Library]], object]) -> Iterator[None]:
    """When the block finds nothing in `scope`, and `find` does in the other of global and project, say so."""
    try:
        yield
    except OmeError as error:
        if error.code != "not_found" or not (other := _OTHER_SCOPE.get(scope)):
            raise
        try:
            find(workspace.libraries_in(other))
        except (OmeError, OSError):
            raise error from None
        missing = str(error).partition(" Did you mean")[0].removesuffix(".")
        hint = f"{missing} in the {scope} library, but the {other} library has it. Add `--scope {other}`."
        raise OmeError(hint, error.code) from None


def refuse_twins(workspace: Workspace, item_id: str, path: str, indexes: Callable[[], list[Index | None]]) -> None:
    """Changing one of a library's two files with the same id would leave the other in use."""

    def others() -> list[str]:
        holding = [index for index in indexes() if index and index.has(item_id)]
        found = [
            candidate
            for index in holding
            for candidate in index.candidates([index.ids()[item_id], *index.tags.get(("shadowed",), ())])
        ]
        return [candidate.path for candidate in found if candidate.id == item_id and candidate.path != path]

    if twins := workspace.healed(others):
        files = " and ".join([path, *twins])
        raise OmeError(
            f"{files} have the same id, {item_id}, so nothing was changed. Delete one, or give it another id.",
            "conflict",
        )


def compiled_card(workspace: Workspace, library: Library, card_id: str) -> tuple[str, dict[str, Any]] | None:
    """The path and dump of the card that `find_card` would find, if an index has it as it is now. Nothing is built."""
    paths = (library.path(cards_folder(status), f"{card_id}.md") for status in SEARCH_ORDER)
    path = next(filter(os.path.lexists, paths), None)
    # Opening the cache of a library that never had one would leave its address there.
    if not path or not os.path.exists(pointer_file(workspace.data_dir)):
        return None
    with suppress(OSError, *DAMAGE):
        if card := unchanged_card(workspace.cache, path, card_id):
            return path, card
    return None
