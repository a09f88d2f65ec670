from typing import Annotated, Any

import typer

import moot
from moot.cli import options
from moot.errors import InputError


def prove(
    store: options.Recordings,
    episode: options.Episode = None,
    model: Annotated[str | None, typer.Option("--model", metavar="MODEL", help="The model that mends replies.")] = None,
    mender: Annotated[
        str | None, typer.Option(metavar="python:MODULE:NAME", help="Your own function that mends replies.")
    ] = None,
    redraw: Annotated[
        bool, typer.Option("--redraw", help="Draw replies afresh, even where forks have changed some.")
    ] = False,
    suspects: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Most replies to show to the mender: 60 to a model, or else all."),
    ] = None,
    instruct: Annotated[
        list[str] | None,
        typer.Option(metavar="AGENT=TEXT", help="Test a fix: add the text to the agent's system prompt."),
    ] = None,
    plays: Annotated[int, typer.Option(metavar="N", help="With --instruct: plays of each task, with and without.")] = 5,
    check: options.Check = None,
    reset: options.Reset = None,
    copy: options.Copy = None,
    timeout: options.PlayTimeout = None,
    parallel: Annotated[int, typer.Option(metavar="N", min=1, max=64, help="Plays that may run at once.")] = 1,
    start_over: Annotated[
        bool, typer.Option("--start-over", help="Use none of the plays that the store holds.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what it may cost, and run nothing.")] = False,
    budget: options.Budget = None,
    sets: options.JudgeSets = None,
    trust: options.TrustProgram = False,
    as_json: options.Json = False,
) -> None:
    """Find by experiment the reply that made a recorded run fail, or test a fix."""
    from moot.cli import progress
    from moot.cli.proof_view import print_instruction_test, print_proof
    from moot.cli.terminal import emit, finish, say
    from moot.recording.proof import Proof

    def show(proof: Proof) -> None:
        with progress.hidden():
            emit(proof.record()) if as_json else print_proof(proof, store)

    instructions = options.pairs("--instruct", instruct)
    if instructions and (model or mender or redraw):
        raise InputError("--instruct tests a fix, and mends no reply. Leave out --model, --mender and --redraw.")
    if dry_run:
        for estimate in moot.estimate_proof(
            store,
            episode=episode,
            model=model,
            suspects=suspects,
            instruct=instructions,
            plays=plays,
            check=check,
            set=sets,
        ):
            emit(estimate.record()) if as_json else say(str(estimate))
        return
    shared: dict[str, Any] = {"episode": episode, "trust": trust, "check": check, "reset": reset, "copy": copy}
    shared |= {"timeout": timeout, "parallel": parallel, "start_over": start_over, "budget": budget, "set": sets}
    if instructions:
        test = moot.try_instruction(store, instructions, plays=plays, **shared)
        emit(*test.records()) if as_json else print_instruction_test(test)
        finish(test.succeeded)
    proofs = moot.prove(store, model=model, mender=mender, redraw=redraw, suspects=suspects, each=show, **shared)
    finish(all(proof.complete for proof in proofs))
