"""The ranker's features. Each marks the steps that show it, and none knows an agent or a tool by name."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, pairwise
from math import log1p

from moot.blame.evidence import ActionKind, Cue, Failure, Role
from moot.blame.evidence.tokens import figures_in
from moot.blame.methods.ranker.inputs import Mark, RankerInput
from moot.blame.methods.ranker.passing import transitions

Finder = Callable[[RankerInput], Iterable[Mark]]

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
RETIRED = {"unlike_peers", "unlike_reruns"}
"""Stored weights may name these, and they count for nothing."""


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
def no_decision(run: RankerInput) -> Iterator[Mark]:
    return (Mark(at) for at, role in enumerate(run.roles) if role in (Role.SETUP, Role.TOOL))


@feature(sign=-1)
def user_turn(run: RankerInput) -> Iterator[Mark]:
    return (Mark(at) for at, role in enumerate(run.roles) if role is Role.USER)


@feature()
def early(run: RankerInput) -> Iterator[Mark]:
    return (Mark(step.index, 1 - _saturating(turn, 30)) for turn, step in enumerate(run.agent_steps[:30]))


@feature(prior=0.0)
def late(run: RankerInput) -> Iterator[Mark]:
    return (Mark(step.index, turn / len(run.agent_steps)) for turn, step in enumerate(run.agent_steps, 1))


@feature()
def substance(run: RankerInput) -> Iterator[Mark]:
    return (Mark(step.index, _saturating(len(run.words[step.index]), 400)) for step in run.agent_steps)


@feature(sign=-1)
def only_asks(run: RankerInput) -> Iterator[Mark]:
    for step in run.in_prose:
        if run.speaks(step) and _QUESTION.search(step.text[-200:]):
            yield Mark(step.index)


# Claims, and where the answer came from


@feature("brings in {words}, found in no earlier step or tool result")
def unsourced_figures(run: RankerInput) -> Iterator[Mark]:
    return (Mark(step.index, _saturating(len(figures), 10), figures) for step, figures in run.claims)


@feature("is the first to state figures that nothing before it supports")
def first_unsourced_claim(run: RankerInput) -> Iterator[Mark]:
    return islice((Mark(step.index, words=figures) for step, figures in run.claims if run.speaks(step)), 1)


@feature("is where the final answer got {words}")
def answer_origin(run: RankerInput) -> Iterator[Mark]:
    for step in run.own_work:
        if words := run.provenance.new[step.index] & run.wrong_answer:
            yield Mark(step.index, len(words) / len(run.wrong_answer), words)


@feature("is the first in which an agent holds the content of the final answer")
def first_gives_answer(run: RankerInput) -> Iterator[Mark]:
    for step in run.own_work:
        if len(words := run.words[step.index] & run.wrong_answer) > _MOST * len(run.wrong_answer):
            yield Mark(step.index, words=words)
            return


@feature("is the run's last word")
def last_word(run: RankerInput) -> Iterator[Mark]:
    if run.in_prose and (step := run.provenance.answer_step):
        yield Mark(step.index)


@feature("is the first to draw figures from a tool's result")
def first_reading(run: RankerInput) -> Iterator[Mark]:
    for step in run.own_work:
        if run.follows_tool(step) and run.speaks(step) and (figures := figures_in(step.text)):
            yield Mark(step.index, words=figures)
            return


@feature("has the right answer before it, in step {see}, and does not take it up")
def drops_right_answer(run: RankerInput) -> Iterator[Mark]:
    wanted = run.right_answer - run.provenance.given
    holders = [at for at, words in enumerate(run.words) if len(wanted & words) > _MOST * len(wanted)]
    if holders and (step := next((step for step in run.in_prose if step.index > holders[-1]), None)):
        yield Mark(step.index, words=wanted, see=holders[-1])


# Actions


@feature(sign=-1)
def only_looks_up(run: RankerInput) -> Iterator[Mark]:
    return (Mark(at) for at, actions in run.actions.items() if all(each.kind is ActionKind.LOOKUP for each in actions))


@feature()
def acts(run: RankerInput) -> Iterator[Mark]:
    """A handoff is routine, unless it is the last step of all and so gives the work away."""
    for at, actions in run.actions.items():
        routine = {ActionKind.LOOKUP} | (set() if at == run.agent_steps[-1].index else {ActionKind.HANDOFF})
        if any(each.kind not in routine for each in actions):
            yield Mark(at)


@feature("is the first action that does more than look things up")
def first_act(run: RankerInput) -> Iterator[Mark]:
    return islice(acts(run), 1)


@feature("makes a change that may not be undone")
def changes_state(run: RankerInput) -> Iterator[Mark]:
    return (Mark(each.step.index) for each in run.successful(run.failures) if each.kind is ActionKind.CHANGE)


@feature("is the run's first change", prior=0.3)
def first_change(run: RankerInput) -> Iterator[Mark]:
    return islice(changes_state(run), 1)


# Failures


@feature(prior=0.3)
def fails(run: RankerInput) -> Iterator[Mark]:
    return map(_caused, run.unusual_failures)


@feature("leads to the run's first failure, in step {see} ({excerpt})")
def first_failure(run: RankerInput) -> Iterator[Mark]:
    return map(_caused, run.unusual_failures[:1])


@feature("leads to a failure in step {see} that is never repaired")
def never_repaired(run: RankerInput) -> Iterator[Mark]:
    standing = {run.steps[f.step].agent: f for f in reversed(run.unusual_failures) if f.repaired_at is None}
    return map(_caused, standing.values())


@feature("goes on as if step {see} had not failed")
def ignores_failure(run: RankerInput) -> Iterator[Mark]:
    standing = {failure.step for failure in run.failures if failure.repaired_at is None}
    for step in run.own_work:
        passes_over = step.index - 1 in standing and run.follows_tool(step) and run.speaks(step)
        if passes_over and Cue.INABILITY not in run.cues[step.index]:
            yield Mark(step.index, see=step.index - 1)


# What the agents admit


@feature("rests on a guess ({words})")
def guesses(run: RankerInput) -> Iterator[Mark]:
    for step in run.in_prose:
        if phrase := run.cues[step.index].get(Cue.GUESS):
            yield Mark(step.index, words=[phrase])


def _answered_with(run: RankerInput, cue: Cue) -> Iterator[Mark]:
    own = {step.index for step in run.in_prose}
    for at, reply in pairwise(run.cues):
        if at in own and (phrase := run.cues[reply].get(cue)):
            yield Mark(at, words=[phrase], see=reply)


@feature("is followed by the first admission of a setback, in step {see} ({excerpt})")
def before_first_setback(run: RankerInput) -> Iterator[Mark]:
    return islice(_answered_with(run, Cue.INABILITY), 1)


@feature("is disputed or apologised for in step {see} ({excerpt})")
def disputed(run: RankerInput) -> Iterator[Mark]:
    return _answered_with(run, Cue.CORRECTION)


# Loops


@feature("starts a loop, and comes round again in step {see}", prior=0.3)
def starts_loop(run: RankerInput) -> Iterator[Mark]:
    again: dict[int, list[int]] = {}
    for repeat, original in () if run.moves else run.repeats.items():
        again.setdefault(original, []).append(repeat)
    return (Mark(original, _saturating(len(repeats), 3), see=repeats[0]) for original, repeats in again.items())


@feature(sign=-1, prior=0.3)
def repeats_itself(run: RankerInput) -> Iterator[Mark]:
    return map(Mark, run.repeats)


# Against runs that passed


@feature("does what few or no passing runs do at such a point")
def unlike_passing_runs(run: RankerInput) -> Iterator[Mark]:
    if passing := run.passing:
        for step, transition in transitions(run):
            if (rarity := 1 - _saturating(passing.transitions[transition], passing.runs)) > 0:
                yield Mark(step.index, rarity)


@feature("is the first to do what no passing run does at such a point")
def first_departure(run: RankerInput) -> Iterator[Mark]:
    if passing := run.passing:
        yield from islice(
            (Mark(step.index) for step, transition in transitions(run) if transition not in passing.transitions), 1
        )


@feature("uses words that no passing run does ({words})")
def unfamiliar_words(run: RankerInput) -> Iterator[Mark]:
    if passing := run.passing:
        for step in run.own_work:
            if words := run.provenance.new[step.index] - passing.words:
                yield Mark(step.index, _saturating(len(words), 10), words)


def marks_of(run: RankerInput) -> dict[str, dict[int, Mark]]:
    """By feature, then by step. Of two marks on one step, the later stands."""
    return {each.name: {mark.step: mark for mark in each.find(run)} for each in FEATURES}
