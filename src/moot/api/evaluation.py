"""Measures a method of blame on labelled logs, and fits the ranker to them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any

from moot.api.logs import VERDICTS, passing_runs, ranker_of
from moot.blame.evaluation import who_and_when
from moot.blame.evaluation.baselines import BASELINES
from moot.blame.evaluation.labelled import Labelled, labelled_logs
from moot.blame.evaluation.scoring import Scorecard, Scores, baseline_cards
from moot.blame.methods.judges import CONTEXT
from moot.blame.methods.ranker.model import holds_weights
from moot.blame.pipeline import NO_MODEL, RANKER, Judging, Report, Reviewer, unjudged_method
from moot.blame.review import Review
from moot.errors import InputError
from moot.measures.stats import Estimate, estimate
from moot.measures.wording import counted
from moot.monitor import monitor
from moot.runs.source import Logs, Run
from moot.study.run.session import Assignments, Session

_FEW_LOGS = 20


def score_method(
    folder: str | Path,
    *,
    method: str | None = None,
    model: str | None = None,
    labels: str | Path | None = None,
    with_answer: bool = False,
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
) -> Scores:
    """Measure a method beside trivial baselines. The result's `records()` are the lines of `moot score --json`.

    The method "paper" is all four of Who&When's, without the right answer and with it.
    """
    session = Session(budget, concurrency, set, batch)
    if (is_paper := method == who_and_when.PAPER) and not model:
        raise InputError("The paper's methods ask a model. Name one with --model PROVIDER:MODEL.")
    method = who_and_when.METHODS[0] if is_paper else method
    judging = Judging.of(method, model, session, Path(store), reason_first=reason_first, context=context)
    logs, all_read = labelled_logs(Path(folder), Path(labels) if labels else None, agent_key=agent_key)
    if len({log.label.computed for log in logs}) > 1:
        raise InputError(f"{folder} mixes computed labels with natural ones, which are far harder. Score each apart.")
    ranker = ranker_of(weights)
    reviewer = Reviewer(ranker, passing_runs(passing, agent_key), judging, unjudged_method(method, weights))
    if judging and is_paper:
        cards = _paper_cards(reviewer, judging, logs)
        return Scores(logs, [*cards, *baseline_cards(logs)], 0, all_read and not any(c.unjudged for c in cards), True)
    card = _card(reviewer, logs, with_answer=with_answer)
    seen = sum(ranker.was_trained_on(log.trace) for log in logs) if card.method in NO_MODEL else 0
    if seen:
        monitor().notify(
            f"The ranker was trained on {seen} of these {len(logs)} logs, so its figures here are too good."
        )
    cards = [card]
    if not (method or judging or weights):
        cards.append(_card(replace(reviewer, unjudged_method=RANKER), logs, with_answer=with_answer))
    return Scores(logs, [*cards, *baseline_cards(logs)], seen, all_read and not card.unjudged)


def _card(reviewer: Reviewer, logs: Sequence[Labelled], *, with_answer: bool) -> Scorecard:
    card = Scorecard(reviewer.method, with_answer=with_answer)
    reviewer.review_all(_runs(logs, card), logs.__len__, _entering(logs, card))
    return card


def _paper_cards(reviewer: Reviewer, judging: Judging, logs: Sequence[Labelled]) -> list[Scorecard]:
    """Each of the paper's methods, without the right answer and with it."""
    answered = sum(bool(log.label.answer) for log in logs)
    if answered < len(logs):
        effect = "so those are judged without one in both settings" if answered else "so that setting is left out"
        monitor().notify(f"{len(logs) - answered:,} of the {len(logs):,} logs have no right answer to show, {effect}.")
    settings = (False, True) if answered else (False,)
    cards = [Scorecard(method, with_answer=shown) for shown in settings for method in who_and_when.METHODS]
    most = len(settings) * sum(2 + 2 * (steps := len(log.trace.steps)) + steps.bit_length() for log in logs)
    reviewer.judge_in_turn(
        judging,
        [(card.method, _runs(logs, card), _entering(logs, card)) for card in cards],
        lambda: f"{counted(len(logs), 'run')} in {len(cards)} ways, with up to {most:,} calls in all",
    )
    return cards


