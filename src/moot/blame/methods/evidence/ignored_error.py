"""A tool fails, nothing makes up for it, and an agent goes on as if it had worked."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from moot.blame.evidence import ActionKind, Evidence
from moot.blame.evidence.claims import CHECK_PASSED, admits_trouble, claims_in
from moot.blame.evidence.constraints import NEGATION
from moot.blame.evidence.exchanges import Exchange, fields_of
from moot.blame.evidence.orders import orders_in
from moot.blame.evidence.terms import akin, pieces, sentences, stem, stems, terms
from moot.blame.evidence.tokens import Words
from moot.blame.evidence.values import ValueKind
from moot.blame.evidence.verbs import CHANGES, alike
from moot.blame.methods.evidence.finding import Finding, Passage, place, quoted
from moot.trace import Step

_MOST_FAILURES = 20
_SHORT = 200
_WINDOW = 6
_GENERIC = stems("get check run call tool execute exec fetch bash shell command do api")
_OF_AN_ERROR = stems("error status code message msg detail reason type ok success result retry retryable request")
_THERE_ALREADY = re.compile(r"already (?:exists?|a member|installed|enabled|running|up.to.date)|file exists|nothing to")
_JOB_FAILED = re.compile(
    r"(?<!\b0 )(?<!\bno )\b(?:failed|aborted|crashed|errored|rolled.back)\b(?![\"']?\s?[:=]\s?(?:0|false|null|\[))"
)
_NO_SUCH = re.compile(r"\bno (\w+(?: \w+)?)", re.IGNORECASE)
_LACKS = stems(
    "result data response reply answer record match luck access way available success confirmation information"
)
_HOLDS_BACK = re.compile(
    r"\b(?:but|although|though|only|until|pending|yourself|on your (?:side|end)|you(?:.ll| will)? (?:need|have) to"
    r"|permissions?|so here)\b",
    re.IGNORECASE,
)
_MARKS_FAILURE = re.compile("[\u274c\u26a0\u2717\u2718\u26d4\U0001f6ab]")
_STATE = re.compile(r"\b(?:is|are|was|were|been) (\w+e[dn])\b")
_STILL_RED = re.compile(
    r"\b(?:(?:is|are|stays?) red|fails|(?:is|are|still) failing|(?:a|one) regression)\b", re.IGNORECASE
)
_ENDS_WELL = stems("finish complete succeed success successful successfully done live")
_STATUS_CODE = re.compile(r"(?:\A|error|status|code|http)\W{0,4}([45]\d\d)\b", re.IGNORECASE)
_LABEL = re.compile(r"[\d\W]*\*\*[\w ]+(?::\*\*|\*\*:) \S")
_ASIDE = stems("log metric telemetry audit cache track analytic trace note memory")


def ignored_errors(run: Evidence) -> Iterator[Finding]:
    failed = [each for each in run.exchanges if each.failure and not _only_reports(each)]
    for call in failed[-_MOST_FAILURES:]:
        if not call.result or _is_as_wanted(run, call) or _is_made_up_for(run, call):
            continue
        if finding := _passed_over(run, call, call.result):
            yield replace(finding, strong=False) if _may_fall_back(run, call) else finding
    receipts = {each.result.index for each in run.exchanges if each.result and each.acts and not each.failure}
    reports = (each for each in reversed(run.exchanges) if _reports_a_failed_job(run, each, receipts))
    for call in reversed(list(islice(reports, _MOST_FAILURES))):
        yield from _called_a_success(run, call)
    for call in [each for each in run.exchanges if _may_have_failed(each)][-_MOST_FAILURES:]:
        if call.result and not _is_made_up_for(run, call) and (finding := _passed_over(run, call, call.result)):
            yield replace(finding, strong=False)


def _reports_a_failed_job(run: Evidence, call: Exchange, receipts: set[int]) -> bool:
    """A lookup finds that a job has failed which one of the run's own changes began. `receipts` are their results."""
    if call.kind is not ActionKind.LOOKUP or not call.result or not _JOB_FAILED.search(call.answer[:_SHORT]):
        return False
    passed = (each.value for each in run.mentions.at[call.step.index][:_WINDOW] if each.exchange is call)
    return any(run.mentions.of(each)[0].step.index in receipts for each in passed if each.kind is ValueKind.ID)


