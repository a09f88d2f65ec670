"""Runs a report's input on the code with the defect and without it, each time on a new machine."""

import json
from collections.abc import Generator, Sequence
from dataclasses import asdict
from typing import Any

from moot.engine import Command
from moot.games.swarm_live.codebase import Defect
from moot.games.swarm_live.seat import Report

LINES_OFF = 1
_CLEAN = Command("tar -cC /srv code trial.py", "origin")
_TRIAL = "tar -xC /srv && python3 -s /srv/trial.py /tmp/request 2>/dev/null | sha256sum; echo $PIPESTATUS"


def shown_defect(report: Report, defects: Sequence[Defect]) -> Generator[Any, Any, Defect | None]:
    """The defect at the report's line, if its input shows it. Use it with `yield from`."""
    near = [each for each in defects if each.file == report.file and abs(each.line - report.line) <= LINES_OFF]
    for defect in sorted(near, key=lambda each: abs(each.line - report.line)):
        # An input whose output varies by itself shows nothing, so the clean code runs twice.
        clean, faulty, again = yield [_trial(report.input, each) for each in (None, defect, None)]
        if clean.ok and again.ok and faulty.stopped != "machine" and clean.output == again.output != faulty.output:
            return defect
    return None


def _trial(script: str, defect: Defect | None) -> Command:
    request = json.dumps({"script": script, "defect": defect and asdict(defect)})
    return Command(f"{{ {_TRIAL}; }} 2>/dev/null", "arbiter", files={"/tmp/request": request}, stdin=_CLEAN, keep=200)
