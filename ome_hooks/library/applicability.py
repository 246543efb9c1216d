"""Whether a card's scope covers the place where a prompt was typed."""

from __future__ import annotations

import os

from ome_hooks.project import Project, relative, remote_key


def applies(level: str, key: str | None, module: str | None, project: Project, files: list[str]) -> bool:
    """`files` are those that the prompt names: a module path matches them as it does the working directory."""
    if level == "global":
        return True
    if not key:
        return False
    identity = family if level == "project-family" else comparable
    return any(
        identity(name) == identity(key) and _within(module, root, project.cwd, files) for name, root in project.names()
    )


def comparable(key: str) -> str:
    """People type keys in any case, with a port, as the whole remote, or as the scope's id."""
    key = key.removeprefix("project:")
    host, slash, path = (remote_key(key) if "://" in key or "@" in key[1:] else key).partition("/")
    return f"{host.partition(':')[0]}{slash}{path}".lower().rstrip("/").removesuffix(".git")


def family(key: str) -> str:
    """`github.com/acme` for a repository there, `@acme` for its packages."""
    parts = comparable(key).split("/")
    return "/".join(parts[:2] if "." in parts[0] else parts[:-1] or parts)


def _within(module: str | None, root: str, cwd: str, files: list[str]) -> bool:
    wanted = (module or "").replace("\\", "/").removeprefix("./").rstrip("*/").strip("/")
    if wanted in ("", "."):
        return True
    places = [cwd, *(os.path.join(base, file) for file in files for base in (cwd, root))]
    return any(f"{relative(place, root)}/".startswith(f"{wanted}/") for place in places)
