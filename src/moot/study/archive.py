"""A store read as a study: its plan, its episodes, and each of them as a trace."""

from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

from moot import games
from moot.engine import Game
from moot.errors import InputError
from moot.models.answers import reasoning_of
from moot.store import CallJournal, Database, EpisodeRow, Episodes
from moot.study.plan import Condition, Plan, Setup
from moot.trace import Step, Trace


class Archive:
    def __init__(self, path: Path, mode: Literal["read", "write"] = "read") -> None:
        self.path = path
        self.database = Database(path, mode)
        self.episodes = Episodes(self.database)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.database.close()

    @cached_property
    def journal(self) -> CallJournal:
        return CallJournal(self.database)

    @cached_property
    def plan(self) -> Plan:
        """The study as last run."""
        if (stored := self.episodes.last_plan()) is None:
            raise InputError(f"{self.path} holds no study yet. `moot run` puts one there.")
        return Plan.model_validate_json(stored)

    def members(self) -> list[tuple[Condition, EpisodeRow]]:
        """The study's episodes with their conditions, seed by seed."""
        return [(self.plan.conditions[index], row) for index, row in self.episodes.members()]

    def setup(self, row: EpisodeRow) -> Setup:
        return self.plan.setups.get(row.setup) or Setup.model_validate_json(self.episodes.setup(row.setup))

    def rules(self, game: str) -> type[Game[Any]] | None:
        """The game's code, if this installation has the version that the study was run on."""
        facts = self.plan.games[game]
        try:
            rules = games.find(facts.source)
        except InputError:
            return None
        return rules if rules.version == facts.version else None

    def trace(self, row: EpisodeRow) -> Trace:
        """The episode's moves, read without the game."""
        reasoning = {call.step: reasoning_of(call.reply) for call in self.journal.calls(row.id)}
        steps = tuple(
            Step(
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
