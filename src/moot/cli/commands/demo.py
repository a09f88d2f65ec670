from pathlib import Path
from typing import Annotated

import typer

import moot


def demo(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the store and the report go.")] = Path("moot-demo"),
) -> None:
    """Run a small scripted study, blame an episode and write a report. It needs no key and no network."""
    from moot.cli.ledger_view import print_episode
    from moot.cli.results_view import print_results
    from moot.cli.terminal import say
    from moot.games import shipped_studies

    store = moot.run_study(shipped_studies()["demo"], out=out / "demo.moot")
    print_results(store.results().results, brief=True)
    say("\nThe ledger replays the episode with the lowest score, to find who is to blame.\n")
    worst = store.episodes().sort("score", maintain_order=True)["episode"][0]
    print_episode(store.ledgers(worst).episodes[0], steps=1)
    moot.write_report(store.path, report := out / "report.html")
    say(f"\nThe report, with its charts and episodes, is {report}", "bold")
