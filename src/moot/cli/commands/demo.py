from pathlib import Path
from typing import Annotated

import typer

import moot


def demo(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the stores and the pages go.")] = Path("moot-demo"),
) -> None:
    """Run a small study and blame an episode, then prove a fault in a small program. It needs no key or network."""
    from moot.cli.ledger_view import print_episode
    from moot.cli.proof_view import print_proof
    from moot.cli.results_view import print_results
    from moot.cli.terminal import say
    from moot.demo.proof import prove_refund_desk
    from moot.games import shipped_studies

    store = moot.run_study(shipped_studies()["demo"], out=out / "demo.moot")
    print_results(store.results().results, brief=True)
    say("\nThe ledger replays the worst episode with one withholder, to find who is to blame.\n")
    worst = store.episodes().filter(condition="one-withholder").sort("score", maintain_order=True)["episode"][0]
    print_episode(store.ledgers(worst).episodes[0], steps=1)
    moot.write_report(store.path, report := out / "report.html")
    say(f"\nThe report, with its charts and episodes, is {report}", "bold")

    say(f"\nNow Moot records {out / 'refund_desk/app.py'}, whose model and mender are scripted. It answers:")
    proof = prove_refund_desk(recordings := out / "app.moot")
    say("But its check fails. So Moot plays it again, with one reply changed at a time.\n")
    print_proof(proof, recordings)
    moot.write_report(recordings, page := out / "proof.html", episode=proof.episode)
    say(f"The proof, with the mended run beside the original, is {page}", "bold")
