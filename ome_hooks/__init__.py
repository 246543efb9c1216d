"""Remind coding agents of reviewed lessons at the moment they apply.

The names in `__all__` are the Python API. They load on first use, because the hook imports this package too.
"""

__version__ = "0.1.0"
__all__ = [
    "BudgetedContext",
    "MatchRequest",
    "OmeError",
    "PrepareRequest",
    "PreparedContext",
    "Workspace",
    "match",
    "prepare",
]

_HOMES = {
    "BudgetedContext": "api.shapes",
    "MatchRequest": "api.shapes",
    "OmeError": "errors",
    "PrepareRequest": "api.context",
    "PreparedContext": "api.context",
    "Workspace": "workspace",
    "match": "api.matching",
    "prepare": "api.context",
}

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ome_hooks.api.context import PreparedContext, PrepareRequest, prepare
    from ome_hooks.api.matching import match
    from ome_hooks.api.shapes import BudgetedContext, MatchRequest
    from ome_hooks.errors import OmeError
    from ome_hooks.workspace import Workspace


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