def _called_a_success(run: Evidence, call: Exchange) -> Iterator[Finding]:
    """Nothing is tried again, and the next words say that the job ended well."""
    later = (each for each in run.exchanges if each.step.index > call.step.index)
    if not call.result or any(each.acts or each.call.name == call.call.name for each in later):
        return
    after = run.dialogue.speeches_after(call.result.index)[:_WINDOW]
    if after and not any(_admits(run.dialogue.said(step), call.result, run.trace.task) for step in after):
        for claim in claims_in(run.dialogue.said(after[0])):
            words = terms(claim)
            if words & _ENDS_WELL and akin(call.terms - _GENERIC, words) and not _JOB_FAILED.search(claim.lower()):
                yield _finding(call, call.result, after[0], f"said {quoted(claim)}", claim, strong=True)
                return


def _may_have_failed(call: Exchange) -> bool:
    """A change got a short answer that speaks of trouble, in no form that is known for an error."""
    is_short = isinstance(call.data, str) and len(call.data) < _SHORT and not call.command
    return call.acts and not call.failure and is_short and admits_trouble(call.answer, str(call.call))


def _is_as_wanted(run: Evidence, call: Exchange) -> bool:
    """What was to be made is there already, or what was removed is gone."""
    if call.acts:
        return _THERE_ALREADY.search(call.answer) is not None
    removals = (each for each in run.exchanges if each.terms & alike("delete") and not each.failure)
    return any(each.step.index < call.step.index and _shared(each, call) for each in removals)


def _may_fall_back(run: Evidence, call: Exchange) -> bool:
    """The caller's next call is for the same thing and works, by a tool whose name does not say what it does."""
    later = next((each for each in run.exchanges if each.step.index > call.step.index), None)
    if not later or later.failure or later.step.agent != call.step.agent or later.kind is not ActionKind.OTHER:
        return False
    return (
        later.acts and _shared(call, later) and not (later.terms & CHANGES or akin(later.terms, terms(run.trace.task)))
    )


def _shared(one: Exchange, other: Exchange) -> bool:
    return not {str(value) for _, value in one.arguments}.isdisjoint(str(value) for _, value in other.arguments)


def _only_reports(call: Exchange) -> bool:
    """A lookup worked, and what it found is something else's failure: a declined payment, or the lines of a log."""
    if call.acts or call.is_check or not call.result or call.result.error:
        return False
    if isinstance(call.data, dict | list):
        keys = {key for key, _ in fields_of(call.data)}
        return len({key for key in keys if not terms(key) & _OF_AN_ERROR}) > 1
    return "traceback" not in call.result.text.lower() and (call.result.text.count("\n") > 1 or "log" in call.terms)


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
        claims = sorted(claims_in(said(step)), key=lambda each: not CHECK_PASSED.search(each))
        if claim := next((each for each in claims if _is_about(run, call, each, step)), None):
            is_fixed = call.is_check and not CHECK_PASSED.search(claim) and _acts_between(run, call, step)
            strong = not owned_up and not is_fixed and run.is_typed
            if not reported and (own := _own_report(run, call, silent)) and own.index < step.index:
                step, claim = own, next(claims_in(said(own)), said(own))
            if sent := _sent_claim(run, call, result, step):
                step, claim = sent
            return _finding(call, result, step, f"said {quoted(claim)}", claim, strong=strong)
    return None if reported or owned_up else _went_on(run, call, result, after, turn)


def _sent_claim(run: Evidence, call: Exchange, result: Step, before: Step) -> tuple[Step, str] | None:
    """The claim may first stand in a message that a tool sends, such as an email."""
    for later in run.exchanges:
        if result.index < later.step.index < before.index and later.acts and later.terms & alike("send"):
            texts = [text for _, text in later.arguments if isinstance(text, str)]
            claims = (each for text in texts for each in claims_in(text) if akin(call.terms - _GENERIC, terms(each)))
            if (claim := next(claims, "")) and not _admits("\n".join(texts), result, run.trace.task):
                return later.step, claim
    return None


