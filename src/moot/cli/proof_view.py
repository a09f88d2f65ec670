"""What `moot prove` prints."""

import shlex
from pathlib import Path
from textwrap import indent
from typing import Any

from moot.blame.methods.proof.instruction import InstructionTest
from moot.cli.recording_view import print_diff, print_divergences
from moot.cli.terminal import say, table
from moot.measures.wording import counted
from moot.recording.playback import Divergence
from moot.recording.proof import Proof, Trial
from moot.report.proof import ProofView


def print_proof(proof: Proof, store: Path) -> None:
    view = ProofView.of(proof)
    say(proof.source, "dim")
    say(view.headline, "bold red" if proof.proven else "bold")
    print_diff(view.diff, "  ")
    if view.reason:
        say(indent(view.reason, "  "))
    for finding in view.findings:
        say(finding)
    if proof.divergences:
        say("Where plays departed from the recording", "bold")
        print_divergences(proof.divergences)
    for note in view.notes:
        say(note, "yellow")
    if (mend := proof.mend_of(proof.step)) and mend.instruction:
        command = ["moot", "prove", str(store), "--instruct", f"{mend.agent}={mend.instruction}"]
        say(f"To test a fix: {shlex.join(command)}")
    mender = f", and {counted(proof.mender_calls, 'call')} to the mender" * bool(proof.mender_calls)
    plays = counted(sum(trial.plays for trial in proof.trials), "play")
    say(f"{plays} with {counted(proof.calls, 'live call')}{mender}.\n", "dim")


def print_fork(made: dict[str, Any], store: Path) -> None:
    now, before = ("passed" if made[key] else "failed" for key in ("passed", "parent_passed"))
    if made["applied"]:
        say(f"Fork {made['episode']} {now}; its parent {made['parent']} {before}.")
        test = f" `moot prove {store}` tests this reply against a control." * (not made["parent_passed"])
        say(f"One play proves nothing.{test}", "dim")
    else:
        say(f"The program never reached step {made['step']}, so the change was not applied.", "bold red")
    print_divergences([Divergence(**each) for each in made["divergences"]])


def print_instruction_test(test: InstructionTest) -> None:
    def passes(*trials: Trial | None) -> str:
        made = [trial for trial in trials if trial]
        return (
            f"{sum(trial.passes for trial in made)} of {sum(trial.plays for trial in made)}" if made else "not played"
        )

    rows = [
        (run.episode, "passed" if run.passed else "failed", run.effect, passes(run.instructed), passes(run.control))
        for run in test.runs
    ]
    table(("Episode", "Recorded", "Effect", "Pass with it", "Without"), rows, left=3)
    instructed, plain = test.on_failed
    if instructed:
        verdict = "The instruction works" if test.works else "The instruction is not shown to work"
        say(
            f"{verdict}: on tasks that failed, {passes(*instructed)} runs pass with it, and {passes(*plain)} without.",
            "bold",
        )
    for run in test.runs:
        if run.unreached:
            say(f"{run.episode} was not tested: no play came as far as the agent. {run.unreached}", "yellow")
        elif run.fails_anyway:
            say(f"{run.episode} now fails without the instruction too, so it cannot show what that breaks.", "yellow")
    passed = [run for run in test.runs if run.passed]
    tested = sum(not (run.unreached or run.fails_anyway) for run in passed)
    if test.broken:
        say(
            f"It breaks {counted(len(test.broken), 'task')}: {', '.join(run.episode for run in test.broken)}.",
            "bold red",
        )
    elif tested:
        others = " and could be tested" * (tested < len(passed))
        say(f"It is not seen to break any of the {counted(tested, 'task')} that passed{others}.", "bold")
    elif not (passed or test.unfinished):
        say("No run that passed is recorded, so what it breaks is unknown.", "yellow")
    if test.unfinished:
        say(f"Unfinished. {test.unfinished}", "yellow")
