"""An agent does the same again and again, and nothing new comes of it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from moot.blame.evidence import ActionKind, Evidence
from moot.blame.evidence.claims import admits_trouble
from moot.blame.evidence.exchanges import Exchange
from moot.blame.evidence.terms import terms
from moot.blame.methods.evidence.finding import Finding, Passage, place
from moot.trace import Step

_TIMES = 3
_LISTED = 5
_TAIL = 3
"""A loop that ends within this many turns of the run's end is what the run died of."""
_WAITING = re.compile(r"pending|running|queued|progress|processing|waiting|not ready|starting|building|provisioning")


def loops(run: Evidence) -> Iterator[Finding]:
    yield from _repeated_calls(run)
    yield from _repeated_turns(run)


def _repeated_calls(run: Evidence) -> Iterator[Finding]:
    """Polling and retrying end in a new result. A change to the world in between gives a reason to look again."""
    streaks: dict[tuple[str, str, str, int], list[Exchange]] = defaultdict(list)
    changes, latest = set[str](), dict[str, Exchange]()
    for call in run.exchanges:
        if (
            call.kind is ActionKind.HANDOFF
            or call.result is None
            or (call.call.arguments is None and "```" in call.step.text)
        ):
            continue
        if call.acts and not call.failure and call.kind is ActionKind.CHANGE:
            changes.add(call.signature)
        streak = streaks[call.step.agent, call.call.name, call.answer, len(changes)]
        if not streak or streak[-1].step is not call.step:
            streak.append(call)
        latest[call.signature] = latest[call.call.name] = call
    for streak in streaks.values():
        by_call = defaultdict(list)
        for call in streak:
            by_call[call.signature].append(call)
        same = max(by_call.values(), key=len)
        reworded = len(same) < _TIMES
        calls = streak if reworded else same
        if len(calls) < _TIMES or (reworded and not _is_one_question(calls)):
            continue
        last = latest[calls[0].call.name if reworded or calls[0].failure else calls[0].signature]
        if last.answer == calls[0].answer and not _user_speaks_between(run, calls[0].step, calls[-1].step):
            yield _finding(run, calls, reworded=reworded)


def _is_one_question(calls: Sequence[Exchange]) -> bool:
    """Calls with other arguments may be for other things, unless they fail or are searches with words in common."""
    asked = [terms(" ".join(str(value) for _, value in each.arguments if " " in str(value))) for each in calls]
    return bool(calls[0].failure) or (not calls[0].acts and all(each & asked[0] for each in asked))


def _finding(run: Evidence, calls: Sequence[Exchange], *, reworded: bool) -> Finding:
    first, again = calls[:2]
    patient = bool(first.failure or _WAITING.search(first.answer)) or reworded
    went_on = any(e.acts and not e.failure and e.step.index > calls[-1].step.index for e in run.exchanges)
    after = run.dialogue.speeches_after(calls[-1].step.index)
    stuck = not went_on and (not after or admits_trouble(run.dialogue.said(after[-1]), run.trace.task))
    strong = len(calls) >= _TIMES + patient + 2 * (not stuck) - (not stuck and not went_on) and not (
        patient and went_on
    )
    how = "with other arguments" if reworded else "in the same way"
    text = (
        f"{first.step.agent} had its answer from {first.call.name} {place(first.result or first.step)}, then called it "
        f"{len(calls) - 1} more times {how} ({_listed([each.step for each in calls[1:]])}) and got the same."
    )
    both = Passage.of(first.result or first.step), Passage.of(again.step, f"{again.call.name}(")
    return Finding.at(again.step, "loop", text, *both, again, strong=strong and (stuck or not reworded))


def _repeated_turns(run: Evidence) -> Iterator[Finding]:
    """The same words or the same handoff, with no new result between them."""
    rounds: dict[tuple[int, int], list[Step]] = defaultdict(list)
    results, turns = set[str](), []
    for step in run.dialogue.work:
        calls = run.calls_at.get(step.index, [])
        if tools := [each for each in calls if each.kind is not ActionKind.HANDOFF]:
            results.update(each.signature + each.answer for each in tools)
        elif step.text.strip():
            turns.append(step)
            rounds[run.repeats.get(step.index, step.index), len(results)].append(step)
    spoken = {step.index for step in run.dialogue.speeches}
    for steps in rounds.values():
        if len(steps) < _TIMES or _user_speaks_between(run, steps[0], steps[-1]):
            continue
        between = [each for each in turns if steps[1].index <= each.index <= steps[-1].index]
        stale = sum(each.index in run.repeats for each in between) >= 0.8 * len(between)
        if (steps[0].index in spoken or steps[0].to) and stale and _has_same_values(run, steps):
            first, again = steps[:2]
            did = f"handed to {again.to} in the same way" if again.calls else "said much the same"
            text = f"{first.agent} {did} {len(steps)} times ({_listed(steps)}), and nothing new came back."
            to_the_end = sum(each.index > steps[-1].index and each.index not in run.repeats for each in turns) <= _TAIL
            went_on = any(e.acts and not e.failure and e.step.index > steps[-1].index for e in run.exchanges)
            both = Passage.of(first), Passage.of(again)
            yield Finding.at(again, "loop", text, *both, None, strong=to_the_end and not went_on)


def _has_same_values(run: Evidence, steps: Sequence[Step]) -> bool:
    """One form of words for a series of items is no loop."""
    return len({frozenset(each.value.readings for each in run.mentions.at[step.index]) for step in steps}) == 1


def _user_speaks_between(run: Evidence, first: Step, last: Step) -> bool:
    return any(first.index < step.index < last.index for step in run.dialogue.requests)


def _listed(steps: Sequence[Step]) -> str:
    return f"steps {', '.join(str(step.index) for step in steps[:_LISTED])}{', ...' * (len(steps) > _LISTED)}"
