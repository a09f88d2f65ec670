"""What a study shows, game by game. Games are never pooled."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import polars as pl

from moot.analysis.effects import Cell, Contrast, compare
from moot.analysis.labels.state import label_caveats
from moot.analysis.setup_caveats import limit_caveats, rough_caveats
from moot.analysis.tables import evidence_of, fault_counts
from moot.errors import InputError, suggest
from moot.measures.frames import StudyData, seed_means, share_of_reference
from moot.measures.metric import Metric
from moot.measures.stats import Estimate, estimate
from moot.store import EpisodeRow, Usage, has_writer
from moot.study.archive import Archive
from moot.study.config.hints import hint_caveats
from moot.study.config.plan import Condition, level_text

FEW_SEEDS = 10
SCRIPTED_CAVEAT = "Scripted players calibrate the instrument. Their results say nothing about language models."


@dataclass(frozen=True)
class ConditionResult:
    condition: Condition
    cell: Cell
    faults: dict[str, int]
    """Invalid, truncated and refused moves in its complete episodes."""
    metrics: dict[str, Estimate]
    share_of_reference: Estimate


@dataclass(frozen=True)
class GameResults:
    game: str
    metric: str
    """What the comparisons are of."""
    evidence: StudyData
    conditions: list[ConditionResult]
    comparisons: list[Contrast]
    findings: list[str]
    caveats: list[str]
    """Whatever weakens the results."""

    @property
    def measure(self) -> Metric:
        return self.evidence.metrics[self.metric]

    @property
    def is_finding(self) -> bool:
        """Whether comparisons may be stated as findings. Those of a word rule may not, where a model played."""
        return not self.measure.rough or self.evidence.supports(self.metric, self.evidence.episodes)

    @property
    def measured(self) -> dict[str, Metric]:
        """The metrics that have data, less any that only repeats the score."""
        evidence = self.evidence

        def repeats_score(name: str) -> bool:
            alike = name != "score" and evidence.metrics[name].title == evidence.metrics["score"].title
            return alike and evidence.episodes[name].equals(evidence.episodes["score"])

        return {name: each for name, each in evidence.metrics.items() if evidence.has(name) and not repeats_score(name)}


@dataclass(frozen=True)
class Results:
    study: str
    games: list[GameResults]
    usage: dict[str, Usage]
    """Everything that the store has paid for, by model."""
    superseded: int
    unfinished: int

    @property
    def caveats(self) -> list[str]:
        """Every game's caveats, each once, naming its games unless it holds for all."""
        games = defaultdict(list)
        for game in self.games:
            for caveat in game.caveats:
                games[caveat].append(game.game)
        return [c if len(own) == len(self.games) else f"{', '.join(own)}: {c}" for c, own in games.items()]


@dataclass
class _Counts:
    """Of one condition. Steps and faults are those of its complete episodes."""

    episodes: int = 0
    complete: int = 0
    steps: int = 0
    faults: Counter[str] = field(default_factory=Counter)

    def add(self, archive: Archive, row: EpisodeRow) -> None:
        self.episodes += 1
        if row.result:
            steps, faults = fault_counts(archive, row)
            self.complete, self.steps = self.complete + 1, self.steps + steps
            self.faults.update(faults)


def results_of(archive: Archive, metric: str = "score") -> Results:
    evidence = {game: evidence_of(archive, game) for game in archive.plan.games}
    known = dict.fromkeys(name for each in evidence.values() for name in each.metrics)
    if metric not in known:
        raise InputError(f"{archive.path} has no metric '{metric}'. {suggest(metric, known)}")
    games = [
        _game(archive, game, each, condition_results(archive, game, each, metric), metric)
        for game, each in evidence.items()
        if metric in each.metrics
    ]
    complete, episodes = archive.episodes.tally()
    usage = archive.journal.usage("model")
    return Results(archive.plan.name, games, usage, archive.episodes.superseded(), episodes - complete)


def condition_results(archive: Archive, game: str, evidence: StudyData, metric: str = "score") -> list[ConditionResult]:
    counts: dict[str, _Counts] = defaultdict(_Counts)
    for condition, row in archive.each_member():
        if condition.game == game:
            counts[condition.label].add(archive, row)
    conditions = [each for each in archive.plan.conditions if each.game == game]
    return [_condition(evidence, each, counts[each.label], metric) for each in conditions]


def _game(
    archive: Archive, game: str, evidence: StudyData, conditions: list[ConditionResult], metric: str
) -> GameResults:
    factors = {
        name: [level_text(level) for level in levels] for name, levels in archive.plan.games[game].factors.items()
    }
    comparisons = compare([result.cell for result in conditions], factors, evidence.metrics[metric].kind)
    rules = archive.rules(game)
    findings = list(rules.findings(evidence)) if rules else []
    scores = [(each.condition, each.metrics["score"], each.share_of_reference) for each in conditions]
    caveats = [
        *_caveats(archive, conditions),
        *hint_caveats(archive.plan, game, rules),
        *limit_caveats(archive.plan, game, rules, scores),
        *rough_caveats(evidence),
        *label_caveats(archive, game),
    ]
    if rules is None:
        caveats.append(f"The version of {game} that was played is not loaded, so its own findings are left out.")
    return GameResults(game, metric, evidence, conditions, comparisons, findings, caveats)


def _condition(evidence: StudyData, condition: Condition, counts: _Counts, metric: str) -> ConditionResult:
    values: dict[int, float] = {}
    metrics, share = dict.fromkeys(evidence.metrics, estimate([])), estimate([])
    if counts.complete:
        own = evidence.episodes.filter(pl.col("label") == condition.label)
        values = seed_means(own, metric)
        metrics = {name: evidence.mean(name, own) for name in evidence.metrics}
        share = share_of_reference(own, evidence.metrics["score"].kind)
    levels = {factor: level_text(level) for factor, level in condition.levels.items()}
    cell = Cell(levels, values, counts.episodes, counts.episodes - counts.complete, counts.steps, counts.faults.total())
    return ConditionResult(condition, cell, dict(counts.faults), metrics, share)


def _caveats(archive: Archive, conditions: Sequence[ConditionResult]) -> Iterator[str]:
    cells = [result.cell for result in conditions]
    if unfinished := sum(cell.unfinished for cell in cells):
        total = sum(cell.episodes for cell in cells)
        advice = "A run is still going on." if has_writer(archive.path) else "Run the study again to resume them."
        yield f"{unfinished} of {total} episodes are unfinished and left out. {advice}"
    faults = sum((Counter(result.faults) for result in conditions), Counter[str]())
    if faults:
        kinds = ", ".join(f"{count} {fault}" for fault, count in faults.items())
        steps = sum(cell.steps for cell in cells)
        yield f"{faults.total()} of {steps} moves were unusable ({kinds}), and those seats passed."
    if 0 < (seeds := max(result.metrics["score"].n for result in conditions)) < FEW_SEEDS:
        yield f"Only {seeds} seed{'s' * (seeds > 1)}: small effects cannot be told from none."
    alike = defaultdict(list)
    for result in conditions:
        alike[result.condition.setup].append(result.condition.label)
    if shared := [labels for labels in alike.values() if len(labels) > 1]:
        more = f", as are {len(shared) - 1} more groups" if len(shared) > 1 else ""
        yield f"'{shared[0][0]}' and '{shared[0][1]}' are the same set-up{more}, so they share their episodes."
    if any(archive.plan.setups[result.condition.setup].scripted for result in conditions):
        yield SCRIPTED_CAVEAT
