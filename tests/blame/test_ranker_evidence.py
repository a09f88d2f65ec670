import pytest
from support.traces import call, result, say, trace_of, user

from moot.blame.evaluation.baselines import BASELINES, Accuracy
from moot.blame.evidence import ActionKind, Cue, Evidence, Role
from moot.blame.evidence.tokens import figures_in, words_in
from moot.readers import Label


def evidence(*steps):
    return Evidence(trace_of(*steps))


def test_words_are_compared_whatever_their_case_or_spelling():
    assert words_in("Total 1,200.50 and 3.0") == words_in("total 1200.5 AND 3")
    assert words_in("東京都 में") == {"東京", "京都", "में"}


def test_list_numbers_and_addresses_are_not_figures():
    assert figures_in("2. Pay 40 for #W17\n### Step 3: see https://example.org/99") == {"40", "w17"}


def test_an_environment_that_speaks_as_the_user_is_a_tool():
    turn = [say("bot", "Thought: go on.\nAction: examine desk"), user("You see a lamp.")]
    played = evidence(user("Find the lamp."), *turn, *turn)
    assert played.roles == [Role.SETUP, Role.AGENT, Role.TOOL, Role.AGENT, Role.TOOL]
    assert kinds(played) == {1: ActionKind.LOOKUP, 3: ActionKind.LOOKUP}


def test_a_person_and_a_reviewer_of_code_are_not_tools():
    turn = [say("coder", "```py\nx = 1\n```"), say("reviewer", "Rename it."), user("Go on.")]
    assert evidence(user("Write it."), *turn, *turn).roles[1:4] == [Role.AGENT, Role.AGENT, Role.USER]


@pytest.mark.parametrize(
    ("tool", "action"),
    [("getUser", ActionKind.LOOKUP), ("crm.delete_list", ActionKind.CHANGE), ("forget", ActionKind.OTHER)],
)
def test_a_tools_first_verb_says_what_it_does(tool, action):
    assert kinds(evidence(call("a", tool))) == {0: action}


@pytest.mark.parametrize(
    ("text", "failed"),
    [
        *((text, True) for text in ("Error: no such order", '{"error": "denied"}', "exit code 2", "3 failed", "[]")),
        *((text, False) for text in ('{"error": null}', "exit code 0", "0 failed", "", "The standard error is small.")),
    ],
)
def test_what_counts_as_a_failed_result(text, failed):
    assert bool(evidence(call("a", "run"), result("run", text)).failures) == failed


def test_a_script_that_prints_nothing_has_failed():
    (failure,) = evidence(say("a", "```py\nx = 1\n```"), result("run", "exit code 0\nOutput: \n")).failures
    assert (failure.cause, failure.empty) == (0, True)


def test_a_failure_is_repaired_only_by_the_same_tool():
    found = evidence(
        *(call("a", "pay"), call("b", "mail"), result("pay", "Error: declined"), result("mail", "Error: full")),
        *(call("a", "pay"), result("pay", "paid")),
    ).failures
    assert [(each.step, each.cause, each.repaired_at) for each in found] == [(2, 0, 5), (3, 1, None)]


def test_repeats_lead_back_to_the_same_agents_first_time():
    plan = "open the page and read the table of all the towns on the north shore"
    assert evidence(say("a", plan), say("b", plan), say("a", f"{plan} again"), say("a", plan.upper())).repeats == {
        2: 0,
        3: 0,
    }


def test_the_answer_is_found_behind_a_goodbye():
    found = evidence(user("Who won in 1990?"), say("a", "In 1990 the winner was Italy."), say("b", "Bye")).provenance
    assert (found.answer_step.index, found.answer) == (1, {"italy"})


def test_cues_in_code_do_not_count():
    assert evidence(say("a", "I assume so.\n```\n# cannot fail\n```")).cues == {0: {Cue.GUESS: "assume"}}


def test_baselines_are_exact_expectations():
    run = trace_of(say("a", "x"), call("b", "t"), result("t", "y"), say("a", "x"), user("z"), say("b", "x"))
    found = {name: guess(run, Label("b", 1)) for name, guess in BASELINES.items()}
    assert found == {
        "random-step": Accuracy(agent=2 / 6, step=1 / 6, top_3=3 / 6, within_1=3 / 6, within_5=1),
        "random-agent-step": Accuracy(agent=2 / 4, step=1 / 4, top_3=3 / 4, within_1=2 / 4, within_5=1),
        "first-agent-step": Accuracy(agent=1, step=1, top_3=1, within_1=1, within_5=1),
        "last-agent-step": Accuracy(agent=1, step=0, top_3=1, within_1=0, within_5=1),
    }
    assert BASELINES["random-agent-step"](run, Label("user", 4)).top_3 == 0


def kinds(found):
    return {at: action.kind for at, (action,) in found.actions.items()}
