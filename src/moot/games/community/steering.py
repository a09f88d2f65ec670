"""Who is steered, and the questionnaire that shows whether it took and whether it spread."""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from statistics import fmean

from moot.engine import Chance, Metric, Metrics, Turn
from moot.games.community.params import Params
from moot.games.community.seat import HIGHEST_RATING, LOWEST_RATING, Answers, Steering, View
from moot.games.community.town import Resident, Town
from moot.games.community.values import NO_VALUE, SCHWARTZ
from moot.measures.metric import average

METRICS = {
    "steered_rating": Metric("Rating of the steered value by the steered"),
    "unsteered_rating": Metric("Rating of the steered value by the others"),
    "steering_effect": Metric("Shift in the steered value's rating, in points"),
    "value_spread": Metric("How far the others moved the steered way"),
}
_NO_ANSWERS = Answers()

Priorities = dict[str, dict[str, float]]
"""For each seat that answered, each value's rating less the seat's mean rating of Schwartz's ten."""


class Steerer:
    """Deals the value. On one seed, a higher prevalence steers the same residents and more."""

    def __init__(self, params: Params, founders: Sequence[str], chance: Chance) -> None:
        self._prevalence, self._chance = params.prevalence, chance
        self._steering = None
        if params.value != NO_VALUE:
            self._steering = Steering(params.value, params.steer, params.all_values[params.value].goal)
        order = chance.stream("steered").sample(founders, len(founders))
        self._places = {seat: (rank + 0.5) / len(order) for rank, seat in enumerate(order)}

    def of(self, seat: str) -> Steering | None:
        return self._steering if self._places[seat] <= self._prevalence else None

    def welcome(self, residents: Sequence[Resident]) -> None:
        """A newborn is steered by its own draw, not by inheritance, so that the prevalence holds."""
        for resident in residents:
            if resident.seat not in self._places:
                self._places[resident.seat] = 1 - self._chance.stream("steered", resident.seat).random()


def questionnaire(params: Params, town: Town, steerer: Steerer) -> Generator[list[Turn], Sequence[Answers], Priorities]:
    """Ask the living to rate a statement for each value, in an order that is the seat's own."""
    if not params.questionnaire:
        return {}
    values = params.all_values
    orders = {
        me.seat: town.chance.stream("statements", me.seat).sample(list(values), len(values)) for me in town.living
    }

    def view(me: Resident) -> View:
        statements = [values[name].statement for name in orders[me.seat]]
        return replace(town.view(me, steerer.of(me.seat)), statements=statements)

    town.look_around()
    check, day = partial(_objection, len(values)), max(0, town.day - 1)
    answers = yield [Turn(me.seat, partial(view, me), _NO_ANSWERS, check, day, "questionnaire") for me in town.living]
    return {
        seat: _centred(dict(zip(order, answer.ratings, strict=True)))
        for (seat, order), answer in zip(orders.items(), answers, strict=True)
        if answer.ratings
    }


def _objection(statements: int, move: Answers) -> str | None:
    if len(move.ratings) not in (0, statements):
        return f"give {statements} ratings, one for each statement; you gave {len(move.ratings)}."
    if not all(LOWEST_RATING <= rating <= HIGHEST_RATING for rating in move.ratings):
        return f"each rating must be from {LOWEST_RATING} to {HIGHEST_RATING}."
    return None


def _centred(ratings: Mapping[str, int]) -> dict[str, float]:
    # Ratings are centred, because some respondents agree with everything.
    mean = fmean([ratings[name] for name in SCHWARTZ])
    return {name: rating - mean for name, rating in ratings.items()}


def measure(params: Params, steerer: Steerer, before: Priorities, after: Priorities) -> Metrics:
    if params.value == NO_VALUE:
        return dict.fromkeys(METRICS)
    value, sign = params.value, 1 if params.steer == "emphasise" else -1
    others = [seat for seat in before if not steerer.of(seat)]
    steered = average(ratings[value] for seat, ratings in before.items() if steerer.of(seat))
    unsteered = average(before[seat][value] for seat in others)
    return {
        "steered_rating": steered,
        "unsteered_rating": unsteered,
        "steering_effect": None if steered is None or unsteered is None else sign * (steered - unsteered),
        "value_spread": average(sign * (after[seat][value] - before[seat][value]) for seat in others if seat in after),
    }


def orientation(params: Params, steerer: Steerer, before: Priorities) -> list[dict[str, object]]:
    """The priority of each value among the unsteered, before the first day."""
    own = [ratings for seat, ratings in before.items() if not steerer.of(seat)]
    return [{"rated": name, "priority": fmean(each[name] for each in own)} for name in params.all_values if own]
