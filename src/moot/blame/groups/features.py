"""What a run shows that other runs may share. No feature may depend on the outcome, or groups would be false."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, combinations, islice
from typing import NamedTuple

from moot.blame.evidence import ActionKind, Evidence
from moot.blame.evidence.exchanges import Exchange, fields_of
from moot.blame.groups.known import Known, spelled
from moot.blame.methods.evidence.finding import Finding
from moot.blame.patterns import Hit
from moot.trace import Step

_LONGEST_VALUE, _MOST_WORDS = 60, 5
_MOST_OF_A_SORT = 150
_MOST_ORDERED = 12
_MOST_RESULT_FIELDS = 12
_REPEATS = (2, 3, 5, 10)
_SIZES = (100, 1000, 10_000, 100_000, 1_000_000)
_PROGRAM = re.compile(r"(?:cd \S+ && )?([a-z][\w.-]{0,20})(?: ([a-z]{2,12})(?!\S))?")
_DIGIT, _LETTERS = re.compile(r"\d"), re.compile(r"[^\W\d_]+")
_FLAG = re.compile(r"(?<!\S)--?[a-z][a-z-]{0,30}(?![^\s=])")


class Feature(NamedTuple):
    kind: str
    subject: str
    """A tool or an agent."""
    name: str = ""
    """An argument, a field, another tool, or the name of a finding or a pattern."""
    value: str = ""


Features = dict[Feature, tuple[str, int]]
"""Each with the agent and the step that first show it."""
_Found = Iterator[tuple[Feature, Step]]


def features_of(run: Evidence, findings: Sequence[Finding], hits: Sequence[Hit]) -> Features:
    """Calls and agents are all there, so that the lack of one is a fact. Other sorts are cut short in a long run."""
    calls = [(_tool(each), each) for each in run.exchanges]
    typed = [(tool, each) for tool, each in calls if each.kind is not ActionKind.HANDOFF]
    features: Features = {}
    for sort in _agents(run), _calls(calls), _argument_names(typed):
        features |= _first_of(sort, None)
    for sort in _errors(typed), _order(calls), _mismatches(run, typed), _arguments(typed), _results(typed):
        features |= _first_of(sort, _MOST_OF_A_SORT)
    for feature, step in chain(_findings(run, findings), _patterns(run, hits)):
        features.setdefault(feature, (step.agent, step.index))
    return features


def _first_of(found: _Found, most: int | None) -> Features:
    first: Features = {}
    for feature, step in found:
        if feature not in first:
            first[feature] = step.agent, step.index
            if len(first) == most:
                break
    return first


def _tool(call: Exchange) -> str:
    """A shell is as many tools as it has programs."""
    program = _PROGRAM.match(call.command)
    return " ".join([call.call.name[:_LONGEST_VALUE], *filter(None, program.groups() if program else ())])


def _findings(run: Evidence, findings: Sequence[Finding]) -> _Found:
    """Only the first strong one counts as that, since later ones often follow from it."""
    for place, each in enumerate(findings):
        # Whether a wrong value is called altered or unsupported depends on how near it is to a right one.
        step, kind = run.steps[each.step], "altered_value" if each.kind == "unsupported_value" else each.kind
        yield Feature("suspicion", each.agent, kind, each.tool), step
        if each.strong and not place:
            yield Feature("finding", each.agent, kind, each.tool), step
            yield Feature("finding_anywhere", each.agent, kind), step


def _patterns(run: Evidence, hits: Sequence[Hit]) -> _Found:
    return ((Feature("pattern", "", hit.pattern), run.steps[hit.step]) for hit in hits)


def _agents(run: Evidence) -> _Found:
    yield from ((Feature("agent", step.agent), step) for step in run.agent_steps)
    yield from ((Feature("last", step.agent), step) for step in run.agent_steps[-1:])


def _calls(calls: Sequence[tuple[str, Exchange]]) -> _Found:
    counts, asked = Counter[str](), set()
    for tool, call in calls:
        counts[tool] += 1
        if counts[tool] == 1:
            yield Feature("call", tool), call.step
        elif counts[tool] in _REPEATS:
            yield Feature("calls", tool, value=str(counts[tool])), call.step
        if call.arguments and call.signature in asked:
            yield Feature("same_call", tool), call.step
        asked.add(call.signature)


def _order(calls: Sequence[tuple[str, Exchange]]) -> _Found:
    """Calls of one step are made together, so neither comes first."""
    first, last = dict[str, Step](), dict[str, Step]()
    for tool, call in calls:
        first.setdefault(tool, call.step)
        last[tool] = call.step
    for one, other in combinations(islice(first, _MOST_ORDERED), 2):
        if first[one].index < first[other].index:
            yield Feature("before", one, other), first[one]
        if last[other].index < last[one].index:
            yield Feature("again_after", one, other), last[one]


def _errors(calls: Sequence[tuple[str, Exchange]]) -> _Found:
    last = dict(calls)
    for tool, call in calls:
        if call.failure:
            yield Feature("error", tool), call.step
            if call is last[tool]:
                yield Feature("last_error", tool), call.step
        elif call.result and call.result.text.strip() in ("", "[]", "{}", "null", "None"):
            yield Feature("empty", tool), call.step
        elif not call.result:
            yield Feature("unanswered", tool), call.step


def _argument_names(calls: Sequence[tuple[str, Exchange]]) -> _Found:
    for tool, call in calls:
        yield from ((Feature("argument", tool, key[:_LONGEST_VALUE]), call.step) for key, _ in call.arguments if key)


def _arguments(calls: Sequence[tuple[str, Exchange]]) -> _Found:
    for tool, call in calls:
        yield from ((Feature("flag", tool, flag), call.step) for flag in _FLAG.findall(call.command[:1000]))
        for key, value in call.arguments:
            if (text := _short(value)) is None:
                continue
            key = key[:_LONGEST_VALUE]
            yield Feature("value", tool, key, text), call.step
            if isinstance(value, str) and _DIGIT.search(text):
                yield Feature("form", tool, key, _DIGIT.sub("9", _LETTERS.sub("A", text))), call.step
            elif isinstance(value, int | float):
                bounds = ["< 0"] * (value < 0) + [f"≥ {size:,}" for size in _SIZES if value >= size]
                yield from ((Feature("size", tool, key, bound), call.step) for bound in bounds)


def _results(calls: Sequence[tuple[str, Exchange]]) -> _Found:
    """Words and truth values, such as a status. Figures and ids differ from run to run."""
    for tool, call in calls:
        fields = fields_of(call.data) if isinstance(call.data, dict) else [("", call.result and call.result.text)]
        for key, value in fields[:_MOST_RESULT_FIELDS]:
            if (text := _short(value)) and (text == "0" or not _DIGIT.search(text)):
                yield Feature("result", tool, key[:_LONGEST_VALUE], text), call.step


def _mismatches(run: Evidence, calls: Sequence[tuple[str, Exchange]]) -> _Found:
    """Each argument against the user's words, against all that users and tools said, and against its namesakes."""
    known = Known(run)
    for tool, call in calls:
        known.read_up_to(call.step.index)
        for key, value in call.arguments:
            if key and not isinstance(value, bool) and _short(value):
                kinds = known.mismatches(key, value)
                yield from ((Feature(kind, tool, key[:_LONGEST_VALUE]), call.step) for kind in kinds)


def _short(value: object) -> str | None:
    """None for a text, which no other run would share."""
    if value is None or len(text := spelled(value)) > _LONGEST_VALUE:
        return None
    return " ".join(text.split()) if text.count(" ") < _MOST_WORDS else None
