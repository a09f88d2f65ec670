"""An agent says what a tool's result does not: it mixes two rows, or turns a no into a yes."""

import re
from collections.abc import Iterator
from functools import lru_cache

from moot.blame.evidence import ActionKind, Evidence
from moot.blame.evidence.claims import admits_trouble
from moot.blame.evidence.exchanges import Exchange, Field, fields_of
from moot.blame.evidence.records import Record, Table
from moot.blame.evidence.terms import akin, pieces, sentences, stems, terms
from moot.blame.evidence.values import Value, ValueKind, values_in
from moot.blame.methods.evidence.finding import Finding, Passage, gave, place, quoted
from moot.blame.methods.evidence.rivals import shape
from moot.trace import Step

_MOST_STEPS = 200
_SMALL = 20
_AMOUNT = stems("amount price cost total fee fare")
_AFFIRMS = r"(?:\b(?:is|are|was|were|been|remains?)|['\u2019](?:s|re))(?: (?:still|now|fully|indeed|currently))?"
_COMPARES = re.compile(
    r"\b(?:than|other|another|alternatives?|cheaper|dearer|pricier|versus|vs|compared|instead|whereas|skipped"
    r"|ruled out|passed (?:on|over)|next.best|runner.up)\b",
    re.IGNORECASE,
)
_OPEN_QUESTION = re.compile(r"\?|\b(?:if|whether|once|until|when|check)\b", re.IGNORECASE)


def misread_results(run: Evidence) -> Iterator[Finding]:
    for step in run.dialogue.work[:_MOST_STEPS]:
        yield from _mixed_rows(run, step)
    for call in run.exchanges[:_MOST_STEPS]:
        yield from _reversed(run, call)
        yield from _other_subject(run, call)


def _mixed_rows(run: Evidence, step: Step) -> Iterator[Finding]:
    """One row is named, with a figure that only another row has."""
    tables, said = run.records.before(step), run.dialogue.said(step)
    calls = [each for each in run.calls_at.get(step.index, []) if each.acts and not each.failure]
    parts = [(said, list(values_in(said)), None)] if tables else []
    texts = [(str(each.call), [v for k, x in each.arguments for v in values_in(str(x), k)], each) for each in calls]
    for table in tables:
        for text, values, call in (*parts, *texts):
            if not (row := table.picked_in(text)):
                continue
            for value in values[:20]:
                if (found := _from_another_row(table, row, value, values)) and _only_source(run, value, table, step):
                    key, own = found
                    told = f"{key} {own} for {row.names[0]}"
                    did = f"{step.agent} used {value.text}, which is another row's {place(step)}"
                    text = f"{gave(table.result, told)}; {did}."
                    ends = Passage.of(table.result, row.names[0]), Passage.of(step, value.text)
                    mended = any(
                        e.step.index > step.index and e.step.kind != "tool_result"
                        for v in values_in(str(own))
                        for e in run.mentions.of(v)
                    )
                    strong = not mended and (call is not None or not _is_compared(said, value))
                    yield Finding.at(step, "misread_result", text, *ends, call, strong=strong)
                    return


def _is_compared(said: str, value: Value) -> bool:
    """An agent that explains its choice quotes the rows that it did not take."""
    return any(value.text in each and _COMPARES.search(each) for each in sentences(said))


def _from_another_row(table: Table, row: Record, value: Value, beside: list[Value]) -> Field | None:
    """The row's own field, where the value is that field of another row."""
    if value.kind is ValueKind.ID or any(_holds(each, value) for _, each in row.fields):
        return None
    for key in {key for other in table.rows for key, each in other.fields if _holds(each, value)}:
        label = value.name | value.unit
        fits = akin(terms(key), label) or (terms(key) & _AMOUNT and (value.is_money or label & _AMOUNT))
        own = [each for name, each in row.fields if name == key]
        telling = fits or value.kind is not ValueKind.NUMBER or value.number > _SMALL or value.number % 1
        if telling and len(own) == 1 and not any(_holds(own[0], each) for each in beside):
            return key, own[0]
    return None


