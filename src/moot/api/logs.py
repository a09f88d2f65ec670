"""Blames runs from their text."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from moot.blame.evidence import Evidence
from moot.blame.groups.kinds import KindNamer
from moot.blame.methods.judges import CONTEXT, Unjudged
from moot.blame.methods.ranker import Passing, Ranker
from moot.blame.patterns import Rule, Rules, named_rules
from moot.blame.pipeline import Judging, Reviewer, unjudged_method
from moot.blame.review import Review
from moot.blame.tally import Tally
from moot.blame.verdict import Verdict
from moot.errors import InputError
from moot.masking import masked
from moot.monitor import monitor
from moot.runs.outcomes import Outcomes, is_under
from moot.runs.source import Logs, Run, RunSource
from moot.study.run.session import Assignments, Session

VERDICTS = "verdicts.moot"


@dataclass
class BlamedLogs:
    reviews: list[Review] = field(default_factory=list)
    complete: bool = True
    """Whether every file was read, and every run got a verdict."""
    tally: Tally = field(default_factory=Tally)

    def summary(self) -> dict[str, Any]:
        """What the runs have in common, as `moot blame --summary --json` prints it."""
        from moot.blame.summary import summary_of  # Its statistics take longer to load than one log to blame.

        return summary_of(self.tally).record()


def blame_logs(
    logs: Logs,
    *,
    method: str | None = None,
    model: str | None = None,
    episode: str | None = None,
    answer: str | None = None,
    failure: str | None = None,
    with_answer: bool = False,
    outcomes: str | Path | None = None,
    passing: Logs | None = None,
    weights: str | Path | None = None,
    agent_key: str | None = None,
    reason_first: bool = True,
    context: int = CONTEXT,
    store: str | Path = VERDICTS,
    budget: float | None = None,
    concurrency: int | None = None,
    set: Assignments = None,
    batch: bool = False,
    rules: Rules = None,
    name_kinds: bool = False,
    each: Callable[[Review], None] | None = None,
) -> BlamedLogs:
    """Review every run, as `moot blame` does. The result has `reviews`, `summary()` and `complete`.

    With `each`, the reviews go to it as they come and are not kept. With `name_kinds`, a judge also sorts its reasons
    into kinds of failure, for the summary.
    """
    session = Session(budget, concurrency, set, batch)
    judging = Judging.of(method, model, session, Path(store), reason_first=reason_first, context=context)
    if failure and not (judging and judging.method == "trace-back"):
        raise InputError("Only the default judge reads --failure. Give --model, and leave out --method.")
    source = RunSource(logs, Outcomes.of(outcomes, passing), agent_key, episode, answer, with_answer, failure=failure)
    result = BlamedLogs(tally=Tally(own := named_rules(rules)))

    def report(_: Run, review: Review) -> None:
        result.tally.add(review)
        result.complete &= review.own_verdict is not None
        (each or result.reviews.append)(review)

    contrast = passing_runs(passing, agent_key, source, result.tally, rules=own)
    reviewer = Reviewer(ranker_of(weights), contrast, judging, unjudged_method(method, weights), own)
    reviewer.review_all(source, source.count_failed, report, KindNamer(result.tally) if name_kinds else None)
    source.outcomes.note_unused()
    result.complete &= not source.problems
    return result


def blame_log(
    trace: Logs,
    *,
    method: str | None = None,
    model: str | None = None,
    answer: str | None = None,
    failure: str | None = None,
    passing: Logs = (),
    weights: str | Path | None = None,
    budget: float | None = None,
    set: Assignments = None,
    store: str | Path = VERDICTS,
) -> Verdict:
    """Name the agent and step at fault in one run, which may be a `Trace`, a list of messages or a file."""
    first, *others = blame_logs(
        trace,
        method=method,
        model=model,
        answer=answer,
        failure=failure,
        passing=passing,
        weights=weights,
        budget=budget,
        set=set,
        store=store,
    ).reviews
    if others:
        raise InputError(f"There are {len(others) + 1:,} runs here. blame_log takes one, and blame_logs many.")
    if first.judged and not first.judged.verdict:
        raise Unjudged(f"{first.source} is unjudged: {first.judged.problem}")
    return first.own_verdict or first.verdict


def ranker_of(weights: str | Path | None) -> Ranker:
    return Ranker.load(Path(weights) if weights else None)


def passing_runs(
    logs: Logs | None,
    agent_key: str | None,
    blamed: RunSource | None = None,
    tally: Tally | None = None,
    problems: list[str] | None = None,
    rules: Mapping[str, Rule] | None = None,
) -> Passing | None:
    """What `--passing` names. Its runs go into the tally too, unless they are among those blamed."""
    if not logs:
        return None
    source = RunSource(logs, agent_key=agent_key, report=lambda problem: monitor().notify(f"Skipped {problem}"))
    passing, survey = Passing(), Reviewer(rules=rules or {})
    for run in (run for run in source.runs() if run.outcome != "failed"):
        passing.add(Evidence(masked(run.trace)))
        if blamed and tally and run.file and not any(is_under(run.file, path) for path in blamed.paths):
            if not (trace := blamed.outcomes.apply(run.trace, run.file)).passed:
                raise InputError(f"{trace.source} is under --passing, but --outcomes says that it failed.")
            tally.add(survey.review(Run(trace)))
    if source.paths and not passing.runs:
        cause = f" {source.problems[0]}" if source.problems else ""
        raise InputError(f"{logs}: --passing needs logs of runs that passed, and there are none here.{cause}")
    (problems if problems is not None else []).extend(source.problems)
    return passing
