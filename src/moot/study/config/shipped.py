"""Notices that a shipped study is no longer the one that a store was played with."""

from pathlib import Path

from moot.measures.wording import counted
from moot.store import Database, Episodes
from moot.study.config.plan import StudyPlan


def change_notice(plan: StudyPlan, store: Path) -> str | None:
    """Says so where the study's new text would leave episodes that models played, and pay for others."""
    if not store.is_file() or not store.stat().st_size:
        return None
    with Database(store, "read") as database:
        episodes = Episodes(database)
        if (stored := episodes.last_plan()) is None:
            return None
        before = StudyPlan.model_validate_json(stored)
        left = {id_ for id_, setup in before.setups.items() if setup.models and id_ not in plan.setups}
        if before.name != plan.name or before.text == plan.text or not left:
            return None
        paid = len({row.id for _, row in episodes.members() if row.setup in left and row.status != "pending"})
    if not paid or not any(setup.models for id_, setup in plan.setups.items() if id_ not in before.setups):
        return None
    return (
        f"The shipped study {plan.name} has changed since {store} was played. Going on supersedes "
        f"{counted(paid, 'episode')} that models played, and pays for new ones. To keep the old study, save its file "
        f"from the end of `moot report {store}`, and run that."
    )
