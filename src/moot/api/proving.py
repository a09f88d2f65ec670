"""Experiments on a recorded program: proves a step, tests an instruction, or plays one change."""

import json
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from moot.api.logs import ranker_of
from moot.blame.methods.proof.addressees import addressed
from moot.blame.methods.proof.estimate import RUNS_WORTH, ProofEstimate, estimate
from moot.blame.methods.proof.instruction import FEWEST_PLAYS, InstructedRun, InstructionTest, try_instructions
from moot.blame.methods.proof.menders import Mender, ModelMender, PythonMender, mend_from
from moot.blame.methods.proof.prover import Prover
from moot.blame.pipeline import Reviewer
from moot.errors import InputError
from moot.masking import masked
from moot.measures.wording import counted
from moot.models import ProviderFailure
from moot.monitor import Progress, is_dry_run, monitor
from moot.recording.archive import RecordingArchive
from moot.recording.experiment import Experiment
from moot.recording.playback import Change
from moot.recording.proof import Proof
from moot.recording.runner import Runner
from moot.recording.setup import PlaySetup
from moot.runs.source import Run
from moot.study.config.grid import model_configs
from moot.study.run.session import Assignments, Session, as_texts

SUSPECTS, PLAYS = 60, 5


def prove(
    store: str | Path,
    *,
    episode: str | None = None,
    model: str | None = None,
    mender: str | Callable[..., Any] | None = None,
    redraw: bool = False,
    suspects: int | None = None,
    trust: bool = False,
    check: str | None = None,
    reset: str | None = None,
    copy: str | Path | None = None,
    timeout: float | None = None,
    parallel: int = 1,
    start_over: bool = False,
    budget: float | None = None,
    set: Assignments = None,
    each: Callable[[Proof], None] | None = None,
) -> list[Proof]:
    """Find by experiment the reply that decides each failed run, as `moot prove` does.

    `mender` is `function(request, reply)`, or its name as `python:MODULE:NAME`.
    """
    if sum(map(bool, (model, mender, redraw))) > 1:
        raise InputError("Give only one of --model, --mender and --redraw.")
    settings, session = _session(budget, set, model)
    setup, proofs = PlaySetup(session, trust, check, reset, copy, timeout), list[Proof]()
    suspects = suspects or (SUSPECTS if model else None)
    own_mender = PythonMender(mender) if mender else None
    reviewer = Reviewer(ranker_of(None))

    async def prove_all(runner: Runner) -> None:
        chosen: Mender | None = ModelMender(runner.models, model, settings) if model else own_mender
        if model:
            runner.models.endpoint(model)
        for id_, program in programs.items():
            experiment = Experiment(runner, archive.find(id_), program, at_once=parallel, start_over=start_over)
            runner.check_prices(recording := experiment.recording)
            likeliest = [suspect.step for suspect in reviewer.review(Run(recording.trace)).verdict.suspects]
            proof = await Prover(experiment, chosen, likeliest, suspects, redraw=redraw).prove()
            proofs.append(proof := Proof(**masked(proof.model_dump())))
            _note_reuse([experiment])
            # A proof stands until another is made, or the user starts over.
            if proof.proven or start_over or not ((earlier := archive.proof(recording)) and earlier.proven):
                archive.store.keep_proof(id_, proof.model_dump_json())
            progress.complete += not proof.unfinished
            if each:
                each(proof)
            if proof.unfinished:
                return

    with RecordingArchive(Path(store), "write") as archive:
        programs = setup.approved(archive, failed := _failed(archive, episode, check))
        if session.must_ask:
            session.approve("\n".join(map(str, _estimates(archive, failed, session, RUNS_WORTH, model, suspects))))
        setup.run(prove_all, archive, progress := Progress(len(failed), unit="runs"))
    return proofs


def estimate_proof(
    store: str | Path,
    *,
    episode: str | None = None,
    model: str | None = None,
    suspects: int | None = None,
    instruct: Mapping[str, str] | None = None,
    plays: int = PLAYS,
    check: str | None = None,
    set: Assignments = None,
) -> list[ProofEstimate]:
    """What `prove`, or with `instruct` what `try_instruction`, is likely to cost for each run. Nothing is run."""
    _, session = _session(None, set, model)
    with RecordingArchive(Path(store)) as archive:
        if instruct:
            episodes = addressed(list(map(archive.find, archive.playable(episode))), instruct)
            return _estimates(archive, episodes, session, (plays, 2 * plays))
        return _estimates(archive, _failed(archive, episode, check), session, RUNS_WORTH, model, suspects)


