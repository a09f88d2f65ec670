"""An agent that goes round in circles, and agents that say the same thing."""

from collections import defaultdict, deque
from collections.abc import Iterator
from itertools import chain

from moot.blame.evidence import Action, Evidence, Words
from moot.blame.evidence.repeats import alike
from moot.blame.evidence.tokens import words_in
from moot.blame.patterns.hit import Sign, listed
from moot.trace import Step

_TIMES = 3
_SUBSTANCE = 12
"""Fewer words are a stock phrase, which anyone may repeat."""
_RECENT = 12


def loops(evidence: Evidence) -> Iterator[Sign]:
    """Each step counts towards one loop at most."""
    counted: set[int] = set()
    for steps, what in chain(_floods(evidence), _circles(evidence)):
        places = {step.index for step in steps}
        if len(steps) >= _TIMES and counted.isdisjoint(places):
            counted |= places
            yield Sign(steps[_TIMES - 1], f"{what} {len(steps)} times ({listed(steps)}).", _call_of(steps[0]))


def _floods(evidence: Evidence) -> Iterator[tuple[list[Step], str]]:
    """Failures of one tool, with no success between them. A test that fails while the code is being edited is work."""
    streaks: dict[tuple[str, str, int | None, int], list[Step]] = defaultdict(list)
    edition = _editions(evidence)
    for failure in evidence.tool_errors:
        call, result = evidence.steps[failure.cause], evidence.steps[failure.step]
        streaks[call.agent, result.tool or result.agent, failure.repaired_at, edition[call.index]].append(call)
    for (_, tool, _, _), calls in streaks.items():
        yield calls, f"Its calls of {tool} failed in a row"


def _circles(evidence: Evidence) -> Iterator[tuple[list[Step], str]]:
    """The same call or message again, with the same effect. Paging and polling get new results, and are no loop."""
    latest: dict[tuple[str, object, int], list[Step]] = {}
    found = []
    edition = _editions(evidence)
    for step in evidence.agent_steps:
        if (gist := _gist(evidence, step)) is None:
            continue
        key = step.agent, gist, edition[step.index]
        if key not in latest or not _same_reply(evidence, latest[key][-1], step):
            latest[key] = []
            found.append(latest[key])
        latest[key].append(step)
    for steps in found:
        acts = steps[0].index in evidence.actions
        yield steps, "It made the same call, to the same effect," if acts else "It said much the same thing"


def _gist(evidence: Evidence, step: Step) -> object:
    """Equal for a step and its repeats. A call must be exact, since one argument makes it another call."""
    if step.index in evidence.actions:
        return step.text
    if step.to:
        return step.to, evidence.repeats.get(step.index, step.index)
    words = _speech(evidence, step)
    return words if len(words) >= _SUBSTANCE else None


def _editions(evidence: Evidence) -> list[int]:
    """For each step, how many different changes to the world have gone through so far."""
    failed = {failure.cause for failure in evidence.tool_errors}
    changes: set[str] = set()
    editions = []
    for step in evidence.steps:
        if evidence.actions.get(step.index) is Action.CHANGE and step.index not in failed:
            changes.add(step.text)
        editions.append(len(changes))
    return editions


def _same_reply(evidence: Evidence, one: Step, other: Step) -> bool:
    if evidence.moves or not (one.to or one.index in evidence.actions):
        return True
    first, second = (evidence.replies.get(step.index) for step in (one, other))
    if first is None or second is None:
        return True
    was, now = evidence.words[first], evidence.words[second]
    return was == now if one.index in evidence.actions else alike(was, now)


def same_outputs(evidence: Evidence) -> Iterator[Sign]:
    """One agent's message in another's mouth. To pass on the answer of an agent that one has asked is not that."""
    asked = {frozenset((step.agent, step.to)) for step in evidence.agent_steps if step.to}
    recent: deque[tuple[Step, Words]] = deque(maxlen=_RECENT)
    pairs = set()
    for step in evidence.own_work:
        if step.index in evidence.actions or len(words := _speech(evidence, step)) < _SUBSTANCE:
            continue
        for earlier, its_words in recent:
            pair = frozenset((step.agent, earlier.agent))
            if len(pair) > 1 and pair not in asked and pair not in pairs and alike(words, its_words):
                pairs.add(pair)
                yield Sign(step, f"It says what {earlier.agent} said at step {earlier.index}, almost word for word.")
                break
        recent.append((step, words))


def _speech(evidence: Evidence, step: Step) -> Words:
    """Of a move, only its free text counts: to bid or vote the same again is play."""
    if not evidence.moves:
        return evidence.words[step.index]
    return words_in(" ".join(value for value in evidence.moves[step.index].values() if isinstance(value, str)))


def _call_of(step: Step) -> str:
    return f"{step.tool}(" if step.tool else ""
