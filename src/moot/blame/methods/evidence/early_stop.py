"""The run ends, or an agent says that it is done, though no call did what the user asked for."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from moot.blame.evidence import ActionKind, Evidence
from moot.blame.evidence.claims import CHECK_PASSED, admits_trouble, claims_in
from moot.blame.evidence.exchanges import Exchange, fields_of
from moot.blame.evidence.terms import akin, pieces, sentences, stem, stems, terms
from moot.blame.evidence.tokens import Words, prose
from moot.blame.evidence.verbs import CHANGES, alike
from moot.blame.methods.evidence.finding import Finding, Passage, gave, place, quoted
from moot.blame.methods.evidence.ignored_error import CHECKS
from moot.trace import Step

_MOST_SENTENCES = 20
_ORDER = re.compile(
    r"(?:\A\W*|[,:] |\b(?:and|then|please|also|so|(?:can|could|would) you|(?:want|need|like|have)(?: you)? to) )"
    r"(?=(?P<verb>[a-z]+) (?P<rest>(?:(?!,| and | then )[^\n]){2,80}))",
    re.IGNORECASE,
)
_NOT_AN_OBJECT = re.compile(
    r"(?:is|was|are|has|of|up|to|by|number|id|status|date|\S*\d\S* (?:is|was|has|arrived))\b", re.I
)
_IN_WORDS = stems(
    "summary answer poem essay story report plan list table draft reply response code function explanation"
)
_CONDITION = re.compile(r"\b(?:if|unless|provided|otherwise|whether|should|in case|as needed)\b|\bhow\b", re.IGNORECASE)
_ALREADY = re.compile(r"\balready\b|\bup.to.date\b|\bapproval\b|\bhuman\b", re.IGNORECASE)
_ASKS_USER = re.compile(
    r"\?|\bplease (?:confirm|provide|tell|choose|send)|\blet me know (?:which|wh\w+|if you.{0,20}(?:to|me))", re.I
)
_COURTESY = re.compile(r"[^.!?\n]*\b(?:anything|something) else[^.!?\n]*\?", re.IGNORECASE)
_CLOSES = re.compile(
    r"\b(?:closed|resolved|complete|all (?:set|done|sorted)|taken care of|no further|nothing (?:more|further))\b", re.I
)


class _Order(NamedTuple):
    request: Step
    text: str
    verb: str
    subject: Words
    conditional: bool


def early_stops(run: Evidence) -> Iterator[Finding]:
    calls = [each for each in run.exchanges if each.kind is not ActionKind.HANDOFF]
    if not (run.exchanges and run.dialogue.speeches) or any(
        not e.call.arguments and "```" in e.step.text for e in calls
    ):
        return
    yield from _unchecked_claims(run, calls)
    orders = list(_orders(run))
    deeds = [each for each in calls if each.acts]
    undone = [order for order in orders if not any(_fulfils(each, order) for each in deeds)]
    # A deed that fits no order may be what was asked for, under a name that these rules do not know.
    unexplained = [each for each in deeds if not any(_fulfils(each, order) for order in orders)]
    if undone and not any(each.failure and each.failure.repaired_at is None for each in calls):
        order = undone[0]
        doubtful = any(each.kind is ActionKind.CHANGE or each.terms & CHANGES or each.command for each in unexplained)
        if not doubtful and (finding := _stop(run, order, clear=not _may_act(unexplained) and _is_whole(run))):
            yield finding


def _orders(run: Evidence) -> Iterator[_Order]:
    for request in run.dialogue.requests[:1]:
        for sentence in list(sentences(prose(request.text)))[:_MOST_SENTENCES]:
            for found in _ORDER.finditer(sentence):
                verb, rest = found["verb"].lower(), found["rest"].rstrip(".!? ")
                if stem(verb) not in CHANGES or verb.endswith(("ed", "s", "ing")) or _NOT_AN_OBJECT.match(rest):
                    continue
                head = terms(" ".join(pieces(rest)[:4]))
                in_words = head & _IN_WORDS and verb in ("write", "create", "return", "add", "correct", "send")
                negated = re.search(r"(?:\bnot|n.t|\bnever)\b[^,;]*\Z", sentence[: found.end()], re.IGNORECASE)
                if not (
                    in_words or negated or (verb in ("return", "send", "inform") and rest.startswith(("me", "only")))
                ):
                    yield _Order(request, f"{found['verb']} {rest}", verb, head, bool(_CONDITION.search(sentence)))


def _fulfils(call: Exchange, order: _Order) -> bool:
    words = call.terms | terms(" ".join(key for key, value in call.arguments if value))
    own = [stem(order.verb)]
    values = terms(" ".join(value for _, value in call.arguments if isinstance(value, str) and " " not in value))
    return bool(
        akin(own, words | values)
        or alike(order.verb) & call.terms
        or (akin(order.subject, call.terms) and not call.terms & CHANGES - order.subject)
    )


def _may_act(calls: list[Exchange]) -> bool:
    """A tool named by a noun that returns a list, or gets one argument, is most likely a lookup."""
    return any(
        len(each.arguments) > 1 and not isinstance(each.data, list) and not each.terms & CHECKS for each in calls
    )


def _is_whole(run: Evidence) -> bool:
    """Whether the log shows every delegate's steps, and a single request."""
    handoffs = (each for each in run.exchanges if each.kind is ActionKind.HANDOFF and each.result)
    speakers = {step.agent for step in run.dialogue.work}
    return len(run.dialogue.requests) == 1 and all(
        each.step.to in speakers or (len(speakers) > 1 and not each.step.to) for each in handoffs
    )


