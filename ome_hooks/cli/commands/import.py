from typing import Annotated, Any

import typer

from ome_hooks.cli import door
from ome_hooks.text import one_line

app = typer.Typer()


@app.command("import")
def import_(
    paths: Annotated[list[str], typer.Argument(help="Rule files, or folders to search for them.")],
    scope: door.Scope = "global",
    everywhere: Annotated[
        bool, typer.Option("--everywhere", help="Do not limit a project's rules to that project.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would be made, and write nothing.")] = False,
) -> None:
    """Make drafts from Cursor, Claude Code, Copilot and OpenHands rules, skills, AGENTS.md and CLAUDE.md."""
    from ome_hooks.api import importing

    with door.progress("Importing") as progress:
        report = importing.import_rules(door.workspace(), paths, scope, everywhere, dry_run, progress)
    door.emit(report, lambda: _page(report))


def _page(report: dict[str, Any]) -> str:
    lines = []
    for row in report["rules"]:
        source = one_line(row["source"], 200)
        if row["outcome"] == "skipped":
            lines.append(f"skipped  {source}: {row['message']}")
        elif row["outcome"] == "changed":
            lines.append(f"changed  {row['id']} is kept as it is, though {source} now differs from it")
        elif row["outcome"] not in ("known", "repeated"):
            lines.append(f"{row['outcome']:8} {row['id']}  from {source}")
            lines += [f"         {entry['message']}" for entry in row["advice"] if entry["code"] != "no-examples"]
    counts = ", ".join(f"{count} {outcome}" for outcome, count in report["counts"].items())
    lines.append(f"Rules: {counts.replace('known', 'imported before')}.")
    written = [row for row in report["rules"] if row["outcome"] in ("added", "updated")]
    if keys := sorted({row["projectKey"] for row in written if row["projectKey"]}):
        lines.append(f"Rules from {', '.join(keys)} apply only there; --everywhere lifts that.")
    if report["dryRun"]:
        lines.append("This was a dry run: nothing was written.")
    elif written:
        lines.append("They are drafts. Run `ome review`, then ask your agent to enrich them with example prompts.")
    return "\n".join(lines)
