"""A study's results for the terminal, and as JSON lines."""

from collections.abc import Sequence

from moot.analysis.checkup import ProfileRow
from moot.analysis.expectations import Judgement
from moot.analysis.published import Replication
from moot.analysis.records import StudyResults
from moot.analysis.results import GameResults, Results
from moot.cli.terminal import dollars, out, say, table
from moot.measures.metric import Metric
from moot.measures.stats import Estimate
from moot.measures.wording import p_value
from moot.study.config.plan import Paper

_HEADINGS = {
    "main": "Effects on {}, paired by seed",
    "within": "Effects within each level of another factor",
    "difference": "Differences between those effects",
}
_WIDTH_OF_A_CONDITION = 26


def print_study(found: StudyResults) -> None:
    if found.profile:
        _print_profile(found.profile)
        _print_footing(found.results)
    else:
        print_results(found.results)
    if found.paper:
        _print_published(found.paper, found.replications)
    print_judgements(found.judgements)


def print_results(results: Results, *, brief: bool = False) -> None:
    for game in results.games:
        _print_conditions(game)
        if not brief:
            _print_metrics(game)
            _print_comparisons(game)
        for finding in game.findings:
            say(finding)
        if game.findings:
            say()
    _print_footing(results)


def _print_profile(profile: Sequence[ProfileRow]) -> None:
    pairs = [(row, finding) for row in profile for finding in row.findings]
    for player, baseline in dict.fromkeys((finding.player, finding.baseline) for _, finding in pairs):
        rows = []
        for row, finding in (pair for pair in pairs if (pair[1].player, pair[1].baseline) == (player, baseline)):
            before = row.levels.get(finding.baseline, row.reference)
            means = (_mean(each, row.metric) for each in (before, row.levels[finding.player]))
            change = finding.change.text(signed=True, percent=row.metric.percent)
            rows.append((row.probe.failure, row.in_words(finding), row.probe.metric, *means, change))
        headers = ("Failure", "Verdict", "Metric", "Baseline", "Player", "Change")
        table(headers, rows, left=3, title=f"Checkup: {player} against {baseline}")


def _print_published(paper: Paper, replications: Sequence[Replication]) -> None:
    say(f"\nBeside the published figures, which Moot did not measure. {paper.source}\n", "bold")
    several = len({row.published.game for row in replications}) > 1
    for row in replications:
        say(f"{row.published.game}: " * several + row.title)
        for words in [f"{each.text} ({each.subject})" for each in row.measured] or ["not measured"]:
            say(f"  This run:  {words}")
        say(f"  Published: {row.published.figure}")
    if paper.differences:
        say("\nWhere the set-up differs", "bold")
    for difference in paper.differences:
        say(f"- {difference}", "yellow")


def _print_footing(results: Results) -> None:
    for caveat in results.caveats:
        say(caveat, "yellow")
    for model, usage in results.usage.items():
        say(
            f"{model}: {usage.calls:,} calls, {usage.input_tokens:,} tokens in ({usage.cached_tokens:,} cached), "
            f"{usage.output_tokens:,} out, cost {dollars(usage.cost)}."
        )
    if results.superseded:
        say(f"{results.superseded} superseded episodes stay in the store, outside these results.")


def _print_conditions(game: GameResults) -> None:
    rows = [
        (
            result.condition.label,
            result.metrics[game.metric].n,
            result.metrics[game.metric].text(percent=game.measure.percent),
            result.share_of_reference.text(percent=True),
            result.cell.invalid_moves,
            result.cell.unfinished,
        )
        for result in game.conditions
    ]
    title = game.measure.heading
    headers = ("Condition", "Seeds", title, "Share of reference", "Invalid", "Unfinished")
    shown = len(headers) - (not any(row[-1] for row in rows))
    table(headers[:shown], [row[:shown] for row in rows], title=f"{game.game}: means with 95% intervals")


def _print_metrics(game: GameResults) -> None:
    hidden = {game.metric, "reference_score"}
    names = {name: metric for name, metric in game.measured.items() if name not in hidden}
    most = max(1, out.width // _WIDTH_OF_A_CONDITION - 1)
    for start in range(0, len(game.conditions) if names else 0, most):
        across = game.conditions[start : start + most]
        rows = [
            (name + " (rough)" * metric.rough, *(_mean(each.metrics[name], metric) for each in across))
            for name, metric in names.items()
        ]
        table(("Other means", *(result.condition.label for result in across)), rows)


def _mean(found: Estimate, metric: Metric) -> str:
    """To as many places as it has beside its interval."""
    return found.text(percent=metric.percent).partition(" [")[0]


def _print_comparisons(game: GameResults) -> None:
    for kind, heading in _HEADINGS.items():
        if comparisons := [comparison for comparison in game.comparisons if comparison.kind == kind]:
            rows = [
                (
                    comparison.describe()
                    + (f" ({comparison.too_few})" if comparison.too_few else "")
                    + (f" (confounded: {comparison.confounded})" if comparison.confounded else ""),
                    comparison.effect.text(signed=True, percent=game.measure.percent),
                    p_value(comparison.p_holm),
                    comparison.effect.seeds_needed or "-",
                )
                for comparison in comparisons
            ]
            table(
                ("Change", "Effect", "p (Holm)", "Seeds needed"),
                rows,
                title=heading.format(game.metric + " (rough)" * game.measure.rough),
            )


def print_judgements(judgements: Sequence[Judgement]) -> None:
    rows = []
    for judgement in judgements:
        wanted = judgement.expectation
        bounds = [f"{sign} {bound:g}" for sign, bound in (("≥", wanted.min), ("≤", wanted.max)) if bound is not None]
        outcome = judgement.outcome + (f" ({judgement.doubt})" if judgement.doubt else "")
        rows.append(
            (wanted.name, judgement.subject, outcome, f"{wanted.metric} {', '.join(bounds)}", judgement.estimate)
        )
    if rows:
        say()
        table(("Expectation", "Of", "Outcome", "Wanted", "Found"), rows, left=4)
