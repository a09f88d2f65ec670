from typing import Annotated

import typer

from moot.cli import options


def games(
    game: Annotated[str | None, typer.Argument(metavar="GAME", help="The game to describe in full.")] = None,
    as_json: options.Json = False,
) -> None:
    """List the games, or describe one."""
    from moot.cli import games_view
    from moot.cli.terminal import emit
    from moot.games import find, names

    chosen = [find(name) for name in ([game] if game else names())]
    if as_json:
        for rules in chosen:
            emit(games_view.game_record(rules))
    elif game:
        games_view.print_game(chosen[0])
    else:
        games_view.print_games(chosen)
