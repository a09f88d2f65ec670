from textwrap import indent
from typing import Annotated

import typer

import moot
from moot.cli import options


def check(
    game: Annotated[str, typer.Argument(metavar="GAME", help="A game's name, or python:MODULE:NAME.")],
    as_json: options.Json = False,
) -> None:
    """Test a game against what studies, replay and the ledger rely on."""
    from moot.cli.terminal import emit, finish, say

    for result in (results := moot.check_game(game)):
        if as_json:
            emit(result)
        elif result["problem"]:
            say(f"FAIL  {result['claim']}\n{indent(result['problem'], '      ')}", "red")
        else:
            say(f"ok    {result['claim']}", "green")
    finish(all(result["passed"] for result in results))