def try_instruction(
    store: str | Path,
    instruct: Mapping[str, str],
    *,
    episode: str | None = None,
    plays: int = PLAYS,
    trust: bool = False,
    check: str | None = None,
    reset: str | None = None,
    copy: str | Path | None = None,
    timeout: float | None = None,
    parallel: int = 1,
    start_over: bool = False,
    budget: float | None = None,
    set: Assignments = None,
) -> InstructionTest:
    """Rerun the recorded tasks with a text added to agents' system prompts, as `moot prove --instruct` does."""
    if plays < FEWEST_PLAYS:
        raise InputError(f"--plays must be at least {FEWEST_PLAYS}: with fewer, no difference could be clear.")
    session = Session(budget, None, set)
    setup, runs = PlaySetup(session, trust, check, reset, copy, timeout), list[InstructedRun]()

    async def try_all(runner: Runner) -> str:
        experiments = []
        try:
            for id_, program in programs.items():
                experiments.append(
                    Experiment(runner, archive.find(id_), program, at_once=parallel, start_over=start_over)
                )
                runner.check_prices(experiments[-1].recording)
                runs.append(await try_instructions(experiments[-1], instructions[id_], plays))
                progress.complete += 1
        except ProviderFailure as failure:
            return str(failure)
        _note_reuse(experiments)
        return ""

    with RecordingArchive(Path(store), "write") as archive:
        episodes = archive.playable(episode)
        instructions = addressed(list(map(archive.find, episodes)), instruct)
        programs = setup.approved(archive, episodes)
        if session.must_ask:
            session.approve("\n".join(map(str, _estimates(archive, episodes, session, (plays, 2 * plays)))))
        return InstructionTest(runs, setup.run(try_all, archive, progress := Progress(len(episodes), unit="runs")))


def fork_recording(
    store: str | Path,
    episode: str,
    step: int,
    move: str | Mapping[str, Any],
    *,
    repeat: int = 0,
    trust: bool = False,
    budget: float | None = None,
    set: Assignments = None,
) -> dict[str, Any]:
    """Play a recorded run once with another reply at a step: a message, or its JSON. `prove` then tests that reply."""
    if is_dry_run():
        raise InputError("A fork of a recording has no dry run. It is one play, and --budget caps its cost.")
    session = Session(budget, None, set)
    setup = PlaySetup(session, trust)
    with RecordingArchive(Path(store), "write") as archive:
        recording = archive.find(archive.playable(episode)[0])
        try:
            mend = mend_from(recording, step, json.loads(move) if isinstance(move, str) else move)
        except (ValueError, RecursionError) as error:
            raise InputError(f"--move is no reply: {error}.") from None
        change = Change(kind="mended", step=step, message=mend.message) if mend else Change(kind="control", step=step)
        program = setup.approved(archive, [recording.id])[recording.id]
        if session.must_ask:
            session.approve(f"The fork makes about {counted(len(recording.calls), 'live call')} at most.")
        play = setup.run(
            lambda runner: Experiment(runner, recording, program).fork(change, repeat), archive, Progress()
        )
        return {
            "episode": play.id,
            "parent": recording.id,
            "step": step,
            "applied": play.notes.applied,
            "passed": play.ending.passed,
            "parent_passed": recording.trace.passed,
            "calls": play.notes.live_calls,
            "divergences": [each.model_dump() for each in play.notes.divergences],
        }


def _session(budget: float | None, overrides: Assignments, model: str | None) -> tuple[dict[str, Any], Session]:
    session = Session(budget, None, overrides)
    return session.split_settings(model) if model else ({}, session)


def _failed(archive: RecordingArchive, episode: str | None, check: str | None) -> list[str]:
    """Where all passed, another check may yet fail them."""
    runs = list(map(archive.find, archive.playable(episode)))
    failed = [run.id for run in runs if run.ending and not run.ending.passed]
    if not (failed := failed or [run.id for run in runs if check not in (None, run.program.check)]):
        which = f"Episode {episode} passed" if episode else f"Every run in {archive.path} passed"
        raise InputError(f"{which}, so there is nothing to prove. `--check CMD` says what failing means.")
    return failed


def _estimates(
    archive: RecordingArchive,
    episodes: Iterable[str],
    session: Session,
    runs: tuple[int, int],
    model: str | None = None,
    most: int | None = None,
) -> list[ProofEstimate]:
    configs = model_configs({}, as_texts(session.overrides))
    return [estimate(archive.find(id_), configs, runs, model, most or SUSPECTS) for id_ in episodes]


def _note_reuse(experiments: Iterable[Experiment]) -> None:
    if reused := sum(experiment.reused for experiment in experiments):
        monitor().inform(
            f"{counted(reused, 'play')} came from the store. If the program has changed, add --start-over."
        )
