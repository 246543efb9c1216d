"""A card in one step, from fields or from a file."""

from collections.abc import Mapping
from typing import Any

from ome_hooks.api import drafting, lifecycle
from ome_hooks.curation.slips import on_comments
from ome_hooks.errors import OmeError
from ome_hooks.files import decoded, parse_json
from ome_hooks.library import frontmatter
from ome_hooks.library.card import by_name
from ome_hooks.library.cardfile import rule_section
from ome_hooks.text import one_line
from ome_hooks.workspace import Workspace

_SUMMARY_LENGTH = 220


def learn(
    workspace: Workspace, fields: Mapping[str, Any], scope: str = "global", activate: bool = False, text: str = ""
) -> dict[str, Any]:
    """`lifecycle.create`, where a missing summary is the start of the rule."""
    if not fields.get("summary") and isinstance(rule := fields.get("rule"), str):
        fields = {**fields, "summary": one_line(rule, _SUMMARY_LENGTH)}
    return lifecycle.create(workspace, fields, scope, activate, text=text)


def learn_file(
    workspace: Workspace, data: bytes, name: str, overrides: Mapping[str, Any], scope: str, activate: bool
) -> dict[str, Any]:
    """`data` is a JSON object, YAML, or Markdown with front matter, whose rule is its rule section or all its body."""
    drafting.check_size(data, name)
    text = ""
    if name.lower().endswith(".json") or data.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{"):
        fields = parse_json(data, name)
        if not isinstance(fields, dict):
            raise OmeError(f"{name} must hold one card, as an object. `ome reflect candidates` takes a list.")
    else:
        text, fields = _read_markdown(data, name)
    made = learn(workspace, by_name(fields) | by_name(overrides) if overrides else fields, scope, activate, text)
    return made | {"advice": [*(on_comments(text) if text else ()), *made["advice"]]}


def _read_markdown(data: bytes, name: str) -> tuple[str, dict[str, Any]]:
    text = decoded(data, name)
    if name.lower().endswith((".yaml", ".yml")):
        text = f"---\n{text.removeprefix('---').strip()}\n---\n"
    version = drafting.version_of(text, name)
    if section := rule_section(version.body):
        return version.text, version.fields | {"rule": section.rule}
    if "rule" in version.fields:
        return version.text, version.fields
    return f"---\n{frontmatter.split(version.text)[0]}---\n", version.fields | {"rule": version.body}