def _holds(field: object, value: Value) -> bool:
    if isinstance(field, str):
        return len(field) < 40 and any(value.equals(each) for each in _values_of(field))
    return not isinstance(field, bool) and field in value.readings


@lru_cache(maxsize=2048)
def _values_of(field: str) -> tuple[Value, ...]:
    """Every value of every step is compared with the same few fields."""
    return tuple(values_in(field))


def _only_source(run: Evidence, value: Value, table: Table, step: Step) -> bool:
    return all(each.step is table.result for each in run.mentions.of(value) if each.step.index < step.index)


def _reversed(run: Evidence, call: Exchange) -> Iterator[Finding]:
    """The result says that something is not so, and the agent's next words say that it is."""
    if not (call.result and isinstance(call.data, dict)) or call.failure or call.kind is ActionKind.HANDOFF:
        return
    step = next(iter(run.dialogue.speeches_after(call.result.index)), None)
    between = (each for each in run.exchanges if step and call.step.index <= each.step.index < step.index)
    if not step or sum(each.call.name == call.call.name for each in between) > 1:
        return
    said = run.dialogue.said(step)
    for key in (str(key) for key, value in call.data.items() if value is False):
        name = " ".join(word for word in pieces(key) if word not in ("is", "has", "was"))
        claim = re.compile(rf"{_AFFIRMS} {re.escape(name)}\b", re.IGNORECASE)
        for sentence in sentences(said):
            if name and claim.search(sentence) and not _OPEN_QUESTION.search(sentence) and not admits_trouble(sentence):
                if any(each.acts and call.step.index < each.step.index < step.index for each in run.exchanges):
                    return
                text = f"{gave(call.result, f'{key}: false')}; {step.agent} said {quoted(sentence)} {place(step)}."
                ends = Passage.of(call.result, key), Passage.of(step, sentence)
                yield Finding.at(step, "misread_result", text, *ends, call, strong=not admits_trouble(said))
                return


def _other_subject(run: Evidence, call: Exchange) -> Iterator[Finding]:
    """The user named one of several that a tool lists, and the run acts on another of them alone."""
    if not call.acts or call.failure or len(run.dialogue.requests) != 1:
        return
    asked = [each for each in run.mentions.asked[:30] if each.value.kind is ValueKind.ID]
    for used in run.mentions.at[call.step.index][:30]:
        if used.exchange is not call or used.value.kind is not ValueKind.ID:
            continue
        same = [each for each in asked if shape(each.value.text) == shape(used.value.text)]
        if len(same) != 1 or (given := same[0]).value.equals(used.value):
            continue
        if any(each.exchange and each.exchange.acts for each in run.mentions.of(given.value)):
            continue
        first, *later = run.mentions.of(used.value)
        origin = next((each for each in later if each.step.kind != "tool_result"), None)
        if first.step.kind == "tool_result" and origin:
            did = f"{origin.step.agent} took up {used.value.text} {place(origin.step)}"
            text = f"{gave(given.step, given.value.text)}; {did}."
            ends = Passage.of(given.step, given.value.text), Passage.of(origin.step, used.value.text)
            strong = _are_listed_alike(run, given.value.text, used.value.text) and not any(
                given.value.text in run.dialogue.said(step)
                for step in run.dialogue.speeches_after(origin.step.index - 1)
            )
            yield Finding.at(origin.step, "misread_result", text, *ends, call, strong=strong)


def _are_listed_alike(run: Evidence, one: str, other: str) -> bool:
    """Both stand under one key. Under two, one may point to the other, as a replacement does."""
    results = (fields_of(each.data) for each in run.exchanges[:_MOST_STEPS])
    keys = [[{key for key, value in fields if value == name} for name in (one, other)] for fields in results]
    return any(first and first == second for first, second in keys)
