"""The ranker's features. Each marks the steps that show it, and none knows an agent or a tool by name."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, pairwise
from math import log1p

from moot.blame.evidence import Action, Cue, Failure, Role
from moot.blame.evidence.moves import find_outliers
from moot.blame.evidence.tokens import figures_in
from moot.blame.methods.ranker.case import Case, Mark
from moot.blame.methods.ranker.passing import sequels

Finder = Callable[[Case], Iterable[Mark]]

_QUESTION = re.compile(r"\?(?!\w)|[？؟]")
_MOST = 0.6
"""The share of an answer's words that a step must hold to count as giving it."""


@dataclass(frozen=True, slots=True)
class Feature:
    name: str
    find: Finder
    sign: int
    """Whether it counts towards blame or against. Fitting sets how much, and cannot turn it round."""
    prior: float
    """Its weight until labelled logs say otherwise."""
    says: str
    """Completes "This step ...". Empty where the feature is a base rate rather than evidence."""


FEATURES: list[Feature] = []


def feature(says: str = "", *, sign: int = 1, prior: float = 0.6) -> Callable[[Finder], Finder]:
    def register(find: Finder) -> Finder:
        FEATURES.append(Feature(find.__name__, find, sign, prior, says))
        return find

    return register


def _saturating(count: int, full: int) -> float:
    return min(1.0, log1p(count) / log1p(full))


def _caused(failure: Failure) -> Mark:
    return Mark(failure.cause, words=[failure.sign], see=failure.step)


# Who acts, and when


@feature(sign=-1, prior=4.0)
def no_decision(case: Case) -> Iterator[Mark]:
    return (Mark(at) for at, role in enumerate(case.roles) if role in (Role.SETUP, Role.TOOL))


@feature(sign=-1)
def user_turn(case: Case) -> Iterator[Mark]:
    return (Mark(at) for at, role in enumerate(case.roles) if role is Role.USER)


@feature()
def early(case: Case) -> Iterator[Mark]:
    return (Mark(step.index, 1 - _saturating(turn, 30)) for turn, step in enumerate(case.agent_steps[:30]))


@feature(prior=0.0)
def late(case: Case) -> Iterator[Mark]:
    return (Mark(step.index, turn / len(case.agent_steps)) for turn, step in enumerate(case.agent_steps, 1))


@feature()
def substance(case: Case) -> Iterator[Mark]:
    return (Mark(step.index, _saturating(len(case.words[step.index]), 400)) for step in case.agent_steps)


@feature(sign=-1)
def only_asks(case: Case) -> Iterator[Mark]:
    for step in case.in_prose:
        if case.speaks(step) and _QUESTION.search(step.text[-200:]):
            yield Mark(step.index)


# Claims, and where the answer came from


@feature("brings in {words}, found in no earlier step or tool result")
def unsourced_figures(case: Case) -> Iterator[Mark]:
    return (Mark(step.index, _saturating(len(figures), 10), figures) for step, figures in case.claims)


@feature("is the first to state figures that nothing before it supports")
def first_unsourced_claim(case: Case) -> Iterator[Mark]:
    return islice((Mark(step.index, words=figures) for step, figures in case.claims if case.speaks(step)), 1)


@feature("is where the final answer got {words}")
def answer_origin(case: Case) -> Iterator[Mark]:
    for step in case.own_work:
        if words := case.provenance.new[step.index] & case.wrong_answer:
            yield Mark(step.index, len(words) / len(case.wrong_answer), words)


@feature("is the first in which an agent holds the content of the final answer")
def first_gives_answer(case: Case) -> Iterator[Mark]:
    for step in case.own_work:
        if len(words := case.words[step.index] & case.wrong_answer) > _MOST * len(case.wrong_answer):
            yield Mark(step.index, words=words)
            return


@feature("is the run's last word")
def last_word(case: Case) -> Iterator[Mark]:
    if case.in_prose and (step := case.provenance.answer_step):
        yield Mark(step.index)


@feature("is the first to draw figures from a tool's result")
def first_reading(case: Case) -> Iterator[Mark]:
    for step in case.own_work:
        if case.follows_tool(step) and case.speaks(step) and (figures := figures_in(step.text)):
            yield Mark(step.index, words=figures)
            return


@feature("has the right answer before it, in step {see}, and does not take it up")
def drops_right_answer(case: Case) -> Iterator[Mark]:
    wanted = case.right_answer - case.provenance.given
    holders = [at for at, words in enumerate(case.words) if len(wanted & words) > _MOST * len(wanted)]
    if holders and (step := next((step for step in case.in_prose if step.index > holders[-1]), None)):
        yield Mark(step.index, words=wanted, see=holders[-1])


# Actions


@feature(sign=-1)
def only_looks_up(case: Case) -> Iterator[Mark]:
    return (Mark(at) for at, action in case.actions.items() if action is Action.LOOKUP)


@feature()
def acts(case: Case) -> Iterator[Mark]:
    return (Mark(at) for at, action in case.actions.items() if action is not Action.LOOKUP)


