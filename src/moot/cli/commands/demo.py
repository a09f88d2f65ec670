from pathlib import Path
from typing import Annotated

import typer


def demo(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the store and the report go.")] = Path("moot-demo"),
) -> None:
    """Run a small scripted study. It needs no key and no network."""
    from moot.cli.running import play, print_outcome
    from moot.games import shipped_studies
    from moot.study.file import read_study
    from moot.study.grid import make_plan

    store = out / "demo.moot"
    play(make_plan(read_study(str(shipped_studies()["demo"]))), store)
    print_outcome(store, all_metrics=False)
