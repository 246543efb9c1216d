"""Imports point down this list. Imports that only type annotations need are free."""

import ast
from pathlib import Path

ROOT = Path(__file__).parents[1]
LAYERS = [
    {"__main__"},
    {"cli"},
    {"ui"},
    {"server", "mcp", "integrations"},
    {"api"},
    {"setup", "curation"},
    {"hook"},
    {"adapters", "events"},
    {"after_tools"},
    {"injection", "globs", "symptoms"},
    {"gathering"},
    {"hosts", "registration", "transcripts", "pipeline"},
    {"usage"},
    {"workspace"},
    {"scoping"},
    {"context"},
    {"index"},
    {"recall"},
    {"library"},
    {"text", "project", "settings"},
    {"config_file"},
    {"model", "locations", "clock"},
    {"files"},
    {"errors", "__version__"},
]
DEPTH = {name: depth for depth, layer in enumerate(LAYERS) for name in layer}


def imported(node):
    if isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
        return
    if isinstance(node, ast.ImportFrom) and node.module:
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
    elif isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    for child in ast.iter_child_nodes(node):
        yield from imported(child)


def test_imports_point_down():
    upward = []
    for path in [*ROOT.glob("ome_hooks/**/*.py"), *ROOT.glob("adapters/**/*.py")]:
        own = path.relative_to(ROOT).with_suffix("").as_posix().removeprefix("ome_hooks/").split("/")[0]
        rooms = {name.split(".")[1] for name in imported(ast.parse(path.read_bytes())) if name.startswith("ome_hooks.")}
        upward += [f"{path} imports {room}" for room in rooms - {own} if DEPTH[room] <= DEPTH[own]]
    assert upward == []
