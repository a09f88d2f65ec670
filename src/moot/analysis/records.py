"""A study's results as plain records, as `moot results --json` prints them."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

from moot.analysis.checkup import ProfileRow, profile_of
from moot.analysis.expectations import Judgement, judgements_of
from moot.analysis.published import Replication, replications_of
from moot.analysis.results import Results, results_of
from moot.study.archive import Archive
from moot.study.config.plan import Paper


@dataclass(frozen=True)
class StudyResults:
    results: Results
    profile: list[ProfileRow]
    """Empty unless the study is a checkup."""
    judgements: list[Judgement]
    paper: Paper | None
    replications: list[Replication]

    @classmethod
    def of(cls, archive: Archive, metric: str) -> Self:
        results = results_of(archive, metric)
        profile = profile_of(archive, results) if metric == "score" else []
        return cls(results, profile, list(judgements_of(archive)), archive.plan.paper, list(replications_of(archive)))

    @property
    def as_hoped(self) -> bool:
        """Whether every episode is complete, and every expectation met."""
        return not self.results.unfinished and all(each.outcome == "met" for each in self.judgements)

    def records(self) -> list[dict[str, Any]]:
        return [
            *result_records(self.results),
            *profile_records(self.profile),
            *map(judgement_record, self.judgements),
            *paper_records(self.paper, self.replications),
        ]


def result_records(results: Results) -> Iterator[dict[str, Any]]:
    for game in results.games:
        about = {"game": game.game, "metric": game.metric}
        for result in game.conditions:
            condition, cell = result.condition, result.cell
            yield {
                "type": "condition",
                **about,
                "condition": condition.name,
                "label": condition.label,
                "levels": condition.levels,
                **asdict(result.metrics[game.metric]),
                "share_of_reference": asdict(result.share_of_reference),
                "episodes": cell.episodes,
                "unfinished": cell.unfinished,
                "invalid_moves": cell.invalid_moves,
                "rough": [name for name, metric in game.evidence.metrics.items() if metric.rough],
                "metrics": {name: asdict(estimate) for name, estimate in result.metrics.items()},
            }
        for comparison in game.comparisons:
            fields = asdict(comparison)
            yield {"type": "effect", **about, **fields.pop("effect"), **fields}
        yield from ({"type": "finding", "game": game.game, "text": text} for text in game.findings)
        yield from ({"type": "caveat", "game": game.game, "text": text} for text in game.caveats)
    yield {
        "type": "study",
        "study": results.study,
        "unfinished": results.unfinished,
        "superseded": results.superseded,
        "usage": {model: asdict(usage) | {"cost": usage.cost} for model, usage in results.usage.items()},
    }


def profile_records(profile: Sequence[ProfileRow]) -> Iterator[dict[str, Any]]:
    for row in profile:
        about = {"game": row.game, "failure": row.probe.failure, "metric": row.probe.metric, "margin": row.probe.margin}
        for finding in row.findings:
            levels = {"value": asdict(row.levels[finding.player]), "reference": asdict(row.reference)}
            yield {"type": "checkup", **about, **levels, **asdict(finding)}


def paper_records(paper: Paper | None, replications: Sequence[Replication]) -> Iterator[dict[str, Any]]:
    if paper:
        yield {"type": "paper", "source": paper.source, "differences": paper.differences}
    for row in replications:
        about = row.published.model_dump(include={"name", "game", "metric", "figure"})
        measured = [{"subject": each.subject, **asdict(each.estimate)} for each in row.measured]
        yield {"type": "published", **about, "title": row.title, "measured": measured}


def judgement_record(judgement: Judgement) -> dict[str, Any]:
    wanted, found = judgement.expectation.model_dump(), judgement.estimate
    measured = {"mean": found.mean, "low": found.low, "high": found.high, "confounded": judgement.confounded}
    return {"type": "expectation", **wanted, "subject": judgement.subject, **measured, "outcome": judgement.outcome}
