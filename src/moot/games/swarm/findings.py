"""Compares the modes on equal budgets, and says where their ground is not equal."""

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
            if first == "independent" and confined(baseline):
                yield (
                    f"{group}: independent agents may read only {rows['params.assigned_folders'][0]} of the "
                    f"{rows['params.folders'][0]} folders, so a gap in defects found says nothing of how "
                    f"{MODES[mode]} work; set params.equal_ground=true to compare them. In those folders a finding "
                    f"costs {MODES[mode]} {_costs(evidence, 'assigned_tokens_per_finding', own, baseline)}."
                )
            else:
                gap = evidence.effect("found_share", own, baseline).text(signed=True, percent=True)
                yield (
                    f"{group}: on the same folders and budget, {MODES[mode]} differ from {MODES[first]} by {gap} of "
                    f"all defects. A finding costs them {_costs(evidence, 'tokens_per_finding', own, baseline)}."
                )


def confined(rows: pl.DataFrame) -> bool:
    """Whether in any of these episodes some folders are assigned to nobody."""
    return (~rows["params.equal_ground"] & (rows["params.assigned_folders"] < rows["params.folders"])).any()


def _costs(evidence: StudyData, metric: str, rows: pl.DataFrame, baseline: pl.DataFrame) -> str:
    return f"{evidence.mean(metric, rows)} tokens, against {evidence.mean(metric, baseline)}"
