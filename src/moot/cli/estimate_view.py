"""Prints what a study will take."""

from moot.cli.terminal import dollars, say, table
from moot.study.cost.estimate import COUNTS, ModelEstimate, StudyEstimate
from moot.study.cost.forecast import REASONING_TOKENS
from moot.study.cost.wording import count, duration, span, summary


def print_estimate(estimate: StudyEstimate) -> None:
    store = estimate.store
    if estimate.models:
        headers = ("Model", "Episodes", "Calls", "Tokens in", "Tokens out", "Cost", "Time")
        table(headers, map(_row, estimate.models), title="Still to play")
    say(summary(estimate))
    if estimate.spent:
        say(f"{store} has spent {dollars(estimate.spent)} so far.")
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
    say("No call was made.")


def _row(model: ModelEstimate) -> tuple[str, ...]:
    counts = (span(getattr(model, name), count) for name in COUNTS)
    return model.model, f"{model.episodes:,}", *counts, span(model.dollars, dollars), span(model.seconds, duration)
