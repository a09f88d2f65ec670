from typing import Annotated

import typer

import moot
from moot.cli import options


def games(
    game: Annotated[str | None, typer.Argument(metavar="GAME", help="The game to describe in full.")] = None,
    as_json: options.Json = False,
) -> None:
    """List the games, or describe one."""
    from moot.cli.games_view import print_game, print_games
    from moot.cli.terminal import emit

    records = moot.list_games(game)
    if as_json:
        emit(*records)
    else:
        print_game(records[0]) if game else print_games(records)
