"""Ways in which runs keep going wrong, found by rule. Each rule would rather miss a case than raise a false alarm."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from moot.blame.evidence import Evidence
from moot.blame.patterns.edits import undone_edits
from moot.blame.patterns.errors import false_successes, ignored_errors
from moot.blame.patterns.figures import unsupported_figures
from moot.blame.patterns.hit import Detection, Hit
from moot.blame.patterns.repetition import loops, same_outputs
from moot.blame.patterns.requests import unanswered_requests
from moot.blame.patterns.rules import Rule, breaches
from moot.errors import InputError
from moot.plugins import load

__all__ = ["PATTERNS", "Hit", "Pattern", "Rule", "Rules", "find_patterns", "named_rules", "title_of"]

_MOST_HITS = 3
Rules = Rule | str | Sequence[Rule | str] | None
"""Functions, or their names as `python:MODULE:NAME`."""


@dataclass(frozen=True, slots=True)
class Pattern:
    name: str
    title: str
    find: Callable[[Evidence], Iterator[Detection]]
    in_games: bool = False
    """Whether it can show in a game's moves, which call no tool and give no final answer."""


PATTERNS = {
    pattern.name: pattern
    for pattern in (
        Pattern("loop", "Loop or retry flood", loops, in_games=True),
        Pattern("unanswered_request", "Unanswered request", unanswered_requests),
        Pattern("ignored_error", "Ignored tool error", ignored_errors),
        Pattern("unsupported_figure", "Unsupported figure", unsupported_figures),
        Pattern("same_output", "Same output", same_outputs, in_games=True),
        Pattern("undone_edit", "Undone edit", undone_edits),
        Pattern("false_success", "Success after failed check", false_successes),
    )
}


def title_of(name: str) -> str:
    return PATTERNS[name].title if name in PATTERNS else name.replace("_", " ").strip().capitalize()


def named_rules(given: Rules) -> dict[str, Rule]:
    rules: dict[str, Rule] = {}
    for each in [given] if isinstance(given, str) or callable(given) else given or ():
        rule = load(each) if isinstance(each, str) else each
        name = each.rpartition(":")[2] if isinstance(each, str) else getattr(rule, "__name__", "")
        if not callable(rule) or not re.fullmatch(r"\w+", name):
            raise InputError(f"{each} is no rule. A rule is a function with a name, which takes a Trace.")
        if name in (*PATTERNS, "failure_rate", "score") or rules.setdefault(name, rule) is not rule:
            raise InputError(f"The name {name} is taken by another rule or measure. Give the rule another.")
    return rules


def find_patterns(evidence: Evidence, rules: Mapping[str, Rule] | None = None) -> tuple[Hit, ...]:
    """The first few hits of each pattern, and of each of the user's rules."""
    found = {each.name: each.find(evidence) for each in PATTERNS.values() if each.in_games or not evidence.moves}
    found |= {name: breaches(name, rule, evidence.trace) for name, rule in (rules or {}).items()}
    return tuple(each.hit(name) for name, detections in found.items() for each in islice(detections, _MOST_HITS))
