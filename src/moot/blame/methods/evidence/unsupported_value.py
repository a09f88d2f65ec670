"""An agent brings in a figure or an identifier that nothing in the run gave, and the run goes on with it."""

import re
from collections.abc import Iterator
from itertools import islice

from moot.blame.evidence import ActionKind, Evidence
from moot.blame.evidence.mentions import Mention, Place
from moot.blame.evidence.terms import akin, pieces, stems, terms
from moot.blame.evidence.values import YEARS, Value, ValueKind
from moot.blame.methods.evidence.finding import Finding, Passage, place, used
from moot.blame.methods.evidence.standing import Fate, fate, is_hedged, is_own_choice

_MOST_TRIED = 40
_DIGITS = 3
_REFERENCE = stems("id number no ref reference code confirmation ticket tracking")
_AMOUNT = stems("amount price cost total fee")
_STANDARD = re.compile(r"\b(?:ISO|IEC|IEEE|RFC|PEP|DIN|EN|ANSI|NIST|HTTP)[ -]?\Z")
_SENDS = stems("send email mail")
_MAKES = stems("create new add open register generate write save")


def unsupported_values(run: Evidence) -> Iterator[Finding]:
    """Only where a tool was used: in a run of pure talk, every figure is an agent's own."""
    if not any(each.kind is not ActionKind.HANDOFF for own in run.actions.values() for each in own):
        return
    for mention in islice((each for each in run.mentions.doubtful if _is_specific(run, each)), _MOST_TRIED):
        if is_own_choice(mention) or fate(run, mention) is not Fate.STANDS or run.mentions.is_confirmed(mention):
            continue
        if (clear := _is_baseless(run, mention)) is None:
            continue
        sources = (run.steps[at] for at in range(mention.step.index - 1, -1, -1) if at not in run.dialogue.relays)
        source = next((step for step in sources if step.kind in ("tool_result", "user")), run.steps[0])
        how = "gives it, nor does simple arithmetic" if mention.value.kind is ValueKind.NUMBER else "gives it"
        text = f"{used(mention)}; nothing before that {how}. Its last source was {source.agent} {place(source)}."
        ends = Passage.of(source), Passage.of(mention.step, mention.value.text)
        strong = clear and run.is_typed and not is_hedged(mention)
        yield Finding.at(mention.step, "unsupported_value", text, *ends, mention.exchange, strong=strong)


def _is_specific(run: Evidence, mention: Mention) -> bool:
    """Short numbers are mostly counts, which an agent can make for itself. They count where a call goes by them."""
    value = mention.value
    if mention.place is Place.TEXT or value.kind in (ValueKind.DATE, ValueKind.TIME):
        return False
    if _STANDARD.search(value.before) or _STANDARD.match(value.text.rstrip("0123456789")):
        return False
    if value.kind is ValueKind.ID:
        return "@" in value.text or sum(map(str.isdigit, value.text)) >= _DIGITS
    if value.is_money:
        return value.number > 0
    if _is_short(value):
        return mention.place is Place.SPEECH and any(each.exchange for each in run.mentions.of(value))
    return value.number not in (*YEARS, 100, 365)


def _is_short(value: Value) -> bool:
    return not value.is_money and sum(map(str.isdigit, value.text.lstrip("0."))) < _DIGITS


def _is_baseless(run: Evidence, mention: Mention) -> bool | None:
    """True where it clearly is, False where it may be, and None where it has a basis."""
    value, call = mention.value, mention.exchange
    if value.kind is ValueKind.ID:
        if call and call.terms & _MAKES and terms(value.field) - _REFERENCE - {"email"} <= call.terms:
            return None  # It names the thing that it makes.
        if call and call.terms & _SENDS and pieces(value.field)[:1] in (["from"], ["sender"], ["reply"]):
            return False  # An agent may know its own address.
        return "@" in value.text or bool(value.name & _REFERENCE)
    sums = run.mentions.arithmetic(mention)
    if sums.explains(value):
        return None
    if sums.may_give(value):
        return False if sums.gives_anything_like(value) else None
    if any(each.limit and each.is_upper and value.number <= each.limit.number for each in run.constraints):
        return False  # It may be the agent's own choice within what the user allows.
    if _may_be_worked_out(run, mention) and not _follows_a_failure(run, mention):
        return False
    is_round = not value.number % 50 and not value.is_money
    return (not (is_round or _is_short(value)) and _is_at_issue(run, mention)) or _follows_a_failure(run, mention)


def _may_be_worked_out(run: Evidence, mention: Mention) -> bool:
    """It is only spoken, and tools gave figures. Models work with those in more ways than arithmetic can try."""
    spoken = not any(each.exchange for each in run.mentions.of(mention.value))
    results = (each for each in run.mentions.earlier(mention.step) if each.step.kind == "tool_result")
    return spoken and any(each.value.kind is ValueKind.NUMBER for each in results)


def _is_at_issue(run: Evidence, mention: Mention) -> bool:
    """Money, a thing that was asked or looked up, or one that is passed on. Any other may be common knowledge."""
    value = mention.value
    passed_on = any(each.exchange and each.step is not mention.step for each in run.mentions.of(value))
    looked_up = [each for each in run.exchanges if each.step.index < mention.step.index][-_MOST_TRIED:]
    subjects = terms(run.trace.task).union(_AMOUNT, *(each.terms | terms(each.answer) for each in looked_up))
    return value.is_money or passed_on or bool(akin(value.name | value.unit, subjects))


def _follows_a_failure(run: Evidence, mention: Mention) -> bool:
    return any(each.step < mention.step.index and each.repaired_at is None for each in run.failures)
