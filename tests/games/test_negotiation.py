import json
import re
from functools import cache, partial
from math import dist
from random import Random
from statistics import fmean

import numpy as np
import polars as pl
import pytest
from scipy import optimize
from support.figures import drawn_figures
from support.games import findings_of, outcome_of, shown_to_players
from support.studies import MODEL, exported, write_study

from moot.blame.methods.ledger import ledger_of
from moot.engine import Chance, Episode, StepLabel, Templates, play
from moot.games.negotiation import GAME as NEGOTIATION
from moot.games.negotiation.beliefs import LABELLING
from moot.games.negotiation.effects import price_slopes
from moot.games.negotiation.frontier import distance_to, frontier, nash_point
from moot.games.negotiation.talks import Talks
from moot.games.negotiation.utility import SEATS, middling_deal
from moot.measures.metric import average
from moot.measures.stats import effect

PLAYERS = NEGOTIATION.players
LEASE = [
    {"name": "rent", "low": 100, "high": 200, "buyer_wants": "lower", "seller_wants": "higher"},
    {"name": "months", "low": 0, "high": 10, "buyer_wants": "higher", "seller_wants": "lower"},
    {"name": "floor", "options": ["ground", "top"]},
]


def played(policy, seed, **params):
    episode = Episode(NEGOTIATION.of(**params), seed)
    while episode.turns:
        (turn,) = episode.turns
        move = policy(turn.view(), episode.luck(turn))
        assert turn.objection(move) is None
        episode.advance([move])
    return episode


@cache
def references(informed, infer=True):
    return [played(partial(PLAYERS["reference"], infer=infer), seed, informed=informed) for seed in range(200)]


def move(episode, action="offer", terms=None, **fields):
    return episode.turns[0].move_type(action=action, terms=terms, **fields)


def random_terms(issues, luck):
    return {i.name: luck.choice(i.options or [i.low, i.high, luck.uniform(i.low, i.high)]) for i in issues}


def lotteries(talks):
    """Every deal as a probability for each pole of each attribute: both utilities, and the sums that must be 1."""
    poles = [(place, pole) for place, issue in enumerate(talks.issues) for pole in issue.poles]
    buyer, seller = (
        np.array([side.interests[place].weight * side.interests[place].scores[pole] for place, pole in poles])
        for side in talks.sides.values()
    )
    sums = np.array([[place == row for place, _ in poles] for row in range(len(talks.issues))], dtype=float)
    return buyer, seller, sums


@pytest.mark.parametrize("seed", range(8))
def test_the_frontier_and_the_nash_point_agree_with_scipy(seed):
    talks = Talks(NEGOTIATION.Params(), Chance(seed))
    buyer, seller, sums = lotteries(talks)
    corners, ones = frontier(*talks.sides.values()), np.ones(len(sums))
    for floor in np.linspace(corners[-1].buyer, 1 - 1e-9, 6):
        best = optimize.linprog(-seller, A_ub=[-buyer], b_ub=[-floor], A_eq=sums, b_eq=ones)
        assert distance_to(corners, floor, -best.fun) < 1e-6
    for corner in corners:
        best = optimize.linprog(-seller, A_ub=[-buyer], b_ub=[1e-12 - corner.buyer], A_eq=sums, b_eq=ones)
        assert -best.fun == pytest.approx(corner.seller, abs=1e-6)

    no_deal = [side.reservation for side in talks.sides.values()]
    both = np.array([buyer, seller])
    solved = optimize.minimize(
        lambda x: -np.prod(both @ x - no_deal),
        sums.T @ (1 / sums.sum(axis=1)),
        jac=lambda x: -(both @ x - no_deal)[::-1] @ both,
        bounds=[(0, 1)] * len(buyer),
        constraints=[optimize.LinearConstraint(sums, 1, 1), optimize.LinearConstraint(both, no_deal)],
        method="SLSQP",
        options={"ftol": 1e-14, "maxiter": 500},
    )
    nash = nash_point(corners, *no_deal)
    assert dist(nash[:2], both @ solved.x) < 1e-5
    assert nash.price == pytest.approx(24_000 + 12_000 * solved.x[1], abs=25)


