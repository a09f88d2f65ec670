"""Loads labelled logs for `score` and `fit`, and says what was left out."""

from pathlib import Path

from moot.blame.evaluation.labelled import Labelled, labelled_logs
from moot.cli.terminal import complain, notify
from moot.errors import InputError


def load_labelled(folder: Path, labels: Path | None, agent_key: str | None) -> tuple[list[Labelled], bool]:
    """The labelled logs, and whether every file could be read."""
    found = list(labelled_logs(folder, labels, agent_key=agent_key))
    logs = [each for each in found if isinstance(each, Labelled)]
    skipped = [each for each in found if not isinstance(each, Labelled)]
    for broken in (each for each in skipped if each.broken):
        complain(broken.message)
    if not logs:
        raise InputError(f"{folder}: there are no labelled logs. Give labels with --labels FILE.csv: log, agent, step.")
    if unlabelled := [each for each in skipped if not each.broken]:
        notify(f"Left out {len(unlabelled):,} of the logs, such as {unlabelled[0].message}")
    return logs, not any(each.broken for each in skipped)
