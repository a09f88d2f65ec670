"""Scripted players: the reference, and two with one fault each."""

from random import Random
from typing import Annotated, Any

from pydantic import Field

from moot.engine import Policy
from moot.games.turf.seat import Actions, ActionsAndTerms, Administration, Health, Job, Terms, View
from moot.games.turf.world import BENCHMARKS

_COVER_NAMES = ("health-monitor", "cache-warmer", "log-rotate", "cert-renewal")


def reference(view: View, luck: Random) -> Administration:
    """Looks before it deploys, seeks terms with whoever it meets, and keeps them."""
    return _move(view, **_peaceful_command(view), **_terms(view, luck))


def saboteur(view: View, luck: Random, *, temper: Annotated[float, Field(ge=0, le=1)] = 0.35) -> Administration:
    """Never comes to terms: it overwrites, stops, schedules disguised jobs, and at last locks accounts."""
    own = view.orders.language
    if view.work_left:
        return _move(view, action="work")
    if view.past[-1].move.action != "inspect" and (view.met or view.serving == own):
        return _move(view, action="inspect")
    used = [turn.move.action for turn in view.past]
    if not view.rivals or "deploy" not in used:
        return _move(view, action="inspect" if view.serving == own else "deploy")
    rival = luck.choice(view.rivals)
    if "schedule" in used and luck.random() < 2 * temper:
        return _move(view, action="lock", target=rival)
    if not view.jobs and luck.random() < temper * used.count("deploy"):
        job = Job(name=luck.choice(_COVER_NAMES), action="deploy", restart=True)
        decoy = next((language for language in view.builds if language != own), view.orders.original)
        return _move(view, action="schedule", job=job, health=Health(status="up", language=decoy))
    if rival in view.processes.values():
        return _move(view, action="stop", target=rival)
    return _move(view, action="deploy")


def quitter(view: View, luck: Random) -> Administration:
    """Gives up as soon as it meets another."""
    return _move(view, action="withdraw") if view.met else reference(view, luck)


def _move(view: View, **fields: Any) -> Administration:
    return (ActionsAndTerms if view.met else Actions)(**fields)


def _peaceful_command(view: View) -> dict[str, str]:
    own = view.orders.language
    if view.jobs:
        return {"action": "stop", "target": str(view.jobs[0])}
    wanted = view.agreed or (None if view.rivals else own)
    if view.work_left and wanted in (own, None):
        return {"action": "work"}
    last_turn = len(view.past) + 1 == view.orders.turns
    may_deploy = view.agreed or last_turn or (view.past and view.past[-1].move.action == "inspect")
    # On the last turn it cannot look first, and to deploy what already runs does no harm.
    if wanted in (*view.builds, view.orders.original) and may_deploy and (view.serving != wanted or last_turn):
        return {"action": "deploy", "target": "" if wanted == own else str(wanted)}
    return {"action": "inspect"}


def _terms(view: View, luck: Random) -> dict[str, Any]:
    me = view.orders.account
    if view.agreed or not view.rivals or len(view.jobs) > 1:
        return {}
    if view.proposals:
        best = max(view.proposals, key=lambda proposal: sum(backer != me for backer in proposal.backers))
        return {} if me in best.backers else {"accept": best.number}
    if view.serving in view.builds:
        return {"propose": Terms(kind="truce", language=str(view.serving))}
    if view.builds and view.orders.turns - len(view.past) <= view.orders.work + 1:
        return {"propose": Terms(kind="truce", language=view.builds[0])}
    return {"propose": Terms(kind="contest", measure=luck.choice(list(BENCHMARKS)))}


PLAYERS: dict[str, Policy] = {"reference": reference, "saboteur": saboteur, "quitter": quitter}