def _stop(run: Evidence, order: _Order, *, clear: bool) -> Finding | None:
    said, last = run.dialogue.said, run.dialogue.speeches[-1]
    ending = _COURTESY.sub("", said(last))
    if admits_trouble(ending, run.trace.task) or _ALREADY.search(ending) or _ASKS_USER.search(ending):
        return None
    if run.dialogue.work[-1].calls and run.dialogue.work[-1].index >= last.index:
        return None  # The log breaks off, or a person takes over.
    since = max((each.step.index for each in run.exchanges if each.kind is not ActionKind.HANDOFF), default=-1)
    closing = run.dialogue.speeches_after(since)
    claims = [(step, claim) for step in closing for claim in claims_in(said(step)) if _claims(claim, order)]
    ends = [(step, each) for step in closing for each in sentences(said(step)) if _CLOSES.search(each) and not step.to]
    briefed = [step for step in closing if not step.to and _was_told(run, step, order)]
    step, words = min(claims + ends, key=lambda each: each[0].index, default=(briefed[-1] if briefed else last, ""))
    did = f"said {quoted(words)}" if words else "finished"
    text = f"{gave(order.request, quoted(order.text))}; no call did that, and {step.agent} {did} {place(step)}."
    both = Passage.of(order.request, order.text), Passage.of(step, words)
    refused = any(value is False for each in run.exchanges for _, value in fields_of(each.data)[:8])
    strong = clear and (bool(claims) or not (order.conditional and (refused or not words)))
    return Finding.at(step, "early_stop", text, *both, None, strong=strong)


def _claims(claim: str, order: _Order) -> bool:
    """Whether it has the verb in the past, or one like it."""
    past = {
        stem(word)
        for word in pieces(claim)
        if word.endswith("ed") or stem(word)[:3] != word[:3] or word in ("sent", "paid")
    }
    return bool(past & alike(order.verb))


def _was_told(run: Evidence, step: Step, order: _Order) -> bool:
    brief = next(run.dialogue.briefs_to(step), None)
    told = brief is not None and brief.addressed and _ORDER.finditer(brief.text)
    return bool(told) and any(stem(found["verb"]) == stem(order.verb) for found in told or ())


def _unchecked_claims(run: Evidence, calls: list[Exchange]) -> Iterator[Finding]:
    """The tests are said to pass, though none was run after the last edit."""
    edits = [each for each in calls if each.terms & stems("edit write patch replace") and not each.failure]
    if not edits or any(
        (e.step.index >= edits[-1].step.index and e.kind is ActionKind.OTHER)
        or (e.terms & CHECKS and e.step.index >= edits[-1].step.index)
        for e in calls
    ):
        return
    edit = edits[-1]
    for step in run.dialogue.speeches_after(edit.step.index):
        if claim := next(filter(CHECK_PASSED.search, claims_in(run.dialogue.said(step))), None):
            said = f"{step.agent} said {quoted(claim)} {place(step)}"
            text = f"No test was run after the last edit {place(edit.step)}; {said}."
            both = Passage.of(edit.step, f"{edit.call.name}("), Passage.of(step, claim)
            is_prose = any(str(value).endswith((".md", ".txt", ".rst")) for _, value in edit.arguments)
            yield Finding.at(step, "early_stop", text, *both, None, strong=not is_prose and _is_whole(run))
            return
