"""Plays and proofs are stored by step number, so a released recording must keep its steps. The store never changes."""

import shutil
from pathlib import Path

from support import desk

import moot

HERE = Path(__file__).parent


def test_it_keeps_its_steps_its_proof_and_its_paid_plays(server):
    shutil.copy(HERE / "recording/plain.moot", ".")
    for name in ("shop.py", "plain.py"):
        shutil.copy(HERE.parent / "recording/programs" / name, name)
    (trace,) = moot.read_log("plain.moot")
    verdict = moot.blame_log("plain.moot")
    assert (len(trace.steps), verdict.confidence, verdict.agent, verdict.step) == (15, "proven", "orders", 6)
    assert trace.steps[6].text == "Refund 375.5 EUR on order A-5541."

    (proof,) = moot.prove("plain.moot", mender=desk.mend, trust=True)
    assert (proof.step, proof.divergences, server.received) == (6, [], [])
