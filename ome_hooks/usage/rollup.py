"""The rollup: all that the journal ever said, added up in one SQLite file.

Counts and the place in the journal that they reach change in one transaction, so a kill neither loses nor doubles any.
"""

from __future__ import annotations

import os
import sqlite3

from ome_hooks import usage
from ome_hooks.errors import other_version
from ome_hooks.files import make_untracked

VERSION = 1
FILE, DAMAGED_FILE = "rollup.db", "rollup.damaged.db"
#: Days are counted from 1970. This one holds the sum of all the others, so that reading totals stays quick.
ALL_TIME = 0
#: Stands for the project of a prompt typed outside any.
NO_PROJECT = ""

#: The tables that only ever add up: their keys, and their counts.
COUNTERS = {
    "activity": (
        ("day", "host", "project"),
        (
            *("prompts", "abstained", "dropped", "shown", "afterTools", "used", "ignored"),
            *("charsInjected", "errors", "timeouts", "conversationsWithFeedback", "positiveConversations"),
        ),
    ),
    "times": (("day", "host", "project", "bucket"), ("calls",)),
    "cards": (
        ("day", "card", "host"),
        ("recalls", "used", "ignored", "helpful", "notHelpful", "outdated", "wrong", "covered", "traced", "away"),
    ),
    # `facet` is `term`, `project`, or `version`, which is named by its digest.
    "sources": (("card", "facet", "name"), ("recalls", "used", "ignored")),
    # In the units of `cooling.weight`. A speaker is a host's model, or `cooling.PERSON`.
    "heat": (("card", "digest", "project", "speaker"), ("against", "used")),
}
_OTHER_TABLES = (
    "segments (name PRIMARY KEY, reached, tail, newest, skipped, newer)",
    "verdicts (session, card, day, host, project, verdict, positive, PRIMARY KEY (session, card)) WITHOUT ROWID",
    "ratings (card, digest, rating, at, note)",
    "muted (card PRIMARY KEY)",
    "citing (speaker PRIMARY KEY)",
)


def connect(data_dir: str, wait: float) -> sqlite3.Connection:
    """Open for writing. Raises OSError or sqlite3.OperationalError where the disk or another writer forbids it."""
    path = usage.path(data_dir, FILE)
    if not os.path.exists(path):
        make_untracked(os.path.dirname(path))
        os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600))
    return prepared(sqlite3.connect(path, timeout=wait, isolation_level=None), path)


def copy_in_memory(data_dir: str) -> sqlite3.Connection:
    """For reading in a sandbox or on a full disk, where the newest entries cannot be folded into the file."""
    path, memory = usage.path(data_dir, FILE), sqlite3.connect(":memory:", isolation_level=None)
    if os.path.exists(path):
        on_disk = sqlite3.connect(path, isolation_level=None)
        try:
            on_disk.execute("BEGIN")
            on_disk.execute("SELECT 1 FROM sqlite_master").fetchall()  # `backup` would wait for ever on a locked file
            on_disk.backup(memory)
        finally:
            on_disk.close()
    return prepared(memory, path)


def prepared(db: sqlite3.Connection, path: str) -> sqlite3.Connection:
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version > VERSION:
        raise other_version(path, version, VERSION)
    if not version:
        counters = [
            f"{name} ({', '.join(keys + counts)}, PRIMARY KEY ({', '.join(keys)})) WITHOUT ROWID"
            for name, (keys, counts) in COUNTERS.items()
        ]
        tables = "".join(f"CREATE TABLE IF NOT EXISTS {table};" for table in (*counters, *_OTHER_TABLES))
        db.executescript(
            f"BEGIN IMMEDIATE; {tables} CREATE INDEX IF NOT EXISTS rated ON ratings (card);"
            f"PRAGMA user_version = {VERSION}; COMMIT"
        )
    return db
