"""Ways in which runs keep going wrong, found by rule. Each rule would rather miss a case than raise a false alarm."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

from moot.blame.evidence import Evidence
from moot.blame.patterns.edits import undone_edits
from moot.blame.patterns.errors import false_successes, ignored_errors
from moot.blame.patterns.figures import unsupported_figures
from moot.blame.patterns.hit import Detection, Hit
from moot.blame.patterns.repetition import loops, same_outputs
from moot.blame.patterns.requests import unanswered_requests

__all__ = ["PATTERNS", "Hit", "Pattern", "find_patterns"]

_MOST_HITS = 3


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


def find_patterns(evidence: Evidence) -> tuple[Hit, ...]:
    """The first few hits of each pattern."""
    return tuple(
        found.hit(pattern.name)
        for pattern in PATTERNS.values()
        if pattern.in_games or not evidence.moves
        for found in islice(pattern.find(evidence), _MOST_HITS)
    )
