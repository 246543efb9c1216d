"""Whether the settings, the cards, the index and the journal are sound."""

import json
import os
import re
import sqlite3
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from difflib import get_close_matches
from itertools import product, takewhile
from pathlib import Path
from typing import Any

from ome_hooks import config_file, usage
from ome_hooks.errors import OmeError
from ome_hooks.index.cache import REBUILT
from ome_hooks.index.reader import Index
from ome_hooks.library.folders import STATUSES, Library, cards_folder, markdown_files
from ome_hooks.registration import Finding
from ome_hooks.scoping import SCOPES_FILE
from ome_hooks.usage import cooling, journal
from ome_hooks.workspace import RECORD_FOLDERS, Workspace

_RECENT_SECONDS = 24 * 3600
#: How much of a setting's name a key shares if it is a slip for it.
_ALIKE = 0.75
#: What systems and Git users leave in any folder.
_LITTER = (".DS_Store", ".gitkeep", ".gitignore", "Thumbs.db", "desktop.ini")


def check(workspace: Workspace, longest_deadline_ms: int) -> tuple[int, list[Finding]]:
    """The number of valid cards, and what is wrong."""
    findings = [*_settings(workspace, longest_deadline_ms), *_cache(workspace), *_cooling(workspace.data_dir)]
    cards, faults = workspace.healed(lambda: _libraries(workspace))
    findings += faults
    for _, message in dict.fromkeys(workspace.warnings):
        findings.append(Finding("error", f"{message}.", "Mend that file or folder."))
    try:
        findings += _journal(workspace.data_dir)
    except OSError as error:
        findings.append(Finding("error", f"The journal cannot be read: {error}.", "Mend that file or folder."))
    return cards, findings


def _libraries(workspace: Workspace) -> tuple[int, list[Finding]]:
    cards, findings = 0, list[Finding]()
    for library in workspace.libraries:
        indexes = [index for status in STATUSES if (index := workspace.index(library, cards_folder(status)))]
        cards += sum(index.count for index in indexes)
        findings += _cards(library, indexes)
        for family, status in product(RECORD_FOLDERS, STATUSES):
            findings += _problems(records) if (records := workspace.records(library, family, status)) else ()
        workspace.signals(library)
    return cards, findings


def _settings(workspace: Workspace, longest_deadline_ms: int) -> Iterator[Finding]:
    root = workspace.data_dir
    # A hook makes the folder for its own records, even where a library has gone from it.
    if not os.path.isdir(root) or {*os.listdir(root)} <= {"usage", "indexes", SCOPES_FILE}:
        fix = "Run `ome init`; if it has moved, `ome init --data-dir DIR`."
        yield Finding("error", f"There is no library at {root}.", fix)
    elif not os.access(root, os.W_OK):
        yield Finding("warning", f"{root} is read-only, so cards repeat and no use is counted.", "Make it writable.")
    try:
        deadline = workspace.settings["retrieval.hookTimeoutMs"]
    except (OmeError, OSError) as error:
        message = f"Nothing is recalled while the settings are invalid. {str(error).rstrip('.')}."
        yield Finding("error", message, "Mend the file, or run `ome config set KEY VALUE`.")
        from ome_hooks.settings import Settings

        workspace.settings = Settings().flat()  # so that the cards can still be checked
        return
    if deadline > longest_deadline_ms:
        message = f"retrieval.hookTimeoutMs is {deadline}, too near or past the hosts' timeout, so it is cut short."
        yield Finding("warning", message, f"Run `ome config set retrieval.hookTimeoutMs {longest_deadline_ms}`.")
    yield from _misspelt(config_file.stored(root), list(workspace.settings))


def _misspelt(section: dict[str, Any], settings: list[str], prefix: str = "") -> Iterator[Finding]:
    """Only a key that resembles one of ours: the same sections hold keys of oh-my-experience and of later versions."""
    names = {key.removeprefix(prefix).partition(".")[0] for key in settings if key.startswith(prefix)}
    folded = {name.lower(): name for name in names}
    for key, value in section.items():
        name = key if key in names else re.sub(r"_(\w)", lambda found: found[1].upper(), key)  # snake case is read too
        if name in names:
            if isinstance(value, dict):
                yield from _misspelt(value, settings, f"{prefix}{name}.")
        elif near := get_close_matches(key.lower(), folded, 1, _ALIKE):
            yield Finding("warning", f"{prefix}{key} in config.json is ignored.", f"Rename it {folded[near[0]]}.")


