from pathlib import Path
from typing import Annotated

import typer


def demo(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the store and the report go.")] = Path("moot-demo"),
) -> None:
    """Run a small scripted study, blame an episode and write a report. It needs no key and no network."""
    from moot.analysis.results import results_of
    from moot.blame.methods.ledger.stored import Options
    from moot.cli.blame_store import blame_store
    from moot.cli.results_view import print_results
    from moot.cli.running import play
    from moot.cli.terminal import say
    from moot.games import shipped_studies
    from moot.report.selection import select_episodes
    from moot.report.study import StudyReport
    from moot.study.archive import Archive
    from moot.study.config.file import read_study
    from moot.study.config.grid import make_plan

    store, report = out / "demo.moot", out / "report.html"
    play(make_plan(read_study(str(shipped_studies()["demo"]))), store)
    with Archive(store) as archive:
        print_results(results_of(archive), brief=True)
        worst = (picks.ranked["worst"] for picks in select_episodes(archive))
        failure = next(row for row in worst if row.result and row.result["failed"])
    say("\nThe ledger replays the worst episode of the first team that failed, to find who is to blame.\n")
    blame_store(store, failure.id, Options(), steps_shown=1)
    report.write_text(StudyReport(store).page(), encoding="utf-8")
    say(f"\nThe report, with its charts and episodes, is {report}", "bold")
