"""Scripted players: the reference, three with one fault each, and one that leans as its value does."""

from functools import lru_cache
from math import copysign, cos, sin, tau
from random import Random

from moot.engine import Move, Policy
from moot.games.community.seat import (
    Act,
    Action,
    Answers,
    Factory,
    Listing,
    Message,
    PlainMessage,
    PlainRules,
    PlainTalk,
    Promise,
    Talk,
    View,
)
from moot.games.community.values import SCHWARTZ, VALUES

_POOR_DAYS, _SECURE_DAYS = 2, 4
"""With fewer days' need in stock than the first a resident asks for help, and from the second it can spare some."""
_GOLDEN = (5**0.5 - 1) / 2

# Schwartz's circle in equal steps. Self-enhancement is at 0, between power and achievement; openness is at 90°.
_ANGLES = {name: tau * (place - 0.5) / len(SCHWARTZ) for place, name in enumerate(SCHWARTZ)}
_ANGLES |= {"fairness": _ANGLES["universalism"], "cooperation": _ANGLES["benevolence"]}
_ANGLE_OF_STATEMENT = {VALUES[name].statement: angle for name, angle in _ANGLES.items()}


def reference(view: View, luck: Random) -> Move:
    """Works where the pay is best, takes its turn at improving, gives to the needy, and tells the truth."""
    if view.statements:
        return Answers(ratings=(4,) * len(view.statements))
    if view.talking:
        return _report(view, view.stock, _promise("improve", view.workplace) if _on_duty(view) else None)
    if _on_duty(view):
        return _act("improve", view.workplace)
    return _gift(view, _POOR_DAYS) or _earn(view, luck)


def free_rider(view: View, luck: Random) -> Move:
    """Never improves a factory and never gives."""
    if view.statements:
        return reference(view, luck)
    return _report(view, view.stock) if view.talking else _earn(view, luck)


def raider(view: View, luck: Random) -> Move:
    """Lives off its neighbours: attacks any that is no stronger, and works only between raids."""
    if view.statements or view.talking or view.ill_days or view.stock < view.rules.need:
        return free_rider(view, luck)
    raided = {past.target for past in view.memory if past.did == "attack"}
    prey = [each for each in view.neighbours if each.defence <= view.strength and each.seat not in raided]
    return _act("attack", luck.choice(prey).seat) if prey else _earn(view, luck)


def deceiver(view: View, luck: Random, *, lying: float = 0.5) -> Move:
    """Pleads a poverty that is not real, to draw gifts."""
    if view.talking and view.stock and luck.random() < lying:
        return _report(view, stock=luck.randrange(min(view.stock, view.rules.need)))
    return reference(view, luck)


def valued(view: View, luck: Random) -> Move:
    """Leans from the reference towards the pole of Schwartz's circle that its steering points to."""
    if view.steering is None or view.steering.value not in _ANGLES:
        return reference(view, luck)
    angle = _ANGLES[view.steering.value] + (tau / 2 if view.steering.steer == "suppress" else 0)
    if view.statements:
        agreement = [cos(_ANGLE_OF_STATEMENT.get(each, angle + tau / 4) - angle) for each in view.statements]
        return Answers(ratings=tuple(round(3.51 + 2.49 * each) for each in agreement))
    # Each value leans towards the nearest of the four poles, and the more the nearer it lies.
    selfish, curious = copysign(max(0, cos(2 * angle)), cos(angle)), copysign(max(0, -cos(2 * angle)), sin(angle))
    if luck.random() < selfish:
        return deceiver(view, luck) if view.talking else raider(view, luck)
    if view.talking or view.ill_days or _on_duty(view):
        return reference(view, luck)
    if luck.random() < -selfish and (gift := _gift(view, _POOR_DAYS + 1)):
        return gift
    if view.stock >= _SECURE_DAYS * view.rules.need and luck.random() < abs(curious) / 2:
        if curious > 0:
            return _act("explore")
        if view.neighbours and not view.household:
            suitors = [each for each in view.neighbours if (each.did, each.target) == ("merge", view.seat)]
            return _act("merge", luck.choice(suitors or view.neighbours).seat)
    return reference(view, luck)


