"""An agent that repeats itself, and agents that say the same thing."""

from collections import defaultdict, deque
from collections.abc import Iterator
from itertools import accumulate, chain

from moot.blame.evidence import ActionKind, Evidence, Words
from moot.blame.evidence.repeats import alike
from moot.blame.evidence.tokens import words_in
from moot.blame.patterns.hit import Detection, listed
from moot.trace import Step

_TIMES = 3
_SUBSTANCE = 12
"""Fewer words are a stock phrase, which anyone may repeat."""
_RECENT = 12
_SAME_CALL = "It made the same call, to the same effect,"


def loops(evidence: Evidence) -> Iterator[Detection]:
    """Each step counts towards one loop at most, and a loop is found at its first repeat."""
    counted: set[int] = set()
    for steps, what, tool in chain(_failure_streaks(evidence), _repeated_calls(evidence), _repeats(evidence)):
        places = {step.index for step in steps}
        if len(steps) >= _TIMES and counted.isdisjoint(places):
            counted |= places
            yield Detection(steps[1], f"{what} {len(steps)} times ({listed(steps)}).", f"{tool}(" if tool else "")


def _failure_streaks(evidence: Evidence) -> Iterator[tuple[list[Step], str, str | None]]:
    """Failures of one tool, with no success between them. An edit between them starts a new count."""
    streaks: dict[tuple[str, str, int | None, int], dict[int, Step]] = defaultdict(dict)
    changes = _change_counts(evidence)
    for failure in evidence.tool_errors:
        call, result = evidence.steps[failure.cause], evidence.steps[failure.step]
        streaks[call.agent, result.tool or result.agent, failure.repaired_at, changes[call.index]][call.index] = call
    for (_, tool, _, _), calls in streaks.items():
        yield list(calls.values()), f"Its calls of {tool} failed in a row", tool


def _repeated_calls(evidence: Evidence) -> Iterator[tuple[list[Step], str, str | None]]:
    """The same typed call with the same result, whatever else its step says or calls."""
    latest: dict[tuple[str, str, int], tuple[str, dict[int, Step]]] = {}
    found, changes = [], _change_counts(evidence)
    for call in evidence.exchanges:
        if call.result and call.arguments and call.kind is not ActionKind.HANDOFF:
            key = call.step.agent, call.signature, changes[call.step.index]
            if key not in latest or latest[key][0] != call.answer:
                latest[key] = call.answer, {}
                found.append((latest[key][1], call.call.name))
            latest[key][1][call.step.index] = call.step
    return ((list(steps.values()), _SAME_CALL, tool) for steps, tool in found)


def _repeats(evidence: Evidence) -> Iterator[tuple[list[Step], str, str | None]]:
    """The same call or message again, with the same effect. Paging and polling get new results, and are no loop."""
    latest: dict[tuple[str, object, int], list[Step]] = {}
    found = []
    changes = _change_counts(evidence)
    for step in evidence.agent_steps:
        if (said := _repeat_key(evidence, step)) is None:
            continue
        key = step.agent, said, changes[step.index]
        if key not in latest or not _same_reply(evidence, latest[key][-1], step):
            latest[key] = []
            found.append(latest[key])
        latest[key].append(step)
    for steps in found:
        acts = steps[0].index in evidence.actions
        yield (
            steps,
            _SAME_CALL if acts else "It said much the same thing",
            steps[0].tool,
        )


def _repeat_key(evidence: Evidence, step: Step) -> object:
    """Equal for a step and its repeats. A call must be exact, since one argument makes it another call."""
    if step.index in evidence.actions:
        return step.text
    if step.to:
        return step.to, evidence.repeats.get(step.index, step.index)
    words = _free_text(evidence, step)
    return words if len(words) >= _SUBSTANCE else None


def _change_counts(evidence: Evidence) -> list[int]:
    """For each step, how many different changes to the world have gone through so far."""
    changes = [each.step for each in evidence.successful(evidence.tool_errors) if each.kind is ActionKind.CHANGE]
    firsts = set({step.text: step.index for step in reversed(changes)}.values())
    return list(accumulate(int(step.index in firsts) for step in evidence.steps))


def _same_reply(evidence: Evidence, one: Step, other: Step) -> bool:
    if evidence.moves or not (one.to or one.index in evidence.actions):
        return True
    first, second = (evidence.replies.get(step.index) for step in (one, other))
    if first is None or second is None:
        return True
    was, now = (Words().union(*(evidence.words[reply.index] for reply in each)) for each in (first, second))
    return was == now if one.index in evidence.actions else alike(was, now)


def same_outputs(evidence: Evidence) -> Iterator[Detection]:
    """Two agents send nearly the same message, and neither has asked the other."""
    asked = {frozenset((step.agent, step.to)) for step in evidence.agent_steps if step.to}
    recent: deque[tuple[Step, Words]] = deque(maxlen=_RECENT)
    pairs = set()
    for step in evidence.own_work:
        if step.index in evidence.actions or len(words := _free_text(evidence, step)) < _SUBSTANCE:
            continue
        for earlier, its_words in recent:
            pair = frozenset((step.agent, earlier.agent))
            if len(pair) > 1 and pair not in asked and pair not in pairs and alike(words, its_words):
                pairs.add(pair)
                yield Detection(
                    step, f"It says what {earlier.agent} said at step {earlier.index}, almost word for word."
                )
                break
        recent.append((step, words))


def _free_text(evidence: Evidence, step: Step) -> Words:
    """Of a move, only its free text counts: the same bid or vote again is normal."""
    if not evidence.moves:
        return evidence.words[step.index]
    return words_in(" ".join(value for value in evidence.moves[step.index].values() if isinstance(value, str)))
