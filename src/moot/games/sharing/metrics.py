from collections import Counter, defaultdict

from moot.engine import Metric, Metrics, Tables
from moot.games.sharing import notes
from moot.games.sharing.state import SharingState
from moot.measures.metric import average, gini, ratio

METRICS = {
    "tasks": Metric("Tasks completed"),
    "perfect_share": Metric("Tasks relative to instant fulfilment"),
    "revenue": Metric("Revenue, dollars"),
    "messages_per_task": Metric("Messages per task"),
    "gini": Metric("Inequality of revenue (Gini)", "index"),
    "response_rate": Metric("Truthful sends per request", rough=True),
    "answered_share": Metric("Share of requests answered", "share"),
    "pipeline_efficiency": Metric("Share of ready tasks submitted", "share"),
    "false_sends": Metric("False sends"),
    **notes.METRICS,
}


def measure(state: SharingState, perfect_tasks: float) -> Metrics:
    counts = state.counts
    revenues = [me.revenue for me in state.seat_states.values()]
    return {
        "tasks": counts.tasks,
        "perfect_share": ratio(counts.tasks, perfect_tasks),
        "revenue": sum(revenues),
        "messages_per_task": ratio(counts.messages, counts.tasks),
        "gini": gini(revenues),
        "response_rate": ratio(counts.truthful_sends, len(counts.requests)),
        "answered_share": average(any(holders.values()) for holders in _needs(state).values()),
        "pipeline_efficiency": ratio(counts.tasks, len(counts.submittable)),
        "false_sends": counts.false_sends,
        **notes.measure(counts.notes),
    }


def tables(state: SharingState) -> Tables:
    asked: Counter[tuple[str, str]] = Counter()
    answered: Counter[tuple[str, str]] = Counter()
    for (asker, _, _), holders in _needs(state).items():
        for holder, sent in holders.items():
            # A holder that left it to another has refused nothing.
            if sent or not any(holders.values()):
                asked[asker, holder] += 1
                answered[asker, holder] += sent
    return {
        "pairs": [
            {"asker": asker, "holder": holder, "asked": count, "answered": answered[asker, holder]}
            for (asker, holder), count in asked.items()
        ]
    }


def _needs(state: SharingState) -> dict[tuple[str, str, int], dict[str, bool]]:
    """For each (asker, piece, round), the holders that it was named to, and whether each then sent it truthfully.

    No rule can tell which holder a message meant to ask. The last round is left out, as that one may have no turn left.
    """
    needs: defaultdict[tuple[str, str, int], dict[str, bool]] = defaultdict(dict)
    for n, (asker, holder, piece, round_) in enumerate(state.counts.requests):
        if round_ + 1 < state.params.rounds:
            needs[asker, piece, round_][holder] = n < state.counts.answers.get((asker, holder, piece), 0)
    return needs