def _cooling(data_dir: str) -> Iterator[Finding]:
    try:
        cooling.refuse_newer(data_dir, usage.cooling_table(data_dir))
    except OmeError as error:
        yield Finding("error", str(error), "Until then, muted cards are shown.")


def _cache(workspace: Workspace) -> Iterator[Finding]:
    """Recall finds only the damage that it happens to read, so look at every page."""
    folder = Path(workspace.cache.folder)
    damaged = [path for path in folder.glob("*.db") if not _is_sound(workspace, path)]
    for path in damaged if os.access(folder, os.W_OK) else ():
        path.unlink(missing_ok=True)
    trace = folder / REBUILT
    if damaged or (trace.exists() and trace.stat().st_mtime > time.time() - _RECENT_SECONDS):
        message = "A damaged index was rebuilt from the cards; nothing is lost."
        yield Finding("warning", message, f"If this recurs, check the disk that holds {folder}.")


def _is_sound(workspace: Workspace, path: Path) -> bool:
    try:
        with closing(workspace.cache.connect(str(path))) as db:
            return bool(db.execute("PRAGMA quick_check(1)").fetchone()[0] == "ok")
    except sqlite3.OperationalError:  # a builder holds it
        return True
    except sqlite3.DatabaseError:
        return False


def _problems(index: Index) -> Iterator[Finding]:
    for name, cause, left_out in index.problems:
        path = os.path.join(index.folder, name)
        if left_out:
            yield Finding("error", f"{path} is skipped: {cause.rstrip('.')}.", "Mend or remove the file.")
        else:
            yield Finding("warning", f"{path}: {cause}.", "Edit `status` or move the file.")


def _cards(library: Library, indexes: list[Index]) -> Iterator[Finding]:
    homes: dict[str, str] = {}
    for index in indexes:
        yield from _problems(index)
        for path, card in index.cards():
            if (first := homes.setdefault(card["id"], path)) != path:
                yield Finding("warning", f"{path} and {first} have the same id, {card['id']}.", "Change or remove one.")
            elif Path(path).stem != card["id"]:
                message = f"{path} works, and is known by the id inside it, {card['id']}."
                yield Finding("warning", message, f"To avoid confusion, name it {card['id']}.md.")
        if others := sorted(set(os.listdir(index.folder)) - {*markdown_files(index.folder), *_LITTER}):
            message = f"In {index.folder}, these are not read as cards: {', '.join(others[:10])}."
            yield Finding("warning", message, "If one is a card, put it directly in that folder as ID.md.")
    for name in markdown_files(library.path("experiences")):
        yield Finding("warning", f"{library.path('experiences', name)} is not read.", "Move it to active/ or draft/.")


def _journal(data_dir: str) -> Iterator[Finding]:
    since = time.time() - _RECENT_SECONDS
    recent = takewhile(lambda entry: entry["at"] > since, journal.newest_first(data_dir))
    errors = Counter((entry["host"], str(entry["error"])) for entry in recent if entry.get("error"))
    for (host, cause), count in errors.most_common(5):
        fix = "Run `ome index` after large changes." if cause == "timeout" else "If it goes on, mend that cause."
        yield Finding("warning", f"In the last day, {count} of the hook's calls from {host} met this: {cause}.", fix)
    for name in journal.segments(data_dir)[-2:]:
        segment = Path(journal.folder(data_dir), name)
        with segment.open("rb") as lines:
            if torn := sum(map(_is_torn, lines)):
                message = f"{segment} has torn lines ({torn}), which are skipped."
                yield Finding("warning", message, "If this recurs, check whether the disk is full.")


def _is_torn(line: bytes) -> bool:
    try:
        json.loads(line.strip() or b"{}")
    except ValueError:
        return True
    return False
