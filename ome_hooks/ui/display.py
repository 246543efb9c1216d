"""The templates, and how they write words and numbers. Everything is escaped."""

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from ome_hooks.api.revising import entries
from ome_hooks.text import one_line

_NAMES = {
    "situations": "Use when",
    "negativeTriggers": "Ignore when",
    "nearMisses": "Near misses",
    "not_helpful": "Not helpful",
    "never-recalled": "Never recalled",
    "claude": "Claude Code",
    "unknown": "Other",
}
_PLURALS = {"memory": "memories"}


def named(key: str) -> str:
    return _NAMES.get(key, key.capitalize())


def plural(noun: str) -> str:
    return _PLURALS.get(noun, f"{noun}s")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun if count == 1 else plural(noun)}"


def percent(rate: float | None) -> str:
    """Never rounds a few to none, or most to all."""
    if rate is None:
        return "–"
    return "<1%" if 0 < rate < 0.01 else ">99%" if 0.99 < rate < 1 else f"{rate:.0%}"


def place(scope_id: str | None) -> str:
    return "No project" if scope_id in (None, "", "global") else str(scope_id).removeprefix("project:")


def lang(text: object) -> Markup:
    """The attribute without which a browser may set Chinese in Japanese glyphs and break its lines wrongly."""
    return Markup(' lang="zh-Hans"' if any("\u3400" <= character <= "\u9fff" for character in str(text)) else "")


def with_code(message: str) -> Markup:
    """Our messages put commands in backticks."""
    parts = message.split("`") if message.count("`") % 2 == 0 else [message]
    return Markup().join(Markup("<code>{}</code>").format(part) if at % 2 else part for at, part in enumerate(parts))


templates = Environment(
    loader=PackageLoader("ome_hooks.ui"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.filters |= {one.__name__: one for one in (named, plural, counted, percent, place, lang, with_code, one_line)}
templates.filters |= {"number": "{:,}".format, "zip": zip, "entries": entries}
