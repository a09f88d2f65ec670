"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Store = Annotated[Path, typer.Argument(metavar="STORE", help="A store made by `moot run`.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]
Episode = Annotated[str | None, typer.Option(metavar="ID", help="An episode's id, or the start of it.")]
Budget = Annotated[
    float | None, typer.Option(metavar="USD", min=0, help="Never let all that the store has spent pass this.")
]
Concurrency = Annotated[int | None, typer.Option(metavar="N", min=1, help="Most calls in flight to each model.")]
Trust = Annotated[bool, typer.Option("--trust", help="Import the code, and use the servers, that the store names.")]
ModelSets = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="models.NAME.KEY=VALUE", help="Set a model's price, base_url or the like."),
]
