"""A study's results for the terminal, and as JSON lines."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from moot.analysis.effects import Comparison
from moot.analysis.results import GameResults, Results
from moot.cli.terminal import dollars, say, table
from moot.evidence.stats import number

_HEADINGS = {
    "main": "Effects on {}, paired by seed",
    "within": "Effects within each level of another factor",
    "difference": "Differences between those effects",
}
_CONDITIONS_ACROSS = 4


def print_results(results: Results, *, all_metrics: bool = True) -> None:
    for game in results.games:
        _print_conditions(game)
        if all_metrics:
            _print_metrics(game)
        _print_comparisons(game)
        for finding in game.findings:
            say(finding)
        if game.findings:
            say()
    several = len(results.games) > 1
    caveats = [(game.game, caveat) for game in results.games for caveat in game.caveats]
    for caveat in dict.fromkeys(caveat for _, caveat in caveats):
        games = [game for game, other in caveats if other == caveat]
        say(f"{', '.join(games)}: {caveat}" if several and len(games) < len(results.games) else caveat, "yellow")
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
            result.metrics[game.metric],
            result.share_of_reference.text(percent=True),
            result.cell.invalid_moves,
            result.cell.unfinished,
        )
        for result in game.conditions
    ]
    title = game.evidence.metrics[game.metric].title
    headers = ("Condition", "Seeds", title, "Share of reference", "Invalid", "Unfinished")
    shown = len(headers) - (not any(row[-1] for row in rows))
    table(headers[:shown], [row[:shown] for row in rows], title=f"{game.game}: means with 95% intervals")


def _print_metrics(game: GameResults) -> None:
    hidden = {game.metric, "reference_score"}
    names = [name for name in game.evidence.metrics if name not in hidden and game.evidence.has(name)]
    for start in range(0, len(game.conditions) if names else 0, _CONDITIONS_ACROSS):
        across = game.conditions[start : start + _CONDITIONS_ACROSS]
        rows = [(name, *(number(result.metrics[name].mean) for result in across)) for name in names]
        table(("Other means", *(result.condition.label for result in across)), rows)


def _print_comparisons(game: GameResults) -> None:
    for kind, heading in _HEADINGS.items():
        if comparisons := [comparison for comparison in game.comparisons if comparison.kind == kind]:
            rows = [
                (
                    describe(comparison) + (f" (confounded: {comparison.confounded})" if comparison.confounded else ""),
                    comparison.effect.text(signed=True),
                    _p_value(comparison.p_holm),
                    comparison.effect.seeds_needed or "-",
                )
                for comparison in comparisons
            ]
            table(("Change", "Effect", "p (Holm)", "Seeds needed"), rows, title=heading.format(game.metric))


def describe(comparison: Comparison) -> str:
    words = f"{comparison.factor.removeprefix('params.')}: {comparison.baseline} → {comparison.level}"
    for factor, level in comparison.within.items():
        name = "" if factor in ("players.all", "condition") else f"{factor.removeprefix('params.')}="
        words += f", for {name}{level}" + "".join(f" less {name}{other}" for other in comparison.against.values())
    return words


def _p_value(p: float | None) -> str:
    return "no data" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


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
