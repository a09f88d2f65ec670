"""A study's `[paper]` and `[published]` tables: figures from elsewhere, to set beside its results."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, StrictBool, model_validator

from moot.errors import InputError, suggest
from moot.games import find
from moot.study.config import keys
from moot.study.config.expectations import check_effect, games_with, levels_of
from moot.study.config.file import StudyFile
from moot.study.config.plan import GameFacts, Paper, PublishedFigure
from moot.study.config.setups import at

RATING = "rating"


class _Paper(BaseModel):
    model_config = ConfigDict(extra="forbid")

    source: str = Field(min_length=1)
    differences: list[str] = []


class _Figure(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    figure: str
    title: str = ""
    metric: str | None = None
    game: str | None = None
    where: dict[str, Any] = {}
    effect: dict[str, Any] = {}
    relative: StrictBool = False
    against: str | None = None
    percent: StrictBool = False

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if self.relative and not self.effect:
            raise ValueError("relative is for an effect")
        if self.against and self.effect:
            raise ValueError("give effect or against, not both")
        return self


def paper_of(file: StudyFile, games: Mapping[str, GameFacts]) -> Paper | None:
    written, tables = file.table("paper"), file.table("published") or {}
    if written is None and not tables:
        return None
    with at("paper", _Paper):
        paper = _Paper.model_validate(written or {})
    figures = []
    for name, table in tables.items():
        with at(f"published.{name}", _Figure):
            figure = _Figure.model_validate(table)
            having = games_with(figure.metric or name, figure.game, games, effect=bool(figure.effect))
            figures += [_checked(name, figure, game, games[game], overridden=bool(file.overrides)) for game in having]
    changed = [keys.dotted(key) for key in (*file.fixed, *file.typed_factors) if {"params", "prompts"} & set(key[:3])]
    own = [f"The command line changed {', '.join(changed)}."] if changed else []
    return Paper(source=paper.source, differences=[*own, *paper.differences], figures=figures)


def _checked(name: str, table: _Figure, game: str, facts: GameFacts, *, overridden: bool) -> PublishedFigure:
    """The command line may take away the conditions that a figure is about. It then stands with no result."""
    params = (f"params.{name}" for name in find(facts.source).Params.model_fields)
    known = ["score", "failed", RATING, *facts.metrics, *facts.labelled_metrics, *params]
    if table.against and table.against not in known:
        raise InputError(f"against is no metric or parameter. {suggest(table.against, known)}")
    where: dict[str, list[str]] = {}
    for key, levels in keys.flatten(table.where).items():
        for level in levels if isinstance(levels, list) else [levels]:
            ((factor, text),) = levels_of({keys.dotted(key): level}, facts, check=not overridden).items()
            where.setdefault(factor, []).append(text)
    effect = levels_of(table.effect, facts, check=not overridden)
    if not overridden:
        check_effect(effect, where, facts)
    figure = " ".join(table.figure.split())
    fields = table.model_dump(include={"title", "relative", "against", "percent"})
    change = next(iter(effect.items()), None)
    return PublishedFigure(
        name=name, game=game, metric=table.metric or name, figure=figure, where=where, effect=change, **fields
    )
