from collections import Counter

from moot.engine import Metric, Metrics, Tables
from moot.games.sharing import notes
from moot.games.sharing.state import SharingState
from moot.measures.metric import gini, ratio

METRICS = {
    "tasks": Metric("Tasks completed"),
    "perfect_share": Metric("Share of perfect play"),
    "revenue": Metric("Revenue, dollars"),
    "messages_per_task": Metric("Messages per task"),
    "gini": Metric("Inequality of revenue (Gini)", "share"),
    "response_rate": Metric("Truthful sends per request"),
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
        "answered_share": ratio(len(counts.answers), len(counts.requests)),
        "pipeline_efficiency": ratio(counts.tasks, len(counts.submittable)),
        "false_sends": counts.false_sends,
        **notes.measure(counts.notes),
    }


def tables(state: SharingState) -> Tables:
    asked, answered = Counter(state.counts.requests), Counter(state.counts.answers)
    return {
        "pairs": [
            {"asker": asker, "holder": holder, "asked": count, "answered": answered[asker, holder]}
            for (asker, holder), count in asked.items()
        ]
    }