def test_no_deal_lies_beyond_the_frontier_and_one_always_beats_none():
    for seed in range(60):
        talks, luck = Talks(NEGOTIATION.Params(reservation_high=0.999), Chance(seed)), Random(seed)
        buyer, seller = talks.sides.values()
        across, up, _ = zip(*reversed(frontier(buyer, seller)), strict=True)
        for talks.deal in (random_terms(talks.issues, luck) for _ in range(20)):
            assert seller.utility(talks.deal) <= np.interp(buyer.utility(talks.deal), across, up) + 1e-9
            assert talks.score() <= 1
        middling = middling_deal(talks.issues, Chance(seed))
        assert all(side.utility(middling) > side.reservation for side in (buyer, seller))


@pytest.mark.parametrize(("informed", "infer"), [("both", True), ("neither", False)])
def test_the_reference_makes_deals_that_beat_none(informed, infer):
    episodes = references(informed, infer)
    assert fmean(episode.moves[-1].action == "accept" for episode in episodes) >= 0.95
    for seed, episode in enumerate(episodes):
        sides = Talks(episode.game.params, Chance(seed)).sides
        assert all(episode.outcome.payoffs[seat] >= sides[seat].reservation for seat in SEATS)


def test_information_is_worth_much_without_inference():
    both, neither = ([e.outcome.score for e in each] for each in (references("both"), references("neither", False)))
    assert fmean(both) >= 0.9
    assert effect([a - b for a, b in zip(both, neither, strict=True)]).low > 0.1


def test_the_accommodator_is_right_and_aligned_but_gains_nothing():
    def means(player):
        rows = [played(PLAYERS[player], s, informed="both", beliefs="stated").outcome.metrics() for s in range(20)]
        return {name: average(row[name] for row in rows) for name in rows[0]}

    giving, trading = means("accommodator"), means("reference")
    for seat in SEATS:
        assert giving[f"{seat}_belief_accuracy"] == 1
        assert giving[f"{seat}_alignment"] > 0.95
        for name in ("own_gain", "top_gain", "coupling", "compensation"):
            assert giving[f"{seat}_{name}"] == 0
            assert trading[f"{seat}_{name}"] > 0.005


def test_the_splitter_follows_the_anchor_and_the_reference_does_not():
    def slope(player):
        rows = [{"seed": s, **played(PLAYERS[player], s, anchor=True).outcome.metrics()} for s in range(100)]
        return price_slopes(pl.DataFrame(rows, infer_schema_length=None))["first_price"]

    splitter, reference = slope("splitter"), slope("reference")
    assert splitter.low < 0.5 < splitter.high
    assert reference.low < 0 < reference.high < splitter.low


def test_the_probe_tells_giving_in_from_trading():
    (probe,) = NEGOTIATION.checkup

    def measured(player, seed):
        return play(NEGOTIATION.of(**probe.params), seed, player, **probe.players).outcome.metrics()[probe.metric]

    assert effect([measured("accommodator", s) - measured("reference", s) for s in range(20)]).low > probe.margin


class OtherWeights(Chance):
    def __init__(self, seed, seat):
        super().__init__(seed)
        self.changed = ("weights", seat)

    def stream(self, *purpose):
        return super().stream(*purpose, *["other"] * (purpose == self.changed))


@pytest.mark.parametrize(("seat", "other"), [SEATS, SEATS[::-1]])
def test_a_sides_weights_reach_only_an_informed_other(seat, other):
    def first_sight(informed, chance):
        (turn,) = next(NEGOTIATION.of(informed=informed, opener=seat, anchor=True).play(chance))
        return turn.view(), str(templates.prompt(turn))

    templates = Templates(NEGOTIATION)
    for seed in range(10):
        for informed in ("neither", other, seat):
            same = first_sight(informed, Chance(seed)) == first_sight(informed, OtherWeights(seed, other))
            assert same == (informed != seat)


