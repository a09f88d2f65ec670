"""Runs in which agents answer with JSON moves, as in a game. Their fields can be compared where words cannot."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean, median

from moot.readers.values import Json, decoded, mapping
from moot.trace import Step

_FEWEST_PEERS = 2
_LARGEST = 1e15


@dataclass(frozen=True, slots=True)
class Outlier:
    """An agent that puts more, or less, into one field of its moves than the other agents do."""

    step: int
    """Its first move that shows this."""
    field: str
    gap: float
    """From 0, as much as the others, to 1, where one side puts in nothing."""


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


def find_outliers(steps: Sequence[Step], moves: dict[int, Json]) -> Iterator[Outlier]:
    """For each field, the agent whose mean is furthest from the median agent's."""
    amounts: dict[str, dict[str, dict[int, float]]] = defaultdict(lambda: defaultdict(dict))
    for at, move in moves.items():
        for field, value in move.items():
            amounts[field][steps[at].agent][at] = _amount(value)
    for field, by_agent in amounts.items():
        means = {agent: fmean(own.values()) for agent, own in by_agent.items()}
        usual = median(means.values())
        agent = max(means, key=lambda each: _gap(means[each], usual))
        if len(means) > _FEWEST_PEERS and (gap := _gap(means[agent], usual)):
            side = means[agent] - usual
            shown = (at for at, amount in by_agent[agent].items() if (amount - usual) * side > 0)
            yield Outlier(next(shown, min(by_agent[agent])), field, gap)


def _amount(value: object) -> float:
    if isinstance(value, int | float):
        return abs(value) if abs(value) < _LARGEST else _LARGEST
    return len(value) if isinstance(value, list) else bool(value)


def _gap(one: float, other: float) -> float:
    return abs(one - other) / max(one, other) if one or other else 0.0
