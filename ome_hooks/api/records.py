"""Memories, topics and profiles. `family` is `memory`, `topic` or `profile`; `scope` is what `--scope` takes."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from ome_hooks.api import finding
from ome_hooks.api.cards import check_status, warnings
from ome_hooks.clock import now
from ome_hooks.errors import OmeError, unknown
from ome_hooks.gathering import PROFILE_ID
from ome_hooks.index.reader import Index
from ome_hooks.library.folders import SEARCH_ORDER, STATUSES, Library
from ome_hooks.workspace import RECORD_FOLDERS, Workspace

if TYPE_CHECKING:  # listing needs neither pydantic nor YAML, which would double its time
    from ome_hooks.library.store import Store

Json = dict[str, Any]
_WORDS_IN_ID = 4


def list_records(workspace: Workspace, family: str, scope: str = "global", status: str | None = None) -> Json:
    """A topic is listed without its detail."""
    check_status(status)

    def read() -> Json:
        opened = _indexes(workspace, family, _libraries(workspace, family, scope))
        listed = [
            {key: value for key, value in card["cited"].items() if key != "passages"}
            | {"status": card["status"], "path": path}
            for index in opened
            for path, card in index.cards()
            if status in (None, card["status"])
        ]
        return {"ok": True, "records": listed, "warnings": warnings(workspace, opened)}

    return workspace.healed(read)


def show(workspace: Workspace, family: str, record_id: str, scope: str = "global", revision: int | None = None) -> Json:
    """The record as it is now, or exactly as it was cited under `revision`. `digest` is for `edit`."""
    from ome_hooks.library import frontmatter
    from ome_hooks.library.history import History

    library, path = _find(workspace, family, record_id, scope)
    text: str | None = frontmatter.read_text(path, library.trusted)
    if revision is not None:
        text = History(workspace.data_dir, library, RECORD_FOLDERS[family], record_id).find(revision, text)
    if text is None:
        raise OmeError(f"The {family} {record_id!r} has no revision {revision}.", "not_found")
    return _described(workspace, library, family, path, text, revision)


def add(
    workspace: Workspace,
    family: str,
    text: str,
    scope: str = "global",
    status: str = "active",
    title: str | None = None,
    summary: str | None = None,
    confidence: str | None = None,
) -> Json:
    """`status` is `active` or `draft`. A scope has one active profile, so another becomes its next revision.

    What the library says already is not added again: that record is returned, and activated if `status` asks.
    """
    from ome_hooks.api.libraries import lay_out
    from ome_hooks.library.editing import compose
    from ome_hooks.library.records import header

    if status not in ("active", "draft"):
        raise OmeError(f"A new {family} is active or a draft, not {status!r}.")
    library = _libraries(workspace, family, scope)[0]
    is_profile = (family, status) == ("profile", "active")
    record_id = PROFILE_ID if is_profile else _new_id(family, title or text)
    path = _path(library, family, status, record_id)
    said = {"title": title, "summary": summary, "confidence": confidence}
    source = compose(header(family) | {"id": record_id, "status": status, "created": now()} | said, _body(text))
    _check(family, path, source, said | {"text": text})
    with _store(workspace, library) as store:
        for former in [_path(library, family, place, record_id) for place in ("active", "archived")]:
            if is_profile and os.path.lexists(former):
                return _change(workspace, store, family, former, {"id": record_id, "status": status} | said, text)
        if not is_profile and (same := _saying(workspace.afresh(), store, family, path, source)):
            changes = {"id": same["id"], "status": status} | ({"confidence": confidence} if confidence else {})
            return _change(workspace, store, family, same["path"], changes)
        lay_out(library)
        saved = store.write(path, source)
    return _described(workspace, library, family, path, saved)


def edit(
    workspace: Workspace,
    family: str,
    record_id: str,
    scope: str = "global",
    text: str | None = None,
    title: str | None = None,
    summary: str | None = None,
    confidence: str | None = None,
    expected: str | None = None,
) -> Json:
    """What is None stays as it is. With `expected`, the `digest` from `show`, a file changed since is refused."""
    given = {"title": title, "summary": summary, "confidence": confidence}
    library, path = _find(workspace, family, record_id, scope)
    with _store(workspace, library) as store:
        changes = {key: value for key, value in given.items() if value is not None}
        return _change(workspace, store, family, path, {"id": record_id} | changes, text, expected)


def activate(workspace: Workspace, family: str, record_id: str, scope: str = "global") -> Json:
    """A profile's draft becomes the next revision of the scope's profile."""
    if family != "profile" or record_id == PROFILE_ID:
        return _move(workspace, family, record_id, scope, "active")
    library, path = _find(workspace, family, record_id, scope)
    with _store(workspace, library) as store:
        draft = _described(workspace, library, family, path, store.read(path))["record"]
        made = add(workspace, family, draft["text"], scope, confidence=draft["confidence"])
        store.remove(path)
    return made


def archive(workspace: Workspace, family: str, record_id: str, scope: str = "global") -> Json:
    return _move(workspace, family, record_id, scope, "archived")


def _saying(workspace: Workspace, store: "Store", family: str, path: str, source: str) -> Json | None:
    """A record with the words of the new one, and with its status or still a draft."""
    new = _described(workspace, store.library, family, path, source)["record"]

    def is_alike(record: Json) -> bool:
        return all(record.get(key, new[key]) == new[key] for key in ("title", "summary", "text"))

    def read() -> list[str]:
        indexes = [workspace.records(store.library, family, place) for place in dict.fromkeys([new["status"], "draft"])]
        return [file for index in indexes if index for file, card in index.cards() if is_alike(card["cited"])]

    # The index does not hold a topic's detail.
    found = (_described(workspace, store.library, family, file, store.read(file)) for file in workspace.healed(read))
    return next((one["record"] for one in found if is_alike(one["record"])), None)


def _move(workspace: Workspace, family: str, record_id: str, scope: str, status: str) -> Json:
    library, path = _find(workspace, family, record_id, scope)
    with _store(workspace, library) as store:
        return _change(workspace, store, family, path, {"id": record_id, "status": status})


def _change(
    workspace: Workspace,
    store: "Store",
    family: str,
    path: str,
    changes: Json,
    text: str | None = None,
    expected: str | None = None,
) -> Json:
    from ome_hooks.library import frontmatter
    from ome_hooks.library.editing import with_fields
    from ome_hooks.library.history import Version
    from ome_hooks.library.records import check_format

    former, fresh = store.read(path, expected), workspace.afresh()
    with _naming(path):
        check_format(Version(former), family)
    finding.refuse_twins(
        fresh, changes["id"], path, lambda: [fresh.records(store.library, family, place) for place in STATUSES]
    )
    source = with_fields(former, dict(changes.items()))
    if text is not None:
        source = f"---\n{frontmatter.split(source)[0]}---\n{_body(text)}"
    target = _path(store.library, family, changes["status"], changes["id"]) if "status" in changes else path
    # Archiving is how a record that holds a secret is taken out of use, so only new text is checked for one.
    _check(family, target, source, changes | {"text": text})
    return _described(workspace, store.library, family, target, store.write(target, source, replacing=path))


def _check(family: str, path: str, source: str, new: Json) -> None:
    from ome_hooks.library.history import Version
    from ome_hooks.library.records import parse_record
    from ome_hooks.library.secrets import refuse_secrets

    refuse_secrets(new)
    try:
        source.encode()
        parse_record(Version(source), family, path)
    except UnicodeEncodeError:
        raise OmeError("Nothing was saved, as the text is not valid UTF-8.") from None
    except OmeError as error:
        raise OmeError(f"Nothing was saved, as {error}.") from None


def _described(
    workspace: Workspace, library: Library, family: str, path: str, text: str, revision: int | None = None
) -> Json:
    from ome_hooks.library.history import History, Version, fingerprint
    from ome_hooks.library.records import parse_record

    with _naming(path):
        record = parse_record(Version(text), family, path)
    revision = revision or History(workspace.data_dir, library, RECORD_FOLDERS[family], record.id).cite(text)
    return {"ok": True, "record": record.dump() | {"revision": revision, "digest": fingerprint(text), "path": path}}


@contextmanager
def _naming(path: str) -> Iterator[None]:
    try:
        yield
    except OmeError as error:
        raise OmeError(f"{path} cannot be used: {error}.", error.code) from None


def _find(workspace: Workspace, family: str, record_id: str, scope: str) -> tuple[Library, str]:
    with finding.scope_hint(workspace, scope, lambda others: _find_in(workspace, family, record_id, others)):
        return _find_in(workspace, family, record_id, _libraries(workspace, family, scope))


def _find_in(workspace: Workspace, family: str, record_id: str, libraries: list[Library]) -> tuple[Library, str]:
    """By the file's name, as a rule; by the index where a file is not named after its id."""
    for library in libraries if re.fullmatch(r"[\w.-]+", record_id) else ():
        for status in SEARCH_ORDER:
            if os.path.isfile(path := _path(library, family, status, record_id)):
                return library, path
    known = workspace.healed(
        lambda: {
            card["id"]: (index.library, path)
            for index in reversed(_indexes(workspace, family, libraries))
            for path, card in index.cards()
        }
    )
    if record_id not in known:
        raise unknown(family, record_id, known)
    return known[record_id]


def _libraries(workspace: Workspace, family: str, scope: str) -> list[Library]:
    if family not in RECORD_FOLDERS:
        raise OmeError(f"A family of records is memory, topic or profile, not {family!r}.")
    return workspace.libraries_in(scope)


def _indexes(workspace: Workspace, family: str, libraries: list[Library]) -> list[Index]:
    places = [(library, status) for library in libraries for status in STATUSES]
    return [index for library, status in places if (index := workspace.records(library, family, status))]


def _store(workspace: Workspace, library: Library) -> "Store":
    from ome_hooks.library.store import Store

    return Store(workspace.data_dir, library)


def _path(library: Library, family: str, status: str, record_id: str) -> str:
    return library.path(RECORD_FOLDERS[family], status, f"{record_id}.md")


def _new_id(family: str, text: str) -> str:
    words = re.findall(r"[a-z0-9]{1,16}", text.lower())[:_WORDS_IN_ID] if family != "profile" else []
    return "-".join([*(words or [family]), os.urandom(4).hex()])


def _body(text: str) -> str:
    """As it will be read back: a file's line endings all read as LF."""
    return re.sub(r"\r\n?", "\n", text).rstrip() + "\n"