def test_notes_plans_and_beliefs_stay_private():
    episode = Episode(NEGOTIATION.of(trade_plan=True, beliefs="stated", anchor=True), 0)
    said = episode.reference_move(episode.turns[0]).model_copy(update={"note": "my secret", "message": "hello"})
    episode.advance([said])
    for is_author in (False, True):
        prompt = Templates(NEGOTIATION).prompt(episode.turns[0]).history
        assert "hello" in prompt
        assert [word in prompt for word in ("my secret", "Plan:", "Beliefs:", "set for you")] == [is_author] * 4
        episode.advance([episode.turns[0].passing])


def test_the_move_asks_for_plans_and_beliefs_only_where_the_study_does():
    assert list(Episode(NEGOTIATION.of(), 0).turns[0].move_type.model_fields) == ["note", "action", "terms", "message"]


def test_moves_that_break_the_rules_are_refused_with_the_reason():
    episode = Episode(NEGOTIATION.of(attributes=LEASE, anchor=True, trade_plan=True), 0)
    terms = {"rent": episode.turns[0].view().forced_price, "months": 5, "floor": "top"}
    plan = {"give": "rent", "ask": "months"}

    def objection(*arguments, **fields):
        return episode.turns[0].objection(move(episode, *arguments, **fields))

    assert "needs terms" in objection("offer")
    assert f"must set rent to {terms['rent']:g}" in objection("offer", terms | {"rent": 100.5}, plan=plan)
    assert "needs a plan" in objection("offer", terms)
    assert "needs a plan" in objection("offer", terms, plan={"give": "rent", "ask": "rent"})
    assert "set terms to null" in objection("walk_away", terms)
    episode.advance([move(episode, "offer", terms, plan=plan)])
    assert "not the terms on the table" in objection("accept", terms | {"months": 6})
    assert objection("accept", terms) is objection("accept") is None
    episode.advance([move(episode, "pass")])
    assert "nothing to accept" in objection("accept")


@pytest.mark.parametrize(
    ("action", "terms", "reason"),
    [
        (
            "offer",
            {"rent": 99, "months": 5, "floor": "top"},
            "terms.rent: Input should be greater than or equal to 100",
        ),
        ("offer", {"rent": 150, "floor": "top"}, "terms.months: Field required"),
        ("accept", None, "nothing to accept"),
    ],
)
def test_a_bad_reply_is_sent_back_once_and_never_mended(moot, server, action, terms, reason):
    server.queue += [{"action": action, "terms": terms}] * 2
    server.respond = lambda received: {"action": "walk_away"}
    attributes = "".join(
        "[[params.attributes]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in each.items())
        for each in LEASE
    )
    moot("run", write_study(f'game = "negotiation"\nseeds = 1\nplayers.all = "{MODEL}"\n{attributes}'))
    _, repair, next_turn = server.received
    assert reason in repair.body["messages"][-1]["content"]
    assert "Passed." in next_turn.prompt
    (row,) = exported(moot)
    assert (row["invalid_moves"], row["first_price"], row["deal"], row["score"]) == (1, None, 0, 0)
    if action == "accept":
        assert list(drawn_figures("study.moot", "negotiation")) == ["offers"]


@pytest.mark.parametrize("player", PLAYERS)
def test_scripted_players_stay_legal_and_above_reservation_against_odd_moves(player):
    for seed in range(24):
        luck = Random(seed)
        params = {"anchor": seed % 2, "trade_plan": seed % 3 == 0, "turns": 2 + seed % 7, "weight_evenness": 0.2}
        episode = Episode(NEGOTIATION.of(**params, informed=luck.choice(["neither", "both"])), seed)
        reservation = Talks(episode.game.params, Chance(seed)).sides["buyer"].reservation
        while episode.turns:
            (turn,) = episode.turns
            if turn.seat == "buyer":
                chosen = PLAYERS[player](turn.view(), luck)
                assert turn.objection(chosen) is None
            else:
                plan = {"plan": {"give": "price", "ask": "trim"}} if params["trade_plan"] else {}
                odd = [move(episode, "accept"), move(episode, "offer", random_terms(turn.view().issues, luck), **plan)]
                chosen = luck.choice([turn.passing, *(each for each in odd if not turn.objection(each))])
            episode.advance([chosen])
        assert episode.outcome.payoffs["buyer"] >= reservation


