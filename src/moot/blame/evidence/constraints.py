"""The conditions in a user's request: what is wanted, what is ruled out, and limits. English only."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from moot.blame.evidence.terms import FILLER, pieces, sentences, stem, stems, terms, without_questions
from moot.blame.evidence.tokens import Words, prose
from moot.blame.evidence.values import Value, ValueKind, values_in
from moot.trace import Step

_MOST = 60
_LONGEST = 300
_BREAK = re.compile(
    r"(?<!\d),|,(?!\d| \d{4})|[;()\u2014]|: | - |\b(?:and|because|since|so)\b"
    r"|(?<!anyone )(?<!anything )(?<!anywhere )(?<!any day )(?<!any time )\bbut\b"
    r"|(?=\b(?:instead of|rather than|without|except|excluding|with no)\b)",
    re.IGNORECASE,
)
NEGATION = re.compile(
    r"\b(?:\w+n['\u2019]t|cannot|not|never|no|nothing|none|without|avoid\w*|except|exclud\w+|instead of|rather than"
    r"|but|other than|apart from|allergic to|skip|leave(?=.*\b(?:alone|untouched|unchanged|as is|out)\b))\b",
    re.IGNORECASE,
)
_DESCRIBES = re.compile(
    r"(?:\b(?:is|are|was|were|has|have|had|did|does|am|could|wo|will)|['\u2019]m) ?(?:n['\u2019]t|not|no|never)\b"
    r"|\bcan(?:not|['\u2019]t) (?!eat|have|take|swallow|be\b|come|do\b|make|go\b|exceed|attend|accept|afford|cost)"
    r"|\bnever (?:\w+ed|got|came|had|saw)\b|\bdo(?: not|n['\u2019]t) (?:have|see|think|understand|recogni[sz]e)",
    re.IGNORECASE,
)
_NO_LIMIT = re.compile(
    r"\b(?:i|we|it|he|she|they) (?:(?!need|asked|requested)\w+ed|bought|paid|got|was|were|had)\b"
    r"|\d\S* (?:\w+ )?(?:needs?|requires?|gets?|qualif\w+)\b",
    re.IGNORECASE,
)
"""A figure in an account of the past, or one at which some rule begins to hold."""
_MANNER = re.compile(r"(?<=\w )(?:in|by|with|as|via)(?: [a-z-]+){1,3}\Z")
_FORBIDS_A_VERB = re.compile(r"(?:\b(?:do|must|should) ?n['\u2019o]t|\bnever)\Z", re.IGNORECASE)
INSISTS = re.compile(
    r"\b(?:must|only|sure|ensure|requir\w+|(?<!\bi )(?<!\bwe )(?:has|have|needs?) to"
    r"|always|important|keep|insist\w*|ask(?:s|ed) for"
    r"|request(?:s|ed))\b|\A(?:as|via)\b",
    re.I,
)
_BARRED = re.compile(
    r"\b(?:(?:is|are)(?: not|n.t) (?:allowed|permitted|wanted|ok|acceptable|an option)"
    r"|(?:is|are) (?:to be )?(?:forbidden|banned|prohibited|excluded|left out|ruled out|off.limits)"
    r"|(?:stays?|remains?|be|turned|switched) (?:off|disabled))\b",
    re.IGNORECASE,
)
_STATES = re.compile(
    r"\b(?:is|are|was|were|am|has|had|\w+['\u2019]s \w+ing|(?:i|we|it|he|she|they) (?!asked|requested)\w+[^e\W]ed)\b",
    re.I,
)
_WISHES = re.compile(r"\b(?:should|please|want|like|prefer|need|use|make|it|them)\b", re.IGNORECASE)
_ASIDE = re.compile(r" \([^()]*\)")
_COURTESY = stems(
    "hi hello hey dear team good morning afternoon evening quick question cheer regard nb ps fyi note best help much ok"
)
_CONDITIONAL = re.compile(r"\b(?:if|unless|until|whether|otherwise|(?<!from )(?<!for )when)\b", re.IGNORECASE)
_SEQUENCED = re.compile(
    r"\b(?:before|without|yet|twice|again|more than|other|else|forget|mind|care|know|remember)\b", re.I
)
_GAP = r"(?: (?:is|of|a|the|on|at|be|it|to))*\W{0,5}(?:[A-Z]{3} ?|\w+day,? )?\Z"
_AT_MOST = re.compile(
    rf"\b(?:under|below|(?:less|fewer|cheaper|earlier) than|at most|up to|max(?:imum)?|within"
    rf"|budget|cap(?:ped)?|limit|before|(?P<by>by)){_GAP}",
    re.IGNORECASE,
)
_AT_LEAST = re.compile(
    rf"\b(?:over|above|(?:more|later|higher) than|exceed(?:ing)?|at least|min(?:imum)?|after){_GAP}", re.I
)
_OR_SO = re.compile(
    r"(?: ?[\w%]+){0,2}? (?:(?P<less>or (?:less|under|fewer|earlier)|max(?:imum)?|at most|budget|at the latest)"
    r"|or (?:more|later|above|better))\b"
)
_MARKERS = stems(
    "must only sure make ensure require need want always important keep insist prefer use using via not no never don "
    "without avoid except exclude instead rather allergic skip leave alone untouched unchanged nothing none anything "
    "but other apart anyone anywhere "
    "under below less more most least max maximum over above within get go give take put"
)


@dataclass(frozen=True)
class Constraint:
    request: Step
    text: str
    terms: Words
    """Its words. Of one that rules something out, only those that the rest of the request does not ask for."""
    own: Words = frozenset()
    """The words by which a brief can be seen to keep it."""
    forbids: bool = False
    verb: str = ""
    """What it forbids doing, where it says."""
    limit: Value | None = None
    is_upper: bool = True
    insists: bool = False
    within: str = ""
    """The clause that it ends, where it is only a phrase, such as "by rail"."""
    describes: bool = False
    """It tells how things are, and may ask for nothing."""

    @property
    def named(self) -> list[Value]:
        """Its identifiers, dates and times."""
        return [value for value in values_in(self.text) if value.kind is not ValueKind.NUMBER]


def constraints_in(requests: Sequence[Step]) -> list[Constraint]:
    found = []
    for request in requests[:_MOST]:
        clauses = list(_clauses(request))[:_MOST]
        for at, clause in enumerate(clauses):
            others = [each for each in clauses if each is not clause and clause.within != each.text and not each.within]
            wanted = frozenset[str]().union(*(each.terms for each in others if not each.forbids))
            own = clause.terms - wanted
            # "As store credit and not to the card" is one condition, which either half keeps.
            if clause.forbids and at and _is_alternative(clause):
                own |= clauses[at - 1].terms - frozenset[str]().union(
                    *(e.terms for e in others if e is not clauses[at - 1])
                )
            elif (
                not clause.forbids
                and (after := clauses[at + 1 : at + 2])
                and after[0].forbids
                and _is_alternative(after[0])
            ):
                own, clause = own | (after[0].terms - wanted), replace(clause, insists=True)
            found.append(replace(clause, own=own, terms=clause.terms - wanted if clause.forbids else clause.terms))
    return found[: 2 * _MOST]


def _is_alternative(clause: Constraint) -> bool:
    return clause.text.lower().startswith(("not ", "instead", "rather", "never to", "never by"))


def _clauses(request: Step) -> Iterator[Constraint]:
    for sentence in sentences(without_questions(prose(request.text))):
        if len(sentence) <= _LONGEST and not _CONDITIONAL.search(sentence):
            describes = False  # The rest of a sentence that describes most likely does too.
            plain = _ASIDE.sub(lambda aside: aside[0] if _sets_a_condition(aside[0]) else "", sentence)
            for text in (each.strip(" .!?") for each in _BREAK.split(plain)):
                if terms(text) - _COURTESY or any(map(str.isdigit, text)):
                    for each in _read(request, text):
                        describes = each.describes or (describes and not (each.insists or _WISHES.search(text)))
                        yield replace(each, describes=describes)


def _sets_a_condition(text: str) -> bool:
    return bool(INSISTS.search(text) or NEGATION.search(text) or any(_limits(text, len(text))))


def _read(request: Step, text: str) -> Iterator[Constraint]:
    negation, words = NEGATION.search(text), terms(text) - _MARKERS
    if limits := list(_limits(text, negation.start() if negation else len(text))):
        for value, is_upper in () if _NO_LIMIT.search(text) else limits:
            yield Constraint(request, text, words, limit=value, is_upper=is_upper, insists=True)
    elif barred := _BARRED.search(text):
        yield Constraint(request, text, terms(text[: barred.start()]) - _MARKERS, forbids=True, insists=True)
    elif not negation:
        gives_a_reason = text.lower().startswith("as ") and _STATES.search(text)
        insists = bool(INSISTS.search(text)) and not gives_a_reason
        yield Constraint(request, text, words, insists=insists, describes=not insists and bool(_STATES.search(text)))
        if (manner := _MANNER.search(text)) and not insists and not _STATES.search(text) and len(words) > 2:
            yield Constraint(request, manner[0], terms(manner[0]) - _MARKERS, within=text)
    elif not _DESCRIBES.search(text):
        head, rest = text[: negation.start()], text[negation.end() :]
        if terms(head) - _MARKERS and not negation[0].lower().startswith("can"):
            yield Constraint(request, head.strip(), terms(head) - _MARKERS)
        verb = next(iter(pieces(rest)), "") if _FORBIDS_A_VERB.search(text[: negation.end()]) else ""
        verb = "" if stem(verb) in FILLER else verb
        if not _SEQUENCED.search(rest):
            said = text[negation.start() :] if len(head.split()) > 2 else text
            yield Constraint(request, said, terms(rest) - _MARKERS, forbids=True, verb=stem(verb), insists=True)


def _limits(text: str, negated_from: int) -> Iterator[tuple[Value, bool]]:
    for value in values_in(text):
        if value.kind is ValueKind.ID:
            continue
        upper, lower, trailing = (
            _AT_MOST.search(value.before),
            _AT_LEAST.search(value.before),
            _OR_SO.match(value.after),
        )
        if upper and upper["by"] and value.kind is ValueKind.NUMBER:
            continue
        if upper or lower:
            yield value, bool(upper) != (negated_from < value.start)
        elif trailing:
            yield value, bool(trailing["less"])
