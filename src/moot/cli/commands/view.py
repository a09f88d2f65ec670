from pathlib import Path
from typing import Annotated

import typer

from moot.cli import options
from moot.errors import InputError


def view(
    path: Annotated[Path, typer.Argument(metavar="PATH", help="A store, a log or a folder of logs.")],
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="The port; 0 takes a free one.")] = 0,
    metric: Annotated[str, typer.Option(metavar="NAME", help="The metric to compare conditions on.")] = "score",
    weights: options.Weights = None,
    passing: options.PassingRuns = None,
    outcomes: options.Outcomes = None,
    agent_key: options.AgentKey = None,
    trust: options.Trust = False,
) -> None:
    """Serve the report on this machine, with every episode, and follow a study while it runs."""
    import socket
    import sys
    from contextlib import suppress

    import uvicorn

    from moot.cli.terminal import say
    from moot.report.server import HOST, viewer
    from moot.store import is_store

    if str(path) == "-":
        raise InputError("The viewer reads a log again on demand, so it needs a file. `moot report -` takes a stream.")
    if is_store(path):
        from moot.report.study import StudyReport

        app = viewer(StudyReport(path, metric=metric, trust=trust))
    else:
        from moot.blame.tally import Tally
        from moot.cli.batch import Batch
        from moot.cli.docket import Docket
        from moot.report.logs import LogReport
        from moot.runs.outcomes import Outcomes

        known, tally = Outcomes.of(outcomes, passing), Tally()
        ranking = Docket(Batch([path]), known, agent_key).ranking(weights, tally)
        app = viewer(LogReport(path, ranking, known, tally, agent_key=agent_key))
    try:
        listener = socket.create_server((HOST, port))
    except OSError:
        raise InputError(f"Port {port} is in use or not allowed. Leave out --port to take a free one.") from None
    with listener, suppress(KeyboardInterrupt):
        say(f"Showing {path} at http://{HOST}:{listener.getsockname()[1]}/ until you press Ctrl-C.")
        sys.stdout.flush()
        uvicorn.Server(uvicorn.Config(app, log_level="warning", lifespan="off")).run([listener])
