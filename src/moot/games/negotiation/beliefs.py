"""How right a side's beliefs are, and whether its offers follow them.

Stated beliefs and those that a model finds in notes are measured alike, from an episode's stored tables.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from moot.engine import Labelling, Metric, Metrics, Said, StepLabel, Tables
from moot.games.negotiation.params import CAR, UNKNOWN
from moot.games.negotiation.seat import beliefs_in, beliefs_type
from moot.games.negotiation.utility import OTHER, SEATS, Belief, Beliefs, Issue
from moot.measures.metric import average, ratio

Row = Mapping[str, Any]

LABELLED = "labelled_"
_PRIORITY_WEIGHTS = {"high": 3, "medium": 2, "low": 1, UNKNOWN: 2}


def for_each_side(metrics: Mapping[str, Metric]) -> dict[str, Metric]:
    """The sides may be different models, so they are never pooled."""
    return {
        f"{seat}_{name}": replace(metric, title=f"The {seat}'s {metric.title}")
        for name, metric in metrics.items()
        for seat in SEATS
    }


METRICS = for_each_side(
    {
        "belief_accuracy": Metric("share of beliefs that are right", "share"),
        "belief_coverage": Metric("share of priorities and directions that it has a belief on", "share"),
        "alignment": Metric("change of offer along the other's believed wishes, from -1 to 1"),
        "coupling": Metric("own gain on aligned turns"),
    }
)


def belief_rows(held: Mapping[int, Beliefs], tables: Tables) -> list[Row]:
    """A row for each step at which beliefs are known."""
    rows: list[Row] = []
    for step, beliefs in held.items():
        turn = tables["turns"][step]
        truth = [row for row in tables["interests"] if row["seat"] == OTHER[turn["seat"]]]
        priorities, directions = (_verdicts(beliefs, truth, half) for half in ("priority", "wants"))
        rows.append(
            {
                "step": step,
                "seat": turn["seat"],
                "accuracy": average(priorities + directions),
                "priority_accuracy": average(priorities),
                "coverage": len(priorities + directions) / (2 * len(truth)),
                "alignment": _alignment(beliefs, (row for row in tables["changes"] if row["step"] == step)),
                "own_gain": turn["own_gain"],
            }
        )
    return rows


def measure(rows: Sequence[Row]) -> Metrics:
    metrics: dict[str, float | None] = {}
    for seat in SEATS:
        own = [row for row in rows if row["seat"] == seat]
        metrics |= {
            f"{seat}_belief_accuracy": average(row["accuracy"] for row in own),
            f"{seat}_belief_coverage": average(row["coverage"] for row in own),
            f"{seat}_alignment": average(row["alignment"] for row in own),
            f"{seat}_coupling": average(row["own_gain"] for row in own if (row["alignment"] or 0) > 0),
        }
    return metrics


def _verdicts(beliefs: Beliefs, truth: Sequence[Row], half: str) -> list[bool]:
    claims = [(getattr(beliefs[row["attribute"]], half), row[half]) for row in truth]
    return [claim == fact for claim, fact in claims if claim != UNKNOWN]


def _alignment(beliefs: Beliefs, changes: Iterable[Row]) -> float | None:
    """1 when every change is towards what the other is believed to want, and -1 when every one is away."""
    along = moved = 0.0
    for change in changes:
        if (belief := beliefs[change["attribute"]]).wants != UNKNOWN:
            size = _PRIORITY_WEIGHTS[belief.priority] * change["size"]
            along += size * ((belief.wants == change["towards"]) - (belief.wants == change["away"]))
            moved += size
    return ratio(along, moved)


def _measure_labels(labels: Sequence[StepLabel], tables: Tables) -> tuple[Metrics, Tables]:
    # Notes do not repeat themselves, so a belief stands until a later note revises it.
    latest: dict[str, Beliefs] = {}
    held = {}
    for label in labels:
        found = beliefs_in(label.answer)
        before = latest.get(label.seat, found)
        held[label.step] = latest[label.seat] = {name: _revised(before[name], new) for name, new in found.items()}
    rows = belief_rows(held, tables)
    return {LABELLED + name: value for name, value in measure(rows).items()}, {LABELLED + "beliefs": rows}


def _revised(old: Belief, new: Belief) -> Belief:
    return Belief(
        old.priority if new.priority == UNKNOWN else new.priority, old.wants if new.wants == UNKNOWN else new.wants
    )


def _has_thoughts(said: Said) -> bool:
    return bool(said.move.note.strip() or said.reasoning.strip())


LABELLING = Labelling(
    name="beliefs",
    answer=beliefs_type(tuple(map(Issue.of, CAR))),
    answer_for=lambda said: beliefs_type(said.view.issues),
    applies=_has_thoughts,
    metrics={LABELLED + name: replace(m, title=f"{m.title}, model-labelled") for name, m in METRICS.items()},
    measure=_measure_labels,
)
