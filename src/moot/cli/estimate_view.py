"""Prints what a study, or other paid work, will take."""

from moot.cli.terminal import dollars, say, table
from moot.study.cost.dry_run import WorkEstimate
from moot.study.cost.estimate import ModelEstimate, StudyEstimate
from moot.study.cost.sizes import COUNTS, REASONING_TOKENS
from moot.study.cost.wording import count, duration, span, summary, work_summary


def print_estimate(estimate: StudyEstimate | WorkEstimate) -> None:
    _print_study(estimate) if isinstance(estimate, StudyEstimate) else _print_work(estimate)
    say("No call was made.")


def _print_work(estimate: WorkEstimate) -> None:
    rows = [
        (model, *(span(getattr(calls, name), count) for name in COUNTS), span(calls.dollars, dollars))
        for model, calls in estimate.models.items()
    ]
    if rows:
        table(("Model", "Calls", "Tokens in", "Tokens out", "Cost"), rows, title="Still to ask")
    say(work_summary(estimate))
    _print_money("The store", estimate)
    if unpriced := [model for model, calls in estimate.models.items() if calls.dollars is None]:
        say(f"To see its cost, --set models.{unpriced[0]}.input_price=USD, and its output_price.", "yellow")


def _print_money(store: object, estimate: StudyEstimate | WorkEstimate) -> None:
    held = f", and holds {dollars(estimate.held)} for calls with no reply (see `moot spending`)"
    if estimate.spent or estimate.held:
        say(f"{store} has spent {dollars(estimate.spent)} so far{held if estimate.held else ''}.")


def _print_study(estimate: StudyEstimate) -> None:
    store = estimate.store
    if estimate.models:
        headers = ("Model", "Episodes", "Calls", "Tokens in", "Tokens out", "Cost", "Likely", "Time")
        table(headers, map(_row, estimate.models), title="Still to play")
    say(summary(estimate))
    _print_money(store, estimate)
    if bought := estimate.seeds_bought:
        wanted = estimate.seeds_to_play
        enough = "covers them all" if bought.low >= wanted else "may not" if bought.high >= wanted else "does not"
        say(
            f"A budget of {dollars(estimate.budget)} buys {span(bought, count)} {'more ' if estimate.spent else ''}"
            f"seeds. The study needs {wanted:,}, so it {enough}{'' if bought.low >= wanted else ' cover them all'}."
        )
    if unpriced := [model.model for model in estimate.models if model.dollars is None]:
        say(f'Give input_price and output_price under [models."{unpriced[0]}"] to see its cost.', "yellow")
    if guessed := [model.model for model in estimate.models if model.basis == "scripted play"]:
        say(
            f"Sizes for {', '.join(guessed)} come from the prompts of scripted play, and the high end allows a model "
            f"that may reason {REASONING_TOKENS:,} tokens a call for it. Play one seed (--set seeds=1) to narrow them."
        )
    if measured := [model.model for model in estimate.models if model.basis != "scripted play"]:
        say(f"Sizes for {', '.join(measured)} use what {store} has measured.")


def _row(model: ModelEstimate) -> tuple[str, ...]:
    counts = (span(getattr(model, name), count) for name in COUNTS)
    costs = span(model.dollars, dollars), dollars(model.likely_cost)
    return model.model, f"{model.episodes:,}", *counts, *costs, span(model.seconds, duration)
