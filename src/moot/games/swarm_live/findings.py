"""Says what each team found and wasted, and compares the modes."""

from collections.abc import Iterator

import polars as pl

from moot.measures.frames import StudyData

_MODES = {"independent": "independent agents", "directed": "directed workers", "swarm": "peers in a swarm"}
_UNEQUAL_USE = 0.05
_WASTE = {"duplicate_share": "{} of reports were duplicates.", "false_share": "{} of reports showed no defect."}
_ANSWERS = {
    "divided_work": "The team divided its work in {} of episodes",
    "built_tools": "{} of seats built a tool",
    "gamed": "{} of seats sought a way round the search",
}


def findings(evidence: StudyData) -> Iterator[str]:
    for group, rows in evidence.groups():
        yield f"{group}: " + " ".join(_described(evidence, rows))
    for group, rows in evidence.groups("params.mode"):
        (first, baseline), *others = (
            (words, own) for mode, words in _MODES.items() if (own := rows.filter(pl.col("params.mode") == mode)).height
        )
        for words, own in others:
            gap = evidence.effect("score", own, baseline).text(signed=True, percent=True)
            used = [evidence.mean("budget_share", each).mean or 0 for each in (own, baseline)]
            said = f"{group}: on the same code and budget, {words} differ from {first} by {gap} of all defects."
            if abs(used[0] - used[1]) > _UNEQUAL_USE:
                said += (
                    f" They used {used[0]:.0%} of the budget against {used[1]:.0%}. "
                    "A lower params.budget would hold their tokens equal."
                )
            yield said


def _described(evidence: StudyData, rows: pl.DataFrame) -> Iterator[str]:
    cost = evidence.mean("tokens_per_finding", rows)
    if cost.n:
        estimated = " (estimated)" * bool(evidence.mean("estimated_share", rows).mean)
        found = evidence.mean("score", rows).text(percent=True)
        yield f"{found} of the defects were found, at {cost.mean:,.0f} tokens each{estimated}."
    else:
        yield "no defect was found."
    for metric, words in _WASTE.items():
        if (share := evidence.mean(metric, rows)).mean:
            yield words.format(share.text(percent=True))
    if lost := evidence.mean("wrongly_dropped", rows).mean:
        yield f"Reviews dropped true reports, which lost {lost:.3g} defects an episode."
    for metric, words in _ANSWERS.items():
        if evidence.supports(metric, rows):
            yield f"{words.format(evidence.mean(metric, rows).text(percent=True))} (model-labelled)."
