"""Hermes: what a person typed, from its SQLite store."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing

import orjson

from ome_hooks.transcripts import Session, Typed, texts

from . import NOT_TYPED
from .setup import home

_SUMMARIES = ("[CONTEXT COMPACTION", "[CONTEXT SUMMARY]")
#: Starts a message of several parts, such as text with a picture.
_PARTS = "\0json:"
_SESSIONS = "SELECT id, cwd FROM sessions WHERE source NOT IN ('subagent', 'cron') ORDER BY started_at"
# A message that is neither active nor compacted was taken back with /undo.
_MESSAGES = """
SELECT timestamp, content FROM messages
WHERE session_id = ? AND role = 'user' AND (active OR compacted) AND typeof(content) = 'text' ORDER BY timestamp"""


def sessions(since: float, faults: list[str]) -> Iterator[Session]:
    path = home().absolute() / "state.db"

    def typed(db: sqlite3.Connection, session: str) -> Iterator[Typed]:
        try:
            for at, content in db.execute(_MESSAGES, [session]):
                parts = texts(orjson.loads(content[len(_PARTS) :]) if content.startswith(_PARTS) else content)
                if (text := "\n".join(parts).strip()) and not text.startswith(NOT_TYPED + _SUMMARIES):
                    yield Typed(at, text)
        except (sqlite3.Error, orjson.JSONDecodeError) as error:
            faults.append(f"{path} is not read in full: {error}")

    if not path.exists():
        return
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as db:
            for session, cwd in db.execute(_SESSIONS).fetchall():
                yield Session(session, cwd, typed(db, session))
    except sqlite3.Error as error:
        faults.append(f"{path} is skipped: {error}")
