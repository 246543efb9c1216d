"""Making drafts from other tools' rule files."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ome_hooks.api import cards, drafting, lifecycle
from ome_hooks.curation import importers
from ome_hooks.curation.deriving import card_fields
from ome_hooks.curation.lint import advise
from ome_hooks.curation.rule_files import RuleFile
from ome_hooks.errors import OmeError
from ome_hooks.library.card import Card, SourceRef
from ome_hooks.library.history import fingerprint
from ome_hooks.library.secrets import redact, refuse_secrets
from ome_hooks.project import Project, relative
from ome_hooks.workspace import Workspace

MOST_FILES = 5000
_MARKDOWN = (".md", ".markdown", ".txt")
_TOOL_FOLDERS = (".agents", ".claude", ".codex", ".cursor", ".github", ".hermes", ".openhands")


def import_rules(
    workspace: Workspace,
    paths: Sequence[str],
    scope: str = "global",
    everywhere: bool = False,
    dry_run: bool = False,
    progress: Callable[[int, int], None] | None = None,
) -> dict[str, Any]:
    """Each rule gets an `outcome`: `added`, `known`, `updated`, `changed` (but not updated), `skipped`, or
    `repeated` (another file of this import has it too).

    A project's rules are scoped to it unless `everywhere`.
    """
    files = _files([Path(workspace.cwd, os.path.expanduser(path)) for path in paths])
    run = _Import(workspace, scope, everywhere, dry_run)
    rows = []
    for done, (path, boundary) in enumerate(files.items(), 1):
        rows += run.take_file(path, boundary)
        if progress:
            progress(done, len(files))
    if all(row["outcome"] == "skipped" for row in rows):
        causes = "; ".join(f"{row['source']}: {row['message']}" for row in rows[:3])
        raise OmeError(f"Nothing was imported. {causes}", details={"rules": rows})
    counts = Counter(row["outcome"] for row in rows)
    return {"ok": True, "dryRun": dry_run, "scope": scope, "counts": dict(counts), "rules": rows}


def _files(paths: list[Path]) -> dict[Path, Path | None]:
    """Each file, with the folder that it was found in; None if the user named it."""
    files: dict[Path, Path | None] = {}
    for path in paths:
        if not path.exists():
            raise OmeError(f"{path} does not exist.", "not_found")
        if not path.is_dir():
            if not importers.importer_by_place(path) and path.suffix.lower() not in _MARKDOWN:
                raise OmeError(f"{path} is no rule file. ome reads Markdown: {importers.FORMATS}.")
            files[path.parent.resolve() / path.name] = None
        elif found := list(importers.rule_files(path.resolve())):
            files = dict.fromkeys(found, path.resolve()) | files
        else:
            raise OmeError(f"{path} holds none of {importers.FORMATS}. Name any other Markdown file itself.")
    if len(files) > MOST_FILES:
        raise OmeError(f"There are {len(files):,} rule files; import at most {MOST_FILES:,} at once.", "too_large")
    return dict(sorted(files.items(), key=lambda item: (item[0].is_symlink(), item[0])))


class _Import:
    def __init__(self, workspace: Workspace, scope: str, everywhere: bool, dry_run: bool) -> None:
        self.workspace, self.scope, self.everywhere, self.dry_run = workspace, scope, everywhere, dry_run
        self.library = workspace.libraries_in(scope)[0]
        #: The cards that came from a file, archived ones too: a rule that was turned down must not come back.
        self.by_source: dict[str, dict[str, dict[str, Any]]] = {}
        self.by_content: dict[tuple[str, str | None, str | None], str] = {}
        self.ids: set[str] = set()
        self.written: set[str] = set()
        #: By project, the contents of the rules met so far, and of those still to come in the present file.
        self.present: defaultdict[str | None, set[str]] = defaultdict(set)
        for card in cards.list_cards(workspace, scope)["experiences"]:
            self._note(card)
        self.former_keys = {source.partition(":")[0] for source in self.by_source}

    def take_file(self, path: Path, boundary: Path | None) -> list[dict[str, Any]]:
        project = self._owner(path)
        root = Path(project.root) if project and project.root else None
        try:
            if boundary and not path.resolve().is_relative_to(root or boundary):
                raise OmeError("it is a link to a file elsewhere; name it to import it")
            in_place = not self.everywhere and (self.library.trusted or str(root) == self.workspace.project.root)
            file = RuleFile(path, root if in_place else None)
            importer = importers.importer_by_place(path) or importers.importer_by_keys(file)
            rules = [rule for rule in importer(file) if rule.text]
        except (OmeError, OSError, RuntimeError) as error:  # the last is a link in a loop
            return [_skipped(str(path), error.strerror if isinstance(error, OSError) else error)]
        # Named by its project, a rule is known again in another clone or worktree.
        source = f"{project.key}:{relative(str(path), str(root))}" if project else str(path)
        applicability = self._applicability(path, project)
        if project and project.path_key in self.former_keys and project.key != project.path_key:
            self._rekey(str(project.path_key), str(project.key))
        self.present[applicability.get("project_key")].update(map(_content, rules))
        rows = [self._take(rule, f"{source}#{rule.section}".rstrip("#"), applicability) for rule in rules]
        return rows or [_skipped(str(path), "it holds no rule of its own")]

    def _take(self, rule: importers.Rule, source: str, applicability: dict[str, str | None]) -> dict[str, Any]:
        fields = card_fields(rule, self.workspace.language) | {"applicability": applicability}
        content = _content(rule)
        try:
            refuse_secrets({"description": rule.description, "heading": rule.section})
            card = drafting.checked(self.workspace, fields | {"origin": {"createdBy": "import"}}, "its card")
            # The first half tells whether the rule has changed since, the second whether the card has.
            card.source_refs = [SourceRef(type="file", ref=source, hash=f"{content}-{drafting.lesson_hash(card)}")]
            outcome, card.id = self._placed(card, content, source)
        except OmeError as error:
            if error.code in ("read_only", "busy"):
                raise
            return _skipped(redact(source), error)
        written = outcome in ("added", "updated")
        if written:
            self._note(card.dump())
            self.written.add(card.id)
        return {
            "source": source,
            "outcome": outcome,
            "id": card.id,
            "title": card.title,
            "projectKey": card.applicability.project_key,
            "advice": advise(self.workspace, card, self.library) if written else [],
        }

    def _placed(self, card: Card, content: str, source: str) -> tuple[str, str]:
        scope = card.applicability
        for key in ((content, scope.project_key, scope.module_path), (content, None, None)):
            if key in self.by_content:
                return "repeated" if self.by_content[key] in self.written else "known", self.by_content[key]
        # A rule that has only moved keeps its card, though another now stands under its heading.
        former = self.by_source.get(source, {})
        if gone := former.keys() - self.present[scope.project_key]:
            old = max(gone, key=lambda content: (former[content]["createdAt"] or "", content))  # it stood here last
            earlier = former[old]
            if not _is_untouched_draft(Card.model_validate(earlier)):
                return "changed", earlier["id"]
            if not self.dry_run:
                changes = card.model_dump(mode="json", exclude={"id", "origin", "sources", *drafting.NOT_GIVEN})
                lifecycle.edit(self.workspace, earlier["id"], changes, self.scope)
            del former[old]
            self.by_content = {key: name for key, name in self.by_content.items() if name != earlier["id"]}
            return "updated", earlier["id"]
        card.id = f"{card.id}-{fingerprint(source + content)[:6]}" if card.id in self.ids else card.id
        if not self.dry_run:
            lifecycle.create(self.workspace, card.dump(), self.scope, advised=False)
        return "added", card.id

    def _note(self, card: dict[str, Any]) -> None:
        self.ids.add(card["id"])
        scope = card["applicability"]
        for ref in card["sourceRefs"]:
            if ref["type"] == "file" and "hash" in ref:
                content = ref["hash"].partition("-")[0]
                self.by_source.setdefault(ref["ref"], {})[content] = card
                self.by_content[content, scope["projectKey"], scope["modulePath"]] = card["id"]

    def _rekey(self, old: str, new: str) -> None:
        """Know a project's cards again after it was given a remote."""
        self.former_keys.remove(old)
        for source in [source for source in self.by_source if source.startswith(f"{old}:")]:
            self.by_source.setdefault(new + source.removeprefix(old), {}).update(self.by_source.pop(source))
        self.by_content |= {(text, new, at): name for (text, key, at), name in self.by_content.items() if key == old}

    def _owner(self, path: Path) -> Project | None:
        """The project that a file's rules were written for. A lone AGENTS.md marks one only if we are in it."""
        if any(path.is_relative_to(Path.home().resolve() / folder) for folder in _TOOL_FOLDERS):
            return None
        project = Project(str(_governed(path)), self.workspace.data_dir)
        in_git = project.root and os.path.exists(os.path.join(project.root, ".git"))
        return project if in_git or (project.root and project.root == self.workspace.project.root) else None

    def _applicability(self, path: Path, project: Project | None) -> dict[str, str | None]:
        if self.everywhere or not project:
            return {"level": "global"}
        nested = importers.importer_by_place(path) is importers.guide or _governed(path) != path.parent
        module = project.module_path if nested and project.module_path != "." else None
        # A project's library is read in that project alone, whatever a fork or a clone calls it.
        if not self.library.trusted and not module:
            return {"level": "global"}
        key = project.key if self.library.trusted else self.workspace.project.key
        return {"level": "project", "project_key": key, "module_path": module}


def _content(rule: importers.Rule) -> str:
    return fingerprint(repr((rule.text.split(), rule.description, [*rule.globs], [*rule.terms], rule.always)))


def _governed(path: Path) -> Path:
    """`web` for `web/AGENTS.md` and for `web/.cursor/rules/react.mdc`."""
    worktree = next((folder for folder in path.parents if (folder / ".git").exists()), None)
    inner = (folder for folder in path.parents if not worktree or worktree in folder.parents)
    return next((folder.parent for folder in inner if folder.name in _TOOL_FOLDERS), path.parent)


def _is_untouched_draft(card: Card) -> bool:
    """Whether it is still as the import wrote it, so that replacing it loses nobody's work."""
    hashes = [str(ref.hash).rpartition("-")[2] for ref in card.source_refs]
    return card.status == "draft" and hashes == [drafting.lesson_hash(card)]


def _skipped(source: str, cause: object) -> dict[str, Any]:
    return {"source": source, "outcome": "skipped", "message": str(cause)}
