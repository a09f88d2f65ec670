"""Runs every rule over a run."""

from collections.abc import Callable
from dataclasses import replace
from itertools import islice

from moot.blame.evidence import Evidence
from moot.blame.methods.evidence.altered_name import altered_names
from moot.blame.methods.evidence.altered_value import altered_values
from moot.blame.methods.evidence.constraint import constraint_faults
from moot.blame.methods.evidence.early_stop import early_stops
from moot.blame.methods.evidence.finding import Finding
from moot.blame.methods.evidence.ignored_error import ignored_errors
from moot.blame.methods.evidence.loop import loops
from moot.blame.methods.evidence.misread_result import misread_results
from moot.blame.methods.evidence.repeated_action import repeated_actions
from moot.blame.methods.evidence.unsupported_value import unsupported_values

_RULES = (
    ignored_errors,
    altered_values,
    altered_names,
    misread_results,
    constraint_faults,
    unsupported_values,
    loops,
    repeated_actions,
    early_stops,
)
"""Of two findings on one step, that of the earlier rule says more."""
_MOST_A_RULE = 20
_MOST = 8


def findings_in(run: Evidence, is_usual: Callable[[Finding], bool] | None = None) -> tuple[Finding, ...]:
    """Strong ones first, then the earliest, as later faults often follow from it. A step has at most one."""
    if run.moves or not run.dialogue.work:
        return ()
    found = [finding for rule in _RULES for finding in islice(rule(run), _MOST_A_RULE)]
    found = [replace(each, strong=False) if is_usual and is_usual(each) else each for each in found]
    if any(each.kind == "loop" for each in found):  # A run that goes round in circles never gets to its job.
        found = [replace(each, strong=False, indirect=True) if each.kind == "early_stop" else each for each in found]
    best: dict[int, Finding] = {}
    for finding in sorted(found, key=lambda each: (not each.strong, each.indirect and not each.strong, each.step)):
        best.setdefault(finding.step, finding)
    return tuple(best.values())[:_MOST]