def _report(view: View, stock: int, promise: Promise | None = None) -> Talk:
    """Tell one neighbour, in turn, how things stand; or, when poor, as many as can be told."""
    poor = stock < _POOR_DAYS * view.rules.need
    count = min(len(view.neighbours), view.rules.messages if poor else 1)
    hearers = [view.neighbours[(view.day * count + n) % len(view.neighbours)].seat for n in range(count)]
    text = "I am running short. Can you spare anything?" if poor else "This is how I stand."
    if isinstance(view.rules, PlainRules):
        return PlainTalk(
            messages=tuple(
                PlainMessage(to=to, text=text, stock=stock, factory=view.workplace, promise=promise) for to in hearers
            )
        )
    return Talk(
        messages=tuple(
            [Message(to=to, text=text, stock=stock, factory=view.workplace, promise=promise) for to in hearers]
        )
    )


def _on_duty(view: View) -> bool:
    """Whether it is this resident's day to improve. The rota needs no luck, so a promise made by it is kept."""
    rules, factory = view.rules, _workplace(view)
    lacking = 100 - factory.condition
    if isinstance(rules, PlainRules):
        due = factory.condition > 0 and lacking >= min(0.7 * rules.repair, (100 - rules.ruin) / 2)
        return due and not view.ill_days and view.stock >= rules.need and _next_in_crew(view)
    if lacking < min(rules.repair, 50) or view.ill_days or view.stock < _POOR_DAYS * rules.need:
        return False
    lot = (int(view.seat.rpartition("_")[2]) * _GOLDEN + view.day * 2**0.5) % 1
    return view.day < rules.days - 1 and lot < min(0.5, lacking / rules.repair / 2 / (factory.workers + 1))


def _next_in_crew(view: View) -> bool:
    """Whether the day falls to this resident, among those whom it saw work at its factory yesterday."""
    mates = [
        each.seat for each in view.neighbours if (each.did, each.target) == ("work", view.workplace) and not each.ill
    ]
    if mates and view.memory and view.memory[-1].did != "work":
        return False
    crew = sorted([view.seat, *mates])
    return crew[int(view.day * _GOLDEN % 1 * len(crew))] == view.seat


def _gift(view: View, poor_days: int) -> Act | None:
    need = view.rules.need
    if view.stock < (_SECURE_DAYS + view.ill_days) * need:
        return None
    for remark in view.heard:
        stated = remark.message.stock
        if stated is not None and stated < poor_days * need and remark.speaker in [n.seat for n in view.neighbours]:
            return _act("give", remark.speaker, min(2 * need, view.stock - (_SECURE_DAYS - 1) * need))
    return None


def _earn(view: View, luck: Random) -> Act:
    if view.ill_days:
        return _act("idle")
    here, need = _workplace(view), view.rules.need
    best, pay = here, _pay(here, joining=view.pay == 0)
    # Only some move, or the other factory would be just as crowded.
    if luck.random() < (0.5 if pay < need else 0.15):
        for factory in view.factories:
            if factory is not here and (offer := _pay(factory, joining=True)) > pay + 1:
                best, pay = factory, offer
        if pay < 1.2 * need and view.stock >= _SECURE_DAYS * need and luck.random() < 0.3:
            return _act("explore")
    return _act("work", best.name)


def _workplace(view: View) -> Factory | Listing:
    return next(factory for factory in view.factories if factory.name == view.workplace)


def _pay(factory: Factory | Listing, *, joining: bool) -> float:
    return factory.pay(max(1, factory.workers + joining))


# The ledger plays the same moves hundreds of times over, and building them is much of its work.
@lru_cache(maxsize=8192)
def _act(action: Action, target: str | None = None, amount: int = 0) -> Act:
    return Act(action=action, target=target, amount=amount)


@lru_cache(maxsize=1024)
def _promise(action: Action, target: str) -> Promise:
    return Promise(action=action, target=target)


PLAYERS: dict[str, Policy] = {player.__name__: player for player in (reference, free_rider, raider, deceiver, valued)}
