"""Finds, before any call, settings that would not be sent and conditions that would send the same."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from moot.errors import InputError
from moot.models import ModelConfig
from moot.monitor import monitor
from moot.players import PlayerSpec
from moot.store import Database
from moot.study.config.plan import Condition, Setup, StudyPlan, digest


def check_requests(plan: StudyPlan, database: Database | None) -> None:
    """What the store has paid for already is only warned of, so that an older study still resumes."""
    if not any(
        player.model and player.model_settings for setup in plan.setups.values() for player in setup.seating.players
    ):
        return
    from moot.models.preview import objection

    begun, unfinished = _progress(plan, database)
    problems: dict[str, bool] = defaultdict(bool)
    for id_, setup in plan.setups.items():
        for player in (player for player in setup.seating.players if player.model):
            if problem := objection(player.use, _config(plan, player), player.model_settings):
                problems[problem] |= id_ not in begun
    for first, second in _alike(plan):
        problem = f"The conditions '{first.label}' and '{second.label}' send the same requests. Leave one out."
        problems[problem] |= bool({first.setup, second.setup} & unfinished)
    if refused := [problem for problem, refuses in problems.items() if refuses]:
        raise InputError(f"{plan.name}: {refused[0]}")
    for problem in list(problems)[:10]:
        monitor().notify(f"This study was begun with settings that are now refused. {problem}")


def varied_settings(setups: Mapping[str, Setup]) -> dict[str, set[str]]:
    """For each model, the settings in which its players differ."""
    players: dict[str, list[Mapping[str, Any]]] = defaultdict(list)
    for player in (player for setup in setups.values() for player in setup.seating.players if player.model):
        players[player.use].append(player.model_settings)
    return {
        model: {name for each in others for name in (*first, *each) if first.get(name) != each.get(name)}
        for model, (first, *others) in players.items()
    }


def _config(plan: StudyPlan, player: PlayerSpec) -> ModelConfig:
    return plan.models.get(player.use, ModelConfig())


def _progress(plan: StudyPlan, database: Database | None) -> tuple[set[str], set[str]]:
    """The set-ups that the store has paid for a call of, and those of which the plan has episodes left."""
    if database is None:
        return set(), set(plan.setups)
    sql = "SELECT DISTINCT setup FROM episodes WHERE status = 'complete' OR id IN (SELECT subject FROM calls)"
    begun = {setup for (setup,) in database.query(sql)}
    complete = {id_ for (id_,) in database.query("SELECT id FROM episodes WHERE status = 'complete'")}
    return begun, {row.setup for _, row in plan.members() if row.setup not in begun or row.id not in complete}


def _alike(plan: StudyPlan) -> Iterator[tuple[Condition, Condition]]:
    from moot.models.preview import preview

    def as_sent(player: PlayerSpec) -> str:
        try:
            seen = preview(player.use, _config(plan, player), player.model_settings) if player.model else None
        except InputError:
            seen = None
        return digest(player.use, seen.request, player.settings.get("persona")) if seen else player.model_dump_json()

    firsts: dict[str, Condition] = {}
    for condition in plan.conditions:
        setup = plan.setups[condition.setup]
        shares: dict[str, float] = defaultdict(float)
        for player, share in setup.seating.shares:
            shares[as_sent(player)] += share
        seats = {seat: sent for seat, each in setup.seating.seats.items() if shares != {(sent := as_sent(each)): 1}}
        first = firsts.setdefault(digest(setup.game, setup.params, setup.prompts, shares, seats), condition)
        # Conditions with one set-up share their episodes, which is as it should be.
        if first.setup != condition.setup:
            yield first, condition
