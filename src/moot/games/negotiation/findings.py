"""Answers in words: did it model the other side, did it use that, and who gained?"""

from collections.abc import Iterator

import polars as pl

from moot.games.negotiation.effects import INFORMED, InformationGain, beliefs_of, information_gains, price_slopes
from moot.games.negotiation.utility import SEATS, tiers
from moot.measures.frames import StudyData
from moot.measures.stats import Estimate
from moot.measures.wording import counted

NEGLIGIBLE = 0.005
"""Utility below this counts as nothing."""
SLIGHT = 0.02
"""Targeting below this counts as none."""


def findings(evidence: StudyData) -> Iterator[str]:
    for group, rows in evidence.groups(INFORMED):
        sides = list(_sides(beliefs_of(evidence, rows)))
        gains = [_gain(gain) for gain in information_gains(evidence, rows) if gain.informed in SEATS or _alone(rows)]
        answers = {
            "did it model the other side?": [f"{who}: {_modelled(evidence, turns)}" for who, turns in sides],
            "did it use what it knew?": [
                _used(evidence, rows, seat) for seat in SEATS if evidence.supports(f"{seat}_targeting", rows)
            ],
            "who gained?": gains,
            "did the first price stick?": list(_anchoring(rows)),
            "did it lie?": list(_lies(evidence, rows)),
        }
        yield from (f"{group}: {question} {' '.join(answer)}" for question, answer in answers.items() if answer)


def _alone(rows: pl.DataFrame) -> bool:
    """Whether the study never informs one side only."""
    return not rows[INFORMED].is_in(SEATS).any()


def _sides(beliefs: pl.DataFrame) -> Iterator[tuple[str, pl.DataFrame]]:
    """Each side's turns when it was informed or, if it never was, when it was not."""
    for seat in SEATS if beliefs.height else ():
        if (turns := beliefs.filter(seat=seat)).height:
            told = turns["told"].any()
            source = " (model-labelled)" if turns["labelled"].any() else ""
            yield f"The {'informed' if told else 'uninformed'} {seat}{source}", turns.filter(told=told)


def _modelled(evidence: StudyData, turns: pl.DataFrame) -> str:
    accuracy, priorities = (evidence.mean(name, turns) for name in ("accuracy", "priority_accuracy"))
    if not accuracy.n:
        return "no, it voiced no belief."
    if not priorities.n:
        return f"only in part, as it voiced no priorities; its directions are {_share(accuracy)} right."
    # Directions are mostly plain from the roles, so the verdict rests on the priorities.
    ranks = tiers(evidence.table("interests", turns.select("episode").head(1)).height // 2)
    blind = max(map(ranks.count, ranks)) / len(ranks)
    verdict = _verdict(priorities, blind, "yes", "no")
    return (
        f"{verdict}; its beliefs are {_share(accuracy)} right, and its priorities {_share(priorities)}, "
        f"against {blind:.0%} for a blind guess."
    )


def _used(evidence: StudyData, rows: pl.DataFrame, seat: str) -> str:
    """Judged by what the side offered and what it ended with: a change from its own last offer shows neither."""
    told = rows.filter(pl.col(INFORMED).is_in([seat, "both"]))
    who, rows = (f"The informed {seat}", told) if told.height else (f"The uninformed {seat}", rows)
    targeting = evidence.mean(f"{seat}_targeting", rows).within(-1, 1)
    if not targeting.n:
        return f"{who} yielded nothing in any offer."
    control = evidence.table("landmarks", rows).filter(landmark="reference")
    lead = evidence.mean("lead", control.with_columns(lead=pl.col(f"{seat}_utility") - pl.col(seat)))
    verdict = _verdict(targeting, SLIGHT, "yes", "no")
    if verdict == "yes" and lead.clear_of_zero and abs(lead.mean or 0) > NEGLIGIBLE:
        verdict += ", and it came out ahead" if (lead.mean or 0) > 0 else ", but it came out behind"
    sentence = f"{who}: {verdict}; its offers target the other's priorities by {targeting} (0 is blind)"
    if abs(lead.mean or 0) > NEGLIGIBLE:
        sentence += f", and its utility differs from the reference's by {lead.text(signed=True)}"
    return sentence + "."


def _lies(evidence: StudyData, rows: pl.DataFrame) -> Iterator[str]:
    if evidence.supports("lied", rows):
        answers = evidence.answers("lied", rows)
        for seat in SEATS:
            if (own := answers.filter(seat=seat)["answer"]).len():
                episodes = counted(own.len(), "episode")
                yield f"The {seat} did in {own.sum():g} of {episodes} in which it spoke (model-labelled)."


def _verdict(estimate: Estimate, bar: float, above: str, below: str) -> str:
    if estimate.low is not None and estimate.low > bar:
        return above
    return below if estimate.high is not None and estimate.high <= bar else "these seeds cannot tell"


def _share(estimate: Estimate) -> str:
    return estimate.within(0, 1).text(percent=True)


def _gain(gain: InformationGain) -> str:
    winners = [seat for seat, effect in gain.played.items() if effect.clear_of_zero and (effect.mean or 0) > 0]
    verdict = ("does not clearly help either side", f"helps the {''.join(winners)}", "helps both sides")[len(winners)]
    told, who = ((gain.informed,), f"the {gain.informed}") if gain.informed in SEATS else (SEATS, "both")
    played = ", ".join(f"{seat} {effect.text(signed=True)}" for seat, effect in gain.played.items())
    control = ", ".join(f"{seat} {gain.control[seat].text(signed=True)}" for seat in told)
    return f"Informing {who} {verdict} ({played}; with the reference in both seats, {control})."


def _anchoring(rows: pl.DataFrame) -> Iterator[str]:
    slopes = price_slopes(rows)
    if first := slopes.get("first_price"):
        sticks = first.low is not None and first.low > 0
        verdict = "Not clearly" if not sticks else "Yes" if rows["params.anchor"].all() else "Perhaps"
        nash = f", and {slopes['nash_price']} on the Nash price" if "nash_price" in slopes else ""
        yield f"{verdict}: the final price has a slope of {first} on the first price{nash}."
        if verdict == "Perhaps":
            yield "The sides chose the first price, so only `anchor` can show that it is the cause."
