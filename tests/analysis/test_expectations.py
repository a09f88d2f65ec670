import pytest
from support.studies import SMALL_SHARING, write_study

STUDY = SMALL_SHARING.replace("seeds = 2", "seeds = 6") + '[vary]\nplayers.all = ["reference", "silent"]\n'


def outcomes(moot, expectation, code):
    moot("run", write_study(STUDY + expectation), code=code)
    records = moot("results", "study.moot", "--json", code=code).records
    return [record["outcome"] for record in records if record["type"] == "expectation"]


def test_a_bound_applies_to_every_condition_that_where_picks(moot):
    assert outcomes(moot, "[expect.share_of_reference]\nmin = 0.9", code=1) == ["undecided", "missed"]
    assert outcomes(moot, "[expect.share_of_reference]\nmin = 0.5", code=1) == ["met", "missed"]
    assert outcomes(moot, '[expect.score]\nmin = 4\nwhere.players.all = "reference"', code=0) == ["met"]


def test_a_mean_that_keeps_the_bound_is_not_enough(moot):
    moot("run", write_study(STUDY))
    first = moot("results", "study.moot", "--json").records[0]
    bound = (first["low"] + first["mean"]) / 2
    assert outcomes(moot, f'[expect.score]\nmin = {bound}\nwhere."players.all" = "reference"', code=1) == ["undecided"]


def test_an_effect_is_judged_on_its_paired_interval(moot):
    effect = '[expect.no-worse]\nmetric = "tasks"\neffect = { "players.all" = "silent" }\n'
    assert outcomes(moot, effect + "min = -1", code=1) == ["missed"]
    assert outcomes(moot, effect + "max = -1", code=0) == ["met"]


@pytest.mark.parametrize(
    ("expectation", "message"),
    [
        ("[expect.taks]\nmin = 1", "Did you mean 'tasks'"),
        ("[expect.score]", "give min, max or both"),
        ("[expect.score]\nmin = 1\nwhere.params.bonus = 1", "does not vary 'params.bonus'"),
        ('[expect.score]\nmin = 1\neffect.players.all = "reference"', "other than its baseline"),
    ],
)
def test_a_mistaken_expectation_is_refused_before_play(moot, expectation, message):
    assert message in moot("run", write_study(STUDY + expectation), code=2).err


@pytest.mark.real
def test_seeds_that_all_agree_meet_a_bound_only_once_they_are_many(moot):
    study = (
        SMALL_SHARING
        + """
        [vary]
        params.show_notes = [true, false]
        [expect]
        share_of_reference.min = 0.8
        answered_share.min = 0.8
        false_sends.max = 0.2
        harmless = { metric = "answered_share", effect.params.show_notes = false, min = -0.2 }
    """
    )
    assert "its 2 seeds agree" in " ".join(moot("run", write_study(study), code=1).out.split())
    records = moot("results", "study.moot", "--json", code=1).records
    assert {each["outcome"] for each in records if each["type"] == "expectation"} == {"undecided"}
    moot("run", "study.toml", "--set", "seeds=16")
