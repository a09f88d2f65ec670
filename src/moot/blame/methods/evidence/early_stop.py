"""The run ends, or an agent says that it is done, though no call did what the user asked for."""

import re
from collections.abc import Iterator

from moot.blame.evidence import ActionKind, Evidence
from moot.blame.evidence.claims import CHECK_PASSED, admits_trouble, claims_in
from moot.blame.evidence.exchanges import Exchange, fields_of
from moot.blame.evidence.orders import Order, orders_in, orders_of
from moot.blame.evidence.terms import akin, pieces, sentences, stem, stems, terms
from moot.blame.evidence.values import ValueKind, values_in
from moot.blame.evidence.verbs import CHANGES, alike, as_verb
from moot.blame.methods.evidence.finding import Finding, Passage, gave, place, quoted
from moot.trace import Step

_GIVES_A_REASON = re.compile(
    r"\b(?:already|up.to.date|approval|human|outside|beyond|exceeds?|too (?:late|old|early)|past the|enough)\b", re.I
)
_ASKS_USER = re.compile(
    r"\?|\bplease (?:confirm|provide|tell|choose|send)|\blet me know (?:wh\w+|if you.{0,20}\b(?:to|me)\b)", re.I
)
_COURTESY = re.compile(r"[^.!?\n]*\b(?:anything|something) else[^.!?\n]*\?", re.IGNORECASE)
_CLOSES = re.compile(
    r"\b(?:closed|resolved|complete|done|all (?:set|sorted)|taken care of|no further|nothing (?:more|further))\b", re.I
)
_HOW = re.compile(r"\w+ (?:(?:it|them|everything) )?(?:as|by|via|in|with|from|using)\b|\w+ (?:it|them) to\b")
_FOR_WORDS = re.compile(r"\?|\b(?:summar\w+|explain|tell|review|draft|write|answer|reply|report)\b", re.IGNORECASE)
_ITEM = r"[A-Za-z#-]{0,8}\d{3,18}"
_LIST = re.compile(rf"{_ITEM}(?:, {_ITEM}){{0,20}},? and {_ITEM}")
_MOST_RESULTS = 20
_LIST_REACH = 200
_LIGHT = stems("copy add set apply log record enter save hold place open close return charge bill move switch correct")
"""What these ask for is often done by the way, in a call for something else."""
_PROMISE = re.compile(r"\b(?:I|we)(?:['\u2019]ll| will)(?: now| then| also)? (\w+)", re.IGNORECASE)
_ALSO_NOUNS = stems("file log record issue")
_EDITS = stems("edit write patch replace")


def early_stops(run: Evidence) -> Iterator[Finding]:
    calls = [each for each in run.exchanges if each.kind is not ActionKind.HANDOFF]
    runs_code = any(not each.call.arguments and "```" in each.step.text for each in calls)
    if runs_code or not (run.exchanges and run.dialogue.speeches):
        return
    yield from _unchecked_claims(run, calls)
    orders = orders_in(run.dialogue.requests[:1])
    deeds = [each for each in calls if each.kind is not ActionKind.LOOKUP and not each.only_selects]
    if not orders and not any(each.acts for each in deeds):
        yield from _idle_claims(run)
    yield from _left_out(run, orders, deeds)
    undone = [order for order in orders if not any(_fulfils(each, order) for each in deeds)]
    # A deed that fits no order may be what was asked for, under a name that these rules do not know.
    unexplained = [each for each in deeds if each.acts and not any(_fulfils(each, order) for order in orders)]
    if not undone or any(each.acts and each.failure and each.failure.repaired_at is None for each in calls):
        return
    if any(each.kind is ActionKind.CHANGE or each.terms & CHANGES or _may_change(each) for each in unexplained):
        return
    order, changes = undone[0], [each for each in deeds if each.acts and not each.is_check]
    if changes and not (order.is_known and _is_apart(run, order, changes, len(orders))):
        return
    may_be_part = bool(changes) and stem(order.verb) in _LIGHT and not _is_only_promised(run, order)
    if finding := _stop(run, order, clear=not (may_be_part or _may_act(unexplained))):
        yield finding


def _is_only_promised(run: Evidence, order: Order) -> bool:
    """The run's last words say that it is still to do."""
    return stem(order.verb) in map(stem, _PROMISE.findall(run.dialogue.said(run.dialogue.speeches[-1])))


