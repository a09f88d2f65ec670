"""Puts the user's own question to every run."""

from collections import deque
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from moot.analysis.export import check_table_path, write_table
from moot.analysis.labels.agreement import Agreement, agreement_of, filled_in
from moot.analysis.labels.asking import LabelRunner
from moot.analysis.labels.choices import answer_field
from moot.analysis.labels.sample import check_sample_path, drawn_from, write_items
from moot.analysis.questions.asked import NOT_ASKED, AskedRun, Asking
from moot.analysis.questions.rates import Rate, rates_of
from moot.api.logs import VERDICTS
from moot.blame.methods.judges import CONTEXT
from moot.engine import Question
from moot.errors import InputError
from moot.files import check_not_input
from moot.measures.wording import counted
from moot.models import Models
from moot.monitor import Progress, monitor
from moot.runs.outcomes import Outcomes
from moot.runs.source import Logs, RunSource
from moot.safety import well_formed
from moot.store import Database, Usage
from moot.study.config.questions import MOST_OPTIONS
from moot.study.run.session import Assignments, Session

_LONGEST_QUESTION = 10_000


@dataclass(frozen=True)
class Asked:
    question: Question
    model: str
    runs: list[AskedRun]
    usage: Usage
    all_read: bool

    @property
    def complete(self) -> bool:
        """Whether every file was read, and every run has an answer."""
        return self.all_read and all(run.reading.answer for run in self.runs)

    @property
    def answers(self) -> list[dict[str, Any]]:
        """For each run: `source`, `outcome`, `answer`, `reason`, `quote`, `agent`, `step`, `shortened`, `problem`."""
        return [run.record() for run in self.runs]

    @cached_property
    def rates(self) -> list[Rate]:
        return rates_of(self.question, self.runs)

    def records(self) -> list[dict[str, Any]]:
        """The lines of `moot ask --json`."""
        answers = [{"type": "answer", **each} for each in self.answers]
        return answers + [
            {"type": "rate", "answer": each["answer"], **each["by_outcome"], "excess": each["excess"]}
            for each in map(asdict, self.rates)
        ]

    def export(self, to: str | Path) -> None:
        """A row a run, as CSV, JSON Lines or Parquet."""
        rows = [{key: well_formed(v) if isinstance(v, str) else v for key, v in each.items()} for each in self.answers]
        write_table(pl.DataFrame(rows, infer_schema_length=None), Path(to))

    def agreement(self, sample: str | Path) -> Agreement:
        """How far a filled-in file from `ask_sample` agrees with these answers."""
        choice, readings = answer_field(self.question), {run.name: run.reading for run in self.runs}
        unknown = "of other logs, or of another question"
        filled = list(
            filled_in(Path(sample), lambda _: {name: [choice] for name in readings}, unknown, monitor().notify)
        )
        pairs = [
            (given[choice], choice.chosen_in({"answer": answer.answer}))
            for name, given in filled
            if (answer := readings[name].answer)
        ]
        if not pairs:
            raise InputError(f"{sample} has no answers yet for runs that the model answered. Fill in its empty cells.")
        if len(pairs) < len(filled):
            monitor().notify(f"{len(filled) - len(pairs)} of the runs in {sample} have no answer from the model.")
        return agreement_of(choice, pairs)


def ask(
    logs: Logs,
    question: str,
    *,
    model: str,
    choices: Sequence[str] = (),
    number: bool = False,
    to: str | Path | None = None,
    outcomes: str | Path | None = None,
    agent_key: str | None = None,
    context: int = CONTEXT,
    store: str | Path = VERDICTS,
    budget: float | None = None,
    concurrency: int | None = None,
    set: Assignments = None,
    batch: bool = False,
) -> Asked:
    """Have a model answer a question about each run, as `moot ask` does: yes or no, one of `choices`, or a `number`.

    The result has `answers`, `rates`, `export(file)`, `agreement(file)` and `complete`.
    """
    asking = Asking(_question(question, choices, number), context)
    source = RunSource(logs, Outcomes.of(outcomes), agent_key)
    if to:
        check_table_path(Path(to))
        check_not_input(Path(to), [*source.paths, *([Path(outcomes)] if outcomes else [])])
    settings, session = Session(budget, concurrency, set, batch).split_settings(model)
    progress = Progress(episodes=source.count(), unit="runs")
    if not model.startswith("local:"):
        session.approve(f"{model} is to read {counted(progress.episodes, 'run')}, with a call for each.")
    jobs = asking.jobs(source, model, settings)

    async def work(models: Models) -> None:
        await LabelRunner(models, model, settings, progress).label(jobs)
        deque(jobs, maxlen=0)  # Runs that were not reached are listed too.
        progress.complete = sum(run.reading.problem != NOT_ASKED for run in asking.runs)

    with Database(Path(store), "create") as database:
        session.run(work, database, progress, only_asks=True)
    source.outcomes.note_unused()
    result = Asked(asking.question, model, asking.runs, progress.usage, not source.problems)
    if to and result.runs:
        result.export(to)
    return result


def ask_sample(
    logs: Logs,
    question: str,
    to: str | Path,
    *,
    size: int = 50,
    choices: Sequence[str] = (),
    number: bool = False,
    agent_key: str | None = None,
    context: int = CONTEXT,
) -> int:
    """Write a blind sample of runs as CSV, for a person to answer the question about. Returns how many it holds."""
    check_sample_path(Path(to))
    asking = Asking(_question(question, choices, number), context)
    if drawn := drawn_from(asking.named_items(RunSource(logs, agent_key=agent_key)), size):
        write_items(drawn, Path(to))
    return len(drawn)


def _question(text: str, choices: Sequence[str], number: bool) -> Question:
    options = tuple(each.strip() for each in choices)
    if not 0 < len(text.strip()) <= _LONGEST_QUESTION:
        raise InputError(f"The question must have some words, and at most {_LONGEST_QUESTION:,} characters.")
    if options and number:
        raise InputError("Give --choice or --number, not both.")
    different = len({each.casefold() for each in options if each})
    if options and (isinstance(choices, str) or different < len(options) or not 2 <= different <= MOST_OPTIONS):
        raise InputError(f"Give --choice once for each of 2 to {MOST_OPTIONS} different options.")
    return Question("answer", text.strip(), options or ("number" if number else "yes_no"))
