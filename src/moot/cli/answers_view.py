"""What `moot ask` prints."""

from collections import Counter
from pathlib import Path
from typing import Any

from moot.analysis.questions.asked import NOT_ASKED
from moot.api.asking import Asked
from moot.cli.label_view import kappa_text
from moot.cli.terminal import dollars, say, table
from moot.measures.stats import Estimate, number
from moot.measures.wording import counted
from moot.runs.source import OUTCOMES
from moot.safety import clip

_LONGEST_QUOTE = 300


def print_answers(asked: Asked, to: Path | None) -> None:
    answers = asked.answers
    for each in answers:
        given = each["answer"]
        said = (
            f"no answer ({each['problem']})"
            if given is None
            else ("no", "yes")[given]
            if type(given) is bool
            else given
        )
        place = f"; {each['agent']}, step {each['step']}" if each["quote"] else ""
        say(f"{each['source']} ({each['outcome']}): {said}{place}", "dim" if given is False else "")
        if each["quote"] and given is not False:
            say(f"  “{clip(' '.join(each['quote'].split()), _LONGEST_QUOTE)}”", "italic")
    say()
    _print_rates(asked)
    for problem, count in Counter(each["problem"] for each in answers if each["problem"]).items():
        advice = {"too long": " Lower --context.", NOT_ASKED: " Run the command again to go on."}.get(problem, "")
        say(f"Outside the rates, with no answer ({problem}): {counted(count, 'run')}.{advice}", "yellow")
    if shortened := sum(each["shortened"] for each in answers):
        say(
            f"Shortened to fit --context, so the model may have missed something: {counted(shortened, 'run')}.",
            "yellow",
        )
    if (usage := asked.usage).calls:
        say(f"{counted(usage.calls, 'call')}, {usage.tokens:,} tokens, cost {dollars(usage.cost)}.")
    say(f"Wrote the answers to {to}" if to else "Add --to answers.csv for a row a run. No answer is paid for twice.")


def _print_rates(asked: Asked) -> None:
    percent, first = asked.question.answer != "number", asked.rates[0]
    outcomes = [outcome for outcome in OUTCOMES if first.by_outcome[outcome].n]
    contrasted = first.excess.mean is not None

    def cell(each: Estimate) -> str:
        count = f"{round((each.mean or 0) * each.n):,} of {each.n:,}, " * percent
        return count + each.text(percent=percent)

    rows = [
        (
            each.answer,
            *(cell(each.by_outcome[outcome]) for outcome in outcomes),
            *[each.excess.text(signed=True, percent=percent)] * contrasted,
        )
        for each in asked.rates
    ]
    if outcomes:
        headers = ("Answer", *map(str.capitalize, outcomes), *["Excess"] * contrasted)
        table(headers, rows, title=f"Model-labelled by {asked.model}, with 95% intervals")


def print_agreement(record: dict[str, Any], model: str) -> None:
    row = (record["runs"], number(record["agreement"], percent=True), kappa_text(record, record["runs"]))
    title = f"Your answers against those of {model}, with a 95% interval"
    table(("Runs", "Same answer", "Cohen's kappa"), [row], left=0, title=title)
