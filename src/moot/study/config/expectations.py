"""A study's `[expect]` tables, checked against its games and factors before anything is played."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, model_validator

from moot.errors import InputError, suggest
from moot.study.config import keys
from moot.study.config.plan import Expectation, GameFacts, level_text
from moot.study.config.setups import at

SHARE_OF_REFERENCE = "share_of_reference"


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    metric: str | None = None
    game: str | None = None
    where: dict[str, Any] = {}
    effect: dict[str, Any] = {}
    min: float | None = None
    max: float | None = None

    @model_validator(mode="after")
    def _has_a_bound(self) -> Self:
        if self.min is None and self.max is None:
            raise ValueError("give min, max or both")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("min is above max, so it can never be met")
        return self


def expectations_of(tables: Mapping[str, Any], games: Mapping[str, GameFacts]) -> list[Expectation]:
    found = []
    for name, written in tables.items():
        with at(f"expect.{name}", _Table):
            table = _Table.model_validate(written)
            metric = table.metric or name
            for game in games_with(metric, table.game, games, effect=bool(table.effect)):
                where, effect = (levels_of(each, games[game]) for each in (table.where, table.effect))
                check_effect(effect, where, games[game])
                change = next(iter(effect.items()), None)
                found.append(
                    Expectation(
                        name=name, game=game, metric=metric, where=where, effect=change, min=table.min, max=table.max
                    )
                )
    return found


def games_with(metric: str, game: str | None, games: Mapping[str, GameFacts], *, effect: bool) -> list[str]:
    if game is not None and game not in games:
        raise InputError(f"the study has no game '{game}'. {suggest(game, games)}")
    common = ["score", "reference_score", "failed", *([] if effect else [SHARE_OF_REFERENCE])]
    known = {
        name: [*common, *facts.metrics, *facts.labelled_metrics]
        for name, facts in games.items()
        if game in (None, name)
    }
    if not (having := [name for name, metrics in known.items() if metric in metrics]):
        raise InputError(f"there is no metric '{metric}'. {suggest(metric, (m for ms in known.values() for m in ms))}")
    return having


def levels_of(table: Mapping[str, Any], facts: GameFacts, *, check: bool = True) -> dict[str, str]:
    chosen = {keys.dotted(key): level_text(level) for key, level in keys.flatten(table).items()}
    for factor, level in chosen.items() if check else ():
        if factor not in facts.factors:
            raise InputError(f"the study does not vary '{factor}'. {suggest(factor, facts.factors)}")
        if level not in (levels := [level_text(each) for each in facts.factors[factor]]):
            raise InputError(f"{factor} has no level '{level}'. {suggest(level, levels)}")
    return chosen


def check_effect(effect: Mapping[str, str], where: Mapping[str, Any], facts: GameFacts) -> None:
    for factor, level in effect.items():
        if len(effect) > 1 or factor in where or level == level_text(facts.factors[factor][0]):
            raise InputError("effect must name one factor that is not in where, and a level other than its baseline.")