def _runs(logs: Sequence[Labelled], card: Scorecard) -> list[Run]:
    """A labelled log is a failed one, whatever else it says of itself."""
    return [
        Run(replace(log.trace, passed=False), answer=(card.with_answer and log.label.answer) or None) for log in logs
    ]


def _entering(logs: Sequence[Labelled], card: Scorecard) -> Report:
    waiting = iter(logs)

    def enter(_: Run, review: Review) -> None:
        card.enter(next(waiting), review.own_verdict)
        if review.judged:
            card.usage.include(review.judged.usage)
            if review.judged.problem:
                monitor().notify(f"{review.source} is unjudged: {review.judged.problem}")

    return enter


@dataclass(frozen=True)
class Fit:
    logs: int
    held_out: dict[tuple[str, bool], dict[str, dict[str, Estimate]]]
    """By subset and whether its labels are computed, then by method and by measure."""
    complete: bool

    def records(self) -> list[dict[str, Any]]:
        return [
            {"subset": subset, "computed": computed, "method": method}
            | {f"{name}_accuracy": each.mean for name, each in found.items()}
            for (subset, computed), methods in self.held_out.items()
            for method, found in methods.items()
        ]


def fit_ranker(
    folder: str | Path,
    to: str | Path,
    *,
    labels: str | Path | None = None,
    passing: Logs | None = None,
    agent_key: str | None = None,
) -> Fit:
    """Fit the ranker to labelled logs and write its weights. The result's `records()` give its held-out accuracy."""
    from moot.blame.methods.ranker import fitting

    _check_target(to := Path(to))
    problems: list[str] = []
    contrast = passing_runs(passing, agent_key, problems=problems)
    logs, all_read = labelled_logs(Path(folder), Path(labels) if labels else None, agent_key=agent_key)
    if strays := [log for log in logs if log.label.agent != log.trace.steps[log.label.step].agent]:
        monitor().notify(
            f"In {len(strays):,} of {len(logs):,} logs, such as {strays[0].trace.source}, the labelled step is not "
            "the labelled agent's. The ranker learns from the step. Steps count from 0, as `moot show` prints them."
        )
    if len(logs) < _FEW_LOGS:
        monitor().notify(f"With fewer than {_FEW_LOGS} logs, the weights stay close to where they start.")
    examples = [fitting.TrainingExample.of(log, contrast) for log in logs]
    fitting.fit(examples).save(to)
    methods = {"ranker, question held out": fitting.by_question(examples)}
    if len({log.subset for log in logs}) > 1:
        methods["ranker, system held out"] = fitting.by_system(examples)
    methods |= {name: [guess(log.trace, log.label) for log in logs] for name, guess in BASELINES.items()}
    held_out: dict[tuple[str, bool], dict[str, dict[str, Estimate]]] = {}
    for group in dict.fromkeys((log.subset, log.label.computed) for log in logs):
        chosen = [at for at, log in enumerate(logs) if (log.subset, log.label.computed) == group]
        for method, results in methods.items():
            values = {name: [getattr(results[at], name) for at in chosen] for name in ("step", "agent", "top_3")}
            held_out.setdefault(group, {})[method] = {name: _mean(each, method) for name, each in values.items()}
    return Fit(len(logs), held_out, all_read and not problems)


def _mean(values: list[float], method: str) -> Estimate:
    """A random pick's accuracy is exact, so it has no interval."""
    return (
        Estimate(fmean(values), None, None, len(values)) if method.startswith("random") else estimate(values, "event")
    )


def _check_target(to: Path) -> None:
    """A slip of the hand must not overwrite a log or the labels."""
    if not to.parent.is_dir():
        raise InputError(f"{to}: there is no folder {to.parent}. Make it, or choose another file.")
    if to.is_file() and to.stat().st_size and not holds_weights(to):
        raise InputError(f"{to}: this file holds something other than weights. Choose another, or delete it.")
