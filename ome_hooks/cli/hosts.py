"""What `ome init`, `ome uninstall` and `ome hook` share."""

import sys
from typing import Annotated, Any

import typer

from ome_hooks.cli import door

Providers = Annotated[
    list[str] | None, typer.Option("--provider", "--providers", help="codex, claude, hermes or all; may be repeated.")
]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first. Without a terminal it never asks.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would change, and change nothing.")]


def may_ask(yes: bool) -> bool:
    return not yes and not door.options.get().json and all(file and file.isatty() for file in (sys.stdin, sys.stdout))


def changes(host: dict[str, Any], heading: str) -> list[str]:
    lines = [f"  {change['path']}: {', '.join(change['what'])}" for change in host["changes"]]
    return [f"{host['name']}: {heading if lines else 'nothing to change.'}", *lines, *(f"  {n}" for n in host["notes"])]
