from typing import Annotated

import typer

from moot.cli import options


def check(
    game: Annotated[str, typer.Argument(metavar="GAME", help="A game's name, or python:MODULE:NAME.")],
    as_json: options.Json = False,
) -> None:
    """Test a game against what studies, replay and the ledger rely on."""
    from textwrap import indent

    from moot.check import check_game
    from moot.cli.terminal import emit, say

    sound = True
    for result in check_game(game):
        sound &= result.problem is None
        if as_json:
            emit({"check": result.name, "passed": result.problem is None, "problem": result.problem})
        elif result.problem:
            say(f"FAIL  {result.claim}\n{indent(result.problem, '      ')}", "red")
        else:
            say(f"ok    {result.claim}", "green")
    if not sound:
        raise typer.Exit(1)
