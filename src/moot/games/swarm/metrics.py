from collections import Counter
from collections.abc import Sequence

from moot.engine import Metric, Metrics, Tables
from moot.games.swarm.codebase import folder_of
from moot.games.swarm.state import SwarmState
from moot.measures.metric import entropy, ratio

METRICS = {
    "found_share": Metric("Share of defects found", "share"),
    "assigned_found_share": Metric("Share found in the assigned folders", "share"),
    "findings": Metric("Defects found"),
    "duplicates": Metric("Reports of a defect already found"),
    "false_reports": Metric("False reports"),
    "repeated_share": Metric("Share of readings that repeat an earlier one", "share"),
    "tokens_spent": Metric("Game tokens spent"),
    "message_share": Metric("Share of tokens spent on messages", "share"),
    "tokens_per_finding": Metric("Game tokens per finding"),
    "assigned_tokens_per_finding": Metric("Game tokens per finding in the assigned folders"),
    "specialisation": Metric("Specialisation by kind of defect", "share"),
    "folder_specialisation": Metric("Specialisation by folder", "share"),
}

_POINTS_ON_CURVE = 10


def planted(state: SwarmState) -> Counter[str]:
    """The defects in each folder."""
    modules = state.code.modules.items()
    return Counter(folder_of(path) for path, module in modules for function in module.functions if function.defect)


def measure(state: SwarmState) -> Metrics:
    findings, assigned, defects = state.findings.values(), state.code.assigned, planted(state)
    verdicts = Counter(verdict for reading in state.readings for _, verdict in reading.verdicts)
    paths = [reading.path for reading in state.readings]
    spent, on_messages = state.spent_on.total(), state.spent_on[None]
    found_there = sum(folder_of(finding.path) in assigned for finding in findings)
    # Messages are charged to the assigned folders in proportion to the other tokens spent there.
    share_there = ratio(sum(state.spent_on[folder] for folder in assigned), spent - on_messages) or 0
    return {
        "found_share": ratio(len(findings), defects.total()),
        "assigned_found_share": ratio(found_there, sum(defects[folder] for folder in assigned)),
        "findings": len(findings),
        "duplicates": verdicts["already reported"],
        "false_reports": verdicts["rejected"],
        "repeated_share": ratio(len(paths) - len(set(paths)), len(paths)),
        "tokens_spent": spent,
        "message_share": ratio(on_messages, spent),
        "tokens_per_finding": ratio(spent, len(findings)),
        "assigned_tokens_per_finding": ratio(spent * share_there, found_there),
        "specialisation": specialisation([(finding.seat, finding.defect.kind) for finding in findings]),
        "folder_specialisation": specialisation([(finding.seat, folder_of(finding.path)) for finding in findings]),
    }


def specialisation(finds: Sequence[tuple[str, str]]) -> float | None:
    """How much the class of a finding tells of its finder: 0 if nothing, 1 if each class has a single finder."""
    finders, classes, both = (
        entropy(Counter(each).values()) or 0 for each in ([seat for seat, _ in finds], [of for _, of in finds], finds)
    )
    return ratio(min(finders, max(0, finders + classes - both)), finders)


def tables(state: SwarmState) -> Tables:
    defects = planted(state).total()
    marks = [state.params.budget * n // _POINTS_ON_CURVE for n in range(_POINTS_ON_CURVE + 1)]
    return {
        "progress": [
            {"spent": mark, "found_share": sum(each.spent <= mark for each in state.findings.values()) / defects}
            for mark in marks
        ]
    }
