"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, TextIO

import typer

from moot.errors import InputError

Store = Annotated[Path, typer.Argument(metavar="STORE", help="A store made by `moot run`.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]
Episode = Annotated[str | None, typer.Option(metavar="ID", help="An episode's id, or the start of it.")]
Budget = Annotated[
    float | None, typer.Option(metavar="USD", min=0, help="Never let all that the store has spent pass this.")
]
Concurrency = Annotated[int | None, typer.Option(metavar="N", min=1, help="Most calls in flight to each model.")]
Batch = Annotated[bool, typer.Option("--batch", help="Use the provider's batch API: half the price, within a day.")]
Trust = Annotated[bool, typer.Option("--trust", help="Import the code, and use the servers, that the store names.")]
ModelSets = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="models.NAME.KEY=VALUE", help="Set a model's price, base_url or the like."),
]

# For blaming logs.
JudgeModel = Annotated[str | None, typer.Option("--model", metavar="MODEL", help="The model that judges.")]
JudgeSets = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="models.NAME.KEY, such as a price, or the judge's settings.KEY."),
]
WithAnswer = Annotated[bool, typer.Option("--with-answer", help="Let the method see each log's right answer.")]
ReasonFirst = Annotated[bool, typer.Option(help="Whether a judge reasons before it gives its verdict.")]
Context = Annotated[int, typer.Option(metavar="TOKENS", min=1000, help="Shorten logs to fit a prompt of this size.")]
Verdicts = Annotated[
    Path, typer.Option("--store", metavar="STORE", help="Where judges' replies and verdicts are kept.")
]
Weights = Annotated[Path | None, typer.Option(metavar="FILE", help="The ranker's weights, from `moot fit`.")]
PassingRuns = Annotated[
    Path | None, typer.Option("--passing", metavar="DIR", help="Runs of the same system that passed, to contrast with.")
]
Outcomes = Annotated[
    Path | None,
    typer.Option(metavar="FILE.csv", help="Which runs passed, where logs do not say. Columns: log, passed."),
]
LabelsFile = Annotated[
    Path | None, typer.Option(metavar="FILE.csv", help="Columns: log, agent, step (from 0), optionally answer.")
]
Rules = Annotated[
    list[str] | None,
    typer.Option("--rule", metavar="python:MODULE:NAME", help="A function over a Trace, to seek as a pattern."),
]
VERDICTS, CONTEXT = Path("verdicts.moot"), 128_000
AgentKey = Annotated[str | None, typer.Option(metavar="FIELD", help="The field of a log that names the agent.")]

# For recorded programs.
Recordings = Annotated[Path, typer.Argument(metavar="STORE", help="A store made by `moot record`.")]
Check = Annotated[str | None, typer.Option(metavar="CMD", help="Runs after the program. It exits 0 if the run passed.")]
Reset = Annotated[str | None, typer.Option(metavar="CMD", help="Runs before the program, to undo what it did last.")]
Copy = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Give each play a fresh copy of this folder, as it was recorded.")
]
PlayTimeout = Annotated[
    float | None,
    typer.Option(metavar="SECONDS", help="The limit for a play. By default five times the recorded run, at least 120."),
]
TrustProgram = Annotated[bool, typer.Option("--trust", help="Run the commands that the store names, without asking.")]


def pairs(flag: str, given: list[str] | None) -> dict[str, str]:
    split = [text.partition("=") for text in given or ()]
    if not all(name.strip() and sign for name, sign, _ in split):
        raise InputError(f"{flag} needs a name, then =, then a text.")
    return {name.strip(): text for name, _, text in split}


def text_of(file: TextIO | None) -> str | None:
    try:
        return file.read() if file else None
    except UnicodeError:
        raise InputError("--stdin must be text, in UTF-8.") from None
