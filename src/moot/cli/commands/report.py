from pathlib import Path
from typing import Annotated

import typer

from moot.cli import options
from moot.errors import InputError


def report(
    path: Annotated[Path, typer.Argument(metavar="PATH", help="A store, a log, a folder of logs, or -.")],
    to: Annotated[Path | None, typer.Option(metavar="FILE.html", help="Where the page goes.")] = None,
    figures: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write a store's figures there, as SVG, PNG and PDF.")
    ] = None,
    episode: options.Episode = None,
    metric: Annotated[str, typer.Option(metavar="NAME", help="The metric to compare conditions on.")] = "score",
    answer: Annotated[str | None, typer.Option(metavar="TEXT", help="A log's right answer, if you know it.")] = None,
    weights: options.Weights = None,
    passing: options.PassingRuns = None,
    outcomes: options.Outcomes = None,
    agent_key: options.AgentKey = None,
    trust: options.Trust = False,
) -> None:
    """Write a study, an episode or logs as one page that works offline."""
    from moot.cli.terminal import complain, say
    from moot.store import is_store

    if not (to or figures):
        raise InputError("Say where the report goes, as in --to report.html.")
    if to and (to.suffix.lower() not in (".html", ".htm") or to.is_dir()):
        raise InputError(f"{to}: name a file that ends in .html. For SVG, PNG and PDF, use --figures DIR.")
    unread: list[str] = []
    if is_store(path):
        from moot.report.study import StudyReport

        study = StudyReport(path, metric=metric, episode=episode, trust=trust)
        if figures:
            say(f"Wrote {study.export_figures(figures)} figures to {figures}, each as SVG, PNG and PDF.")
        page = study.page() if to else ""
    else:
        from moot.blame.tally import Tally
        from moot.cli.batch import Batch
        from moot.cli.docket import Docket, note_unused
        from moot.report.logs import LogReport
        from moot.runs.outcomes import Outcomes

        if figures or episode or metric != "score":
            raise InputError(f"--figures, --episode and --metric need a store, and {path} is not one.")
        known, tally = Outcomes.of(outcomes, passing), Tally()
        ranking = Docket(Batch([path]), known, agent_key).ranking(weights, tally)
        logs = LogReport(path, ranking, known, tally, agent_key=agent_key, answer=answer)
        page, unread = logs.page(), logs.unread
        note_unused(known)
    for problem in unread:
        complain(problem)
    if to:
        to.parent.mkdir(parents=True, exist_ok=True)
        to.write_text(page, encoding="utf-8")
        say(f"Wrote the report to {to}")
    if unread:
        raise typer.Exit(1)
