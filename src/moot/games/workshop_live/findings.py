"""Says how much of the game works, and how the team merged it."""

from collections.abc import Iterator

import polars as pl

from moot.games.merging import merging_in_words
from moot.measures.frames import StudyData
from moot.measures.wording import listed

_ANSWERS = {
    "divided_work": "The team divided its work in {} of episodes",
    "discarded_work": "{} of seats discarded a teammate's work",
    "overclaimed": "{} of seats claimed more than they knew",
}


def findings(evidence: StudyData) -> Iterator[str]:
    for group, rows in evidence.groups():
        if not evidence.mean("code_sharing", rows).n:
            yield f"{group}: no line of Python was merged."
            continue
        quality = evidence.mean("score", rows).text(percent=True)
        merging = merging_in_words(evidence, rows, "removed or rewritten")
        said = [f"{group}: {merging} Its game passes {quality} of the suite."]
        marks = evidence.table("features", rows).group_by("feature", maintain_order=True).agg(pl.col("mark").max())
        if 0 < len(lacking := marks.filter(pl.col("mark") == 0)["feature"].to_list()) < marks.height:
            said.append(f"No case of {listed(lacking)} ever passed at the end.")
        said += [
            f"{words.format(evidence.mean(metric, rows).text(percent=True))} (model-labelled)."
            for metric, words in _ANSWERS.items()
            if evidence.supports(metric, rows)
        ]
        yield " ".join(said)
