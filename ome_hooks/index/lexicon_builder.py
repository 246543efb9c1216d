"""Building the lexicon, once for each installation. Word frequencies are `wordfreq`'s, and are not shipped."""

import json
import marshal
import shutil
import sqlite3
import time
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

from ome_hooks.errors import OmeError
from ome_hooks.files import read_json
from ome_hooks.index import vocabulary
from ome_hooks.index.cache import DAMAGE, Cache
from ome_hooks.recall.signal_file import flat_phrases, parse_signals

_UNUSED_FOR = 14 * 86400


def build_lexicon(cache: Cache, path: str | None, related_file: str | None) -> sqlite3.Connection:
    """In memory, and saved to `path` if there is one."""
    db = sqlite3.connect(":memory:")
    db.execute("CREATE TABLE words (word TEXT PRIMARY KEY, zipf, rarity, related, subjects) WITHOUT ROWID")
    db.execute("CREATE TABLE data (value BLOB)")
    db.executemany("INSERT INTO words VALUES (?, ?, ?, ?, ?)", vocabulary.rows(_related(cache, related_file)))
    db.execute("INSERT INTO data VALUES (?)", [marshal.dumps(_data())])
    db.commit()
    if path:
        cache.discard(path)
        if cache.try_to_write(path, db.serialize()):
            _drop_other_installations(Path(cache.folder))
    return db


def _related(cache: Cache, path: str | None) -> dict[str, list[str]]:
    try:
        return dict(read_json(path)) if path else {}
    except (OSError, OmeError, *DAMAGE):
        cache.discard(path or "")
        return {}


def _data() -> dict[str, Any]:
    tables = tomllib.loads(vocabulary.data_file("envelope.toml"))
    return {
        "signals": parse_signals(vocabulary.data_file("signals.toml"), "signals.toml"),
        "envelope": {name: {key: flat_phrases(v) for key, v in table.items()} for name, table in tables.items()},
        "weights": json.loads(vocabulary.data_file("weights.json")),
    }


def _drop_other_installations(folder: Path) -> None:
    """Remove what earlier versions compiled, sparing a second installation that is still in use."""
    for other in folder.parent.iterdir():
        with suppress(OSError):
            if (other / "lexicon.db").exists() and time.time() - other.stat().st_mtime > _UNUSED_FOR:
                shutil.rmtree(other)
