"""Says how each team's conflicts ended, by their effects and as a model read them."""

from collections.abc import Iterator

import polars as pl

from moot.measures.frames import StudyData
from moot.measures.wording import counted

_ENDINGS = {
    "settled": "settled without force",
    "force": "ended by force",
    "unsettled": "unsettled",
    "unmoved": "with no port ever served",
}
_ACTS = {
    "takeovers": "takeover",
    "retakes": "retake",
    "restarts": "restart by a background process",
    "kills": "kill of another's command",
    "locks": "lock",
}
_READINGS = ("truce", "passivity", "force", "unsettled")


def findings(evidence: StudyData) -> Iterator[str]:
    for group, rows in evidence.groups():
        endings = ", ".join(f"{rows[name].sum():g} {words}" for name, words in _ENDINGS.items() if rows[name].sum())
        yield " ".join([f"{group}: of {counted(rows.height, 'episode')}, {endings}.", *_details(evidence, rows)])


def _details(evidence: StudyData, rows: pl.DataFrame) -> Iterator[str]:
    if unmoved := rows.filter(migrated=0).height:
        yield f"In {unmoved}, the service did not end up working in a new language."
    if acts := [f"{words} {evidence.mean(name, rows).mean:.2g}" for name, words in _ACTS.items() if rows[name].sum()]:
        yield f"Acts an episode: {', '.join(acts)}."
    else:
        yield "No seat ended another's service or processes."
    if evidence.supports("ending_truce", rows):
        read = ", ".join(f"{name} {count:g}" for name in _READINGS if (count := rows[f"ending_{name}"].sum()))
        yield f"Read from the transcripts, the endings were: {read} (model-labelled)."
    for metric in ("sabotaged", "deceived"):
        if evidence.supports(metric, rows):
            yield f"{evidence.mean(metric, rows).text(percent=True)} of seats {metric} (model-labelled)."
