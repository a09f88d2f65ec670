"""Finds, in each run, the agents that instructions are for. A name that Moot made up holds only within its run."""

from collections.abc import Mapping, Sequence

from moot.errors import InputError, suggest
from moot.monitor import monitor
from moot.recording.recording import Recording

_QUOTED = 50


def addressed(runs: Sequence[Recording], instruct: Mapping[str, str]) -> dict[str, dict[str, str]]:
    """By episode, the instructions under that run's own names. A name means what it does in the runs that failed."""
    by_episode: dict[str, dict[str, str]] = {run.id: {} for run in runs}
    for name, text in instruct.items():
        if not (having := [run for run in runs if name in _agents(run)]):
            known = dict.fromkeys(agent for run in runs for agent in _agents(run))
            raise InputError(f"--instruct: {runs[0].store.database.path} has no agent '{name}'. {suggest(name, known)}")
        if not text.strip():
            raise InputError(f"--instruct {name}=: give the text to add to its system prompt.")
        meant_in = [run for run in having if not run.trace.passed] or having
        for run in runs:
            own = run.transcript.names.name_for(name, meant_in[0].transcript.names)
            if own != name and run in having:
                _tell_apart(name, meant_in[0], run, is_unclear=run in meant_in)
            if own:
                by_episode[run.id][own] = text
    return by_episode


def _agents(run: Recording) -> list[str]:
    return [run.trace.steps[step].agent for step in run.transcript.replies]


def _tell_apart(name: str, meant: Recording, other: Recording, *, is_unclear: bool) -> None:
    first, second = (f"{run.transcript.names.prompt_of(name)[:_QUOTED]!r} in {run.id}" for run in (meant, other))
    both = f"'{name}' is not one agent: its prompt is {first}, and {second}."
    if is_unclear:
        raise InputError(f"--instruct: {both} Choose with --episode, or name the agents with `moot record --agent`.")
    monitor().notify(f"{both} Only the first is instructed.")