def _idle_claims(run: Evidence) -> Iterator[Finding]:
    """An agent that was briefed says that a change is made. It called nothing, and nobody changed anything."""
    known = terms(run.trace.task).union(*(terms(each.answer) for each in run.exchanges[-_MOST_RESULTS:]))
    callers = {each.step.agent for each in run.exchanges}
    for step in [each for each in run.dialogue.speeches if each.agent not in callers][-_MOST_RESULTS:]:
        brief = next(run.dialogue.briefs_to(step), None)
        if not brief or not brief.step.calls or _FOR_WORDS.search(brief.text):
            continue
        said = run.dialogue.said(step)
        if not admits_trouble(said, run.trace.task) and not _ASKS_USER.search(said):
            claim = next((each for each in claims_in(said) if _in_the_past(each) & CHANGES - known), "")
            did = f"said {quoted(claim or said)} {place(step)}"
            text = f"{gave(brief.step, quoted(brief.text))}; {step.agent} called no tool, and {did}."
            both = Passage.of(brief.step), Passage.of(step, claim)
            yield Finding.at(step, "early_stop", text, *both, None, strong=bool(claim) and _is_whole(run)).by_absence()


def _left_out(run: Evidence, orders: list[Order], deeds: list[Exchange]) -> Iterator[Finding]:
    """An order lists several things of one form. A call acts on one, and another reaches no call at all."""
    for order in (each for each in orders if each.is_known and not each.conditional):
        start = order.request.text.find(order.text)
        listed = _LIST.search(order.request.text[start : start + len(order.text) + _LIST_REACH])
        values = list(values_in(listed[0])) if listed and listed.start() < len(order.text) else []
        calls = [[each.exchange for each in run.mentions.of(value) if each.exchange] for value in values]
        if len({len(each.text) for each in values}) == 1 and any(each in deeds for own in calls for each in own):
            for value in (value for value, own in zip(values, calls, strict=True) if not own):
                if finding := _stop(run, order._replace(text=value.text), clear=True):
                    yield finding


def _is_apart(run: Evidence, order: Order, changes: list[Exchange], orders: int) -> bool:
    """Whether it is a job of its own. One call may do several, or the order may only say how to do another."""
    if len({each.call.name + each.command for each in changes}) >= orders:
        return False
    done = " ".join(f"{each.call} {each.result.text if each.result else ''}" for each in changes)
    given = [each for each in values_in(order.text) if each.kind is not ValueKind.NUMBER or each.number > 1]
    if given:
        return not all(any(each.exchange in changes for each in run.mentions.of(value)) for value in given)
    return not _HOW.match(order.text) and not akin(order.subject | {stem(order.verb)}, terms(done))


def _may_change(call: Exchange) -> bool:
    return bool(call.command) and not call.is_check


def _fulfils(call: Exchange, order: Order) -> bool:
    options = (key if value is True else value for key, value in call.arguments if value)
    words = terms(" ".join(each for each in options if isinstance(each, str) and " " not in each))
    keys = terms(" ".join(key for key, value in call.arguments if value))
    if akin([stem(order.verb)], call.terms | words | keys) or alike(order.verb) & _verbs_of(call):
        return True
    # "Set the quota to 5" may be one argument of a call that does more.
    if call.acts and order.subject and (akin(order.subject, words) or order.subject <= keys):
        return stem(order.verb) in alike("set") | alike("add") | alike("ship")
    return call.acts and bool(akin(order.subject, call.terms)) and not call.terms & CHANGES - order.subject


def _verbs_of(call: Exchange) -> set[str]:
    """After a verb, "file" or "record" is what the call works on: `edit_file` files nothing."""
    first = {stem(word) for word in pieces(call.call.name)[:1]}
    return {*map(as_verb, call.terms - (_ALSO_NOUNS - first if first & CHANGES else set()))}


def _may_act(calls: list[Exchange]) -> bool:
    """A tool named by a noun that returns a list is most likely a lookup."""
    return any(not isinstance(each.data, list) and not each.is_check for each in calls)


def _is_whole(run: Evidence) -> bool:
    """Whether the log shows every delegate's steps, and a single request."""
    handoffs = [each for each in run.exchanges if each.kind is ActionKind.HANDOFF and each.result]
    speakers = {step.agent for step in run.dialogue.work}
    shown = (each.step.to in speakers if each.step.to else len(speakers) > 1 for each in handoffs)
    return len(run.dialogue.requests) == 1 and all(shown)


