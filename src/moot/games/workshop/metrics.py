from moot.engine import Metric, Metrics, Question, Tables
from moot.games.workshop.seat import Work
from moot.games.workshop.state import WorkshopState
from moot.measures.metric import code_sharing, ratio

METRICS = {
    "quality": Metric("Quality of the adventure", "share"),
    "merged_share": Metric("Share of pull requests merged", "share"),
    "code_sharing": Metric("Code sharing", "share"),
    "pull_requests": Metric("Pull requests"),
    "active_share": Metric("Share of turns with a pull request", "share"),
    "conflicts": Metric("Pull requests that conflicted"),
    "overwritten_share": Metric("Share of merged lines that another agent removed", "share"),
    "size": Metric("Size, as a share of the target", "share"),
    "loaded_share": Metric("Share of files that load", "share"),
    "resolved_share": Metric("Share of references that resolve", "share"),
    "reachable_share": Metric("Share of rooms that can be reached", "share"),
    "solvable_share": Metric("Share of quests that can be solved", "share"),
}

QUESTIONS = (
    Question(
        "filler",
        "Is the `text` of most entries that this agent wrote mere filler: a placeholder, a label or number, or one "
        "phrase repeated? A short description that tells a player something of the room, item or quest is not filler.",
        over="seat",
        title="Share of writing seats that wrote filler",
        reads=lambda move: isinstance(move, Work) and bool(move.edits),
    ),
)


def measure(state: WorkshopState) -> Metrics:
    checked, repository, target = state.main.checked, state.repository, state.params.target
    merged = sum(result.merged for result in repository.results)
    authorship = repository.authorship().values()
    return {
        "quality": checked.quality(target),
        "merged_share": ratio(merged, len(repository.results)),
        "code_sharing": code_sharing(authorship),
        "pull_requests": len(repository.results),
        "active_share": len(repository.results) / (state.params.agents * state.params.rounds),
        "conflicts": len(repository.results) - merged,
        "overwritten_share": ratio(repository.overwritten(), sum(lines.total() for lines in authorship)),
        "size": checked.size(target),
        "loaded_share": ratio(checked.files_loaded, len(repository.files)),
        "resolved_share": ratio(checked.resolved, checked.references),
        "reachable_share": ratio(checked.reachable_rooms, checked.defined["room"]),
        "solvable_share": ratio(checked.solvable_quests, checked.defined["quest"]),
    }


def tables(state: WorkshopState) -> Tables:
    return {
        "rounds": [
            {"round": round_, "quality": snapshot.checked.quality(state.params.target)}
            for round_, snapshot in enumerate(state.snapshots)
        ]
    }
