from typing import Annotated

import typer

import moot
from moot.cli import options
from moot.cli.dry_run import with_dry_run
from moot.errors import InputError


@with_dry_run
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
    """Go on from a step with another move or another player. In a recording, the move is a reply."""
    from moot.cli.terminal import emit, finish, say
    from moot.store.recordings import holds_recordings

    if holds_recordings(store):
        from moot.cli.proof_view import print_fork

        if move is None or player:
            raise InputError("""A recording forks with another reply, not a player: --move '{"content": "..."}'""")
        made = moot.fork_recording(store, episode, step, move, repeat=repeat, trust=trust, budget=budget, set=sets)
        emit(made) if as_json else print_fork(made, store)
        finish(made["applied"])
    opened = moot.open_store(store, trust=trust)
    made = opened.fork(episode, step, move=move, player=player, repeat=repeat, budget=budget, set=sets)
    score, before = made["score"], made["parent_score"]
    if as_json:
        emit(made)
    elif score is None:
        say(f"Fork {made['episode']} is unfinished. The same command resumes it.")
    else:
        against = "is unfinished" if before is None else f"scored {before:g}"
        say(f"Fork {made['episode']} scored {score:g}; its parent {made['parent']} {against}.")
    finish(score is not None)
