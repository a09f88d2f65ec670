"""What `moot show` prints."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from moot.cli.terminal import dollars, emit, notify, say, table
from moot.errors import InputError
from moot.store import EpisodeRow, StoredCall
from moot.study.archive import Archive
from moot.trace import Trace


def show_store(path: Path, episode: str | None, step: int | None, *, as_json: bool) -> None:
    with Archive(path) as archive:
        if episode is None and step is not None:
            raise InputError("--step needs --episode.")
        if episode is None and not as_json:
            _list_episodes(archive)
            return
        rows = [archive.episodes.find(episode)] if episode else list({r.id: r for _, r in archive.members()}.values())
        for row in rows:
            trace = only_step(archive.trace(row), step)
            calls = archive.calls(row, step) if step is not None else []
            if as_json:
                asked = {"calls": [asdict(call) for call in calls]} if step is not None else {}
                emit(trace_record(trace) | {"episode": row.id, "status": row.status} | asked)
            else:
                print_trace(trace)
                _print_calls(calls)
                say(_ending(row), "bold")


def only_step(trace: Trace, index: int | None) -> Trace:
    """The trace cut down to one step, if one was asked for."""
    if index is None:
        return trace
    if not (steps := tuple(step for step in trace.steps if step.index == index)):
        raise InputError(f"{trace.source} has no step {index}: it has {len(trace.steps)}, counted from 0.")
    return replace(trace, steps=steps)


def trace_record(trace: Trace) -> dict[str, Any]:
    return asdict(trace)


def print_trace(trace: Trace) -> None:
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


def _print_calls(calls: list[StoredCall]) -> None:
    for call in calls:
        reply = call.reply
        for message in call.messages[-1:] if call.attempt else call.messages:
            say(f"Sent as {message['role']}", "bold cyan")
            say(f"{message['content']}\n")
        tokens = "unknown" if reply.input_tokens is None else f"{reply.input_tokens} in and {reply.output_tokens} out"
        say(f"Reply of {call.model}: {reply.seconds:.1f} s, tokens {tokens}, cost {dollars(reply.cost)}", "bold cyan")
        say(f"{reply.text}\n")


def _ending(row: EpisodeRow) -> str:
    if row.result is None:
        return f"Unfinished. {row.error or ''}".strip()
    return f"Score {row.result['score']:g}; the reference's is {row.result['reference_score']:g}."


def _list_episodes(archive: Archive) -> None:
    described = [(row, condition.game, condition.label) for condition, row in archive.members()]
    described += [(row, archive.setup(row).game, f"fork of {row.parent}") for row in archive.episodes.forks()]
    rows = [
        (row.id, game, label, row.status, row.seed, f"{row.result['score']:.4g}" if row.result else "no data")
        for row, game, label in described
    ]
    table(("Episode", "Game", "Condition", "Status", "Seed", "Score"), rows, left=4)
    say(f"`moot show {archive.path} --episode ID` prints an episode's steps.")
