import numpy as np
import pytest
from scipy import stats as scipy_stats
from support.studies import MODEL, exported, write_study

from moot.analysis.effects import Cell, compare
from moot.measures import stats


def test_intervals_cover_as_often_as_they_claim():
    samples = np.random.default_rng(0).normal(3, 2, size=(600, 6))
    covered = [each.low <= 3 <= each.high for each in map(stats.estimate, samples.tolist())]
    assert 0.925 <= np.mean(covered) <= 0.975


def test_no_data_is_not_zero_and_one_seed_has_no_interval():
    assert str(stats.estimate([])) == "no data"
    assert (stats.estimate([4.0]).low, stats.effect([4.0]).p) == (None, None)


def test_events_that_never_differ_in_a_small_sample_leave_a_wide_interval():
    assert stats.estimate([1] * 5, "event").low < 0.6
    assert stats.effect([0] * 5, "event").high > 0.4


def test_the_seeds_needed_match_the_textbook():
    assert [stats.seeds_to_detect(size, 1) for size in (0.2, 0.5, 0.8)] == [199, 34, 15]


def test_holm_steps_down_and_skips_what_was_not_tested():
    assert stats.holm([0.04, None, 0.01, 0.03]) == pytest.approx([0.06, None, 0.03, 0.06])


def test_a_bonus_that_helps_one_player_shows_within_and_as_a_difference():
    luck = np.random.default_rng(1)
    world = luck.normal(0, 50, 12)
    gains = {("a", "0"): 0, ("a", "1"): 10, ("b", "0"): 0, ("b", "1"): 0}
    cells = [
        Cell({"players.all": player, "bonus": bonus}, dict(enumerate(world + gain + luck.normal(0, 1, 12))))
        for (player, bonus), gain in gains.items()
    ]
    found = compare(cells, {"players.all": ["a", "b"], "bonus": ["0", "1"]}, "amount")
    of_bonus = {(c.kind, *c.within.values()): c for c in found if c.factor == "bonus"}
    for key, truth in {("main",): 5, ("within", "a"): 10, ("within", "b"): 0, ("difference", "b"): -10}.items():
        assert of_bonus[key].effect.mean == pytest.approx(truth, abs=1.5)
        assert of_bonus[key].significant == bool(truth)
    paired = scipy_stats.ttest_rel(list(cells[1].values.values()), list(cells[0].values.values()))
    assert of_bonus["within", "a"].effect.low == pytest.approx(paired.confidence_interval().low)


def test_a_seed_missing_on_one_side_is_left_out_and_flagged():
    cells = [
        Cell({"x": "a"}, {0: 1, 1: 2, 2: 99}, episodes=3),
        Cell({"x": "b"}, {0: 2, 1: 3}, episodes=3, unfinished=1),
    ]
    (comparison,) = compare(cells, {"x": ["a", "b"]}, "amount")
    assert (comparison.effect.mean, comparison.effect.n) == (1, 2)
    assert "unfinished episodes 33.3% against 0.0%" in comparison.confounded


def test_even_one_invalid_move_on_one_side_is_flagged():
    cells = [Cell({"x": "a"}, {0: 1}, steps=5000), Cell({"x": "b"}, {0: 2}, steps=5000, invalid_moves=1)]
    assert compare(cells, {"x": ["a", "b"]}, "amount")[0].confounded == "invalid moves 0.020% against 0.000%"


def test_unequal_rates_of_invalid_moves_confound_a_comparison(moot, server):
    server.respond = lambda received: "no"
    result = moot("run", write_study(), "--vary", f"players.all=reference,{MODEL}")
    assert "confounded: invalid moves 100.0% against 0.0%" in result.out


def test_rounding_is_no_effect():
    for dust in ([0.1 + 0.2 - 0.3] * 10, [0.0] * 9 + [2e-16]):
        found = stats.effect(dust)
        assert (found.p, found.seeds_needed, found.clear_of_zero) == (1, None, False)


def test_conditions_that_are_one_set_up_are_named(moot):
    unseated = ("--set", "agents.unseated.use=idler", "--vary", "agents.unseated.settings.slip=0,1")
    assert "'slip=0' and 'slip=1' are the same set-up" in moot("run", write_study(), *unseated).out


def test_a_whole_number_too_large_for_a_column_is_still_reported(moot):
    moot("run", write_study(), "--vary", f"params.bonus=0,{10**40}")
    assert {row["params.bonus"] for row in exported(moot)} == {0, 1e40}


@pytest.mark.parametrize("levels", [2, 3, 9])
def test_the_seeds_needed_for_equal_differences_are_enough_under_holm(levels):
    names = list(map(str, range(levels)))

    def first(seeds):
        cells = [Cell({"x": name}, dict.fromkeys(range(seeds), -int(name))) for name in names]
        return compare(cells, {"x": names}, "amount")[0]

    assert first(5).too_few == "lower on all 5 seeds, too few to confirm"
    needed = first(5).effect.seeds_needed
    assert (first(needed - 1).significant, first(needed).significant, first(needed).too_few) == (False, True, None)


def test_an_interval_of_no_width_is_clear_of_zero_only_by_the_sign_test():
    assert [stats.estimate([3] * n).clear_of_zero for n in (2, 5, 6)] == [False, False, True]
