"""One importer for each format of rule file. Each says what its format's keys mean, and nothing of cards."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import regex

from ome_hooks.curation.rule_files import Outline, RuleFile
from ome_hooks.errors import OmeError

FORMATS = (
    "*.mdc, .cursorrules, .claude/rules/, *.instructions.md, copilot-instructions.md, "
    "microagents/, SKILL.md, AGENTS.md and CLAUDE.md"
)
_GUIDES = ("agents.md", "agents.override.md", "claude.md", "claude.local.md", "copilot-instructions.md", ".cursorrules")
_NOT_SEARCHED = {".git", ".oh-my-experience", ".venv", "venv", "node_modules", "site-packages", "vendor", "worktrees"}
# `@docs/style.md` includes a file. A bare file name is what Git leaves of a symbolic link where there are none.
_ONLY_POINTS = regex.compile(r"@\S+(?: @\S+)*|\S+\.mdc?")


class Rule(NamedTuple):
    #: What the file calls it, where its text has no heading.
    name: str
    text: str
    description: str = ""
    globs: Sequence[str] = ()
    terms: Sequence[str] = ()
    always: bool = False
    kind: str = "rule"
    #: Tells the rules of one file apart.
    section: str = ""


Importer = Callable[[RuleFile], list[Rule]]


def cursor(file: RuleFile) -> list[Rule]:
    return [_whole(file, globs=file.items("globs"), always=file.text("alwaysApply").lower() in ("true", "yes"))]


def claude_rule(file: RuleFile) -> list[Rule]:
    """Many are Cursor rules under a new name, with their keys unchanged."""
    return [rule._replace(globs=[*file.items("paths"), *rule.globs]) for rule in cursor(file)]


def copilot(file: RuleFile) -> list[Rule]:
    return [_whole(file, globs=file.items("applyTo"))]


def microagent(file: RuleFile) -> list[Rule]:
    """One without triggers, such as `repo.md`, describes the whole repository as an AGENTS.md does."""
    if terms := file.items("triggers"):
        return [_whole(file, terms=terms, kind="workflow" if "inputs" in file else "rule")]
    return [_whole(file)] if file.text("description") else guide(file)


def skill(file: RuleFile) -> list[Rule]:
    """The card points to the skill, whose steps lean on the files beside it."""
    description = " ".join(filter(None, [file.text("description"), file.text("when_to_use")]))
    if not description:
        raise OmeError("it has no `description`, which is what says when a skill applies")
    name = file.text("name") or file.path.parent.name
    text = f"Use the skill {name}: read {file.name} and follow it.\n\n{description}"
    return [Rule(name, text, description, file.items("paths"), kind="workflow")]


def guide(file: RuleFile) -> list[Rule]:
    """AGENTS.md and its kin: a rule for each section."""
    rules: dict[str, Rule] = {}
    for trail, text in Outline(file.body).sections():
        if has_substance(text):
            section = " > ".join(trail)
            while section in rules:
                section += "+"
            rules[section] = Rule(": ".join(trail[-2:]) or _stem(file.path), text, section=section)
    return list(rules.values())


def has_substance(text: str) -> bool:
    """Whether there is more than headings, comments and pointers to other files."""
    lines = regex.sub(r"(?s)<!--.*?(?:-->|\Z)", "", text).splitlines()
    return any(
        regex.search(r"\w", line) and line[0] != "#" and not _ONLY_POINTS.fullmatch(line.strip()) for line in lines
    )


def importer_by_place(path: Path) -> Importer | None:
    name, folders = path.name.lower(), path.parent.as_posix() + "/"
    if name.startswith((".#", "._", "~")) or name == "readme.md":
        return None
    if name in _GUIDES:
        return guide
    if name.endswith(".mdc"):
        return cursor
    if name == "skill.md":
        return skill
    if name.endswith(".instructions.md"):
        return copilot
    if not name.endswith(".md"):
        return None
    if "/microagents/" in folders or folders.endswith(("/.openhands/skills/", "/.agents/skills/")):
        return microagent
    return claude_rule if "/.claude/rules/" in folders else cursor if "/.cursor/rules/" in folders else None


def importer_by_keys(file: RuleFile) -> Importer:
    """For a file that the user names, outside its tool's folder."""
    if file.text("schema").startswith("ome-"):
        raise OmeError("it is a card already; add it with `ome learn`")
    known = {"applyTo": copilot, "triggers": microagent} | dict.fromkeys(("paths", "globs", "description"), claude_rule)
    return next((importer for key, importer in known.items() if key in file), guide)


def rule_files(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(set(folders) - _NOT_SEARCHED)
        yield from filter(importer_by_place, (Path(parent, name) for name in sorted(names)))


def _whole(
    file: RuleFile, globs: Sequence[str] = (), terms: Sequence[str] = (), always: bool = False, kind: str = "rule"
) -> Rule:
    description = file.text("description")
    text = file.body if has_substance(file.body) else description
    return Rule(file.text("name", "title") or _stem(file.path), text, description, globs, terms, always, kind)


def _stem(path: Path) -> str:
    """`010-api-errors.instructions.md` is `api-errors`."""
    return regex.sub(r"(?i)^\d+[-_]|^\.|(?:\.instructions)?\.mdc?$", "", path.name) or path.name
