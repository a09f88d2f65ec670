"""Compares the modes on equal budgets: on all folders, and on those that independent agents are given."""

from collections.abc import Iterator

import polars as pl

from moot.measures.frames import StudyData

MODES = {"independent": "independent agents", "directed": "directed workers", "swarm": "peers in a swarm"}


def findings(evidence: StudyData) -> Iterator[str]:
    for group, rows in evidence.groups("params.mode"):
        modes = {mode: own for mode in MODES if (own := rows.filter(pl.col("params.mode") == mode)).height}
        if len(modes) < 2:
            continue
        (first, baseline), *others = modes.items()
        for mode, own in others:
            everywhere, there = (evidence.effect(m, own, baseline) for m in ("found_share", "assigned_found_share"))
            yield (
                f"{group}: on equal budgets, {MODES[mode]} differ from {MODES[first]} by "
                f"{everywhere.text(signed=True, percent=True)} of all defects, and by "
                f"{there.text(signed=True, percent=True)} of those in the assigned folders. "
                f"Tokens per finding: {_costs(evidence, 'tokens_per_finding', own, baseline)} on all folders, and "
                f"{_costs(evidence, 'assigned_tokens_per_finding', own, baseline)} on the assigned ones."
            )


def _costs(evidence: StudyData, metric: str, rows: pl.DataFrame, baseline: pl.DataFrame) -> str:
    return f"{evidence.mean(metric, rows)} against {evidence.mean(metric, baseline)}"
