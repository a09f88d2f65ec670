"""What `moot label` prints."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from moot.cli.terminal import say, table
from moot.measures.stats import Estimate, number

Records = Sequence[dict[str, Any]]


def print_labellers(records: Records) -> None:
    rows = [
        (
            *(each[name] for name in ("game", "labelling", "model", "prompt")),
            "yes" if each["in_use"] else "no",
            f"{each['labelled_episodes']:,} of {each['episodes']:,}",
            f"{each['labels']:,}",
            ", ".join(f"{count:,} {fault}" for fault, count in each["unusable"].items()) or 0,
        )
        for each in records
        if each["model"]
    ]
    if rows:
        headers = ("Game", "Labelling", "Model", "Prompt", "In results", "Episodes", "Labels", "Unusable")
        table(headers, rows, left=5, title="Model-labelled")
    for each in (each for each in records if not each["model"]):
        say(f"{each['game']}: none of {each['episodes']:,} episodes is labelled. Add --model MODEL to label them.")


def print_agreement(records: Records) -> None:
    title = "{game}: your labels against those of {model} with prompt {prompt}, with 95% intervals"
    for heading, fields in groupby(records, title.format_map):
        rows = [
            (each["field"], each["steps"], number(each["agreement"], percent=True), kappa_text(each, each["steps"]))
            for each in fields
        ]
        table(("Field", "Steps", "Same answer", "Cohen's kappa"), rows, title=heading)
    if any(each["kappa"] is None and not each["correlation"] for each in records):
        say("Kappa is undefined where you and the model only ever gave one and the same answer.")


def kappa_text(record: dict[str, Any], count: int) -> Estimate | str:
    if found := record["correlation"]:
        return "-" if found["mean"] is None else f"r = {Estimate(**found)}"
    return "-" if record["low"] is None else Estimate(record["kappa"], record["low"], record["high"], count)
