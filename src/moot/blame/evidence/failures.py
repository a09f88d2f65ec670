"""Errors in a trace: which step caused each, and whether it was put right."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from moot.blame.evidence.roles import Role
from moot.blame.evidence.tokens import ends, prose
from moot.trace import Step

_REACH = 400
"""A failed result says so at its start or its end. Further in, an error is only what the text is about."""

_ERROR = re.compile(
    r"""traceback\ \(most|^[^\w"']{0,4}(?:[\w.]{0,60}(?:error|exception)|fatal|failed|failure)(?:\ \d+)?\W?[:\n]
      | (?:exit|return).?(?:code|status)\W{1,4}[1-9]|["'](?:error|exception)["']:\ ?(?:["'{][^"'}]|true)
      | "status":\ ?"(?:error|fail)|\b(?:error|status|http)\W{1,3}[45]\d\d\b|\b[1-9]\d*\ failed\b
      | (?:command|file|page|404)\ not\ found|no\ such\ file|(?:permission|access)\ denied|timed\ out""",
    re.MULTILINE | re.VERBOSE,
)
_REFUSAL = re.compile(
    r"""\A\s*(?:<error\b|[\w.]{1,60}(?:error|exception)\()
      | \A(?:err_\w|(?:ok|success)[:=]\ ?false)
      | \A[^\w{]{0,4}(?:an?\ (?:\w+\ )?(?:error|exception)\ (?:has\ )?occurred|err:
        |error\b(?!\ (?:rate|count|budget|log))
        |(?:failed|unable)\ to|could\ ?n.?o?t|cannot|can.t|invalid|unauthori[sz]ed|forbidden|timeout|sorry
        |denied|declined|rejected|refused|[45]\d\d\ (?:service|internal|bad|too|not|gateway|conflict|forbidden|unauth))
        (?![\w ]{0,20}(?:=|:\ ?\d{1,2}\b))
      | \A[^\n{\[.:]{1,60}\ (?:(?<!\b0\ )(?<!no\ )failed|declined|rejected|refused|denied|not\ found|does\ not\ exist
        |(?:temporarily|service|currently)\ unavailable|limit\ (?:exceeded|reached))\b
      | \A\s*\{[^{}\[]{0,200}?["'](?:(?:ok|success|succeeded)["']:\ ?false|is_?error["']:\ ?true
        |(?:status|result|outcome)["']:\ ?["'](?:error|fail|declined|rejected|denied|refused|timeout|not_found)
        |errors?(?:_?(?:code|message|msg))?["']:\ ?(?:\[?\{?["'][^"'}]|[1-9])
        |(?:status_?)?(?:code|status)["']:\ ?[45]\d\d\b)""",
    re.VERBOSE,
)
"""How a tool's own result opens when it did not do as asked."""
_NOT_DONE = re.compile(
    r"""\A[^\n{\[]{0,80}?\b(?:already\ (?:taken|in\ use)|not\ (?:available|allowed|permitted|possible|eligible|authori)
        |unavailable|insufficient|out\ of\ stock|sold\ out|fully\ booked|(?:is|are)\ (?:full|locked|frozen)
        |conflicts\ with|no\ (?:availability|capacity|such)|could\ not\ be|cannot\ be|was\ not\ \w+ed|exceeds\ the
        |nothing\ (?:was\ )?(?:saved|sent|done)|not\ (?:saved|sent|created|applied)|try\ again|aborted)
      | ["'](?:status|result|outcome|state|code)["']:\ ?["'](?:insufficient|unavailable|conflict|invalid|locked|blocked
        |forbidden|aborted|bounced|unauthori|full|sold.out|out.of|not?[_\ ](?!change)|\w+_(?:exceeded|error|failed))
      | \A\{["'](?:sent|done|booked|created|delivered|accepted|applied|updated|saved|paid)["']:\ ?false""",
    re.VERBOSE,
)
"""How a tool that is to change something says that it has not."""
_EMPTY = re.compile(r"(?:\A|:)\s*+(?:\[\]|\{\})\s*+\Z|\b(?:no|0) (?:results?|rows|match(?:es)?|records|data)\b")
_BLANK = re.compile(r"(?:\A|(?:output|result)\W{0,2}:)\s*+\Z")


@dataclass(frozen=True, slots=True)
class Failure:
    step: int
    """The step that shows the failure."""
    cause: int
    """The agent's step that led to it: the same one, where the agent reports its own failure."""
    sign: str
    """The words that show it. Empty where the source marks the step as failed, or the result is blank."""
    empty: bool
    """Nothing went wrong, but nothing came back."""
    repaired_at: int | None
    """The next step at which the same tool or agent worked."""


def find_failures(steps: Sequence[Step], roles: Sequence[Role], causes: Mapping[int, int]) -> list[Failure]:
    failures = []
    next_success: dict[str, int] = {}
    for step in reversed(steps):
        role = roles[step.index]
        if role not in (Role.AGENT, Role.TOOL) or (step.kind == "tool_call" and not step.error):
            continue
        source, cause = step.tool or step.agent, causes.get(step.index, step.index)
        error = error_in(step, role)
        nothing = _nothing_in(step, steps[cause]) if role is Role.TOOL and error is None else None
        if (sign := nothing if error is None else error) is not None:
            failures.append(Failure(step.index, cause, sign, error is None, next_success.get(source)))
        else:
            next_success[source] = step.index
    return failures[::-1]


def error_in(step: Step, role: Role) -> str | None:
    text = "" if step.kind == "move" else ends(step.text if role is Role.TOOL else prose(step.text), _REACH)
    if signs := _ERROR.findall(text.lower()):
        return str(signs[-1]).strip()  # A stack trace names its error last.
    if role is Role.TOOL and (refusal := _REFUSAL.match(text.lower())):
        return refusal[0].strip()
    return "" if step.error else None


def refusal_in(result: Step) -> str | None:
    """Only for the result of a change. From a lookup, the same words are what it found."""
    found = _NOT_DONE.search(result.text.lower()) if len(result.text) <= _REACH else None
    return found[0].strip() if found else None


def _nothing_in(result: Step, cause: Step) -> str | None:
    """A blank result counts as empty only after code ran, since many tools print nothing on success."""
    if len(result.text) > _REACH:
        return None
    text = result.text.lower()
    found = _EMPTY.search(text) or (_BLANK.search(text) if "```" in cause.text else None)
    return found[0].strip() if found else None
