"""Whether an agent's words claim success or admit trouble. English only."""

import re
from collections.abc import Iterator

from moot.blame.evidence.terms import sentences
from moot.blame.evidence.tokens import ends, prose

_REACH = 1500
_TROUBLE = re.compile(
    r"\b(?:errors?|errored|exception|fail\w*|(?:an|the|some|technical|this|known) issues?|problems?|trouble"
    r"|difficult\w*|sorry|apolog\w*|unfortunately|unable|cannot|\w+n['\u2019]t|not|never|no|nothing|none|neither"
    r"|unavailable|invalid|insufficient|missing|denied|declined|rejected|refused|blocked|ineligible"
    r"|abort\w*|interrupted|unsuccessful|unreachable|unknown"
    r"|unconfirmed|unverified|expired|timed? ?out|instead|however|seems|appears|(?:is|was|are) down|offline|outage"
    r"|out of stock|sold out|fully booked|try again"
    r"|retry\w*|escalat\w+|stuck|ran out|passed (?:this|it) (?:on )?to|referred"
    r"|manual(?:ly)?|giv(?:e|ing) up|broken?|still)\b(?: \w+)?"
)
_PLAINEST = re.compile(r"err|fail|no|never|unable|cannot|\w+n['\u2019]t|(?:an|the|some|this|is|was|are|out|try)\Z")
_ALL_CLEAR = re.compile(
    r"\b(?:no|without|0|zero)(?: any| more| further| other)? (?:(?:error|issue|problem|failure)s?|failed|action|need)"
    r"\b"
    r"|\b(?:do not|don.t) (?:hesitate|worry|forget)|\bnothing (?:else|more|further)"
    r"|\b(?:and|,) not (?=to|on|by|as|in|a|the)"
    r"|\b(?:previously|formerly) failing|\byou (?:won.t|will not|(?:do not|don.t) need)"
    r"|\b(?:error|failure) (?:rate|budget)s?\b"
    r"|\bno longer|\bwhy [^.]{0,40}fail\w*"
    r"|\b(?:sorry|apologi[sz]e|apologies) (?:again )?(?:(?:for|about)(?: (?:the|any|your) (?!err|fail)\w+)?|to hear)"
)
_CHECK_PASSED = (
    r"(?:tests?|checks?|build|suite|ci|lint\w*) (?:(?:is|are|now|all|have|has|still) ){0,3}"
    r"(?:pass(?:e[sd]|ing)?|green|clean|succeed(?:s|ed))|all green"
)
CHECK_PASSED = re.compile(rf"\b(?:{_CHECK_PASSED})\b", re.IGNORECASE)
_PAST = r"(?:\w+[^\We]ed|sent|paid|made|set|done|put|written|bought|sold|built)"
_SUCCESS = re.compile(
    rf"""\b(?:{_CHECK_PASSED.replace(" ", "[ ]")}|success(?:ful(?:ly)?)?|succeeded
      | all\ (?:done|set|good|sorted)|went\ through
      | (?:i|we)(?:\ have|['\u2019]ve)?(?:\ (?:now|just|also))?\ {_PAST}
      | (?:has|have)(?:\ (?:now|all|also))?\ been\ {_PAST}
      | (?:is|are|was|were|['\u2019]re|['\u2019]s)(?:\ (?:now|all))?\ {_PAST}
      | (?:is|are)(?:\ now)?\ (?:complete|live|in\ place|on\ (?:its|the)\ way)|everything\ (?:works|passes|is\ working)
      | works\ as\ expected)\b|^\W*(?:[\w-]+\ ){{0,3}}?(?:{_PAST}|complete)\b(?!\ on\ (?:the|my|your|this))""",
    re.VERBOSE | re.IGNORECASE,
)
_NOT_YET = re.compile(
    r"\?|\b(?:if|once|when|until|whether|ensure|sure|should|verify|check that|so that|please|can be|to be|will be)\b",
    re.I,
)
_CLAUSES = re.compile(r",? (?:and|but|so) (?=(?:you|it|i|we|the|they|please)\b)|[:\u2014]| - ")


def admits_trouble(text: str, task: str = "") -> bool:
    """Words that only repeat the task admit nothing. True also for text in a script that these patterns cannot read."""
    said, task = _ALL_CLEAR.sub("", ends(prose(text), _REACH).lower()), ends(task, _REACH).lower()
    if 2 * len(said.encode("ascii", "ignore")) < len(said):
        return True
    return any(not _repeats(found, task) for found in _TROUBLE.findall(said))


def _repeats(words: str, task: str) -> bool:
    """The plainest words of trouble count unless the task has the next word too."""
    first, _, second = words.partition(" ")
    return (bool(second) and words in task) if _PLAINEST.match(first) else first in task


def claims_in(text: str) -> Iterator[str]:
    """The sentences that say that something has been done, or has worked."""
    for sentence in sentences(prose(text)):
        for clause in _CLAUSES.split(sentence):
            if found := _NOT_YET.search(clause):
                clause = "" if found[0] == "?" else clause[: found.start()]
            if _SUCCESS.search(clause.strip()):
                yield sentence
                break
            if found:
                break
