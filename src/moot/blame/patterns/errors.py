"""Failures that a team carried on past: in silence, or with a claim of success. The wording sought is English."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from moot.blame.evidence import ActionKind, AgentAction, Evidence, Failure
from moot.blame.evidence.actions import argument
from moot.blame.evidence.tokens import ends, prose
from moot.blame.patterns.hit import Detection, quote
from moot.trace import Step

_REACH = 1500
_EXCERPT = 80
_TROUBLE = re.compile(
    r"\b(?:errors?|exception|fail\w*|issues?|problems?|trouble|difficult\w*|sorry|apolog\w*|unfortunately|unable"
    r"|cannot|\w+n['\u2019]t|not|unavailable|invalid|insufficient|missing"
    r"|denied|timed? ?out|instead|however|seems|appears)\b"
)
_ALL_CLEAR = re.compile(r"\b(?:no|without|0|zero)(?: any| more)? (?:errors?|issues?|problems?|failures?|failed)\b")
_SUCCESS = re.compile(
    r"\b(?:(?:tests?|checks?|build|suite) (?:(?:is|are|now|all|have|has) ){0,3}"
    r"(?:pass(?:e[sd]|ing)?|green|succeed(?:s|ed))"
    r"|(?:has|have|was|were|is|are|i|we)(?: been| now| have)? successfully \w+"
    r"|(?:ran|completed|executed|deployed|built|verified) successfully"
    r"|(?:task|fix|work|bug|issue|implementation) (?:is|has been) (?:now )?(?:complete|completed|done|fixed|resolved)"
    r"|everything (?:works|passes|is working)|works as expected)\b"
)
_NOT_YET = re.compile(r"\b(?:if|once|when|until|after|whether|ensure|sure|should|will|verify|check that|so that)\b")
_CHECK = re.compile(
    r"(?<![a-z])(?:(?:py|unit|doc|vi|c)?tests?|jest|tox|(?:es|py)?lint|ruff|mypy|tsc|build|compile|verify|validate"
    r"|assert|run.checks?)(?![a-z])"
)
_WRITTEN_COMMAND = re.compile(r'"(?:command|cmd|code|script)": ?"(.*)|```(.*)', re.DOTALL)
_WINDOW = 3
"""The agents' steps after an error in which a reaction to it is sought."""


def ignored_errors(evidence: Evidence) -> Iterator[Detection]:
    """A tool fails and never works again, and the team goes on with no word on it and no other try."""
    answer = evidence.provenance.answer_step
    if not evidence.tool_errors or answer is None or _may_admit_trouble(answer):
        return
    last_errors = {evidence.steps[failure.step].tool: failure for failure in evidence.tool_errors}
    for failure in last_errors.values():
        if failure.repaired_at is not None:
            continue
        after = _after(evidence, failure)[:_WINDOW]
        reacts = any(_may_admit_trouble(step) or _may_work_round(evidence, failure, step) for step in after)
        if not reacts and (step := next((step for step in after if step.text.strip()), None)):
            yield Detection(step, f"It went on without a word on {_describe(evidence, failure)}.")


def false_successes(evidence: Evidence) -> Iterator[Detection]:
    """The last check failed, and an agent then says without reserve that all is well."""
    if not evidence.tool_errors:
        return
    checks = [result for result in evidence.causes if any(map(_is_check, evidence.behind(result)))]
    for failure in evidence.tool_errors:
        if checks and failure.step == checks[-1]:
            for step in _after(evidence, failure):
                if (claim := _claim_in(step)) and not _may_admit_trouble(step):
                    yield Detection(
                        step, f"It claims success, though the last check was {_describe(evidence, failure)}.", claim
                    )
                    return


def _may_work_round(evidence: Evidence, failure: Failure, step: Step) -> bool:
    """Any call may, except one that acts on the world when what failed was to find something out."""
    was_change = any(action.kind is ActionKind.CHANGE for action in evidence.behind(failure.step))
    return any(was_change or action.kind is not ActionKind.CHANGE for action in evidence.actions.get(step.index, []))


def _after(evidence: Evidence, failure: Failure) -> list[Step]:
    steps = evidence.agent_steps
    return steps[bisect_right(steps, failure.step, key=lambda step: step.index) :]


def _is_check(action: AgentAction) -> bool:
    """A test, a build or a linter, going by the tool's name or its command."""
    step, call, kind = action
    if call and isinstance(call.arguments, dict):
        command = argument(call, "command", "cmd", "code", "script") or ""
        command += f" {argument(call, 'description')}" if command else ""
    else:
        command = written[0] if (written := _WRITTEN_COMMAND.search(step.speech)) else ""
    words = f"{call.name if call else ''} {command[:_REACH] if kind is ActionKind.OTHER else ''}"
    return kind is not ActionKind.CHANGE and _CHECK.search(words.lower()) is not None


def _said(step: Step) -> str:
    return ends(prose(step.text), _REACH).lower()


def _may_admit_trouble(step: Step) -> bool:
    """True also for text in another script, which these English patterns cannot read."""
    text = _ALL_CLEAR.sub("", _said(step))
    return bool(_TROUBLE.search(text)) or 2 * len(text.encode("ascii", "ignore")) < len(text)


def _claim_in(step: Step) -> str:
    for sentence in re.split(r"(?<=[.!?\n])\s", _said(step)):
        if (claim := _SUCCESS.search(sentence)) and not _NOT_YET.search(sentence) and "?" not in sentence:
            return claim[0]
    return ""


def _describe(evidence: Evidence, failure: Failure) -> str:
    result = evidence.steps[failure.step]
    excerpt = quote(result, failure.sign, _EXCERPT)
    return f"the failure of {result.tool or result.agent} at step {result.index}" + f' ("{excerpt}")' * bool(excerpt)
