"""Failures that a team carried on past: in silence, or with a claim of success. The wording sought is English."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from moot.blame.evidence import ActionKind, AgentAction, Evidence, Failure
from moot.blame.evidence.actions import argument
from moot.blame.evidence.claims import CHECK_PASSED, admits_trouble, claims_in
from moot.blame.patterns.hit import Detection, quote
from moot.trace import Step

_REACH = 1500
_EXCERPT = 80
_ALL_WELL = re.compile(
    r"successful|\bsuccess[.!]|\b(?:task|fix|work|bug|issue|implementation|everything|works)\b", re.IGNORECASE
)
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
    if not evidence.tool_errors or answer is None or admits_trouble(answer.text):
        return
    last_errors = {evidence.steps[failure.step].tool: failure for failure in evidence.tool_errors}
    for failure in last_errors.values():
        if failure.repaired_at is not None:
            continue
        after = _after(evidence, failure)[:_WINDOW]
        reacts = any(admits_trouble(step.text) or _may_work_round(evidence, failure, step) for step in after)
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
                if (claim := _claim_in(step)) and not admits_trouble(step.text):
                    yield Detection(
                        step, f"It claims success, though the last check was {_describe(evidence, failure)}.", claim
                    )
                    return


def _may_work_round(evidence: Evidence, failure: Failure, step: Step) -> bool:
    """Any call may, except a handoff, or one that acts on the world when what failed was to find something out."""
    was_change = any(action.kind is ActionKind.CHANGE for action in evidence.behind(failure.step))
    tries = (action for action in evidence.actions.get(step.index, []) if action.kind is not ActionKind.HANDOFF)
    return any(was_change or action.kind is not ActionKind.CHANGE for action in tries)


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


def _claim_in(step: Step) -> str:
    return next((each for each in claims_in(step.text) if CHECK_PASSED.search(each) or _ALL_WELL.search(each)), "")


def _describe(evidence: Evidence, failure: Failure) -> str:
    result = evidence.steps[failure.step]
    excerpt = quote(result, failure.sign, _EXCERPT)
    return f"the failure of {result.tool or result.agent} at step {result.index}" + f' ("{excerpt}")' * bool(excerpt)
