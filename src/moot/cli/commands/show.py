from pathlib import Path
from typing import Annotated

import typer

from moot.cli import options


def show(
    path: Annotated[
        Path, typer.Argument(metavar="PATH", help="A store, a log, a folder of logs, or - for standard input.")
    ],
    episode: options.Episode = None,
    step: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="One step in full; in a store, with its prompt and reply.")
    ] = None,
    agent_key: options.AgentKey = None,
    whole: Annotated[bool, typer.Option("--unmasked", help="Show keys too. --json always does.")] = False,
    as_json: options.Json = False,
) -> None:
    """List a store's episodes, or print the steps of a run."""
    from moot.api.reading import shown_runs
    from moot.cli.terminal import emit, finish, unmasked
    from moot.cli.trace_view import print_episodes, print_run
    from moot.runs.source import RunSource

    source = RunSource(path, agent_key=agent_key, episode=episode, unfinished=True)
    if episode is None and step is None and not as_json and (source.study or source.recordings):
        if source.study:
            print_episodes(path, source.listing())
            return
        if len(runs := list(source)) > 1:
            from moot.cli.recording_view import print_recordings

            print_recordings(path, runs)
            return
    with unmasked(whole or as_json):
        for run in shown_runs(source, step):
            emit(run.record()) if as_json else print_run(run, one_step=step is not None)
    finish(not source.problems)