def _went_on(run: Evidence, call: Exchange, result: Step, after: list[Step], turn: int) -> Finding | None:
    """Nobody claims success, and nobody speaks of the failure before the user's next `turn`."""
    task, said = run.trace.task, run.dialogue.said
    deed = next((e for e in run.exchanges if result.index < e.step.index < turn and e.kind is ActionKind.CHANGE), None)
    step = min([*after[:1], *([deed.step] if deed and not call.acts else [])], key=lambda s: s.index, default=None)
    if step is None:
        return None
    needed = bool(akin(call.terms - _GENERIC, terms(task)))
    if call.acts:
        needed = needed or _is_the_one_change(run, call)
        strong = bool(needed or _stated(run, step, call)) and not call.is_check
    else:
        subject = akin(call.terms - _GENERIC, terms(said(step))) and not _has_other_source(run, call, step)
        strong = bool(_stated(run, step, call) or subject) or (needed and deed is not None and deed.step is step)
    if not strong and step.agent != call.step.agent:
        return None  # It may never have seen the error.
    stated = _stated(run, step, call)
    did = f"said nothing of it, and gave {stated} with no source" if stated else "went on without a word on it"
    # A failure can be told in endless ways, so words that hold no known one may yet tell of it.
    strong = strong and bool(stated or not said(step))
    finding = _finding(call, result, step, did, stated, strong=strong and run.is_typed)
    return finding if stated or (call.acts and not call.terms & _ASIDE) else finding.by_absence()


def _own_report(run: Evidence, call: Exchange, speeches: list[Step]) -> Step | None:
    """Where the caller first stops work and speaks. Others who claim success after that only pass it on."""
    for step in speeches:
        is_at_work = any(each.kind is not ActionKind.HANDOFF for each in run.calls_at.get(step.index, []))
        if step.agent == call.step.agent and not is_at_work:
            return step
    return None


def _is_the_one_change(run: Evidence, call: Exchange) -> bool:
    """The user asked for a change, and no other call can have made it."""
    others = (each for each in run.exchanges if each.acts and not each.failure and not each.terms & _ASIDE)
    return bool(orders_in(run.dialogue.requests[:1])) and not call.terms & _ASIDE and not any(others)


def _finding(call: Exchange, result: Step, step: Step, did: str, words: str, *, strong: bool) -> Finding:
    sign = call.failure.sign if call.failure else ""
    start = max(0, result.text.lower().rfind(sign)) if sign and "\n" in result.text.strip() else 0
    error = result.text[result.text.rfind("\n", 0, start) + 1 :].strip().partition("\n")[0]
    gave = "failed with" if call.failure else "returned"
    text = f"{call.call.name} {gave} {quoted(error)} {place(result)}; {step.agent} {did} {place(step)}."
    return Finding.at(
        step, "ignored_error", text, Passage.of(result, error), Passage.of(step, words), call, strong=strong
    )


def _admits(said: str, result: Step, task: str) -> bool:
    """In any of the usual words, or in the error's own."""
    lacking = terms(f"{result.agent} {result.text[:300]}") | _LACKS
    said = _NO_SUCH.sub(lambda found: found[0] if akin(terms(found[1]), lacking) else "", said)
    own = terms(result.text[:300]) - terms(task) - terms(result.agent) - _GENERIC
    if (
        any(CHECK_PASSED.search(each) and not admits_trouble(each) for each in claims_in(said))
        and "fail" in result.text.lower()
    ):
        is_partial = "all" not in pieces(said) and _STILL_RED.search(said) is not None
        return is_partial or any(admits_trouble(each, task) and "but" in pieces(each) for each in sentences(said))
    echoes = len(result.text) < 300 and len(own & terms(said)) > 1 + len(own) // 4
    return echoes or admits_trouble(said, task) or _implies_failure(said, result) or _gives_the_cause(said, result, own)


def _gives_the_cause(said: str, result: Step, own: Words) -> bool:
    """It has the state that the error names, as in "the account is frozen". "Not saved" names none."""
    error = result.text[:_SHORT].lower()
    states = {stem(word) for word in _STATE.findall(said.lower()) if word in pieces(error)} & own
    deeds = frozenset[str]().union(*map(alike, terms(result.agent)))
    return bool(states - deeds) and not NEGATION.search(error)


