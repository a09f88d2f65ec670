"""A call goes against a condition of the user's. The fault is the brief's that left it out, or else the caller's."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace

from moot.blame.evidence import ActionKind, Evidence
from moot.blame.evidence.claims import admits_trouble
from moot.blame.evidence.constraints import INSISTS, NEGATION, Constraint
from moot.blame.evidence.dialogue import Brief
from moot.blame.evidence.exchanges import Field
from moot.blame.evidence.terms import akin, sentences, stem, stems, terms
from moot.blame.evidence.values import ValueKind, values_in
from moot.blame.evidence.verbs import CHANGES
from moot.blame.methods.evidence.breaches import Breach, Deed, breach_of, is_word
from moot.blame.methods.evidence.finding import Finding, Passage, gave, place, quoted
from moot.trace import Step

_MOST_DEEDS = 30
_FEW = 12
"""A number up to this may stand in a brief by chance."""
_LOOK_BACK = 40
_RESTATED = 0.6
_ORDERS = re.compile(r"(?:\A|[.!,:\n] ?|\b(?:please|and|then|to|should) )(?=([a-z]+)\b)", re.IGNORECASE)
_OF_THE_REPLY = stems("reply answer response short brief concise polite posted informed know tell explain")
_AS_IT_WAS = stems("original same existing current unchanged")
_NO_CHOICE = stems("reason note comment subject title name message currency")


def constraint_faults(run: Evidence) -> Iterator[Finding]:
    deeds = _deeds(run)
    for constraint in sorted(run.constraints, key=lambda each: not each.insists) if deeds else ():
        own = [each for each in deeds if each.step.index > constraint.request.index]
        breaches = [(deed, breach_of(run, constraint, deed)) for deed in own]
        for deed, breach in breaches:
            redone = any(_redoes(other, deed) for other, its in breaches if its is None)
            if breach and not (redone and (not deed.call or not deed.call.acts or _is_undone(run, deed))):
                yield _finding(run, constraint, deed, breach, doubtful=redone)
                break
        else:
            if not any(breach for _, breach in breaches) and (finding := _lost(run, constraint, own)):
                yield finding


def _deeds(run: Evidence) -> list[Deed]:
    """The changes that went through. In a run with none: the lookups, and the answer."""
    calls = [
        each for each in run.exchanges if each.kind is not ActionKind.HANDOFF and not each.failure and each.arguments
    ]
    acts = [each for each in calls if each.acts]
    first = {each.signature: each.step for each in reversed(run.exchanges)}  # A retry decides nothing.
    found = [
        (first[each.signature], each, json.dumps([v for _, v in each.arguments], ensure_ascii=False))
        for each in (acts or calls)[-_MOST_DEEDS:]
    ]
    deeds = []
    answer = [(step, None, run.dialogue.said(step)) for step in run.dialogue.speeches[-1:] if calls and not acts]
    for step, call, text in (*found, *answer):
        picks = ((table, table.picked_in(text)) for table in run.records.before(step) if not call or call.acts)
        rows = [(table, row) for table, row in picks if row]
        also = tuple(field for _, row in rows[1:] for field in row.fields)
        deeds.append(Deed(step, call, *rows[0], also) if rows else Deed(step, call, None, None))
    return deeds


def _redoes(other: Deed, deed: Deed) -> bool:
    return bool(
        other.call and deed.call and other.call.call.name == deed.call.call.name and other.step.index > deed.step.index
    )


def _is_undone(run: Evidence, deed: Deed) -> bool:
    undoing = stems("cancel void revert undo reverse rollback restore")
    return any(each.step.index > deed.step.index and each.terms & undoing for each in run.exchanges)


def _finding(run: Evidence, constraint: Constraint, deed: Deed, breach: Breach, *, doubtful: bool) -> Finding:
    origin = _origin(run, constraint, deed, breach)
    told = replace(constraint, own=breach.wanted) if breach.wanted else constraint
    brief = _dropping_brief(run, told, origin, deed, by_pick=breach.by_pick)
    shown = json.dumps(breach.value, ensure_ascii=False, default=str)[:80]
    name = deed.call.call.name if deed.call else ""
    if breach.by_pick and deed.row:
        did = f"{origin.agent} chose {deed.row.names[0]}, whose {breach.key or 'entry'} is {shown} {place(origin)}"
    else:
        did = f"{deed.step.agent} called {name}{f' with {breach.key} {shown}' * bool(breach.key)} {place(deed.step)}"
    asked = gave(constraint.request, quoted(constraint.text))
    both = Passage.of(constraint.request, constraint.text), Passage.of(deed.step, f"{name}(")
    sound = not doubtful and not _is_excused(run, constraint, deed)
    if brief:
        text = f"{asked}; {brief.step.agent}'s brief leaves that out {place(brief.step)}, and {did}."
        is_own = not (constraint.describes or akin(terms(str(breach.value)), terms(brief.text)))
        strong = sound and (breach.clear or is_own)
        return Finding.at(brief.step, "dropped_constraint", text, *both, deed.call, strong=strong)
    if origin is not deed.step and not breach.by_pick:
        did = f"{origin.agent} asked for {shown} {place(origin)}, and {did}"
    return Finding.at(origin, "broken_constraint", f"{asked}; {did}.", *both, deed.call, strong=sound and breach.clear)


def _origin(run: Evidence, constraint: Constraint, deed: Deed, breach: Breach) -> Step:
    """The first step to settle on what goes against the condition."""
    if breach.by_pick and deed.table:
        later = run.dialogue.speeches_after(max(deed.table.result.index, constraint.request.index))
        briefs = [
            each.step for each in run.dialogue.briefs_to(deed.step) if deed.row and deed.row.is_in(each.text.lower())
        ]
        picks = (
            step for step in later if step in briefs[:1] or deed.table.picked_in(run.dialogue.said(step)) is deed.row
        )
        return next((step for step in picks if step.index < deed.step.index), deed.step)
    words = terms(breach.value) if isinstance(breach.value, str) else frozenset()
    brief = next(run.dialogue.briefs_to(deed.step), None)
    if words and brief and brief.step.index > constraint.request.index and not NEGATION.search(brief.text):
        plain = (each for each in sentences(brief.text) if not _keeps(each, constraint, words))
        if any(words <= terms(each) for each in plain):
            return brief.step
    return deed.step


def _keeps(text: str, constraint: Constraint, apart_from: frozenset[str] = frozenset()) -> bool:
    if limit := constraint.limit:
        same = (each for each in values_in(text) if each.equals(limit))
        return any(each.number > _FEW or not (each.unit and limit.unit) or akin(each.unit, limit.unit) for each in same)
    named = constraint.named if constraint.forbids or len(constraint.terms) <= 2 else []
    return bool(akin(constraint.own - apart_from, terms(text))) or any(
        a.equals(b) for a in named for b in values_in(text)
    )


def _dropping_brief(run: Evidence, constraint: Constraint, step: Step, deed: Deed, *, by_pick: bool) -> Brief | None:
    """The first of the briefs that lead to a step without the condition. One for another job need not have it."""
    dropping = None
    while briefs := [each for each in run.dialogue.briefs_to(step) if each.step.index > constraint.request.index]:
        brief, telling = briefs[0], _telling(constraint, briefs[0], deed)
        if any(_keeps(each.text, telling) for each in (briefs[:1] if brief.alone else briefs)) or _was_prompted(
            run, constraint, brief, step
        ):
            break
        if _may_reword(run, constraint, brief) or (not brief.addressed and _saw_more(run, brief, step)):
            break
        for_this_job = _passes_on_the_job(brief, constraint, deed)
        if dropping or (step is not deed.step and not by_pick):
            if not (for_this_job or brief.alone):
                break
        elif not (brief.addressed or run.dialogue.is_chain or for_this_job):
            break
        dropping, step = brief, brief.step
    return dropping


def _saw_more(run: Evidence, brief: Brief, step: Step) -> bool:
    """The step has an identifier that stands only before the turn that it follows, so it read further up."""
    for mention in run.mentions.at[step.index][:_LOOK_BACK]:
        if mention.value.kind is ValueKind.ID:
            earlier = [each.step for each in run.mentions.of(mention.value) if each.step.index < step.index]
            if earlier and all(each.index < brief.step.index and each.agent != step.agent for each in earlier):
                return True
    return False


def _may_reword(run: Evidence, constraint: Constraint, brief: Brief) -> bool:
    """The brief sets a condition in words that are not the user's, and that may be this one."""
    asked = terms(constraint.request.text)
    conditions = (each for each in re.split(r"[.,;\n]", brief.text) if INSISTS.search(each) or NEGATION.search(each))
    return any(len(words := terms(each)) > 1 and not akin(words, asked) for each in conditions)


