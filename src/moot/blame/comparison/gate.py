"""Whether a comparison shows a clear regression."""

from collections.abc import Sequence
from typing import Literal

from moot.blame.comparison.changes import SCORE, Change, Comparison, corrected
from moot.errors import InputError

FailIf = Literal["rose", "any-rose"]


def regressions(comparisons: Sequence[Comparison], fail_if: FailIf) -> list[tuple[Comparison, Change]]:
    """Each game's failure rate is watched, and with `any-rose` every other rate, under Holm's correction over all."""
    if fail_if == "rose" and all(each.changes[0].change.mean is None for each in comparisons):
        raise InputError(
            "--fail-if rose needs runs with a known outcome on both sides. Give the outcomes with --outcomes FILE.csv."
        )
    failures = corrected([each.changes[0] for each in comparisons])
    watched = list(zip(comparisons, failures, strict=True))
    if fail_if == "any-rose":
        others = [(each, change) for each in comparisons for change in each.changes[1:] if change.measure != SCORE]
        # Their p-values are already corrected within each game's conditions, and within its patterns.
        families = len({(each.game, bool(change.condition)) for each, change in others})
        watched += [(each, change.among(families)) for each, change in others]
    return [(each, change) for each, change in watched if change.reading == "rose"]
