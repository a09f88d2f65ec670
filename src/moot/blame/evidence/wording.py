"""What an agent's own words admit. These cues are English; the rest of the evidence holds in any language."""

import re
from enum import Enum

from moot.blame.evidence.tokens import ends, prose

_REACH = 1500


class Cue(Enum):
    GUESS = (
        r"assum(?:e|ed|ing|ptions?)|hypothetical(?:ly)?|simulat(?:e|ed|ing)|placeholders?|presumably|suppose"
        r"|guess|dummy|made.up|for (?:the sake of|simplicity|demonstration|illustration)|mock(?:ed)? (?:data|values?)"
    )
    INABILITY = (
        r"unfortunately|unable to|not able to|can(?:not|.t)|could(?: not|n.t)|failed to|not possible"
        r"|did(?: not|n.t) (?:\w+ )?(?:return|yield|provide|find|work|contain|show|give)"
        r"|no (?:relevant|useful|specific|results?)|not (?:available|found|accessible)"
    )
    CORRECTION = (
        r"apologi[sz]e|apologies|my (?:mistake|error|bad)|you(?:.re| are) right|i was wrong|(?:my|the|that) oversight"
        r"|(?:that|this)(?:.s| is| was) (?:not (?:what|right|correct)|wrong|incorrect)|discrepancy"
    )


_ANY = re.compile(rf"\b(?:{'|'.join(f'(?P<{cue.name}>{cue.value})' for cue in Cue)})\b")


def cues_in(text: str) -> dict[Cue, str]:
    """Each cue that the text gives, with the first words that give it."""
    found: dict[Cue, str] = {}
    for match in _ANY.finditer(ends(prose(text), _REACH).lower()):
        found.setdefault(Cue[str(match.lastgroup)], match[0])
    return found
