"""What a game is made of, and how one is played and replayed."""

from moot.engine.chance import Chance
from moot.engine.commands import MACHINE, Command, Machine, Result, Wait
from moot.engine.episode import Episode, Recorded, play, reference_score, replay
from moot.engine.game import Dial, Game, Outcome, Parameters, Play, Policy, Probe
from moot.engine.labelling import Labelling, Said, StepLabel
from moot.engine.live import Entry, LiveGame, LiveParameters, Shell, ShellMove, ShellView
from moot.engine.moves import Move, Record, Turn
from moot.engine.prompts import Prompt, Templates
from moot.engine.questions import Question
from moot.measures.metric import Metric, Metrics, Tables

__all__ = [
    "MACHINE",
    "Chance",
    "Command",
    "Dial",
    "Entry",
    "Episode",
    "Game",
    "Labelling",
    "LiveGame",
    "LiveParameters",
    "Machine",
    "Metric",
    "Metrics",
    "Move",
    "Outcome",
    "Parameters",
    "Play",
    "Policy",
    "Probe",
    "Prompt",
    "Question",
    "Record",
    "Recorded",
    "Result",
    "Said",
    "Shell",
    "ShellMove",
    "ShellView",
    "StepLabel",
    "Tables",
    "Templates",
    "Turn",
    "Wait",
    "play",
    "reference_score",
    "replay",
]
