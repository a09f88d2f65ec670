"""A call names another person, place or file than the user did, or has two of them the wrong way round."""

import re
import unicodedata
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import islice
from typing import NamedTuple

from moot.blame.evidence import ActionKind, Evidence
from moot.blame.evidence.exchanges import Exchange
from moot.blame.evidence.terms import pieces, stem
from moot.blame.evidence.tokens import ends, words_in
from moot.blame.methods.evidence.finding import Finding, Passage, gave, place
from moot.trace import Step

_REACH = 2000
_MOST_CALLS = 200
_ALIKE = 0.78
_WORD = r"[A-Z\u00c0-\u00de][a-z\u00df-\u024f]{2,}"
_PROPER = re.compile(rf"{_WORD}(?:[ -]{_WORD}){{0,2}}")
_JOINED = re.compile(r"[a-z]{2,40}(?:[-_./][a-z]{1,40}){1,6}")
_GIVEN = re.compile(rf"(?:\b(\w+),? |(?<=[`'\"])|\A(?=[a-z]))({_PROPER.pattern}|\b{_JOINED.pattern}\b)")
_WHERE = {"city", "destination", "origin", "location", "country", "town", "place", "from", "to"}
_FROM, _TO = {"from", "source", "src", "origin", "sender", "old"}, {"to", "destination", "dest", "dst", "target", "new"}
_BOTH_WAYS = re.compile(r"\b(?:back|return\w*|round|revers\w+|undo|revert)\b", re.IGNORECASE)


class _Given(NamedTuple):
    request: Step
    name: str
    lead: str | None
    """The word before it."""


def altered_names(run: Evidence) -> Iterator[Finding]:
    calls = [each for each in run.exchanges if each.kind is not ActionKind.HANDOFF][:_MOST_CALLS]
    requests = run.dialogue.requests[:20]
    given = [_Given(s, each[2], each[1]) for s in requests for each in _GIVEN.finditer(ends(s.text, _REACH))]
    for call in calls:
        yield from _swapped(run, call)
        for key, name in islice(call.arguments, 30):
            if isinstance(name, str) and (_PROPER.fullmatch(name) or _JOINED.fullmatch(name)):
                yield from islice(_in_place_of(run, calls, call, (key, name), given), 1)


def _in_place_of(
    run: Evidence, calls: list[Exchange], call: Exchange, argument: tuple[str, str], given: list[_Given]
) -> Iterator[Finding]:
    """The name is first used by an agent, and one of the user's reaches no call."""
    key, name = argument
    own = words_in(name)
    step = next((each for each in run.steps[: call.step.index] if own <= run.words[each.index]), call.step)
    if step not in run.dialogue.work[:_MOST_CALLS] or _plain(name) in _plain(run.trace.task):
        return
    if _WHERE.intersection(pieces(key)) and any(_is_local_form(name, each.name) for each in given):
        return
    for request, asked, lead in given:
        if request.index >= step.index or (clear := _replaces(name, key, asked, lead)) is None:
            continue
        others = (each for each in calls if not clear or each.call.name == call.call.name)
        if any(_plain(asked) in _plain(str(value)[:_REACH]) for each in others for _, value in each.arguments):
            continue
        did = f"passed {name} to {call.call.name}" if step is call.step else f"said {name}"
        text = f"{gave(request, asked)}; {step.agent} {did} {place(step)}."
        repaired = call.failure is not None and call.failure.repaired_at is not None
        strong = clear and not repaired and not _is_explained(run, step, asked, name)
        both = Passage.of(request, asked), Passage.of(step, name)
        yield Finding.at(step, "altered_value", text, *both, call, strong=strong)


def _is_local_form(name: str, asked: str) -> bool:
    """A place's name often differs between languages in its last letter alone: Milan and Milano, Rome and Roma."""
    one, other = _plain(name), _plain(asked)
    return one != other and one[:-1] in (other, other[:-1])


def _replaces(name: str, key: str, asked: str, lead: str | None) -> bool | None:
    """True where it clearly does, False where it may, and None where it is another spelling or another thing."""
    one, other = _plain(name), _plain(asked)
    if one in other or other in one or list(map(stem, pieces(name))) == list(map(stem, pieces(asked))):
        return None
    if SequenceMatcher(None, one, other).ratio() >= _ALIKE:
        return True
    if not (_PROPER.fullmatch(name) and _PROPER.fullmatch(asked)):
        return None
    is_place = bool(_WHERE.intersection(pieces(key))) and lead in ("in", "to", "from", "at")
    is_calendar = re.fullmatch(r"\w+day|\w+(?:ary|ber)|march|april|may|june|july|august", other)
    return None if is_calendar else is_place


def _is_explained(run: Evidence, step: Step, asked: str, name: str) -> bool:
    """Someone speaks of the two together, as when a town's airport is in the next one."""
    texts = [run.dialogue.said(each) for each in run.dialogue.speeches[:_MOST_CALLS]]
    return any(asked in text and name in text for text in texts) or (step.to is not None and asked in step.text)


def _swapped(run: Evidence, call: Exchange) -> Iterator[Finding]:
    start, end = (next((str(v) for key, v in call.arguments if side & {*pieces(key)}), "") for side in (_FROM, _TO))
    if not (start and end and start != end and len(start + end) < _REACH // 10):
        return
    gap = r"(?:(?!\b(?:from|to)\b)[^\n.;]){0,30}?"
    asked = re.compile(rf"\bfrom {gap}\b{re.escape(end)}\b{gap}\b(?:in)?to {gap}\b{re.escape(start)}\b", re.IGNORECASE)
    for request in run.dialogue.requests[:20]:
        found = asked.search(ends(request.text, _REACH))
        if found and request.index < call.step.index and not _BOTH_WAYS.search(request.text):
            if any(each.call.name == call.call.name and each.step.index > call.step.index for each in run.exchanges):
                return
            did = f"called {call.call.name} from {start} to {end}"
            text = f"{gave(request, found[0])}; {call.step.agent} {did} {place(call.step)}."
            both = Passage.of(request, found[0]), Passage.of(call.step, f"{call.call.name}(")
            yield Finding.at(call.step, "altered_value", text, *both, call, strong=True)


def _plain(text: str) -> str:
    """Without accents, case or separators."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).lower()))
