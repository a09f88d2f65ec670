"""A store read as a study: its plan, its episodes, and each of them as a trace."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import ValidationError

from moot import games, plugins
from moot.engine import MACHINE, Game, Result
from moot.errors import InputError, explain
from moot.models import ModelConfig
from moot.models.answers import reasoning_of
from moot.players import PlayerSpec
from moot.store import CallJournal, Database, EpisodeRow, Finished, StoredCall
from moot.store.recordings import Recordings
from moot.study.config.plan import Condition, Setup, StudyPlan
from moot.study.config.setups import player_named
from moot.study.revised import RevisedEpisodes, replayed, replays_alike, revised_condition, revised_facts, revised_setup
from moot.study.run.seated import SeatedGame, game_of
from moot.trace import Step, Trace


def result_step(index: int, result: Result) -> Step:
    return Step(index, MACHINE, "tool_result", str(result), to=result.seat, tool="bash", error=not result.ok)


class Archive:
    def __init__(self, path: Path, mode: Literal["read", "write"] = "read", *, trust: bool = False) -> None:
        self.path, self.trust = path, trust
        self.database = Database(path, mode)
        self.episodes = RevisedEpisodes(self.database, self._measure_again)
        self._rules: dict[tuple[str, int], type[Game[Any]] | None] = {}
        if trust:
            plugins.look_in(path.parent)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.database.close()

    @cached_property
    def journal(self) -> CallJournal:
        return CallJournal(self.database)

    @cached_property
    def plan(self) -> StudyPlan:
        """The study as last run, with what its games have gained since."""
        if (stored := self.episodes.last_plan()) is None:
            if Recordings(self.database):
                raise InputError(f"{self.path} holds recordings of a program, and this needs a study of games.")
            raise InputError(f"{self.path} holds no study yet. `moot run` puts one there.")
        try:
            plan = StudyPlan.model_validate_json(stored)
        except ValidationError as error:
            raise InputError(f"{self.path} is damaged: its study cannot be read ({explain(error)})") from None
        for name, facts in plan.games.items():
            if rules := self._find(facts.source, facts.version):
                plan.games[name] = revised_facts(facts, rules)
        for id_, setup in plan.setups.items():
            if rules := self._find(setup.game, setup.version):
                plan.setups[id_] = revised_setup(setup, rules)
        for place, condition in enumerate(plan.conditions):
            setup = plan.setups[condition.setup]
            if rules := self._find(setup.game, setup.version):
                plan.conditions[place] = revised_condition(condition, setup, rules)
        return plan

    def members(self) -> list[tuple[Condition, EpisodeRow]]:
        """The study's episodes with their conditions, seed by seed."""
        return list(self.each_member())

    def each_member(self) -> Iterator[tuple[Condition, EpisodeRow]]:
        """`members`, one at a time."""
        return ((self.plan.conditions[index], row) for index, row in self.episodes.members())

    def setup(self, row: EpisodeRow) -> Setup:
        return self.plan.setups.get(row.setup) or Setup.model_validate_json(self.episodes.setup(row.setup))

    def rules(self, game: str) -> type[Game[Any]] | None:
        """The game's code, if this installation has the version that the study was run on."""
        facts = self.plan.games[game]
        return self._find(facts.source, facts.version)

    def _find(self, source: str, version: int) -> type[Game[Any]] | None:
        if (source, version) not in self._rules:
            self._rules[source, version] = None
            with suppress(InputError):
                if (self.trust or not source.startswith(plugins.PREFIX)) and games.find(source).version == version:
                    self._rules[source, version] = games.find(source)
        return self._rules[source, version]

    def _measure_again(self, row: EpisodeRow) -> Finished | None:
        setup = self.setup(row)
        rules = self._find(setup.game, setup.version)
        if rules is None or (row.result or {}).get("revision", 0) >= rules.revision:
            return None
        steps = self.episodes.steps(row.id)
        if not (episode := replayed(game_of(setup, trust=True), row.seed, steps)) or episode.turns:
            return None
        return SeatedGame(setup).play_scripted(row, steps)

    def game(self, row: EpisodeRow) -> Game[Any]:
        """The game that can replay the episode, or an error with the reason why there is none."""
        setup = self.setup(row)
        game = game_of(setup, trust=self.trust)
        if game.version != setup.version and not replays_alike(game, row, self.episodes.steps(row.id)):
            raise InputError(
                f"Episode {row.id} was played on version {setup.version} of {game.name}, and cannot be replayed: "
                f"its moves end differently on version {game.version}. "
                "The game's `earlier` can name the parameters that give the old rules."
            )
        return game

    def seated(self, row: EpisodeRow) -> SeatedGame:
        """The episode's game and players, ready to play on."""
        setup = self.setup(row)
        for name in (setup.game, *(player.use for player in setup.seating.players)):
            self._check_trust(name)
        self.game(row)
        return SeatedGame(setup)

    def player(self, row: EpisodeRow, name: str) -> PlayerSpec:
        """A player for the episode's game, by any name that its study could use."""
        self._check_trust(str(self.plan.agents.get(name, {}).get("use")))
        return player_named(type(self.game(row)), name, self.plan.agents)

    def _check_trust(self, name: str) -> None:
        if name.startswith(plugins.PREFIX) and not self.trust:
            raise InputError(f"{self.path} names the code {name}. Pass --trust to import and run it.")

    def model_configs(self) -> dict[str, ModelConfig]:
        """The study's `[models]` tables. A store from elsewhere must not send a key of yours where it likes."""
        for name, config in self.plan.models.items():
            host = urlsplit(config.base_url or "").hostname
            if config.api_key_env and host not in (None, "localhost", "127.0.0.1", "::1") and not self.trust:
                raise InputError(
                    f"{self.path} would send ${config.api_key_env} to {host} for {name}. Pass --trust to allow it."
                )
        return self.plan.models

    def calls(self, row: EpisodeRow, step: int | None = None) -> list[StoredCall]:
        """The calls behind an episode's moves, or behind one. A fork has its parent's for the steps that it kept."""
        own = self.journal.calls(row.id, step=step)
        if row.parent is None or row.fork is None:
            return own
        inherited = self.calls(self.episodes.find(row.parent), step)
        kept = [call for call in inherited if call.step < row.fork["kept"] and call.step != row.fork["step"]]
        return sorted(kept + own, key=lambda call: call.step)

    def trace(self, row: EpisodeRow) -> Trace:
        """The episode's moves, read without the game."""
        reasoning = {call.step: reasoning_of(call.reply) for call in self.calls(row)}
        steps = tuple(
            result_step(recorded.step, result)
            if (result := recorded.result)
            else Step(
                index=recorded.step,
                agent=recorded.seat,
                kind="move",
                text=f"[{recorded.fault}: {recorded.reason}] {recorded.move}" if recorded.fault else recorded.move,
                reasoning=reasoning.get(recorded.step, ""),
                error=recorded.fault is not None,
            )
            for recorded in self.episodes.steps(row.id)
        )
        passed = not row.result["failed"] if row.result else None
        return Trace(f"{self.path}#{row.id}", steps, format="moot", passed=passed)
