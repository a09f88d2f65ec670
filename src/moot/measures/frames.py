"""One game's finished episodes as tables, and the questions that are usually put to them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from math import inf
from typing import Any

import polars as pl

from moot.measures import stats
from moot.measures.metric import Kind, Metric, Tables

_MOST_NAMED = 4
_ROWS_AT_ONCE = 1000


def frame_of(rows: Iterable[Mapping[str, Any]], types: Mapping[str, Any] | None = None) -> pl.DataFrame:
    """Built in pieces, since a row takes twenty times the memory as a dict."""
    waiting = iter(rows)
    pieces = iter(lambda: list(islice(waiting, _ROWS_AT_ONCE)), [])
    frames = [pl.DataFrame(piece, infer_schema_length=None, schema_overrides=types) for piece in pieces]
    return pl.concat(frames, how="diagonal_relaxed", rechunk=True) if frames else pl.DataFrame()


def seed_means(rows: pl.DataFrame, value: str) -> dict[int, float]:
    """Each seed's mean of a column. The seed is the unit of every statistic."""
    defined = rows.select("seed", pl.col(value).cast(pl.Float64)).drop_nulls()
    return dict(defined.group_by("seed").mean().sort("seed").iter_rows())


def differences(rows: pl.DataFrame, baseline: pl.DataFrame, value: str) -> dict[int, float]:
    """For each seed that both sides have, its mean in `rows` less its mean in `baseline`."""
    before = seed_means(baseline, value)
    return {seed: after - before[seed] for seed, after in seed_means(rows, value).items() if seed in before}


def share_of_reference(episodes: pl.DataFrame, kind: Kind = "amount") -> stats.Estimate:
    """The mean score over the reference's mean score, so that a seed on which it scores 0 still counts."""
    scores, references = seed_means(episodes, "score"), seed_means(episodes, "reference_score")
    if kind == "event" and set(references.values()) == {1}:
        # The delta method would give a few successes in a row an interval of no width.
        return stats.estimate(list(scores.values()), kind)
    share = stats.ratio_of_means([(score, references[seed]) for seed, score in scores.items()])
    return share if kind == "amount" else share.within(0, inf)


@dataclass(frozen=True)
class StudyData:
    """What a study found about one game.

    `episodes` has a row for each finished episode: `episode`, `seed`, `label` (its condition in full),
    `team` (who played), `scripted`, `prompts`, `rating`, every parameter as `params.NAME`, `score`,
    `reference_score`, `failed` and every metric. A metric that needs labels is null until it has them.
    """

    episodes: pl.DataFrame
    metrics: Mapping[str, Metric]
    tables_of: Callable[[str], Tables] = field(default=lambda episode: {}, repr=False)

    def varies(self, column: str) -> bool:
        return self.episodes[column].n_unique() > 1

    def has(self, metric: str) -> bool:
        return metric in self.episodes.columns and self.episodes[metric].count() > 0

    def scripted(self, rows: pl.DataFrame) -> bool:
        """Whether only scripted players played these episodes."""
        return bool(rows["scripted"].all())

    def supports(self, metric: str, rows: pl.DataFrame) -> bool:
        """Whether a finding about these episodes may rest on the metric.

        A question must have been answered, and a rough metric speaks only of scripted players.
        """
        if metric not in rows.columns or not rows[metric].count():
            return False
        return metric not in self.metrics or not self.metrics[metric].rough or self.scripted(rows)

    def answers(self, question: str, rows: pl.DataFrame | None = None) -> pl.DataFrame:
        """A question's single answers: `seat`, `step`, `round`, `item`, `answer` and `quote`, as `table` gives them.

        `step` and `round` are those of the step asked about, or else of the quotation.
        """
        return self.table(f"answers.{question}", rows)

    def grouped(self, *apart_from: str) -> pl.DataFrame:
        """The episodes, with a `group` column that names whatever else the study varied.

        To show the effect of `params.x`, group apart from it: nothing is then pooled by accident.
        """
        settings = [
            "team",
            "prompts",
            *(name for name in self.episodes.columns if name.startswith("params.")),
        ]
        varied = [name for name in settings if name not in apart_from and self.varies(name)]
        if not varied:
            return self.episodes.with_columns(group=pl.lit("all") if "team" in apart_from else pl.col("team"))
        rows = self.episodes.select(varied).to_dicts()
        if len(varied) > _MOST_NAMED:
            # Named in full they would be too long to read, so each is named by how it differs from the first.
            rows = [{k: v for k, v in row.items() if k == "team" or v != rows[0][k]} for row in rows]
        names = [describe(row) or ("baseline" if "team" in apart_from else self.episodes["team"][0]) for row in rows]
        return self.episodes.with_columns(group=pl.Series(names))

    def groups(self, *apart_from: str) -> Iterator[tuple[str, pl.DataFrame]]:
        """Each group's name and episodes, in the study's order."""
        for (name,), rows in self.grouped(*apart_from).group_by("group", maintain_order=True):
            yield str(name), rows

    def table(self, name: str, episodes: pl.DataFrame | None = None) -> pl.DataFrame:
        """One of the game's tables over the episodes, each row with its episode's columns beside it.

        Where both have a column of one name, the table's stands. It is empty where no episode has rows.
        """
        episodes = self.episodes if episodes is None else episodes
        ids = episodes["episode"].unique(maintain_order=True)
        detail = frame_of({**row, "episode": id_} for id_ in ids for row in self.tables_of(id_).get(name, ()))
        if detail.is_empty():
            return detail
        context = episodes.drop([c for c in detail.columns if c != "episode"], strict=False)
        return context.join(detail, on="episode", maintain_order="left_right")

    def mean(self, value: str, rows: pl.DataFrame) -> stats.Estimate:
        return stats.estimate(list(seed_means(rows, value).values()), self._kind(value))

    def means(self, value: str, rows: pl.DataFrame, by: Sequence[str]) -> pl.DataFrame:
        """A row for each combination of `by` that has data, with `mean`, `low`, `high` and `n`."""
        found = []
        for key, part in rows.group_by(by, maintain_order=True) if not rows.is_empty() else ():
            if (mean := self.mean(value, part)).n:
                found.append((*key, mean.mean, mean.low, mean.high, mean.n))
        schema = {name: rows.schema.get(name, pl.String) for name in by}
        numbers = {"mean": pl.Float64, "low": pl.Float64, "high": pl.Float64, "n": pl.Int64}
        return pl.DataFrame(found, schema={**schema, **numbers}, orient="row")

    def effect(self, value: str, rows: pl.DataFrame, baseline: pl.DataFrame) -> stats.Effect:
        """The change from the baseline, paired by seed."""
        return stats.effect(list(differences(rows, baseline, value).values()), self._kind(value))

    def _kind(self, value: str) -> Kind:
        return self.metrics[value].kind if value in self.metrics else "amount"


def describe(setting: Mapping[str, Any]) -> str:
    """Some of an episode's columns in words, such as "withholder, bonus 1000"."""
    words = []
    for column, value in setting.items():
        name = column.removeprefix("params.").replace("_", " ")
        if column == "team":
            words.append(value)
        elif isinstance(value, bool):
            words.append(f"{name} {'on' if value else 'off'}")
        else:
            words.append(f"{name} {f'{value:g}' if isinstance(value, float) else value}")
    return ", ".join(words)
