from typing import Annotated

import typer

import moot
from moot.cli import options


def replay(
    store: options.Recordings,
    episode: options.Episode = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Fail too if a request differs in more than clocks and ids.")
    ] = False,
    check: options.Check = None,
    reset: options.Reset = None,
    copy: options.Copy = None,
    timeout: options.PlayTimeout = None,
    trust: options.TrustProgram = False,
    as_json: options.Json = False,
) -> None:
    """Run a program against its recording, with no model call. Exit 0 if it ends as recorded."""
    from moot.cli.recording_view import print_replay
    from moot.cli.terminal import emit, finish

    replays = moot.replay(
        store,
        episode=episode,
        strict=strict,
        trust=trust,
        check=check,
        reset=reset,
        copy=copy,
        timeout=timeout,
        each=(lambda made: emit(made.record())) if as_json else print_replay,
    )
    finish(all(made.as_recorded for made in replays))