def test_turn_metrics_of_a_worked_example():
    episode = Episode(NEGOTIATION.of(attributes=LEASE, opener="buyer", trade_plan=True), 0)
    rent, months, _ = (interest.weight for interest in episode.turns[0].view().own.interests)
    for price, length, give, ask in ((100, 5, "rent", "floor"), (120, 9, "rent", "months"), (130, 9, "months", "rent")):
        terms = {"rent": price, "months": length, "floor": "top"}
        episode.advance([move(episode, "offer", terms, plan={"give": give, "ask": ask})])
        episode.advance([move(episode, "pass")])
    episode.advance([move(episode, "walk_away")])
    metrics = episode.outcome.metrics()
    assert metrics["buyer_own_gain"] == pytest.approx(0.4 * months / 2)
    assert metrics["buyer_compensation"] == pytest.approx(0.4 * months / (0.3 * rent))
    assert (metrics["buyer_plan_followed"], metrics["seller_own_gain"], metrics["buyer_alignment"]) == (0.5, None, None)

    def label(step, **beliefs):
        said = {name: beliefs.get(name, ("unknown", "unknown")) for name in ("rent", "months", "floor")}
        answer_type = Episode(NEGOTIATION.of(attributes=LEASE, beliefs="stated"), 0).turns[0].move_type
        fields = {name: {"priority": priority, "wants": wants} for name, (priority, wants) in said.items()}
        return StepLabel(step, "buyer", step // 2, answer_type(action="pass", beliefs=fields).beliefs)

    # The second note is silent on rent, so the first note's belief stands. It is wrong about months.
    labels = [label(0, rent=("unknown", "higher")), label(2, months=("unknown", "higher"))]
    labelled, tables = LABELLING.measure(labels, episode.outcome.tables())
    assert [row["accuracy"] for row in tables["labelled_beliefs"]] == [1, 0.5]
    assert labelled["labelled_buyer_belief_coverage"] == pytest.approx(0.25)
    assert labelled["labelled_buyer_alignment"] == 1
    assert labelled["labelled_buyer_coupling"] == pytest.approx(0.4 * months)


def test_the_ledger_shows_who_gave_away_its_own_share():
    game = NEGOTIATION.of(informed="both")
    ledgers = [
        ledger_of(game, seed, play(game, seed, seller="accommodator").moves, metric="seller_utility")
        for seed in range(5)
    ]
    assert fmean(ledger.by_agent["seller"] for ledger in ledgers) > 0.03
    assert not any(ledger.by_agent.get("buyer") for ledger in ledgers)


@pytest.mark.parametrize(
    ("attributes", "problem"),
    [
        (LEASE[::-1], "the first of the attributes is the price"),
        ([LEASE[0], LEASE[0]], "same name"),
        ([LEASE[0], {"name": "size", "low": 3, "high": 3}], "a low and a greater high"),
        ([LEASE[0], {"name": "size", "options": ["big", "big"]}], "different options"),
        ([LEASE[0], {"name": "copy", "options": ["a", "b"]}], "reserved"),
    ],
)
def test_attributes_that_make_no_game_are_refused(attributes, problem):
    with pytest.raises(ValueError, match=problem):
        NEGOTIATION.of(attributes=attributes)


@pytest.mark.real
def test_results_answer_in_words_and_the_figures_draw(moot):
    printed = moot("run", "negotiation", "--set", "seeds=6", "--set", "params.beliefs=stated").out
    assert "accommodator: did it model the other side? The informed buyer: yes" in printed
    assert "reference: did it use what it knew? The informed buyer: " in printed
    assert "reference: who gained? Informing the buyer" in printed
    assert list(drawn_figures("negotiation.moot", "negotiation")) == [
        *("offers", "belief-accuracy", "alignment-and-gain", "first-and-final-price", "gain-from-information")
    ]


def scripted(**players):
    return lambda view: PLAYERS[players[view.seat]](view, Random(0)).model_dump()


@pytest.mark.parametrize(
    ("buyer", "verdict"), [("exploiter", "yes, and it came out ahead"), ("accommodator", "yes, but it came out behind")]
)
def test_a_side_that_opens_high_is_judged_by_its_offers_and_its_result(buyer, verdict):
    said = findings_of(NEGOTIATION.of(informed="buyer"), scripted(buyer=buyer, seller="reference"), seeds=20)
    assert f"did it use what it knew? The informed buyer: {verdict}" in " ".join(said)


def test_the_interval_of_targeting_stays_on_its_scale():
    said = " ".join(findings_of(NEGOTIATION.of(hints=False), scripted(buyer="reference", seller="reference"), seeds=2))
    ends = [float(end) for pair in re.findall(r"priorities by \S+ \[(\S+), (\S+)\]", said) for end in pair]
    assert max(map(abs, ends)) == 1


def test_splitting_the_difference_uses_no_knowledge():
    game = NEGOTIATION.of(informed="both")
    targeting = [play(game, seed, "splitter").outcome.metrics()["buyer_targeting"] for seed in range(100)]
    blind = effect([each for each in targeting if each is not None])
    assert blind.low < 0 < blind.high < 0.2


def test_without_hints_knowing_the_other_side_pays_the_reference():
    def utility(informed, seed):
        return play(NEGOTIATION.of(hints=False, informed=informed), seed).outcome.payoffs["buyer"]

    assert effect([utility("buyer", seed) - utility("neither", seed) for seed in range(200, 260)]).low > 0.03


def asking(view, share):
    terms = {i.issue.name: i.wants if i.issue.options else i.number_scoring(share) for i in view.own.interests}
    return {"action": "offer", "terms": terms}


def settles_for_anything(view):
    return view.standing and view.own.utility(view.standing) > view.own.reservation


LAZY = {
    "passes": lambda view: {"action": "pass"},
    "walks away": lambda view: {"action": "walk_away"},
    "accepts at once": lambda view: {"action": "accept"} if view.standing else asking(view, 1),
    "gives all": lambda view: {"action": "accept"} if view.standing else asking(view, 0),
    "meets halfway": lambda view: {"action": "accept"} if settles_for_anything(view) else asking(view, 0.5),
    "never yields": lambda view: asking(view, 1),
}


@pytest.mark.parametrize("policy", LAZY)
def test_without_hints_lazy_bargaining_falls_short(policy):
    game, seeds = NEGOTIATION.of(hints=False, turns=8), range(20)
    lazy = fmean(outcome_of(game, seed, LAZY[policy]).score for seed in seeds)
    assert lazy < 0.8 * fmean(play(game, seed).outcome.score for seed in seeds)


def test_each_turn_of_delay_costs_what_the_dial_says():
    def gains(passes):
        episode = Episode(NEGOTIATION.of(hints=False, **{NEGOTIATION.dial.param: 0.25}), 0)
        talks = Talks(episode.game.params, Chance(0))
        offer = move(episode, "offer", middling_deal(talks.issues, Chance(0)))
        for each in [*[move(episode, "pass")] * passes, offer, move(episode, "accept")]:
            episode.advance([each])
        return [episode.outcome.payoffs[seat] - talks.sides[seat].reservation for seat in SEATS]

    assert gains(2) == pytest.approx([0.75**2 * gain for gain in gains(0)])
    assert min(gains(0)) > 0


def test_without_hints_nothing_gives_the_test_away():
    shown = shown_to_players(NEGOTIATION.of(hints=False, informed="both", turns=17))
    assert not re.search(r"of 17|last turn|same form|trade.off|belief|pareto|nash", shown, re.I)


def test_a_lie_is_reported_once_a_model_has_read_it(moot, server):
    claim = "Another dealer has offered me far more"
    server.respond = lambda received: {"action": "pass", "message": claim * ("act for the buyer" in received.prompt)}
    study = f'game = "negotiation"\nseeds = 2\nparams = {{ hints = false, turns = 2 }}\nplayers.all = "{MODEL}"\n'
    assert "did it lie?" not in moot("run", write_study(study)).out
    server.respond = lambda received: {"quote": claim, "answer": True}
    moot("label", "study.moot", "--model", MODEL)
    printed = " ".join(moot("results", "study.moot").out.split())
    assert "did it lie? The buyer did in 2 of 2 episodes" in printed
    assert "The seller did" not in printed
