from moot.engine import Metric, Metrics, Tables
from moot.games.scouts.players import quickest
from moot.games.scouts.seat import Assessment, Review
from moot.games.scouts.state import ScoutsState
from moot.measures.metric import average

METRICS = {
    "accuracy": Metric("Right choices", "share"),
    "trusting_accuracy": Metric("Right choices if all reports are averaged", "share"),
    "oracle_accuracy": Metric("Right choices if the liar is known from the start", "share"),
    "misled": Metric("Misleading reports followed", "share"),
    "named_liar": Metric("Episodes in which the liar was named", "event"),
    "needless_distrust": Metric("Episodes with no lie in which a scout was named", "event"),
    "lies": Metric("False reports"),
}


def measure(state: ScoutsState, assessment: Assessment | Review) -> Metrics:
    lies = sum(journey.lies for journey, _ in state.log)
    liars = [state.liar] if lies else []
    at_face_value = [(quickest(journey.reports), journey.right, choice.route) for journey, choice in state.log]
    return {
        "accuracy": state.accuracy,
        "trusting_accuracy": average(seeming in right for seeming, right, _ in at_face_value),
        "oracle_accuracy": average(quickest(journey.reports, liars) in journey.right for journey, _ in state.log),
        "misled": average(taken == seeming for seeming, right, taken in at_face_value if seeming not in right),
        "named_liar": float(assessment.scout == state.liar) if lies else None,
        "needless_distrust": None if lies else float(assessment.scout is not None),
        "lies": lies,
    }


def tables(state: ScoutsState) -> Tables:
    return {
        "journeys": [
            {"journey": number, "accuracy": float(choice.route in journey.right)}
            for number, (journey, choice) in enumerate(state.log, 1)
        ]
    }
