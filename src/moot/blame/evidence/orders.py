"""What a request tells someone to do, beyond finding something out or saying it. English only."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from moot.blame.evidence.actions import ActionKind
from moot.blame.evidence.terms import FILLER, pieces, sentences, stem, stems, terms, without_questions
from moot.blame.evidence.tokens import Words, prose
from moot.blame.evidence.verbs import CHANGES
from moot.trace import Step

_MOST_SENTENCES = 20
_ORDER = re.compile(
    r"(?:\A\W*|[,:;] |\b(?:and|then|please|also|so|(?:can|could|would) you|(?:want|need|like|have)s?(?: you)? to) )"
    r"(?=(?P<verb>[a-z]+) (?P<rest>(?:(?!,| and | then )[^\n]){2,80}))",
    re.IGNORECASE,
)
_NEED = re.compile(r"\b(?:needs?|wants?|would like|asks for|requests?) (?:an? )(?P<rest>(?P<verb>[a-z]+)[^,.\n]{0,60})")
_OBJECT = re.compile(r"(?:the|an?|my|our|this|these|their|his|her|them|him|it)\b|(?:\w+ )?[A-Z]+-?\d")
_NOT_AN_OBJECT = re.compile(
    r"(?:is|was|are|has|or|of|to|by|number|id|status|date|\S*\d\S* (?:is|was|has|arrived))\b", re.I
)
_IN_WORDS = stems(
    "summary answer poem essay story report plan list table draft reply response code function explanation"
)
_NO_CHANGE = FILLER | stems(
    f"{ActionKind.LOOKUP.value} tell explain summarise summarize answer give report say name identify determine work "
    "figure analyse analyze review assess evaluate research investigate diagnose suggest recommend propose plan draft "
    "translate rewrite solve consider note remember keep make use take leave avoid skip ignore include treat help "
    "confirm verify ensure see pull provide quote rank sort pick choose decide extract classify outline prepare go "
    "not never only under over within without except using given during across via per between"
)
_CONDITION = re.compile(r"\b(?:if|unless|provided|otherwise|whether|in case|as needed|how)\b", re.IGNORECASE)
_HOW_MUCH = re.compile(r"\bhow (?:did|does|was|were|is|are|has|have|many|much)\b", re.IGNORECASE)
"""Unlike "how do I", these do not ask for instructions in place of a deed."""
_ASKS = re.compile(r"\b(?:wh(?:at|en|ere|ich|o|y)|how|is|are|was|did|does|do|has|should)\b", re.IGNORECASE)
_POLITE = re.compile(r"\b(?:please|(?:can|could|would|will) (?:you|i|we))\b", re.IGNORECASE)
_FOR_WORDS = re.compile(r"(?:me|us)\b(?! (?:in|up|on to|for|an?)\b)|only |it in |up (?:what|the|how)")
_TO_A_STORE = re.compile(r"\b(?:file|disk|database|table|sheet|record|repo\w*|log)\b|\w\.[a-z]{2,4}\b")
_NEGATED = re.compile(r"(?:\bnot|n.t|\bnever)\b[^,;]*\Z", re.IGNORECASE)


class Order(NamedTuple):
    request: Step
    text: str
    verb: str
    subject: Words
    conditional: bool

    @property
    def is_known(self) -> bool:
        """Whether its verb is known to change something. Any other only stands where an order's verb would."""
        return stem(self.verb) in CHANGES


def orders_in(requests: Sequence[Step]) -> list[Order]:
    """Those with a known verb first."""
    found = [order for request in requests for order in orders_of(request, prose(request.text))]
    return sorted(found, key=lambda order: not order.is_known)


def orders_of(request: Step, text: str) -> Iterator[Order]:
    conditional = bool(_CONDITION.search(_HOW_MUCH.sub("", without_questions(text))))
    for sentence in list(sentences(text))[:_MOST_SENTENCES]:
        if sentence.endswith("?") and _ASKS.search(sentence) and not _POLITE.search(sentence):
            continue
        for found in _ORDER.finditer(sentence):
            verb, rest = found["verb"].lower(), found["rest"].rstrip(".!? ")
            if _is_order(verb, rest) and not _NEGATED.search(sentence[: found.end()]):
                yield Order(request, f"{found['verb']} {rest}", verb, _head(rest), conditional)
        for found in _NEED.finditer(sentence):
            if stem(found["verb"]) in CHANGES and not _head(found["rest"]) & _IN_WORDS:
                yield Order(request, found[0], found["verb"], _head(found["rest"]), conditional=True)


def _is_order(verb: str, rest: str) -> bool:
    if re.search(r"(?:[^e]ed|[^s]s|\w{3}ing|\w{4}ly)\Z", verb) or _NOT_AN_OBJECT.match(rest):
        return False
    if verb == "get":
        done = re.match(r"(?:\w+ ){1,3}(out|\w+[^e\W]ed|sent|paid)\b", rest)
        return done is not None and (done[1] == "out" or stem(done[1]) in CHANGES)
    if stem(verb) not in CHANGES:
        return stem(verb) not in _NO_CHANGE and _OBJECT.match(rest) is not None and not _head(rest) & _IN_WORDS
    if verb == "write":
        return _TO_A_STORE.search(rest) is not None
    if verb in ("create", "return", "add", "correct", "send", "share", "update", "inform", "remind"):
        return not (_head(rest) & _IN_WORDS or _FOR_WORDS.match(rest))
    return True


def _head(text: str) -> Words:
    return terms(" ".join(pieces(text)[:4]))
