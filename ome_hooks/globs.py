"""Matching edited files against cards' `recall.paths`. The glob library is imported only when a card has changed."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ome_hooks.index.reader import Index
    from ome_hooks.workspace import Workspace

    #: A card's number, a text that every matching path holds, and a regular expression.
    Row = tuple[int, str, str]

# A match cannot be interrupted, and each `**` multiplies its worst case by the path's depth. Single stars do not:
# wcmatch makes them atomic.
MOST_GLOBSTARS, MOST_GLOBS, LONGEST_GLOB, MOST_ALTERNATIVES = 3, 32, 256, 16
_DEEPEST_PATH, _LONGEST_PATH = 32, 1024


def matching(workspace: Workspace, index: Index, names: list[str]) -> dict[int, str]:
    """The number of each card that concerns one of these relative paths, with that path."""
    numbers = index.tags["paths",]

    def build() -> tuple[list[int], list[Row], list[str]]:
        return numbers, *_translate_all(index, numbers)

    built_for, rows, refusals = workspace.cache.compiled(workspace.cache.path_for(index.folder, ".db"), build)
    if built_for != numbers:  # the index was brought up to date in memory only
        _, rows, refusals = build()
    workspace.warnings += [(index.library.root, refusal) for refusal in refusals]
    return {
        number: name
        for name in names
        if len(name) <= _LONGEST_PATH and name.count("/") <= _DEEPEST_PATH
        for number, literal, pattern in rows
        if literal in name and workspace.cache.seconds_left() > 0 and re.match(pattern, name)
    }


def _translate_all(index: Index, numbers: list[int]) -> tuple[list[Row], list[str]]:
    rows: list[Row] = []
    refusals = []
    for number in numbers:
        for candidate in index.candidates([number]):
            for glob in [glob for entry in candidate.card["paths"] for glob in _listed(entry)][:MOST_GLOBS]:
                if patterns := _translate(glob):
                    rows.append((number, _literal(glob), "|".join(patterns)))
                else:
                    refusals.append(f"{candidate.path}: a glob in recall.paths is too long or complex, and is ignored")
    return rows, refusals[:1]


def _listed(entry: str) -> list[str]:
    """`*.py, *.sql` is two globs. Within braces a comma has its own meaning."""
    return [entry] if "{" in entry else list(filter(str.strip, re.split("[,，]", entry)))


def _translate(glob: str) -> list[str]:
    """As in .gitignore, a glob without a slash matches at any depth, and a folder's name matches all that it holds."""
    from wcmatch import glob as wcmatch
    from wcmatch._wcparse import PatternLimitException

    if len(glob) > LONGEST_GLOB:
        return []
    glob = glob.strip().replace("\\", "/").removeprefix("./")
    anchored = glob.strip("/") if "/" in glob.rstrip("/") or glob.startswith("**") else f"**/{glob.rstrip('/')}"
    last = anchored.rpartition("/")[2]
    forms = [anchored] if "*" in last else [anchored, f"{anchored}/**"]
    flags = wcmatch.GLOBSTAR | wcmatch.BRACE | wcmatch.DOTGLOB | wcmatch.FORCEUNIX
    try:
        patterns, _ = wcmatch.translate(forms, flags=flags, limit=2 * MOST_ALTERNATIVES)
    except PatternLimitException:
        return []
    return [] if any(pattern.count(".)*?") > MOST_GLOBSTARS for pattern in patterns) else patterns


def _literal(glob: str) -> str:
    """Looking for this first spares compiling nearly every expression."""
    plain = re.sub(r"[\[{].*[\]}]", "*", glob.strip())
    return max((piece for piece in re.split(r"[*?/\\]", plain) if piece != "."), key=len, default="")
