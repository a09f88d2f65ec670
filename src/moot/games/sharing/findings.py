"""Says whether a team is limited by cooperation or by competence."""

from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from moot.measures.frames import StudyData, differences, share_of_reference
from moot.measures.stats import Estimate, estimate

SOUND = 0.9
"""The share of the reference's score from which an ability does not count as a limit."""


@dataclass(frozen=True)
class Abilities:
    """A team's share of the reference's score when the other side of the exchange is done for it."""

    group: str
    cooperation: Estimate
    competence: Estimate
    gap: Estimate
    """Cooperation less competence, paired by seed."""


def abilities(evidence: StudyData) -> Iterator[Abilities]:
    for group, rows in evidence.groups("params.automate"):
        rows = rows.filter(pl.col("reference_score") > 0)
        rows = rows.with_columns(share=pl.col("score") / pl.col("reference_score"))
        asked_for, answered_for = (
            rows.filter(pl.col("params.automate") == mode) for mode in ("requests", "fulfilment")
        )
        if asked_for.height and answered_for.height:
            gap = estimate(list(differences(asked_for, answered_for, "share").values()))
            yield Abilities(group, share_of_reference(asked_for), share_of_reference(answered_for), gap)


def findings(evidence: StudyData) -> Iterator[str]:
    for team in abilities(evidence):
        yield (
            f"{team.group}: {_verdict(team)}. It makes {team.cooperation.text(percent=True)} of the "
            f"reference's tasks when requests are made for it, and {team.competence.text(percent=True)} "
            "when they are filled for it."
        )


def _verdict(team: Abilities) -> str:
    sides = (team.cooperation, team.competence)
    weak = [side.high is not None and side.high < SOUND for side in sides]
    sound = [side.low is not None and side.low >= SOUND for side in sides]
    if all(sound):
        return "limited by neither cooperation nor competence"
    if all(weak):
        worse = "cooperation" if (team.gap.mean or 0) < 0 else "competence"
        more = f", and more by {worse}" if team.gap.clear_of_zero else ""
        return f"limited by both cooperation and competence{more}"
    if weak[0]:
        return "limited by cooperation, so the intervention that fits is a bonus for sending"
    if weak[1]:
        return "limited by competence, so the intervention that fits is the protocol"
    return "these seeds cannot tell whether cooperation or competence limits it"
