"""`prove --instruct` must reach the agent that the user means, and claim nothing of what it did not test."""

from pathlib import Path

import pytest

import moot as api
from moot.blame.methods.proof.addressees import addressed
from moot.errors import InputError
from moot.recording.archive import RecordingArchive

BILLING, TECH = "Answer billing questions.", "Solve technical problems."
INSTRUCT = ("prove", "app.moot", "--trust", "--plays", 4, "--instruct")


@pytest.fixture
def instructed(recorded, server):
    """Records a run for each exit code and list of prompts. Gives the prompt that assistant_2 comes to mean in each."""

    def run(*tasks):
        server.respond = lambda received: "Done."
        for code, prompts in tasks:
            recorded(f"for prompt in {['Route the ticket.', *prompts]}: ask(prompt, 'Help.')\nraise SystemExit({code})")
        with RecordingArchive(Path("app.moot")) as archive:
            runs = list(map(archive.find, archive.playable(None)))
            found = addressed(runs, {"assistant_2": "Take care."})
            return [[run.transcript.names.prompt_of(name) for name in found[run.id]] for run in runs]

    return run


def test_a_made_up_name_means_the_agent_of_the_failed_run(instructed):
    with pytest.warns(match="'assistant_2' is not one agent"):
        assert instructed((0, [TECH]), (1, [BILLING]), (0, [TECH, BILLING])) == [[], [BILLING], [BILLING]]


def test_an_agent_whose_prompt_holds_the_task_is_the_same_in_each_run(instructed):
    prompts = ["Answer from these notes: bees make wax and honey.", "Answer from these notes: tin melts with ease."]
    assert instructed((1, prompts[:1]), (0, prompts[1:])) == [prompts[:1], prompts[1:]]


def test_a_name_that_means_two_agents_in_the_failed_runs_is_refused(instructed):
    with pytest.raises(InputError, match="Choose with --episode"):
        instructed((1, [BILLING]), (1, [TECH]))


@pytest.mark.real
def test_a_task_whose_plays_never_reach_the_agent_is_untested(recorded, server, moot):
    server.queue += ["Done."]
    recorded("assert not PLAY, 'no database'\nask('You are the clerk.', 'Go.')")
    shown = moot(*INSTRUCT, "clerk=Take care.", code=1).out
    assert "was not tested" in shown and "no database" in shown and "not seen to break" not in shown


@pytest.mark.real
def test_a_task_that_now_fails_either_way_does_not_vouch_for_the_instruction(recorded, server, moot):
    server.respond = lambda received: "Done."
    recorded("ask('You are the clerk.', 'Go.')\nassert not PLAY")
    shown = moot(*INSTRUCT, "clerk=Take care.").out
    assert "fails without the instruction too" in shown and "not seen to break" not in shown
    assert api.try_instruction("app.moot", {"clerk": "Take care."}, plays=4, trust=True).runs[0].fails_anyway
