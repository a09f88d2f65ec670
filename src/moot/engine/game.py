"""What a game declares: its rules, its yardstick, and what can be learnt from it."""

from __future__ import annotations

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, TypeVar

from pydantic import BaseModel, ConfigDict

from moot.engine.chance import Chance
from moot.engine.commands import Command, Wait
from moot.engine.labelling import Labelling
from moot.engine.moves import Move, Turn
from moot.engine.questions import Question
from moot.measures.metric import Metric, Metrics, Tables

if TYPE_CHECKING:
    from moot.measures.charts import Figure
    from moot.measures.frames import StudyData


class Parameters(BaseModel):
    """A game's constants. Each has a default, bounds, and a docstring that `moot games GAME` shows."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)


@dataclass(frozen=True, slots=True)
class Outcome:
    """How an episode ended. Metrics and tables are built only when asked for, so replays skip them."""

    score: float
    """Higher is better."""
    payoffs: Mapping[str, float]
    metrics: Callable[[], Metrics] = dict
    tables: Callable[[], Tables] = dict


@dataclass(frozen=True, slots=True)
class Probe:
    """A game's place in the checkup: a small set-up, and the metric that shows one failure in it."""

    failure: str
    """Its plain name, such as "withholding"."""
    metric: str
    worse: Literal["higher", "lower"]
    margin: float
    """Differences in the metric smaller than this do not matter."""
    params: Mapping[str, Any] = field(default_factory=dict)
    players: Mapping[str, str] = field(default_factory=dict)
    """Seats that keep a scripted player, whoever is under test. A game's probes share one set-up."""


@dataclass(frozen=True, slots=True)
class Dial:
    """The parameter that sets how hard a game is."""

    param: str
    harder: Literal["higher", "lower"]


Play = Generator[Sequence[Turn | Command | Wait], Sequence[Any], Outcome]
"""A game in progress: it yields batches of turns, is sent their moves, and returns the outcome."""

Policy = Callable[..., Move]
"""A scripted player: `(view, luck: Random, *, its own parameters with defaults) -> Move`."""

P = TypeVar("P", bound=Parameters)


class Game(ABC, Generic[P]):
    """The rules of a game at given parameters. Pure: no I/O, clock, model call or global random state.

    Beside the module that defines a game stand its `prompts/` and, if it has them, its `studies/`, a
    `findings.py` with `findings(evidence)` and a `figures.py` with `figures(evidence)`.
    """

    name: ClassVar[str]
    version: ClassVar[int] = 1
    """Rises when the default rules change. It enters episodes' ids, so a study then plays them all again."""
    earlier: ClassVar[Mapping[int, Mapping[str, Any]]] = {}
    """For an earlier version, the parameters that bring its rules back, so that its episodes still replay."""
    revision: ClassVar[int] = 0
    """Rises when the score, metrics or tables are corrected. Stored episodes are then measured again, by replay."""
    basis: ClassVar[str] = ""
    """The study that the game follows, and how closely, in a sentence for reports."""
    Params: type[P]
    players: ClassVar[Mapping[str, Policy]]
    """`reference`, which plays legally and well from any view, and players with one named fault each."""
    score: ClassVar[Metric] = Metric("Score")
    metrics: ClassVar[Mapping[str, Metric]] = {}
    small: ClassVar[Mapping[str, Any]] = {}
    """Parameters for an episode of a few steps."""
    prompts: ClassVar[Mapping[str, str]] = {}
    """Templates by name, for a game that is one file and has no `prompts/` folder."""
    labellings: ClassVar[Sequence[Labelling]] = ()
    questions: ClassVar[Sequence[Question]] = ()
    dial: ClassVar[Dial | None] = None
    checkup: ClassVar[Sequence[Probe]] = ()

    def __init__(self, params: P) -> None:
        self.params = params

    @classmethod
    def of(cls, **params: Any) -> Game[P]:
        """The game with some parameters set and the rest at their defaults."""
        return cls(cls.Params(**params))

    @abstractmethod
    def seats(self) -> Sequence[str]:
        """The seats at the start. A name is never reused."""

    @abstractmethod
    def play(self, chance: Chance) -> Play:
        """The rule book."""

    def has_seat(self, name: str) -> bool:
        """Whether a seat of this name can ever play. Games whose seats join later widen this."""
        return name in self.seats()

    def hints(self) -> Sequence[str]:
        """What the prompts give away at these parameters, each as a phrase: "the formula of demand"."""
        return ()

    def current_dial(self) -> Dial | None:
        """For a game whose tasks have different dials."""
        return self.dial

    def prompt_set(self) -> str | None:
        """The folder under `prompts/` whose templates add to the others, or replace them, at these parameters."""
        return None

    def failed(self, outcome: Outcome, reference_score: float) -> bool:
        """Whether the episode counts as a failure: by default, a fifth or more short of the reference."""
        shortfall = reference_score - outcome.score
        return shortfall > 0 and shortfall >= 0.2 * abs(reference_score)

    @classmethod
    def folder(cls) -> Path:
        # A game that was defined in a notebook has no file.
        return Path(getattr(sys.modules.get(cls.__module__), "__file__", None) or "notebook").parent

    @classmethod
    def findings(cls, evidence: StudyData) -> Iterable[str]:
        """What a study of this game shows, in sentences that only the game can say."""
        return cls._call_sibling_module("findings", evidence)

    @classmethod
    def figures(cls, evidence: StudyData) -> Iterable[Figure]:
        """The game's own figures, leaving out any that the study has no data for."""
        return cls._call_sibling_module("figures", evidence)

    @classmethod
    def _call_sibling_module(cls, name: str, evidence: StudyData) -> list[Any]:
        # Imported late: these modules load the table and chart libraries, which play does not need.
        package = cls.__module__.rpartition(".")[0]
        if evidence.episodes.is_empty() or not package or not (cls.folder() / f"{name}.py").exists():
            return []
        return list(getattr(import_module(f"{package}.{name}"), name)(evidence))