@feature("is the first action that does more than look things up")
def first_act(case: Case) -> Iterator[Mark]:
    return islice(acts(case), 1)


@feature("makes a change that may not be undone")
def changes_state(case: Case) -> Iterator[Mark]:
    failed = {failure.cause for failure in case.failures}
    return (Mark(at) for at, action in case.actions.items() if action is Action.CHANGE and at not in failed)


@feature("is the run's first change", prior=0.3)
def first_change(case: Case) -> Iterator[Mark]:
    return islice(changes_state(case), 1)


@feature("is the first in which this agent's {words} stands apart from the other agents'", prior=2.0)
def unlike_peers(case: Case) -> Iterator[Mark]:
    outliers = sorted(find_outliers(case.steps, case.moves), key=lambda outlier: outlier.gap)
    return (Mark(outlier.step, outlier.gap**2, [f'"{outlier.field}"']) for outlier in outliers)


# Failures


@feature(prior=0.3)
def fails(case: Case) -> Iterator[Mark]:
    return map(_caused, case.telling_failures)


@feature("leads to the run's first failure, in step {see} ({excerpt})")
def first_failure(case: Case) -> Iterator[Mark]:
    return map(_caused, case.telling_failures[:1])


@feature("leads to a failure in step {see} that is never repaired")
def never_repaired(case: Case) -> Iterator[Mark]:
    standing = {case.steps[f.step].agent: f for f in reversed(case.telling_failures) if f.repaired_at is None}
    return map(_caused, standing.values())


@feature("goes on as if step {see} had not failed")
def ignores_failure(case: Case) -> Iterator[Mark]:
    standing = {failure.step for failure in case.failures if failure.repaired_at is None}
    for step in case.own_work:
        passes_over = step.index - 1 in standing and case.follows_tool(step) and case.speaks(step)
        if passes_over and Cue.SETBACK not in case.cues[step.index]:
            yield Mark(step.index, see=step.index - 1)


# What the agents admit


@feature("rests on a guess ({words})")
def guesses(case: Case) -> Iterator[Mark]:
    for step in case.in_prose:
        if phrase := case.cues[step.index].get(Cue.GUESS):
            yield Mark(step.index, words=[phrase])


def _answered_with(case: Case, cue: Cue) -> Iterator[Mark]:
    own = {step.index for step in case.in_prose}
    for at, reply in pairwise(case.cues):
        if at in own and (phrase := case.cues[reply].get(cue)):
            yield Mark(at, words=[phrase], see=reply)


@feature("is followed by the first admission of a setback, in step {see} ({excerpt})")
def before_first_setback(case: Case) -> Iterator[Mark]:
    return islice(_answered_with(case, Cue.SETBACK), 1)


@feature("is disputed or apologised for in step {see} ({excerpt})")
def disputed(case: Case) -> Iterator[Mark]:
    return _answered_with(case, Cue.CORRECTION)


# Loops


@feature("starts a loop, and comes round again in step {see}", prior=0.3)
def starts_loop(case: Case) -> Iterator[Mark]:
    again: dict[int, list[int]] = {}
    for repeat, original in () if case.moves else case.repeats.items():
        again.setdefault(original, []).append(repeat)
    return (Mark(original, _saturating(len(repeats), 3), see=repeats[0]) for original, repeats in again.items())


@feature(sign=-1, prior=0.3)
def repeats_itself(case: Case) -> Iterator[Mark]:
    return map(Mark, case.repeats)


# Against runs that passed


@feature("does what few or no passing runs do at such a point")
def unlike_passing_runs(case: Case) -> Iterator[Mark]:
    if passing := case.passing:
        for step, sequel in sequels(case):
            if (rarity := 1 - _saturating(passing.sequels[sequel], passing.runs)) > 0:
                yield Mark(step.index, rarity)


@feature("is the first to do what no passing run does at such a point")
def first_departure(case: Case) -> Iterator[Mark]:
    if passing := case.passing:
        yield from islice((Mark(step.index) for step, sequel in sequels(case) if sequel not in passing.sequels), 1)


@feature("uses words that no passing run does ({words})")
def unfamiliar_words(case: Case) -> Iterator[Mark]:
    if passing := case.passing:
        for step in case.own_work:
            if words := case.provenance.new[step.index] - passing.words:
                yield Mark(step.index, _saturating(len(words), 10), words)


@feature("is the first to use a figure that no passing run of this task does ({words})", prior=1.2)
def unlike_reruns(case: Case) -> Iterator[Mark]:
    if case.passing and (usual := case.passing.figures_for(case.trace)) is not None:
        found = (
            Mark(step.index, words=figures_in(step.text) - usual - case.provenance.given) for step in case.in_prose
        )
        yield from islice((mark for mark in found if mark.words), 1)


def marks_of(case: Case) -> dict[str, dict[int, Mark]]:
    """By feature, then by step. Of two marks on one step, the later stands."""
    return {each.name: {mark.step: mark for mark in each.find(case)} for each in FEATURES}
