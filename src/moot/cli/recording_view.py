"""What `moot record` and `moot replay` print."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from textwrap import indent

from moot.api.recording import Recorded
from moot.cli.terminal import notify, say, table
from moot.measures.wording import counted
from moot.recording.experiment import Replay
from moot.recording.playback import Divergence
from moot.recording.varying import without_varying
from moot.runs.source import Run
from moot.safety import clip

_DIVERGENCES = {
    "ids": "the request differs only in clocks and ids",
    "changed": "the request differs from the recorded one",
    "new": "the recording has no such request",
    "missing": "the program never made this request",
}
_LONGEST_LINE, _OUTPUT_LINES, _MOST_PLACES = 600, 8, 3


def print_recorded(run: Recorded) -> None:
    ending = "It passed." if run.passed else f"It failed: {run.ending}."
    say(f"Recorded episode {run.episode} in {run.store}, with {counted(run.calls, 'model call')}. {ending}", "bold")
    if not run.passed:
        _print_output(run.ending.output)


def print_next_step(runs: Sequence[Recorded]) -> None:
    if all(run.passed for run in runs):
        say(f"`moot replay {runs[0].store}` runs it again with no model call.")
    else:
        say(f"`moot prove {runs[0].store} --model PROVIDER:MODEL` finds the reply at fault.")


def print_recordings(store: Path, runs: Sequence[Run]) -> None:
    def row(run: Run) -> tuple[object, ...]:
        outcome, proof = run.outcome.replace("unknown", "interrupted"), run.proof
        proven = f"{proof.agent}, step {proof.step}" if proof and proof.proven else "nothing" * bool(proof)
        return run.recording, outcome, clip(" ".join(run.trace.task.split()), 2000)[:60], proven, len(run.trace.steps)

    table(("Episode", "Outcome", "Task", "Proven", "Steps"), map(row, runs), left=4)
    say(f"`moot show {store} --episode ID` prints an episode's steps.")


def print_replay(replay: Replay) -> None:
    outcome = "passed" if replay.ending.passed else "failed"
    if replay.as_recorded:
        say(f"{replay.source}: {outcome}, as recorded.", "bold")
    elif replay.same_ending:
        say(f"{replay.source}: {outcome} as recorded, but by other requests.", "bold red")
    else:
        say(f"{replay.source}: not as recorded. Now {replay.ending}; then {replay.recorded}.", "bold red")
        _print_output(replay.ending.output)
    print_divergences(replay.divergences)


def print_divergences(divergences: Sequence[Divergence]) -> None:
    """A request repeats its conversation, so a difference that has been shown is only counted again."""
    shown: set[str] = set()
    repeating: dict[str, list[str]] = {}
    for each in divergences:
        place = each.agent if each.step is None else f"{each.agent}, step {each.step}"
        changed = {
            line: without_varying(line) if each.kind == "ids" else line for line in each.diff if line[:1] in "+-"
        }
        if new := [line for line, kind in changed.items() if kind not in shown]:
            shown.update(changed.values())
            say(f"  {place}: {_DIVERGENCES[each.kind]}.", "yellow")
            with_context = each.kind != "ids" and len(new) == len(changed)
            print_diff(each.diff if with_context else new, "    ")
        else:
            repeating.setdefault(each.kind, []).append(place)
    for kind, places in repeating.items():
        named = "; ".join(places[:_MOST_PLACES]) + f" and {len(places) - _MOST_PLACES} more" * (
            len(places) > _MOST_PLACES
        )
        say(f"  {named}: {_DIVERGENCES[kind]}{', as above' * (kind != 'missing')}.", "yellow")


def print_diff(lines: Sequence[str], margin: str) -> None:
    for line in lines:
        say(margin + clip(line, _LONGEST_LINE), {"-": "red", "+": "green"}.get(line[:1], "dim"))


@contextmanager
def watching_input() -> Iterator[None]:
    """Says so if the program read piped input, which its plays would then lack."""
    before = _waiting_input()
    yield
    if _waiting_input() < before:
        notify("The program read standard input, which was not recorded. Add `--stdin -`, so that replays get it too.")


def _waiting_input() -> int:
    with suppress(ImportError, OSError):
        import fcntl
        import termios

        return int.from_bytes(fcntl.ioctl(0, termios.FIONREAD, bytes(4)), sys.byteorder)
    return 0


def _print_output(output: str) -> None:
    if output:
        say(indent("\n".join(output.splitlines()[-_OUTPUT_LINES:]), "  "), "dim")
