from typing import Annotated, Any

import typer

from ome_hooks.api import deciding, runs
from ome_hooks.cli import door
from ome_hooks.cli.card_options import json_in, report, with_card_options
from ome_hooks.cli.scan import scan
from ome_hooks.text import one_line

app = typer.Typer(help="Retrospectives: gather candidates, decide on them, and make drafts.")
app.command()(scan)

AuditFile = Annotated[str | None, typer.Option(help="A JSON record of what was searched, to keep with the run.")]
# oh-my-experience demands an audit unless these are given. We never do, so they are accepted and unused.
Waiver = Annotated[bool, typer.Option("--allow-incomplete-audit", hidden=True)]
WaiverReason = Annotated[str, typer.Option("--incomplete-audit-reason", hidden=True)]


@app.command()
def start(
    focus: Annotated[str, typer.Option(help="What the run is about.")] = "", scope: door.Scope = "global"
) -> None:
    """Begin a run."""
    run = runs.start(door.workspace(), scope, focus)
    report(run, f"Started {run['runId']}", run["nextStep"])


@app.command()
@with_card_options
def add(
    fields: dict[str, Any],
    run_id: str,
    scope: door.Scope = "global",
    audit_file: AuditFile = None,
    waiver: Waiver = False,
    waiver_reason: WaiverReason = "",
) -> None:
    """Add one candidate to a run."""
    from ome_hooks.api.candidates import add_candidate

    added = add_candidate(door.workspace(), run_id, fields, scope, json_in(audit_file))
    report(added, f"Added {added['candidate']['id']}", added["nextStep"])


@app.command()
def candidates(
    run_id: str,
    from_file: Annotated[str, typer.Option(help="JSON: a list of cards, or {audit, candidates}. - reads stdin.")],
    scope: door.Scope = "global",
    audit_file: AuditFile = None,
    waiver: Waiver = False,
    waiver_reason: WaiverReason = "",
) -> None:
    """Replace a run's candidates with those of a file."""
    from ome_hooks.api.candidates import set_candidates

    run = set_candidates(door.workspace(), run_id, json_in(from_file), scope, json_in(audit_file), from_file)
    report(run, *(f"{one['id']}  {one_line(one['title'], 80)}" for one in run["candidates"]), run["nextStep"])


@app.command("list")
def list_(scope: door.Scope = "global") -> None:
    """List the runs."""
    listing = runs.list_runs(door.workspace(), scope)
    lines = [
        f"{run['runId']}  {run['state']:20}  {len(run['candidates'])} candidates  "
        + one_line(str(run["focus"] or ""), 60)
        for run in listing["retrospectives"]
    ]
    warnings = door.warnings(listing)
    report(listing, *(lines or ["No runs. Begin one with `ome reflect start`."]), *warnings)


@app.command("resume", help="Show where a run stands, and what to do next.")
@app.command()
def show(run_id: str, scope: door.Scope = "global") -> None:
    """Print a run's candidates and decisions."""
    run = runs.show_run(door.workspace(), run_id, scope)
    report(run, run.pop("page"), run["nextStep"])


@app.command()
def decide(
    run_id: str,
    candidate_id: str,
    action: Annotated[str, typer.Option(help="approve, reject, merge or rewrite.")],
    target: Annotated[str | None, typer.Option(help="For merge: the card or candidate to merge into.")] = None,
    rewrite_file: Annotated[str | None, typer.Option(help="For rewrite: JSON with the fields to replace.")] = None,
    category: Annotated[str | None, typer.Option(help="Replace the candidate's category.")] = None,
    reason: str = "",
    scope: door.Scope = "global",
) -> None:
    """Decide on a candidate. The last decision counts."""
    rewrite = json_in(rewrite_file) or {}
    if category and isinstance(rewrite, dict):
        rewrite["category"] = category
    decision = deciding.decide(door.workspace(), run_id, candidate_id, action, scope, reason, target, rewrite)
    report(decision, f"{candidate_id}: {action}", decision["nextStep"])


@app.command()
def apply(
    run_id: str,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would be done.")] = False,
    scope: door.Scope = "global",
) -> None:
    """Make the drafts and merges that were decided on."""
    from ome_hooks.api import applying

    workspace = door.workspace()
    done, flags = applying.apply(workspace, run_id, scope, dry_run), workspace.libraries_in(scope)[0].flags
    if dry_run:
        lines = [f"Would make the draft {draft['cardId']}" for draft in done["drafts"]]
    else:
        lines = [f"Made a draft. To activate it: ome experience promote {card['id']}{flags}" for card in done["drafts"]]
    verb = "Would merge" if dry_run else "Merged"
    lines += [f"{verb} {merge['candidateId']} into {merge['targetCardId']}" for merge in done["merges"]]
    lines += [f"Error: {error['message']}" for error in done.get("errors", [])]
    report(done, *(lines or ["Nothing to apply."]))
    raise typer.Exit(0 if done["ok"] else 1)