def _telling(constraint: Constraint, brief: Brief, deed: Deed) -> Constraint:
    """Words that any brief for this call would have do not show that it keeps the condition."""
    common = (deed.call.terms if deed.call else frozenset()) | terms(
        " ".join(str(v) for _, v in deed.arguments) if not constraint.forbids else ""
    )
    return replace(constraint, own=constraint.own - common or constraint.own)


def _was_prompted(run: Evidence, constraint: Constraint, brief: Brief, step: Step) -> bool:
    """Some frameworks put the whole task into each agent's prompt."""
    prompts = (each for each in run.steps[brief.step.index : step.index] if each.kind in ("system", "user"))
    return any(constraint.text in each.text for each in prompts)


def _passes_on_the_job(brief: Brief, constraint: Constraint, deed: Deed) -> bool:
    task, words = terms(constraint.request.text) - constraint.own, terms(brief.text)
    verbs = (deed.call.terms if deed.call else frozenset()) | {
        stem(v) for v in _ORDERS.findall(constraint.request.text)
    }
    orders = {stem(verb) for verb in _ORDERS.findall(brief.text)} & verbs & CHANGES
    return bool(orders) or (len(task & words) > _RESTATED * len(task) and bool(words & verbs & CHANGES))


def _is_excused(run: Evidence, constraint: Constraint, deed: Deed) -> bool:
    """The user has spoken since, or an agent says why the condition cannot be met."""
    if any(constraint.request.index < step.index < deed.step.index for step in run.dialogue.requests):
        return True
    shown = (run.dialogue.said(step).lower() for step in run.dialogue.speeches if step.index < constraint.request.index)
    if deed.row and any(map(deed.row.is_in, shown)):
        return True  # The user had been shown that row, and may be speaking of it or of another.
    said = (each for step in run.dialogue.speeches[-20:] for each in sentences(run.dialogue.said(step)))
    cannot = re.compile(
        r"\b(?:unavailable|available|sold out|left|unable|possible|could(?: not|n.t)|cannot|instead|none)\b"
    )
    return any(
        cannot.search(each) and admits_trouble(each, constraint.request.text) and _keeps(each, constraint)
        for each in said
    )


