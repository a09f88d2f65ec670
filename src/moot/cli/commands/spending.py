from typing import Annotated

import typer

import moot
from moot.cli import options


def spending(
    store: options.Store,
    hold: Annotated[
        str | None,
        typer.Option(metavar="HOW", help="Count each lost call as its 'worst' case, or as 'usual': the dearest reply."),
    ] = None,
    release: Annotated[bool, typer.Option("--release", help="Free all that is held for lost calls.")] = False,
    forget_batches: Annotated[
        bool, typer.Option("--forget-batches", help="Give up on uncollected batches. Their calls count as lost.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Show what a store has spent, and shrink or free what it holds for lost calls."""
    from moot.cli.terminal import dollars, emit, say

    now = moot.spending(store, hold=hold, release=release, forget_batches=forget_batches)
    if as_json:
        emit(now)
        return
    each = "its worst case" if now["hold"] == "worst" else "the dearest reply of its model"
    say(f"Spent: {dollars(now['spent'])}.")
    say(f"Held: {dollars(now['held'])}, for {now['lost_calls']:,} lost call(s). Each counts as {each}.")
    if now["batched_calls"]:
        say(f"Reserved: {dollars(now['in_batches'])}, for {now['batched_calls']:,} call(s) in uncollected batches.")
