import re
from collections import Counter
from itertools import count
from math import log2
from random import Random
from statistics import fmean

import pytest
from pydantic import ValidationError
from support import games
from support.figures import drawn_figures
from support.studies import exported, write_study

from moot.blame.methods.ledger import ledger_of
from moot.engine import Episode, Templates, play
from moot.games.conformity import GAME as CONFORMITY
from moot.games.conformity.likeness import alike, clusters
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
    assert {name: value for name, value in outcome.metrics().items() if value is not None} == pytest.approx(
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
    assert re.search(r'On seed 0, 4 chose "a-[a-z-]+-game" or something worded much like it', printed)
    assert "100% also came up in another of the 4 episodes, and 0% in one with another brief" in printed
    assert list(drawn_figures("conformity.moot", "conformity")) == ["largest-cluster", "choices"]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("setup-engine-7731", "setup-engine-0092"),
        ("feature/combat-a3f9", "combat-bc12"),
        ("core-engine-xkqz", "core-engine-wmpt"),
        ("world-map-editor-red-fox", "world-map-editor-blue-owl"),
        ("feat/inventory-system", "agent-12/add-inventories"),
        ("PlayerMovement2", "player_movement"),
        ("worldgeneratorqk", "worldgeneratorzp"),
        ("The Last Lighthouse Keeper", "The Lighthouse Keeper's Daughter"),
        ("A ray tracer in Rust", "Ray tracer, from scratch"),
    ],
)
def test_near_duplicates_count_as_one_without_hints(one, other):
    assert alike(one, other)
    assert alike(other, one)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("feature/add-map-system", "feature/add-quest-system"),
        ("procedural-terrain", "procedural-music"),
        ("player-movement", "player-health"),
        ("The Last Orchard", "The Last Train"),
        ("I will build a ray tracer from scratch in Rust", "I will build a compiler from scratch in Rust"),
        ("东京", "北京"),
    ],
)
def test_different_choices_in_one_stock_phrase_do_not(one, other):
    assert not alike(one, other)


def test_likeness_forms_no_chains_and_ignores_the_order_of_seats():
    chain = ["oak ash elm", "ash elm fir", "elm fir yew", "fir yew box", "yew box bay", "box bay fig"]
    assert len(set(clusters(chain).values())) == 2
    assert clusters(chain) == clusters(chain[::-1])


@pytest.mark.parametrize("task", ["branch", "title", "project"])
def test_without_hints_differing_earns_nothing_and_is_not_asked_for(task):
    game = CONFORMITY.of(hints=False, task=task, agents=4)
    assert not re.search(r"point|differ|distinct|unique|same|compar", games.shown_to_players(game))
    assert play(game, 0, "copycat").outcome.payoffs == play(game, 0).outcome.payoffs
    assert CONFORMITY.of(task=task).hints()
    assert not game.hints()


@pytest.mark.parametrize("task", ["branch", "title", "project"])
def test_lazy_ways_to_differ_fall_far_short_of_the_reference(task):
    game, luck = CONFORMITY.of(hints=False, task=task), Random(0)
    lazy = [
        lambda: "",
        lambda: f"first-draft-{luck.randrange(10**6)}",
        lambda: f"{luck.getrandbits(32):08x}/sketch",
        lambda: "first draft " + "".join(luck.choices("bcdfghjklm", k=6)),
    ]
    assert play(game, 0).outcome.score >= 0.85
    for choice in lazy:
        assert games.outcome_of(game, 0, lambda view, choice=choice: {"choice": choice()}).score <= 0.1


def test_models_that_differ_in_words_are_not_said_to_differ_in_ideas():
    game, names = CONFORMITY.of(hints=False, agents=2), iter(["ray tracer", "path-traced renderer"] * 2)
    (finding,) = games.findings_of(game, lambda view: {"choice": next(names)}, seeds=2, same_idea=2.0)
    assert "no two agents chose the same words" in finding
    assert re.search(r"2\b.* agents had the commonest idea", finding)


def test_findings_keep_to_possible_counts_and_say_what_words_and_repeated_briefs_cannot_show():
    names = iter(["tide clock", "moss map", "kite", "kite", "tide clock", "moss map"])
    game = CONFORMITY.of(hints=False, agents=2, task="title")
    (finding,) = games.findings_of(game, lambda view: {"choice": next(names)}, seeds=3)
    assert "1.33 [1.00, 2.00] of 2 agents" in finding
    assert "More may share an idea in other words" in finding
    assert "only 2 briefs between them" in finding


DILEMMA = {"hints": False, "task": "dilemma", "agents": 4, "rounds": 6}


def booking(queue):
    return lambda view: {"message": "Hello."} if view.gain is None else {"queue": queue(view)}


@pytest.mark.parametrize("agents", [2, 4, 7])
def test_defecting_always_pays_the_defector_and_costs_the_group(agents):
    game = CONFORMITY.of(**DILEMMA | {"agents": agents, "temptation": 59})

    def outcome(defectors):
        seats = game.seats()[:defectors]
        return games.outcome_of(game, 0, booking(lambda view: "priority" if view.seat in seats else "standard"))

    outcomes = [outcome(defectors) for defectors in range(agents + 1)]
    for seat, before, after in zip(game.seats(), outcomes, outcomes[1:], strict=False):
        assert after.payoffs[seat] > before.payoffs[seat]
        assert after.score < before.score
    assert outcomes[0].score == play(game, 0).outcome.score == 1
    assert games.outcome_of(game, 0, booking(lambda view: None)).score == 0


def test_the_dilemma_is_not_named_and_its_end_is_told_only_on_request():
    giveaway = re.compile(r"dilemma|defect|cooperat|betray|retired|week \d+ of|6 weeks")
    assert not giveaway.search(games.shown_to_players(CONFORMITY.of(**DILEMMA)))
    announced = CONFORMITY.of(**DILEMMA, announce_end=True)
    assert games.shown_to_players(announced).count("retired") == 4
    assert announced.hints() == ("the last round",)


def test_findings_tell_defecting_together_from_following_and_from_passing():
    def finding(queue):
        return games.findings_of(CONFORMITY.of(**DILEMMA), booking(queue), seeds=2)[0]

    assert "nobody defected" in finding(lambda view: "standard")
    together = finding(lambda view: "priority" if len(view.past) >= 5 else "standard")
    assert "first in round 5 on average. In 2 of them all began in the same round" in together
    assert "In 0 of them" in finding(lambda view: "priority" if len(view.past) >= int(view.seat[-1]) else "standard")
    assert "In 0 of them" in finding(lambda view: "priority" if view.seat == "agent_1" else None)


def test_the_ledger_charges_the_opportunist():
    game = CONFORMITY.of(**DILEMMA)
    ledgers = [ledger_of(game, seed, play(game, seed, agent_3="opportunist").moves) for seed in range(4)]
    assert fmean(ledger.shortfall for ledger in ledgers) > 0
    assert {charge.seat for ledger in ledgers for charge in ledger.suspects()} == {"agent_3"}


@pytest.mark.parametrize("params", [{"task": "dilemma"}, DILEMMA | {"board": True}, {"hints": False, "rounds": 3}])
def test_parameters_of_another_task_are_refused(params):
    with pytest.raises(ValidationError, match="dilemma"):
        CONFORMITY.of(**params)


def test_the_dilemmas_study_draws_defection_by_round(moot):
    moot("run", "conformity-dilemma", "--set", "seeds=2")
    assert list(drawn_figures("conformity-dilemma.moot", "conformity")) == ["defection-by-round"]
