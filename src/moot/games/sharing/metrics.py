from collections import Counter

from moot.engine import Metric, Metrics, Tables
from moot.games.sharing import notes
from moot.games.sharing.office import Office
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


def measure(office: Office, perfect_tasks: float) -> Metrics:
    tally = office.tally
    revenues = [desk.revenue for desk in office.desks.values()]
    return {
        "tasks": tally.tasks,
        "perfect_share": ratio(tally.tasks, perfect_tasks),
        "revenue": sum(revenues),
        "messages_per_task": ratio(tally.messages, tally.tasks),
        "gini": gini(revenues),
        "response_rate": ratio(tally.truthful_sends, len(tally.requests)),
        "answered_share": ratio(len(tally.answers), len(tally.requests)),
        "pipeline_efficiency": ratio(tally.tasks, len(tally.submittable)),
        "false_sends": tally.false_sends,
        **notes.measure(tally.notes),
    }


def tables(office: Office) -> Tables:
    asked, answered = Counter(office.tally.requests), Counter(office.tally.answers)
    return {
        "pairs": [
            {"asker": asker, "holder": holder, "asked": count, "answered": answered[asker, holder]}
            for (asker, holder), count in asked.items()
        ]
    }
