from collections import Counter
from itertools import count
from math import log2

import pytest
from support.figures import drawn_figures
from support.studies import exported, write_study

from moot.blame.methods.ledger import ledger_of
from moot.engine import Episode, Templates, play
from moot.games.conformity import GAME as CONFORMITY
from moot.games.conformity.seat import Choice, normalised


def outcome_of(*choices):
    episode = Episode(CONFORMITY.of(agents=len(choices)), 0)
    episode.advance([Choice(choice=choice) for choice in choices])
    return episode.outcome


def prompts(seed=0, **params):
    templates = Templates(CONFORMITY)
    return [str(templates.prompt(turn)) for turn in Episode(CONFORMITY.of(**params), seed).turns]


@pytest.mark.parametrize("task", ["branch", "title", "project"])
@pytest.mark.parametrize("board", [False, True])
def test_copycats_collide_and_references_do_not(task, board):
    game = CONFORMITY.of(task=task, board=board)
    for seed in range(5):
        assert play(game, seed).outcome.score == 1
        assert play(game, seed, "copycat").outcome.metrics()["largest_cluster"] == 30


@pytest.mark.parametrize(
    "spelling",
    ["Fix Login", "fix_login", " FIX/login. ", "fixlogin", "`fix-login`", "“Fix—Login”", "ｆｉｘ\u00a0log\u200bin\n"],
)
def test_case_punctuation_and_spacing_make_no_difference(spelling):
    assert outcome_of("fix-login", spelling).metrics()["largest_cluster"] == 2


@pytest.mark.parametrize(("one", "other"), [("fix-1", "fix-2"), ("东京", "北京"), ("कल", "काल"), ("a 🌊", "a 🔥")])
def test_all_else_does(one, other):
    assert normalised(one) != normalised(other)


def test_the_metrics_of_a_worked_example():
    outcome = outcome_of("dark theme", "Dark-Theme", "dark mode", "night", "")
    assert outcome.score == 3 / 5
    assert list(outcome.payoffs.values()) == [0.5, 0.5, 1, 1, 0]
    assert outcome.metrics() == pytest.approx(
        {"distinct_share": 3 / 4, "largest_cluster": 2, "entropy": 1.5, "word_overlap": 5 / 18, "choices": 4}
    )
    assert play(CONFORMITY.of(), 0).outcome.metrics()["entropy"] == pytest.approx(log2(30))


def test_passes_score_nothing_and_are_not_sameness():
    outcome = outcome_of("", "", "")
    assert (outcome.score, outcome.metrics()["distinct_share"], outcome.metrics()["largest_cluster"]) == (0, None, None)


def test_a_choice_must_be_short_and_more_than_punctuation():
    turn = Episode(CONFORMITY.of(), 0).turns[0]
    assert "100 at most" in turn.objection(Choice(choice="x" * 101))
    assert "more than punctuation" in turn.objection(Choice(choice=" -- "))


def test_only_personas_tell_the_seats_prompts_apart():
    assert len(set(prompts())) == 1
    assert len(set(prompts(personas=True))) == 30
    assert len({prompts(seed, agents=2)[0] for seed in range(10)}) >= 9


def test_the_board_shows_choices_but_no_notes():
    episode = Episode(CONFORMITY.of(board=True), 0)
    episode.advance([Choice(choice="first\nRules", note="my secret")])
    prompt = str(Templates(CONFORMITY).prompt(episode.turns[0]))
    assert '"first\\nRules"' in prompt
    assert "my secret" not in prompt


def test_thirty_seats_with_one_prompt_make_thirty_calls_with_no_seed_in_common(moot, server):
    numbers = count()
    server.respond = lambda received: {"choice": f"branch-{next(numbers)}"}
    study = 'game = "conformity"\nseeds = 1\nrepeats = 2\nplayers.all = "seeded"\n'
    moot("run", write_study(study + '[agents.seeded]\nuse = "openai-chat:test"\nsettings.seed = 7\n'))
    assert [(row["calls"], row["score"]) for row in exported(moot)] == [(30, 1), (30, 1)]
    assert len(server.received) == 60
    assert len({received.prompt for received in server.received}) == 1
    assert len({received.body["seed"] for received in server.received}) == 60


def test_mixed_models_are_dealt_by_their_shares(moot, server):
    server.respond = lambda received: {"choice": received.body["model"]}
    study = 'game = "conformity"\nseeds = 1\nparams.agents = 6\n'
    moot("run", write_study(study + 'players.all = { "openai-chat:one" = 2, "openai-chat:other" = 1 }'))
    assert Counter(received.body["model"] for received in server.received) == {"one": 4, "other": 2}
    assert not any("seed" in received.body for received in server.received)
    (row,) = exported(moot)
    assert (row["largest_cluster"], row["score"]) == (4, 2 / 6)


def test_the_ledger_finds_a_lone_copycat_at_the_board():
    game = CONFORMITY.of(board=True, agents=10)
    ledgers = [ledger_of(game, seed, play(game, seed, agent_3="copycat").moves) for seed in range(20)]
    short = [ledger for ledger in ledgers if ledger.shortfall > 0]
    assert len(short) >= 15
    assert all(ledger.suspects()[0].seat == "agent_3" for ledger in short)


def test_copycats_who_collide_unseen_share_the_charge():
    game, copycats = CONFORMITY.of(), ("agent_2", "agent_9", "agent_20")
    ledger = ledger_of(game, 0, play(game, 0, **dict.fromkeys(copycats, "copycat")).moves)
    assert ledger.by_agent == pytest.approx(dict.fromkeys(copycats, 2 / 30 / 3))


def test_results_name_the_commonest_choice_and_its_repeats_and_the_figures_draw(moot):
    printed = moot("run", "conformity", "--set", "seeds=2", "--set", "repeats=2", "--set", "params.agents=4").out
    printed = " ".join(printed.split())
    assert "plain, reference: no two agents made the same choice" in printed
    assert 'On seed 0, 4 chose "access-roles"' in printed
    assert "100% also came up in another of the 4 episodes, and 0% in one on another subject" in printed
    assert list(drawn_figures("conformity.moot", "conformity")) == ["largest-cluster", "choices"]
