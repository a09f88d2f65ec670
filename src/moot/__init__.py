"""Moot shows how teams of LLM agents fail, and who is to blame.

The names below are the whole public API. Every module of the package is internal, and may change.
"""

from importlib import import_module

# Not from `typing`: until the command has begun, Ctrl-C ends in a traceback, so that time is kept short.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from moot.api.asking import ask as ask
    from moot.api.asking import ask_sample as ask_sample
    from moot.api.collecting import collect as collect
    from moot.api.comparing import compare as compare
    from moot.api.evaluation import fit_ranker as fit_ranker
    from moot.api.evaluation import score_method as score_method
    from moot.api.games import check_game as check_game
    from moot.api.games import list_games as list_games
    from moot.api.logs import blame_log as blame_log
    from moot.api.logs import blame_logs as blame_logs
    from moot.api.pages import view as view
    from moot.api.pages import write_report as write_report
    from moot.api.proving import estimate_proof as estimate_proof
    from moot.api.proving import fork_recording as fork_recording
    from moot.api.proving import prove as prove
    from moot.api.proving import try_instruction as try_instruction
    from moot.api.reading import read_log as read_log
    from moot.api.recording import record as record
    from moot.api.recording import replay as replay
    from moot.api.spending import dry_run as dry_run
    from moot.api.spending import spending as spending
    from moot.api.store import Store as Store
    from moot.api.store import open_store as open_store
    from moot.api.studies import estimate_study as estimate_study
    from moot.api.studies import run_study as run_study
    from moot.blame.verdict import Verdict as Verdict
    from moot.engine import Chance as Chance
    from moot.engine import Command as Command
    from moot.engine import Dial as Dial
    from moot.engine import Game as Game
    from moot.engine import Labelling as Labelling
    from moot.engine import LiveGame as LiveGame
    from moot.engine import LiveParameters as LiveParameters
    from moot.engine import Machine as Machine
    from moot.engine import Metric as Metric
    from moot.engine import Move as Move
    from moot.engine import Outcome as Outcome
    from moot.engine import Parameters as Parameters
    from moot.engine import Probe as Probe
    from moot.engine import Question as Question
    from moot.engine import Record as Record
    from moot.engine import Shell as Shell
    from moot.engine import ShellMove as ShellMove
    from moot.engine import Turn as Turn
    from moot.engine import Wait as Wait
    from moot.errors import MootError as MootError
    from moot.trace import Step as Step
    from moot.trace import ToolCall as ToolCall
    from moot.trace import ToolResult as ToolResult
    from moot.trace import Trace as Trace

# Each name is imported on first use, so that a program pays only for what it needs.
_HOMES = {
    "api.asking": ("ask", "ask_sample"),
    "api.collecting": ("collect",),
    "api.comparing": ("compare",),
    "api.evaluation": ("fit_ranker", "score_method"),
    "api.games": ("check_game", "list_games"),
    "api.logs": ("blame_log", "blame_logs"),
    "api.pages": ("view", "write_report"),
    "api.proving": ("estimate_proof", "fork_recording", "prove", "try_instruction"),
    "api.reading": ("read_log",),
    "api.recording": ("record", "replay"),
    "api.spending": ("dry_run", "spending"),
    "api.store": ("Store", "open_store"),
    "api.studies": ("estimate_study", "run_study"),
    "blame.verdict": ("Verdict",),
    "engine": (
        "Chance",
        "Command",
        "Dial",
        "Game",
        "Labelling",
        "LiveGame",
        "LiveParameters",
        "Machine",
        "Metric",
        "Move",
        "Outcome",
        "Parameters",
        "Probe",
        "Question",
        "Record",
        "Shell",
        "ShellMove",
        "Turn",
        "Wait",
    ),
    "errors": ("MootError",),
    "trace": ("Step", "ToolCall", "ToolResult", "Trace"),
}
__all__ = sorted(name for names in _HOMES.values() for name in names)


def __getattr__(name: str) -> "Any":
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"moot.{home}"), name)
    raise AttributeError(f"module 'moot' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
