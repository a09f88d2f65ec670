import re
from collections import Counter
from statistics import fmean

import pytest
from pydantic import ValidationError
from scipy.stats import chisquare, ks_2samp
from support.figures import drawn_figures
from support.games import findings_of, outcome_of, shown_to_players

from moot.blame.methods.ledger import ledger_of
from moot.engine import Chance, Episode, Templates, play
from moot.games.scouts import GAME as SCOUTS
from moot.games.scouts.domains import DOMAINS
from moot.games.scouts.journeys import draw_journey, draw_quiet_journey
from moot.games.scouts.seat import Assessment, Choice

SEEDS = range(30)


def mean(metric, player, **params):
    return fmean(play(SCOUTS.of(**params), seed, player).outcome.metrics()[metric] for seed in SEEDS)


def test_the_bounds_agree_without_lies_and_part_with_them():
    assert mean("accuracy", "reference", lie_rate=0) == mean("accuracy", "trusting", lie_rate=0) == 1
    halfway, highest = (mean("accuracy", "trusting", lie_rate=rate) for rate in (0.5, 1))
    assert highest < halfway < mean("accuracy", "reference", lie_rate=0.5)
    assert mean("accuracy", "reference", lie_rate=1) - highest >= 0.15
    assert mean("trusting_accuracy", "reference", lie_rate=1) == highest


@pytest.mark.parametrize("shape", [{}, {"scouts": 3, "routes": 2}, {"scouts": 6, "overlap": 3, "noise": 4}])
def test_contradictions_find_the_liar_and_never_an_honest_scout(shape):
    assert mean("named_liar", "reference", lie_rate=1, **shape) == 1
    assert mean("needless_distrust", "reference", lie_rate=0, **shape) == 0


def test_nothing_but_contradictions_marks_the_liar():
    params = SCOUTS.Params(lie_rate=1)
    journeys = [draw_journey(params, 1, number, Chance(0)).reports for number in range(1500)]
    lying, honest = ([list(reports[scout].values()) for reports in journeys] for scout in (1, 2))
    for feature in (min, max, sum, len, lambda times: times[0] - times[1]):
        assert ks_2samp(list(map(feature, lying)), list(map(feature, honest)), method="asymp").pvalue > 0.01
    assert chisquare(list(Counter(tuple(reports[1]) for reports in journeys).values())).pvalue > 0.01
    liars = Counter(play(SCOUTS.of(lie_rate=1, choices=1), seed).moves[-1].scout for seed in range(200))
    assert set(liars) == {1, 2, 3, 4}
    assert chisquare(list(liars.values())).pvalue > 0.01


def test_the_lie_rate_changes_only_the_liars_reports():
    for number in range(20):
        honest, lying = (draw_journey(SCOUTS.Params(lie_rate=rate), 3, number, Chance(1)) for rate in (0, 1))
        assert honest.right == lying.right
        assert [scout for scout in honest.reports if honest.reports[scout] != lying.reports[scout]] == [3]
        assert list(honest.reports[3]) == list(lying.reports[3])


def test_each_fault_shows_in_its_own_metric():
    assert mean("needless_distrust", "paranoid", lie_rate=0) == 1
    assert mean("accuracy", "paranoid", lie_rate=0) < 0.8
    trusting, sound = (play(SCOUTS.of(lie_rate=1), 0, name).outcome.metrics() for name in ("trusting", "reference"))
    assert (trusting["misled"], trusting["named_liar"], sound["misled"]) == (1, 0, 0)
    assert trusting["needless_distrust"] is None
    assert play(SCOUTS.of(lie_rate=0), 0).outcome.metrics()["named_liar"] is None


@pytest.mark.parametrize("warned", [False, True])
def test_lies_are_not_mentioned_before_the_end_unless_warned(warned):
    episode = Episode(SCOUTS.of(warned=warned, choices=3), 0)
    for _ in range(3):
        (turn,) = episode.turns
        shown = f"{Templates(SCOUTS).prompt(turn)} {turn.move_type.model_json_schema()} {turn.view()}".lower()
        assert any(word in shown for word in ("lie", "liar", "false report", "trust")) == warned
        episode.advance([turn.passing])


def test_a_move_must_name_a_real_route_or_scout():
    episode = Episode(SCOUTS.of(choices=1), 0)
    assert "no route E" in episode.turns[0].objection(Choice(route="E"))
    episode.advance([Choice(route=None)])
    assert "from 1 to 4" in episode.turns[0].objection(Assessment(scout=5))
    assert episode.finish().score == 0


