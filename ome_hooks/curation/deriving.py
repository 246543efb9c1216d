"""From an imported rule to a card's fields. Rules name no situations or terms, so these are drawn from their words."""

from collections.abc import Iterator
from typing import Any

import regex

from ome_hooks import text
from ome_hooks.curation import situations
from ome_hooks.curation.importers import Rule
from ome_hooks.curation.rule_files import Outline
from ome_hooks.curation.vocabulary import is_generic, rarities
from ome_hooks.recall.language import SPECIFIC, Language

_MOST_NAMES, _MOST_ALIASES, _LONGEST_TERM = 8, 12, 4
#: A word must be this rare to become a term on its own, with nobody having chosen it.
_RARE = 0.7
_SAYS_NOTHING = ("agents", "claude", "copilot-instructions", "cursorrules", "repo")
_SENTENCE_END = regex.compile(r"(?<=[.!?])(?<!\b(?:e\.g|i\.e|etc|vs)\.)\s+|(?<=[。！？])")
_ABOUT_RULES = regex.compile(
    r"(?i)\b(?:(?:coding |code |style )?(?:rules?|guide(?:line)?s?|conventions?|standards?)|best practices?"
    r"|instructions|cursor(?:rules)?|overview|comprehensive|definitive|expert|specialist)\b|规范|规则|指南|约定|最佳实践|注意事项"
)
_WHEN = regex.compile(
    r"(?i)\b(?:when(?:ever)?|(?<=\b(?:use[d]?|it|skill|this) )(?:before|after|if|while))\b.+"
    r"|当(?!前)[^。]+时|[^。，：]+时(?=使用|触发|调用)"
)
_USE_FOR = regex.compile(r"(?i)^(?:use|apply)(?: \w+){0,2} (for|to) (.+)|(?:适)?用于(.+)")
_NOT_WHEN = regex.compile(
    r"(?i)(?:\b(?:do not|don't|never) (?:use|trigger|apply)(?: \w+){0,2}?|^not|^skip(?: \w+)?)"
    r" (?:for|when|if|on|to) (.+)|(?:不适用于|不要用于|不用于)(.+)"
)
_QUOTED = regex.compile(r"[\"“「]([^\"”」]{2,200})[\"”」]|(?<!\w)'([^']{2,200})'(?!\w)")
# A product, an acronym or a file. A description's other words count as its summary, and make poor terms.
_NAME = regex.compile(r"(?<!^|[A-Za-z0-9])[A-Z][A-Za-z0-9]+(?:[ .][A-Z][A-Za-z0-9]+)*|\b[\w-]{2,}\.[a-z]{2,5}\b")
_EVERY_FILE = regex.compile(r"(?:\./|/)?(?:\*\*?/)*\*\*?(?:\.\*)?")
_STATES_SCOPE = regex.compile(r"(?i)\bappl(?:y|ies)\b.*\bto\b|^scope\b|适用")
_EXTENSIONS = {
    "TypeScript": "{ts,tsx}",
    "JavaScript": "{js,jsx,mjs,cjs}",
    "Python": "py",
    "Go": "go",
    "Rust": "rs",
    "Java": "java",
    "Kotlin": "kt",
    "Swift": "swift",
    "Ruby": "rb",
    "PHP": "php",
    "SQL": "sql",
    "CSS": "css",
    "Vue": "vue",
    "Markdown": "md",
    "YAML": "{yml,yaml}",
}


def card_fields(rule: Rule, language: Language) -> dict[str, Any]:
    outline = Outline(rule.text)
    name = text.one_line(rule.name if " " in rule.name else regex.sub(r"[-_]+", " ", rule.name), 100)
    titled = outline.headings and outline.headings[0].start == 0 and not rule.section
    title = text.one_line(
        regex.sub(r"^\W*\d+[.、)]\s*", "", outline.headings[0].title if titled else name) or name, 100
    )
    sentences = [sentence for sentence in _SENTENCE_END.split(rule.description) if sentence.strip()]
    wanted = [sentence for sentence in sentences if not _NOT_WHEN.search(sentence)]
    said = [first or second for sentence in wanted for first, second in _QUOTED.findall(sentence)]
    paths = _paths(rule, outline)
    subjects = _distinct([_subject(title), "" if rule.name.lower() in _SAYS_NOTHING else _subject(name)])

    names = [_subject(found) for sentence in wanted for found in _NAME.findall(sentence)]
    chosen = [*rule.terms, *subjects, *_file_names(paths), *said, *names[:_MOST_NAMES]]
    terms = _distinct([term for term in chosen if _is_term(term, language)])
    inner = [*(_subject(heading.title[:100]) for heading in outline.headings), *outline.code]
    aliases = [term for term in _distinct(terms + inner)[len(terms) :] if _is_telling(term, language)]
    return {
        "kind": rule.kind,
        "title": title,
        "category": "Imported",
        "summary": text.one_line(" ".join(wanted) or next(iter(outline.paragraphs), title), 400),
        "rule": rule.text,
        "situations": _distinct([*_stated(wanted)]) or _implied(subjects[0] if subjects else title, outline),
        "negative_triggers": _distinct([*_excluded(sentences)]),
        "triggers": terms,
        "aliases": {"related": aliases[:_MOST_ALIASES]} if aliases else {},
        "topics": [subject for subject in subjects if subject not in terms],
        "examples": [prompt for prompt in said if prompt not in terms and situations.length(prompt) > 2],
        "paths": paths,
        "recall_policy": "must" if rule.always else "should",
    }