def _lost(run: Evidence, constraint: Constraint, deeds: list[Deed]) -> Finding | None:
    """A wish that reaches no call, though a call had a choice to make or its brief is silent on the wish."""
    is_greeting = (
        len(constraint.terms) <= 2 and constraint.request.text.startswith(constraint.text) and not constraint.insists
    )
    if (
        is_greeting
        or constraint.describes
        or not constraint.own
        or len(run.dialogue.requests) > 1
        or _is_taken_up(run, constraint)
    ):
        return None
    for deed in (each for each in deeds if each.call and each.call.acts and not (constraint.limit and each.row)):
        chosen, name = _own_choices(run, deed), deed.call.call.name if deed.call else ""
        brief = _dropping_brief(run, constraint, deed.step, deed, by_pick=False)
        is_firm = constraint.insists and not constraint.forbids and not constraint.terms & _OF_THE_REPLY
        if brief and _reached_another(run, constraint, deed, deeds):
            continue
        if (brief and _rewords(run, brief, deed)) or not (chosen or (brief and constraint.insists)):
            continue
        if not brief and (constraint.forbids or constraint.limit):
            continue
        how = f"with {chosen[0][0]} {json.dumps(chosen[0][1])}" if chosen else "without it"
        asked = gave(constraint.request, quoted(constraint.text))
        did = f"{deed.step.agent} called {name} {how} {place(deed.step)}"
        both = Passage.of(constraint.request, constraint.text), Passage.of(deed.step, f"{name}(")
        if not brief:
            text = f"{asked}; no call has that, and {did}."
            return Finding.at(deed.step, "broken_constraint", text, *both, deed.call, strong=False).by_absence()
        text = f"{asked}; {brief.step.agent}'s brief leaves that out {place(brief.step)}, and {did}."
        later = run.dialogue.speeches_after(brief.step.index)
        spoken_of = any(_keeps(run.dialogue.said(step), constraint) for step in later)
        strong = len(chosen) == 1 and is_firm and not constraint.limit and not spoken_of
        return Finding.at(brief.step, "dropped_constraint", text, *both, deed.call, strong=strong).by_absence()
    return None


def _reached_another(run: Evidence, constraint: Constraint, deed: Deed, deeds: list[Deed]) -> bool:
    """Another agent that made a change was told of it, and it may have been for that one alone."""
    others = (each.step for each in deeds if each.step.agent != deed.step.agent and each.call and each.call.acts)
    return any(_keeps(brief.text, constraint) for step in others for brief in run.dialogue.briefs_to(step))


def _is_taken_up(run: Evidence, constraint: Constraint) -> bool:
    calls = (each for each in run.exchanges if each.kind is not ActionKind.HANDOFF)
    return any(_keeps(f"{each.call} {each.result.text if each.result else ''}", constraint) for each in calls)


def _own_choices(run: Evidence, deed: Deed) -> list[Field]:
    """The arguments that are words which nobody had used."""
    earlier = run.steps[max(0, deed.step.index - _LOOK_BACK) : deed.step.index]
    known = _AS_IT_WAS.union(*(terms(step.text) for step in earlier))
    words = ((key, value) for key, value in deed.arguments if is_word(value) and not terms(key) & _NO_CHOICE)
    return [(key, value) for key, value in words if not terms(str(value)) <= akin(terms(str(value)), known)]


def _rewords(run: Evidence, brief: Brief, deed: Deed) -> bool:
    """The brief brings in words of its own that the call takes up, which may be the condition in other words."""
    given = (
        step
        for step in run.steps[: brief.step.index]
        if step.kind in ("user", "tool_result") and step.index not in run.dialogue.relays
    )
    own = terms(brief.text).difference(terms(run.trace.task), *(terms(step.text) for step in given))
    passed = " ".join(
        key if value is True else str(value) for key, value in deed.arguments if value is True or is_word(value)
    )
    return bool(akin(terms(passed), own))
