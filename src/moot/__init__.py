"""Moot shows how teams of LLM agents fail, and who is to blame.

The names below are the whole public API. Every module of the package is internal, and may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from moot.api import Store, blame_log, open_store, read_log, run_study
    from moot.blame.verdict import Verdict
    from moot.engine import Game, Metric, Move, Outcome, Parameters, Turn
    from moot.errors import MootError
    from moot.trace import Trace

__all__ = [
    "Game",
    "Metric",
    "MootError",
    "Move",
    "Outcome",
    "Parameters",
    "Store",
    "Trace",
    "Turn",
    "Verdict",
    "blame_log",
    "open_store",
    "read_log",
    "run_study",
]


def __getattr__(name: str) -> Any:
    # Loaded on first use, lightest module first, so that the command line starts at once.
    for home in ("errors", "trace", "blame.verdict", "engine", "api") if name in __all__ else ():
        if hasattr(module := import_module(f"moot.{home}"), name):
            return getattr(module, name)
    raise AttributeError(f"module 'moot' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
