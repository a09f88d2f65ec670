from typing import Annotated

import typer

from moot.cli import options


def fork(
    store: options.Store,
    episode: Annotated[str, typer.Option(metavar="ID", help="The episode to fork, or the start of its id.")],
    step: Annotated[int, typer.Option(metavar="N", min=0, help="The step to change, from 0.")],
    move: Annotated[str | None, typer.Option(metavar="JSON", help="The move to make there instead.")] = None,
    player: Annotated[
        str | None, typer.Option("--player", metavar="PLAYER", help="Who takes that seat from there on.")
    ] = None,
    repeat: Annotated[
        int, typer.Option(metavar="N", min=0, max=1_000_000, help="Another number plays the same fork afresh.")
    ] = 0,
    budget: options.Budget = None,
    sets: options.ModelSets = None,
    trust: options.Trust = False,
    as_json: options.Json = False,
) -> None:
    """Go on from a step with another move or another player."""
    from moot.cli import forking
    from moot.cli.paying import Spending
    from moot.cli.terminal import emit, say
    from moot.errors import InputError
    from moot.study.archive import Archive
    from moot.study.run.forks import ForkPoint

    if (move is None) == (player is None):
        raise InputError("Give either --move JSON or --player PLAYER.")
    with Archive(store, "write", trust=trust) as archive:
        parent = archive.episodes.find(episode)
        point = ForkPoint(archive, parent, step)
        if move is not None:
            planned = point.with_move(point.parse_move(move), repeat)
        else:
            planned = point.with_player(archive.player(parent, player or ""), repeat)
        (row,) = forking.play(archive, [planned], Spending(budget, sets=sets or ()))
    score, before = ((each.result or {}).get("score") for each in (row, parent))
    if as_json:
        emit(
            {
                "episode": row.id,
                "parent": parent.id,
                "step": step,
                "status": row.status,
                "score": score,
                "parent_score": before,
            }
        )
    elif score is None:
        say(f"Fork {row.id} is unfinished. The same command resumes it.")
    else:
        against = "is unfinished" if before is None else f"scored {before:g}"
        say(f"Fork {row.id} scored {score:g}; its parent {parent.id} {against}.")
    if score is None:
        raise typer.Exit(1)
