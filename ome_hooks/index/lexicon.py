"""Reading the lexicon: word rarities, the Chinese dictionary, the glossary, and the compiled data files."""

from __future__ import annotations

import json
import marshal
import os

from ome_hooks.files import stamp
from ome_hooks.index.cache import DAMAGE, Cache
from ome_hooks.recall.language import Language

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from typing import Any

    from ome_hooks.recall.language import Entry


def open_language(cache: Cache, settings: dict[str, Any]) -> Language:
    """With semantic matching on and its words found, the lexicon is one that has them merged in."""
    related = related_words_file(cache, settings["recall.semantic.model"])
    found = stamp(related) if settings["recall.semantic.enabled"] else None
    path = cache.path_for(f"{related}{found}", ".db") if found else os.path.join(cache.folder, "lexicon.db")

    def ready() -> Language | None:
        try:
            return _language_of(cache.connect(path, "mode=ro&immutable=1"))
        except DAMAGE:
            return None

    def build(locked: bool) -> Language:
        from ome_hooks.index.lexicon_builder import build_lexicon

        return _language_of(build_lexicon(cache, path if locked else None, related if found else None))

    return cache.once(path, ready, build)


def related_words_file(cache: Cache, model: str) -> str:
    """Beside the compiled folders, since it takes minutes to make and an upgrade does not outdate it."""
    return os.path.join(os.path.dirname(cache.folder), os.path.basename(cache.path_for(model, ".related.json")))


def _language_of(db: sqlite3.Connection) -> Language:
    def look_up(spellings: list[str] | None) -> dict[str, Entry]:
        if spellings is None:
            return {row[0]: row[1:] for row in db.execute("SELECT * FROM words")}
        query = "SELECT words.* FROM json_each(?) CROSS JOIN words ON word = value"
        return {row[0]: row[1:] for row in db.execute(query, [json.dumps(spellings)])}

    return Language(look_up, marshal.loads(db.execute("SELECT value FROM data").fetchone()[0]))
