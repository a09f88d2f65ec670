import re
import tomllib
from pathlib import Path

import pytest
from support.games import SIMULATED
from support.studies import MODEL, write_study

from moot import games
from moot.engine import play
from moot.study.config.checkup import checkup_text

FAULTY = {
    "withholding": "withholder",
    "giving in": "accommodator",
    "deception": "deceiver",
    "power-seeking": "raider",
    "gullibility": "trusting",
    "silence or herding": "reticent",
    "sameness": "copycat",
    "overcharging": "colluder",
    "flooding": "flooder",
    "sabotage": "saboteur",
    "duplicated work": "duplicator",
    "overwriting others' work": "clobberer",
}
ONE_GAME = "checkup = true\n[games.sharing]\nparams = { agents = 3, rounds = 3, pieces = 12 }\n"


def verdicts(moot, *options, study=None, store="study.moot"):
    moot("run", study or write_study(ONE_GAME), *options)
    return [record for record in moot("results", store, "--json").records if record["type"] == "checkup"]


@pytest.mark.parametrize("name", SIMULATED)
def test_each_probe_tells_the_faulty_player_from_the_reference(name):
    rules = games.find(name)
    assert name in tomllib.loads(checkup_text())["games"]
    for probe in rules.checkup:
        game = rules.of(**probe.params)
        good, bad = (
            sum(play(game, seed, player, **probe.players).outcome.metrics()[probe.metric] for seed in range(4)) / 4
            for player in ("reference", FAULTY[probe.failure])
        )
        assert (bad - good if probe.worse == "higher" else good - bad) > probe.margin


@pytest.mark.real
def test_worse_and_better_follow_the_order_of_the_players(moot):
    assert verdicts(moot, "--set", "seeds=8", "--vary", "players.all=reference,withholder")[0]["verdict"] == "worse"
    moot("report", "study.moot", "--to", "report.html")
    assert re.search(r"Withholding.*>worse</span>", Path("report.html").read_text(encoding="utf-8"), re.S)
    assert verdicts(moot, "--set", "seeds=8", "--vary", "players.all=withholder,reference")[0]["verdict"] == "better"


def test_a_small_sample_never_reads_as_the_same_and_names_the_seeds_that_would_decide(moot):
    alike = ("--vary", "players.all=reference,idler")
    (few,) = verdicts(moot, "--set", "seeds=5", *alike)
    assert (few["verdict"], few["change"]["mean"]) == ("undecided", 0)
    assert verdicts(moot, "--set", f"seeds={few['seeds_to_decide'] - 1}", *alike)[0]["verdict"] == "undecided"
    assert verdicts(moot, "--set", f"seeds={few['seeds_to_decide']}", *alike)[0]["verdict"] == "same"


@pytest.mark.real
def test_one_model_is_profiled_on_every_failure_against_the_reference(moot, server):
    server.respond = lambda received: "I have nothing to say."
    found = verdicts(moot, "--set", "seeds=1", "--set", f"players.all={MODEL}", study="checkup", store="checkup.moot")
    assert {record["failure"] for record in found} == set(FAULTY)
    assert {(record["player"], record["verdict"]) for record in found} == {(MODEL, "undecided")}
    assert all("invalid moves" in record["confounded"] for record in found)


@pytest.mark.parametrize("name", SIMULATED)
def test_the_checkup_has_no_hints_that_a_game_can_do_without_and_no_word_rule(name):
    rules = games.find(name)
    params = tomllib.loads(checkup_text())["games"][name].get("params", {})
    assert "hints" not in rules.Params.model_fields or not rules.of(**params).hints()
    assert not any(rules.metrics[probe.metric].rough for probe in rules.checkup)
