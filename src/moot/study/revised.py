"""Reads what an earlier release stored as the installed games would measure it. The store itself is not changed."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from math import isclose
from typing import Any

from pydantic import ValidationError
from pydantic_core import from_json

from moot.engine import MACHINE, Episode, Game, Recorded, Tables
from moot.store import Database, EpisodeRow, Episodes, Finished
from moot.store.packing import unpack
from moot.study.config.plan import Condition, GameFacts, Setup
from moot.study.config.teams import team_name


def revised_facts(stored: GameFacts, rules: type[Game[Any]]) -> GameFacts:
    """The game's present metrics and questions, with the study's own."""
    now = GameFacts.of(stored.source, rules, stored.factors)
    metrics = now.metrics | {name: each for name, each in stored.metrics.items() if name not in now.metrics}
    now = now.model_copy(update={"metrics": metrics, "probes": stored.probes})
    for question in stored.questions.values():
        now = now.with_question(question) if question.own else now
    return now


def revised_setup(stored: Setup, rules: type[Game[Any]]) -> Setup:
    """With the parameters that the game has gained, at their defaults."""
    if rules.Params.model_fields.keys() <= stored.params.keys():
        return stored
    try:
        params = rules.Params(**stored.params).model_dump(mode="json")
    except ValidationError:
        return stored
    return stored.model_copy(update={"params": params})


def revised_condition(stored: Condition, setup: Setup, rules: type[Game[Any]]) -> Condition:
    """Release 1 began a team's name with "reference" even where every seat was given to another player."""
    first, *seats = stored.team.split(" + ")
    if first != "reference" or not seats or not all(re.fullmatch(r"\w+=[^ ]+", each) for each in seats):
        return stored
    try:
        team = team_name(dict(each.split("=", 1) for each in seats), rules.of(**setup.params))
    except ValidationError:
        return stored
    return stored.model_copy(
        update={key: team for key in ("name", "label", "team") if getattr(stored, key) == stored.team}
    )


def replayed(game: Game[Any], seed: int, steps: Sequence[Recorded]) -> Episode | None:
    """The episode after the stored moves, if each is still legal, and still its seat's turn."""
    episode = Episode(game, seed)
    try:
        fitting = sum(turn.seat == each.seat and not turn.objection(move) for each, turn, move in episode.follow(steps))
    except (ValueError, LookupError):
        return None
    return episode if fitting == sum(each.seat != MACHINE for each in steps) else None


def replays_alike(game: Game[Any], row: EpisodeRow, steps: Sequence[Recorded]) -> bool:
    """Whether the stored moves can still be played, and give the stored score."""
    if (episode := replayed(game, row.seed, steps)) is None or not row.result:
        return episode is not None
    return not episode.turns and isclose(episode.outcome.score, row.result["score"], abs_tol=1e-9)


class RevisedEpisodes(Episodes):
    """A store's episodes, with those that an earlier `revision` of their game measured replayed and measured again."""

    def __init__(self, database: Database, measure: Callable[[EpisodeRow], Finished | None]) -> None:
        super().__init__(database)
        self._measure = measure
        self._revised: dict[str, tuple[Mapping[str, Any], bytes]] = {}

    def find(self, prefix: str) -> EpisodeRow:
        return self._current(super().find(prefix))

    def members(self) -> Iterator[tuple[int, EpisodeRow]]:
        return ((condition, self._current(row)) for condition, row in super().members())

    def forks(self, parent: str | None = None) -> list[EpisodeRow]:
        return list(map(self._current, super().forks(parent)))

    def tables(self, episode: str) -> Tables:
        self.find(episode)
        return from_json(unpack(self._revised[episode][1])) if episode in self._revised else super().tables(episode)

    def _current(self, row: EpisodeRow) -> EpisodeRow:
        if row.result and row.id not in self._revised and (finished := self._measure(row)):
            self._revised[row.id] = from_json(finished.result), finished.tables
        return replace(row, result=self._revised[row.id][0]) if row.id in self._revised else row
