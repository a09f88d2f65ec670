"""What `moot show` prints."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from moot.api.reading import ShownRun
from moot.cli.terminal import dollars, notify, say, table
from moot.store import EpisodeRow


def print_run(run: ShownRun, *, one_step: bool) -> None:
    trace = run.trace
    say(trace.source, "bold")
    for warning in trace.warnings:
        notify(warning)
    for step in trace.steps:
        about = [step.agent + (f" → {step.to}" if step.to else ""), step.kind.replace("_", " ")]
        say(f"\n{step.index}  {', '.join(about)}{', error' * step.error}", "bold red" if step.error else "bold cyan")
        if step.reasoning:
            say(step.reasoning, "dim")
        say(step.text)
    say()
    for call in run.calls or ():
        _print_call(call)
    if one_step and (source_id := trace.steps[0].source_id):
        say(f"In the log: {source_id}", "dim")
    if run.episode:
        say(_ending(run.episode), "bold")
    elif trace.passed is not None:
        opening = "This run" if run.recording else "The log says that this run"
        say(f"{opening} {'passed' if trace.passed else 'failed'}.\n", "bold")


def print_episodes(store: Path, episodes: Sequence[tuple[EpisodeRow, str, str]]) -> None:
    rows = [
        (row.id, game, label, row.status, row.seed, f"{row.result['score']:.4g}" if row.result else "no data")
        for row, game, label in episodes
    ]
    table(("Episode", "Game", "Condition", "Status", "Seed", "Score"), rows, left=4)
    say(f"`moot show {store} --episode ID` prints an episode's steps.")


def _print_call(call: dict[str, Any]) -> None:
    for message in call["messages"][-1:] if call["attempt"] else call["messages"]:
        say(f"Sent as {message['role']}", "bold cyan")
        say(f"{message['content']}\n")
    reply = call["reply"]
    tokens = (
        "unknown" if reply["input_tokens"] is None else "{input_tokens} in and {output_tokens} out".format_map(reply)
    )
    say(
        f"Reply of {call['model']}: {reply['seconds']:.1f} s, tokens {tokens}, cost {dollars(reply['cost'])}",
        "bold cyan",
    )
    say(f"{reply['text']}\n")


def _ending(row: EpisodeRow) -> str:
    if row.result is None:
        return f"Unfinished. {row.error or ''}".strip()
    return f"Score {row.result['score']:g}; the reference's is {row.result['reference_score']:g}."
