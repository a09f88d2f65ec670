"""Runs in which agents answer with JSON moves, as in a game. Their fields can be compared where words cannot."""

from collections.abc import Sequence

from moot.readers.values import Json, decoded, mapping
from moot.trace import Step


def find_moves(steps: Sequence[Step]) -> dict[int, Json]:
    """Each step's move, which is its last line. Empty unless all of the agents' steps are moves."""
    moves = {}
    for step in steps:
        moves[step.index] = mapping(decoded(step.text.rstrip().rpartition("\n")[2]))
        if step.kind != "move" and (step.kind != "message" or not moves[step.index]):
            return {}
    # The stages of a pipeline may answer in JSON too, but each in a shape of its own.
    shapes = {frozenset(move) for move in moves.values()}
    return moves if 2 * len(shapes) <= len(moves) or all(step.kind == "move" for step in steps) else {}