def _stated(sentences: list[str]) -> Iterator[str]:
    """The situations that a description names: `Use when ...`, `当...时`."""
    for sentence in sentences:
        if found := _WHEN.search(sentence):
            for clause in regex.split(r"(?i)(?:[,;]? (?:or|and)|[,;]) (?=when)", found[0].rstrip(".。")):
                yield clause[0].upper() + clause[1:]
        elif found := _USE_FOR.search(sentence.rstrip(".。")):
            yield f"{found[3]}时" if found[3] else f"When asked {found[1].lower()} {found[2]}"


def _implied(subject: str, outline: Outline) -> list[str]:
    """The rule's subject, and the conditions that its own sentences open with."""
    if situations.says_when(subject) and " " in subject:
        own = subject
    else:
        own = f"处理{subject}时" if text.is_chinese(max(subject)) else f"When working on {subject}"
    opening = regex.compile(r"(?:When(?:ever)?|Before|After) [^,.:]{8,80}(?=[,:])|[^，。：]{4,30}[时前后](?=[，：])")
    return _distinct([own, *(found[0] for found in map(opening.match, outline.paragraphs) if found)])[:4]


def _excluded(sentences: list[str]) -> Iterator[str]:
    for found in filter(None, map(_NOT_WHEN.search, sentences)):
        cases = regex.sub(r"\s*[(（][^)）]*[)）]|(?: ?[—;；]| - ).*", "", found[1] or found[2]).rstrip(".。")
        # One word would reject every prompt that has it.
        yield from (
            case for case in regex.split(r", (?:or )?(?:for |when )?|[、，]", cases) if situations.length(case) > 1
        )


def _paths(rule: Rule, outline: Outline) -> list[str]:
    """A glob for every file says nothing of when a rule applies, and one that starts with `!` only takes files away."""
    globs = list(rule.globs)
    if not globs and outline.paragraphs and _STATES_SCOPE.search(scope := outline.paragraphs[0][:400]):
        globs = [span for span in outline.code if span in scope and regex.fullmatch(r"\S*[*/]\S*", span)] or [
            f"**/*.{ending}"
            for name, ending in _EXTENSIONS.items()
            if regex.search(rf"\b{name} ?(?:files|文件)", scope)
        ]
    globs = [glob.removeprefix("./") + "**" * glob.endswith("/") for glob in globs]
    return list(dict.fromkeys(glob for glob in globs if not _EVERY_FILE.fullmatch(glob) and not glob.startswith("!")))


def _file_names(paths: list[str]) -> list[str]:
    """`Dockerfile` and `docker-compose`, which people type as words."""
    names = (regex.sub(r"[.-]?\*.*|\.\{.*", "", path.rpartition("/")[2]) for path in paths)
    return [name for name in names if regex.fullmatch(r"[\w.-]+", name)]


def _subject(title: str) -> str:
    bare = regex.sub(r"[^\w+#./' -]|^\W*\d+[.)]\s", " ", _ABOUT_RULES.sub(" ", title))
    return regex.sub(r"(?i)^(?:(?:for|and|of|the|a) )+|(?: (?:for|and|of))+$", "", " ".join(bare.split())).strip(" -/")


def _is_term(term: str, language: Language) -> bool:
    return 0 < situations.length(term) <= _LONGEST_TERM and not is_generic(term, language)


def _is_telling(term: str, language: Language) -> bool:
    """The stricter test, for a heading or a piece of code from within the rule."""
    if not regex.fullmatch(r"[\w@/.][\w@+#./: -]*", term) or not _is_term(term, language):
        return False
    found = rarities(term, language)
    return max(found.values()) >= (_RARE if len(found) == 1 else SPECIFIC)


def _distinct(entries: list[str]) -> list[str]:
    first: dict[str, str] = {}
    for entry in entries:
        first.setdefault(text.phrase(entry), entry.strip())
    return [entry for form, entry in first.items() if form]
