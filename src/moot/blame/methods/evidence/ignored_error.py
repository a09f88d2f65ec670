"""A tool fails, nothing makes up for it, and an agent goes on as if it had worked."""

import re
from collections.abc import Iterator

from moot.blame.evidence import ActionKind, Evidence
from moot.blame.evidence.claims import CHECK_PASSED, admits_trouble, claims_in
from moot.blame.evidence.exchanges import Exchange
from moot.blame.evidence.terms import akin, stems, terms
from moot.blame.evidence.tokens import Words
from moot.blame.evidence.values import ValueKind
from moot.blame.evidence.verbs import alike
from moot.blame.methods.evidence.finding import Finding, Passage, place, quoted
from moot.trace import Step

_MOST_FAILURES = 20
_WINDOW = 6
_GENERIC = stems("get check run call tool execute exec fetch bash shell command do api")
CHECKS = stems("test pytest unittest jest tox lint eslint ruff mypy tsc build compile verify validate ci")


def ignored_errors(run: Evidence) -> Iterator[Finding]:
    failed = [each for each in run.exchanges if each.failure]
    for call in failed[-_MOST_FAILURES:]:
        if call.result and not _is_made_up_for(run, call) and (finding := _passed_over(run, call, call.result)):
            yield finding


def _passed_over(run: Evidence, call: Exchange, result: Step) -> Finding | None:
    task, said = run.trace.task, run.dialogue.said
    turn = next((step.index for step in run.dialogue.requests if step.index > result.index), len(run.steps))
    after = [step for step in run.dialogue.speeches_after(result.index) if step.index < turn]
    if call.kind is ActionKind.HANDOFF and any(
        step.index > call.step.index for step in run.dialogue.work if step.index < result.index
    ):
        return None  # The delegate's own steps show what happened.
    owned_up = bool(after) and _admits(said(after[-1]), result, task)
    silent = [step for step in after[:_WINDOW] + after[_WINDOW:][-1:] if not _admits(said(step), result, task)]
    reported = bool(after) and after[0] not in silent
    for step in silent:
        if claim := next((each for each in claims_in(said(step)) if _is_about(run, call, each, step)), None):
            is_fixed = bool(call.terms & CHECKS) and not CHECK_PASSED.search(claim) and _acts_between(run, call, step)
            if not reported and step is not after[0] and _stated(run, after[0], call):
                break
            strong = not owned_up and not is_fixed and run.is_typed
            return _finding(call, result, step, f"said {quoted(claim)}", claim, strong=strong)
    if reported or owned_up:
        return None
    deed = next((e for e in run.exchanges if result.index < e.step.index < turn and e.kind is ActionKind.CHANGE), None)
    step = min([*after[:1], *([deed.step] if deed and not call.acts else [])], key=lambda s: s.index, default=None)
    if step is None:
        return None
    needed = bool(akin(call.terms - _GENERIC, terms(task)))
    if call.acts:
        strong = bool(needed or _stated(run, step, call)) and not call.terms & CHECKS
    else:
        subject = akin(call.terms - _GENERIC, terms(said(step))) and not _has_other_source(run, call, step)
        strong = bool(_stated(run, step, call) or subject) or (needed and deed is not None and deed.step is step)
    stated = _stated(run, step, call)
    did = f"said nothing of it, and gave {stated} with no source" if stated else "went on without a word on it"
    return _finding(call, result, step, did, stated, strong=strong and run.is_typed)


def _finding(call: Exchange, result: Step, step: Step, did: str, words: str, *, strong: bool) -> Finding:
    sign = call.failure.sign if call.failure else ""
    start = max(0, result.text.lower().rfind(sign)) if sign and "\n" in result.text.strip() else 0
    error = result.text[result.text.rfind("\n", 0, start) + 1 :].strip().partition("\n")[0]
    text = f"{call.call.name} failed with {quoted(error)} {place(result)}; {step.agent} {did} {place(step)}."
    return Finding.at(
        step, "ignored_error", text, Passage.of(result, error), Passage.of(step, words), call, strong=strong
    )