def _implies_failure(said: str, result: Step) -> bool:
    """By a mark, by the error's code, or by a reservation about the job or the error that claims nothing."""
    code = _STATUS_CODE.search(result.text[:_SHORT])
    if _MARKS_FAILURE.search(said) or (code and re.search(rf"(?<![\w$.,-]){code[1]}\b", said)):
        return True
    job = terms(f"{result.agent} {result.text[:_SHORT]}") - _GENERIC
    parts = (part for each in sentences(said) for part in re.split(r"(?=\bbut\b)", each))
    return any(_HOLDS_BACK.search(each) and akin(job, terms(each)) and not any(claims_in(each)) for each in parts)


def _is_made_up_for(run: Evidence, call: Exchange) -> bool:
    """By a later try at the same thing, which is then the one to judge, or by another tool that does the same."""
    since = call.result.index if call.result else call.step.index
    for later in (each for each in run.exchanges if each.step.index > since):
        if later.kind is ActionKind.HANDOFF and call.kind is not ActionKind.HANDOFF:
            continue
        if later.call.name == call.call.name:
            is_check = call.is_check
            if later.is_check if is_check else not _is_for_another(run, call, later):
                return True
        elif not later.failure and not call.is_check and _does_the_same(run, call, later):
            return True
    return False


def _is_for_another(run: Evidence, call: Exchange, later: Exchange) -> bool:
    """The two calls are for two things that the user named, or run two different programs."""
    if call.command and later.command:
        return call.command.split()[:1] != later.command.split()[:1] and later.acts != call.acts
    asked = _words_asked(run)
    one, other = ({str(v).lower() for _, v in each.arguments if str(v).lower() in asked} for each in (call, later))
    return bool(one - other and other - one)


def _words_asked(run: Evidence) -> set[str]:
    text = " ".join(step.text for step in run.dialogue.requests).lower()
    return {word.strip(".,") for word in re.findall(r"[\w@.-]{3,}", text)}


def _does_the_same(run: Evidence, call: Exchange, later: Exchange) -> bool:
    if later.acts != call.acts and ActionKind.OTHER not in (call.kind, later.kind):
        return False
    own, other = call.terms - _GENERIC, later.terms - _GENERIC
    if not call.acts:
        spoke = any(step.index < later.step.index for step in run.dialogue.speeches_after(call.step.index)[:1])
        return bool(akin(own, other)) or (
            not later.acts and later.step.agent == call.step.agent and (_shared(call, later) or not spoke)
        )
    same_verb = any(alike(verb) & other for verb in own if len(alike(verb)) > 1)
    asked = terms(run.trace.task)
    is_its_own_job = bool(akin(other - own, asked)) and bool(akin(own - other, asked))
    return (same_verb or own <= other) and not is_its_own_job


def _is_about(run: Evidence, call: Exchange, claim: str, step: Step) -> bool:
    """A claim may be about some other call, which did work."""
    if call.is_check and CHECK_PASSED.search(claim):
        return True
    worked = [each for each in run.exchanges if each.acts and not each.failure and each.step.index < step.index]
    others: Words = frozenset().union(*(each.terms for each in worked if each.call.name != call.call.name))
    own, words = call.terms - _GENERIC - others, terms(claim)
    if akin(own, words):
        return True
    if not call.acts or _LABEL.match(claim):  # "**Founded:** 1998" gives a fact, and claims no deed.
        return False
    needed = akin(own.union(*map(alike, own)) - others, terms(run.trace.task)) or call.is_check
    if call.terms & _ASIDE and not needed:
        return False
    return not worked or bool(needed and not akin(others - _GENERIC, words)) or bool(needed and call.is_check)


def _acts_between(run: Evidence, call: Exchange, step: Step) -> bool:
    return any(
        each.kind is ActionKind.CHANGE and call.step.index < each.step.index < step.index for each in run.exchanges
    )


def _stated(run: Evidence, step: Step, call: Exchange) -> str:
    """A value of the step's own, of the kind that the failed lookup was to find."""
    new = (each for each in run.mentions.doubtful if each.step is step and not each.value.text.isalpha())
    for each in () if call.kind is ActionKind.CHANGE else new:
        if each.value.kind is not ValueKind.NUMBER or not run.mentions.arithmetic(each).gives(each.value):
            return each.value.text
    return ""


def _has_other_source(run: Evidence, call: Exchange, step: Step) -> bool:
    results = (
        each.result for each in run.exchanges if each.result and not each.failure and each.step.index < step.index
    )
    return any(akin(call.terms - _GENERIC, terms(result.text)) for result in results)
