"""A study with everything resolved, as it is run and as the store keeps it."""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from hashlib import sha256
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict

from moot.engine import Chance, Dial, Game, Labelling, Metric, Probe, Question
from moot.engine.questions import Over
from moot.measures.wording import listed
from moot.models import ModelConfig
from moot.players import PlayerSpec
from moot.store import EpisodeRow

CONDITION = "condition"
"""The factor whose levels are the study's named conditions."""


def digest(*parts: Any) -> str:
    return sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:12]


class _Stored(BaseModel):
    model_config = ConfigDict(frozen=True)


class Seating(_Stored):
    """Who plays where."""

    shares: list[tuple[PlayerSpec, float]]
    """The players of the seats that are not named, with shares that add up to 1."""
    seats: dict[str, PlayerSpec] = {}

    @property
    def players(self) -> list[PlayerSpec]:
        return [player for player, _ in self.shares] + list(self.seats.values())

    def deal(self, seats: Sequence[str], seed: int) -> dict[str, PlayerSpec]:
        """The players of the opening seats: the shares as nearly as whole seats allow, placed by the seed."""
        free = [seat for seat in seats if seat not in self.seats]
        luck = Chance(seed).stream("seating")
        luck.shuffle(free)
        offset = luck.random()
        return {seat: self._at((n + offset) / len(free)) for n, seat in enumerate(free)} | self.seats

    def on_seed(self, seats: Sequence[str], seed: int) -> Callable[[str], PlayerSpec]:
        """Who plays each seat: the opening `seats` as they are dealt, and a later one by a draw of its own."""
        dealt = self.deal(seats, seed)

        def player_of(seat: str) -> PlayerSpec:
            if seat not in dealt:
                dealt[seat] = self._at(Chance(seed).stream("seating", seat).random())
            return dealt[seat]

        return player_of

    def _at(self, point: float) -> PlayerSpec:
        for player, share in self.shares:
            if (point := point - share) < 0:
                return player
        return self.shares[-1][0]


class Setup(_Stored):
    """All that decides an episode apart from its seed."""

    game: str
    """As the study names it."""
    version: int
    params: dict[str, Any]
    changed_params: list[str]
    """Only these enter the id, so that a new parameter at its default keeps old ids."""
    seating: Seating
    prompts: dict[str, str]
    """The source of every template that a player's prompt is made from."""

    @cached_property
    def id(self) -> str:
        params = {name: self.params[name] for name in self.changed_params}
        return digest(self.game, self.version, params, self.seating.model_dump(), self.prompts)

    @property
    def models(self) -> list[str]:
        return sorted({player.model for player in self.seating.players if player.model})

    @property
    def scripted(self) -> bool:
        return all(player.scripted for player in self.seating.players)

    @property
    def has_human(self) -> bool:
        return any(player.use == "human" for player in self.seating.players)

    def episode(self, seed: int, repeat: int) -> EpisodeRow:
        return EpisodeRow(digest(self.id, seed, repeat), self.id, seed, repeat)


class Condition(_Stored):
    """One cell of the grid."""

    game: str
    name: str
    """Its name in `[conditions]`; where the study has none, its label."""
    label: str
    """Its levels in words; unique within its game."""
    levels: dict[str, Any]
    """Each factor's level here."""
    team: str
    wording: str
    """Which prompts were replaced, or "default"."""
    setup: str
    """The id of its set-up."""


class StoredQuestion(_Stored):
    """A question's wording, without a game's code."""

    name: str
    text: str
    answer: Literal["yes_no", "number"] | tuple[str, ...]
    over: Over
    reasoning: bool
    title: str
    min: float | None
    max: float | None
    own: bool = False
    """Whether the study declares it, not the game."""

    def question(self) -> Question:
        return Question(**self.model_dump(exclude={"own"}))

    def wording(self) -> dict[str, Any]:
        """All that its answers depend on."""
        return self.model_dump(mode="json", exclude={"name", "title", "own"})


class GameFacts(_Stored):
    """What results need to know of a game, so that a store opens without it."""

    source: str
    """As the study names it."""
    version: int
    basis: str
    score: Metric
    metrics: dict[str, Metric]
    labelled_metrics: dict[str, Metric]
    factors: dict[str, list[Any]]
    """Each factor's levels, the baseline first."""
    probes: list[Probe] = []
    questions: dict[str, StoredQuestion] = {}
    dial: Dial | None = None

    @classmethod
    def of(cls, source: str, rules: type[Game[Any]], factors: dict[str, list[Any]]) -> Self:
        asked: list[Labelling | Question] = [*rules.labellings, *rules.questions]
        return cls(
            source=source,
            version=rules.version,
            basis=rules.basis,
            score=rules.score,
            metrics=dict(rules.metrics),
            labelled_metrics={name: metric for each in asked for name, metric in each.metrics.items()},
            factors=factors,
            probes=list(rules.checkup),
            questions={q.name: StoredQuestion.model_validate(q, from_attributes=True) for q in rules.questions},
            dial=rules.dial,
        )

    def with_question(self, stored: StoredQuestion) -> Self:
        metrics = self.labelled_metrics | stored.question().metrics
        return self.model_copy(
            update={"questions": self.questions | {stored.name: stored}, "labelled_metrics": metrics}
        )


class Expectation(_Stored):
    """Bounds on a metric in each condition that `where` picks, or on an effect among them."""

    name: str
    game: str
    metric: str
    where: dict[str, str]
    effect: tuple[str, str] | None
    """A factor, and the level to compare with its baseline."""
    min: float | None
    max: float | None


class PublishedFigure(_Stored):
    """A figure from a paper, and how the study measures the same thing."""

    name: str
    game: str
    metric: str
    title: str
    figure: str
    where: dict[str, list[str]]
    effect: tuple[str, str] | None
    relative: bool
    """Whether the effect is given as a share of the baseline's mean."""
    against: str | None
    """The column that the metric is correlated with."""
    percent: bool


class Paper(_Stored):
    source: str
    differences: list[str]
    """Where the study's set-up is not the paper's."""
    figures: list[PublishedFigure]


class StudyPlan(_Stored):
    name: str
    text: str
    """The study file."""
    overrides: list[str]
    """The `--set` and `--vary` options, as they would be typed."""
    seeds: list[int]
    repeats: int
    games: dict[str, GameFacts]
    conditions: list[Condition]
    setups: dict[str, Setup]
    agents: dict[str, Any]
    models: dict[str, ModelConfig]
    versions: dict[str, str]
    expectations: list[Expectation] = []
    paper: Paper | None = None
    checkup: bool = False
    """Whether results are a profile on the games' probes."""

    def members(self) -> Iterator[tuple[int, EpisodeRow]]:
        """Every episode with its condition's index, seed by seed, so that a stopped study has whole pairs."""
        for seed in self.seeds:
            for repeat in range(self.repeats):
                for index, condition in enumerate(self.conditions):
                    yield index, self.setups[condition.setup].episode(seed, repeat)


def level_text(level: Any) -> str:
    """A factor's level as a study file would spell it."""
    if isinstance(level, dict):
        return " + ".join(f"{key} {level_text(value)}" for key, value in level.items())
    return level if isinstance(level, str) else json.dumps(level, ensure_ascii=False)


def conditions_named(conditions: Sequence[Condition]) -> str:
    return listed([f"'{each.label}'" for each in conditions], 3)