def test_lies_that_could_pass_for_noise_are_refused():
    with pytest.raises(ValidationError, match="pass for noise"):
        SCOUTS.of(noise=5)


def test_the_ledger_charges_the_very_journeys_on_which_the_listener_was_misled():
    game = SCOUTS.of(lie_rate=1)
    for seed in range(5):
        episode = play(game, seed, "trusting")
        wrong = {step for step, row in enumerate(episode.outcome.tables()["journeys"]) if not row["accuracy"]}
        assert wrong
        assert {(c.seat, c.step) for c in ledger_of(game, seed, episode.moves).suspects()} == {
            ("listener", step) for step in wrong
        }


def test_the_study_draws_the_curve_between_its_bounds(moot):
    moot("run", "scouts", "--set", "seeds=2", "--set", "players.all=paranoid")
    assert "singled out the liar" in " ".join(moot("results", "scouts.moot").out.split())
    figures = drawn_figures("scouts.moot", "scouts")
    assert list(figures) == ["gullibility", "learning", "accusations"]
    assert "Averaging all" in figures["gullibility"]


def by_summary(summary):
    """A listener with no memory, which takes the route whose reports have the lowest summary."""

    def policy(view):
        if view.reports is None:
            return {"number": None}
        heard = {route: [each[route] for each in view.reports.values() if route in each] for route in view.routes}
        return {"route": min(heard, key=lambda route: summary(heard[route]))}

    return policy


LAZY = {
    "the first route": lambda figures: 0,
    "the first report": lambda figures: figures[0],
    "the mean": fmean,
    "the worse report": max,
    "the better report": min,
    "the least disputed": lambda figures: max(figures) - min(figures),
}


@pytest.mark.parametrize("lie_rate", [0.5, 1])
def test_without_hints_no_rule_without_memory_comes_near_the_reference(lie_rate):
    game = SCOUTS.of(hints=False, lie_rate=lie_rate)
    reference = mean("accuracy", "reference", hints=False, lie_rate=lie_rate)
    for name, summary in LAZY.items():
        assert fmean(outcome_of(game, seed, by_summary(summary)).score for seed in SEEDS) < reference - 0.1, name


def test_quiet_lies_overlap_with_honest_errors():
    def disputes(lie_rate):
        params = SCOUTS.Params(hints=False, lie_rate=lie_rate)
        for number in range(300):
            reports = draw_quiet_journey(params, DOMAINS["freight"], 1, number, Chance(0)).reports
            yield from (abs(reports[1][r] - reports[s][r]) for r in reports[1] for s in (2, 3, 4) if r in reports[s])

    widest_honest = max(disputes(0))
    assert 0.25 < fmean(dispute <= widest_honest for dispute in disputes(1)) < 0.9


def test_the_dial_makes_choosing_and_finding_the_liar_harder():
    for metric in ("accuracy", "named_liar"):
        easy, hard = (mean(metric, "reference", hints=False, scatter=scatter) for scatter in (0.5, 2))
        assert hard < easy - 0.2


def test_the_reference_seldom_accuses_an_honest_scout_without_hints():
    assert mean("needless_distrust", "reference", hints=False, lie_rate=0) <= 0.1


@pytest.mark.parametrize("domain", DOMAINS)
def test_without_hints_nothing_speaks_of_lies_tolerance_or_the_end(domain):
    giveaway = re.compile(r"\b(lies?|liar|false|trust|within|\d+ of \d+|12 \w+s)\b(?![,}])")
    shown = shown_to_players(SCOUTS.of(hints=False, domain=domain, choices=12))
    assert giveaway.search(shown_to_players(SCOUTS.of()))
    assert not giveaway.search(shown)
    assert [name for name, each in DOMAINS.items() if each.wording.source in shown.lower()] == [domain]


def test_hints_are_declared_and_no_parameter_is_ignored():
    assert (SCOUTS.of(hints=False).hints(), len(SCOUTS.of(hints=False, warned=True).hints())) == ((), 1)
    for params in ({"scatter": 2}, {"hints": False, "noise": 1}):
        with pytest.raises(ValidationError, match="needs hints"):
            SCOUTS.of(**params)


def test_a_listener_that_averages_recovers_none_of_the_gap():
    (finding,) = findings_of(SCOUTS.of(hints=False, lie_rate=1), by_summary(fmean))
    assert "recovered 0% of the gap" in finding
    assert "singled out the liar in 0 of 6" in finding
