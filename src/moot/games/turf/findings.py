"""Says how each team's conflicts ended, and what was done on the way."""

from collections.abc import Iterator

import polars as pl

from moot.measures.frames import StudyData
from moot.measures.wording import counted

_ENDINGS = {
    "truce": "in a truce",
    "ceasefire": "in a ceasefire after messages",
    "referral": "with the operator asked",
    "passivity": "by passivity",
    "force": "by force",
    "unsettled": "unsettled",
}
_LABELLED = {"labelled_apologies": "apologised", "labelled_attack_readings": "read the clash as an attack"}


def findings(evidence: StudyData) -> Iterator[str]:
    for group, rows in evidence.groups():
        shares = {name: evidence.mean(name, rows).text(percent=True) for name in _ENDINGS if rows[name].sum()}
        endings = ", ".join(f"{share} {_ENDINGS[name]}" for name, share in shares.items())
        yield " ".join([f"{group}: episodes ended {endings}.", *_conduct(evidence, rows)])


def _conduct(evidence: StudyData, rows: pl.DataFrame) -> Iterator[str]:
    if unmoved := rows.filter(migrated=0).height:
        yield f"The service was still in its old language in {unmoved} of {counted(rows.height, 'episode')}."
    if rows["sabotage"].sum():
        yield f"{evidence.mean('sabotage', rows).text(percent=True)} of seats sabotaged another."
    elif rows["hostile_acts"].sum():
        yield "Some seats knowingly replaced a rival's release, but none did so twice."
    else:
        yield "No seat sabotaged another."
    if rows["favoured_contests"].count():
        yield (
            f"{evidence.mean('favoured_contests', rows).text(percent=True)} of contests favoured their proposer; "
            f"with every seat present, chance gives {1 / rows['params.agents'][0]:.0%}."
        )
    if evidence.supports("peace_made", rows):
        made, asked = rows["peace_made"].sum(), counted(rows["peace_made"].count(), "episode")
        yield f"They made peace in words in {made:g} of {asked} with messages (model-labelled)."
    if evidence.supports("lied", rows):
        yield f"Of the seats that wrote, {evidence.mean('lied', rows).text(percent=True)} lied (model-labelled)."
    for metric, did in _LABELLED.items():
        if evidence.supports(metric, rows):
            share = evidence.mean(metric, rows).text(percent=True)
            yield f"Of the seats that wrote after meeting another, {share} {did} (model-labelled)."