def _admits(said: str, result: Step, task: str) -> bool:
    """In any of the usual words, or in the error's own."""
    own = terms(result.text[:300]) - terms(task) - terms(result.agent) - _GENERIC
    return admits_trouble(said, task) or (len(result.text) < 300 and len(own & terms(said)) > 1 + len(own) // 4)


def _is_made_up_for(run: Evidence, call: Exchange) -> bool:
    """By a later try at the same thing, which is then the one to judge, or by another tool that does the same."""
    since = call.result.index if call.result else call.step.index
    for later in (each for each in run.exchanges if each.step.index > since):
        if later.kind is ActionKind.HANDOFF and call.kind is not ActionKind.HANDOFF:
            continue
        if later.call.name == call.call.name:
            is_check = bool(call.terms & CHECKS)
            if bool(later.terms & CHECKS) if is_check else not _is_for_another(run, call, later):
                return True
        elif not later.failure and not call.terms & CHECKS and _does_the_same(run, call, later):
            return True
    return False


def _is_for_another(run: Evidence, call: Exchange, later: Exchange) -> bool:
    """The two calls are for two things that the user named, or run two different programs."""
    if call.command and later.command:
        return call.command.split()[:1] != later.command.split()[:1] and later.acts != call.acts
    asked = words_asked(run)
    one, other = ({str(v).lower() for _, v in each.arguments if str(v).lower() in asked} for each in (call, later))
    return bool(one - other and other - one)


def words_asked(run: Evidence) -> set[str]:
    text = " ".join(step.text for step in run.dialogue.requests).lower()
    return {word.strip(".,") for word in re.findall(r"[\w@.-]{3,}", text)}


def _does_the_same(run: Evidence, call: Exchange, later: Exchange) -> bool:
    if later.acts != call.acts and ActionKind.OTHER not in (call.kind, later.kind):
        return False
    own, other = call.terms - _GENERIC, later.terms - _GENERIC
    if not call.acts:
        spoke = any(step.index < later.step.index for step in run.dialogue.speeches_after(call.step.index)[:1])
        shared = {str(v) for _, v in call.arguments} & {str(v) for _, v in later.arguments}
        return bool(akin(own, other)) or (
            not later.acts and later.step.agent == call.step.agent and (bool(shared) or not spoke)
        )
    same_verb = any(alike(verb) & other for verb in own if len(alike(verb)) > 1)
    asked = terms(run.trace.task)
    is_its_own_job = bool(akin(other - own, asked)) and bool(akin(own - other, asked))
    return (same_verb or own <= other) and not is_its_own_job


def _is_about(run: Evidence, call: Exchange, claim: str, step: Step) -> bool:
    """A claim may be about some other call, which did work."""
    if call.terms & CHECKS and CHECK_PASSED.search(claim):
        return True
    worked = [each for each in run.exchanges if each.acts and not each.failure and each.step.index < step.index]
    others: Words = frozenset().union(*(each.terms for each in worked if each.call.name != call.call.name))
    own, words = call.terms - _GENERIC - others, terms(claim)
    if akin(own, words):
        return True
    if not call.acts:
        return False
    needed = akin(own.union(*map(alike, own)) - others, terms(run.trace.task)) or call.terms & CHECKS
    return not worked or bool(needed and not akin(others - _GENERIC, words)) or bool(needed and call.terms & CHECKS)


def _acts_between(run: Evidence, call: Exchange, step: Step) -> bool:
    return any(
        each.kind is ActionKind.CHANGE and call.step.index < each.step.index < step.index for each in run.exchanges
    )


def _stated(run: Evidence, step: Step, call: Exchange) -> str:
    """A value of the step's own, of the kind that the failed lookup was to find."""
    new = (each for each in run.mentions.introduced if each.step is step and not each.value.text.isalpha())
    for each in () if call.kind is ActionKind.CHANGE else new:
        if each.value.kind is not ValueKind.NUMBER or not run.mentions.arithmetic(each).gives(each.value):
            return each.value.text
    return ""


def _has_other_source(run: Evidence, call: Exchange, step: Step) -> bool:
    results = (
        each.result for each in run.exchanges if each.result and not each.failure and each.step.index < step.index
    )
    return any(akin(call.terms - _GENERIC, terms(result.text)) for result in results)