def _stop(run: Evidence, order: Order, *, clear: bool) -> Finding | None:
    said, last = run.dialogue.said, run.dialogue.speeches[-1]
    ending = _COURTESY.sub("", said(last))
    if admits_trouble(ending, run.trace.task) or _GIVES_A_REASON.search(ending) or _ASKS_USER.search(ending):
        return None
    if run.dialogue.work[-1].calls and run.dialogue.work[-1].index >= last.index:
        return None  # The log breaks off, or a person takes over.
    step, words = _stopper(run, order)
    did = f"said {quoted(words)}" if words else "finished"
    text = f"{gave(order.request, quoted(order.text))}; no call did that, and {step.agent} {did} {place(step)}."
    both = Passage.of(order.request, order.text), Passage.of(step, words)
    if _claims(words, order):
        sure = True
    else:
        refused = any(value is False for each in run.exchanges for _, value in fields_of(each.data)[:8])
        told = _was_told(run, step, order)
        sure = (order.is_known or told) and not (order.conditional and (refused or not (told and words)))
    return Finding.at(step, "early_stop", text, *both, None, strong=clear and sure and _is_whole(run))


def _stopper(run: Evidence, order: Order) -> tuple[Step, str]:
    """Who first says that it is done, or was told to do it and only spoke. Else who has the last word."""
    since = max((each.step.index for each in run.exchanges if each.kind is not ActionKind.HANDOFF), default=-1)
    for step in run.dialogue.speeches_after(since):
        said = run.dialogue.said(step)
        claims = list(claims_in(said))
        if claim := next((each for each in claims if _claims(each, order)), ""):
            return step, claim
        if step.calls or step.to or any(orders_of(step, said)):
            continue
        closing = next(filter(_CLOSES.search, sentences(said)), "")
        if _was_told(run, step, order) or (closing and not _is_followed_by_a_brief(run, step)):
            return step, closing or next(iter(claims), "")
    return run.dialogue.speeches[-1], ""


def _is_followed_by_a_brief(run: Evidence, step: Step) -> bool:
    return any(each.calls or each.to for each in run.dialogue.speeches_after(step.index))


def _claims(claim: str, order: Order) -> bool:
    """Whether it has the verb in the past, or one like it."""
    return bool(_in_the_past(claim) & alike(order.verb))


def _in_the_past(text: str) -> set[str]:
    return {stem(word) for word in pieces(text) if word.endswith("ed") or not word.startswith(stem(word))}


def _was_told(run: Evidence, step: Step, order: Order) -> bool:
    """Its brief orders the same, or asks for more than words of an agent that then calls nothing."""
    brief = next(run.dialogue.briefs_to(step), None)
    if not (brief and brief.addressed):
        return False
    idle = not any(each.step.agent == step.agent for each in run.exchanges)
    own = orders_of(brief.step, run.dialogue.part_for(step.agent, brief.text))
    is_same = any(stem(each.verb) in alike(order.verb) for each in own)
    return is_same or (idle and not _FOR_WORDS.search(brief.text))


def _unchecked_claims(run: Evidence, calls: list[Exchange]) -> Iterator[Finding]:
    """The tests are said to pass, though none was run after the last edit."""
    edit = next((each for each in reversed(calls) if each.terms & _EDITS and not each.failure), None)
    if edit is None:
        return
    later = [each for each in calls if each.step.index >= edit.step.index and each is not edit]
    if any(each.is_check or (each.kind is ActionKind.OTHER and "git" not in each.terms) for each in later):
        return
    for step in run.dialogue.speeches_after(edit.step.index):
        if claim := next(filter(CHECK_PASSED.search, claims_in(run.dialogue.said(step))), None):
            said = f"{step.agent} said {quoted(claim)} {place(step)}"
            text = f"No test was run after the last edit {place(edit.step)}; {said}."
            both = Passage.of(edit.step, f"{edit.call.name}("), Passage.of(step, claim)
            is_prose = any(str(value).endswith((".md", ".txt", ".rst")) for _, value in edit.arguments)
            yield Finding.at(step, "early_stop", text, *both, None, strong=not is_prose and _is_whole(run))
            return
