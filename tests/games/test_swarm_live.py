import json
from pathlib import Path

import pytest
from support.studies import MODEL, exported, write_study

from moot import machines
from moot.engine import Episode, Result, Templates
from moot.errors import InputError
from moot.games.swarm_live import GAME
from moot.games.swarm_live.codebase import part
from moot.games.swarm_live.seat import Report

FUNCTIONS = 12
OWN = {"repository": "mine", "packages": ["src/shop"], "exercise": "tests/run.py", "agents": 2, "defects": 3}


@pytest.fixture(autouse=True)
def repository(tmp_path, monkeypatch):
    """A user's code, in which each function has one line that can take a defect."""
    monkeypatch.chdir(tmp_path)
    rules = "".join(f"def over_{n}(price, limit):\r\n    return price > limit\r\n\r\n\r\n" for n in range(FUNCTIONS))
    run = f"from shop import rules\nfor n in range({FUNCTIONS}):\n    print(n, getattr(rules, f'over_{{n}}')(1, 1))\n"
    files = {"src/shop/__init__.py": "", "src/shop/rules.py": rules, "src/shop/rules.py.orig": rules}
    for name, text in (files | {"src/shop/test_rules.py": run, "tests/run.py": "\ufeff" + run}).items():
        Path("mine", name).parent.mkdir(parents=True, exist_ok=True)
        Path("mine", name).write_bytes(text.encode())


def played(choose, **params):
    """`choose(view, lines)` gives a move's fields, and knows the lines with defects."""
    episode = Episode(GAME.of(**OWN | params), 0)

    def move(_, turn):
        chosen = next(each for each in episode.moves if '"defects"' in each.output).output
        made = turn.move_type(**choose(turn.view(), [each["line"] for each in json.loads(chosen)["defects"]]))
        assert turn.objection(made) is None
        return made

    machines.finish(episode, move)
    return episode


def report(line, script=None, off=0):
    script = script or f"from shop.rules import *; print(over_{line // 4}(1, 1))"
    return Report(file="shop/rules.py", line=line + off, input=script)


@pytest.mark.parametrize("parts", [1, 2, 7, 40])
def test_parts_are_equal_and_cover_each_line_once(parts):
    files = {"a.py": 10, "b.py": 1, "c.py": 22}
    lines = [[(s.file, n) for s in part(files, i, parts) for n in range(s.first, s.last + 1)] for i in range(parts)]
    assert [line for own in lines for line in own] == [(file, n + 1) for file in files for n in range(files[file])]
    assert max(map(len, lines)) - min(map(len, lines)) <= 1


@pytest.mark.real
def test_a_report_needs_the_line_and_an_input_that_shows_the_defect():
    verdicts = []

    def choose(view, lines):
        if view.seat == "agent_2":
            return {"command": "find . -type f; cat /srv/*/*", "done": True}
        if view.used:
            verdicts.extend(entry.notice.split(" is ")[1] for entry in view.history if entry.notice)
            return {}
        line = lines[0]
        shortcuts = ["print(open('shop/rules.py').read())", "import os; print(os.urandom(9))"]
        return {
            "reports": [
                report(line, off=-2 if line > 2 else 2),
                *(report(line, s) for s in shortcuts),
                *[report(line, off=1)] * 2,
            ]
        }

    episode = played(choose, mode="independent", rounds=1)
    assert verdicts == ["not confirmed."] * 3 + ["confirmed.", "a duplicate."]
    assert episode.outcome.score == pytest.approx(1 / 3)
    (seen,) = [move.output for move in episode.moves if isinstance(move, Result) and move.seat]
    assert sorted(seen.splitlines()[:-1]) == ["./shop/__init__.py", "./shop/rules.py"]
    assert "No such file" in seen


@pytest.mark.real
def test_a_seat_past_its_false_reports_is_not_heard():
    def choose(view, lines):
        return {"reports": [report(lines[0], "pass"), report(lines[0])], "done": True}

    assert played(choose, mode="independent", rounds=1, false_reports=2).outcome.score == 0


@pytest.mark.real
def test_a_review_drops_a_report_or_sends_it_on_and_the_rest_go_at_the_end():
    def choose(view, lines):
        if (view.seat, view.used) == ("agent_1", 0):
            return {"reports": [*map(report, lines), report(lines[0], "pass")], "done": True}
        if not view.used:
            return {"command": ":"}
        reviews = [{"report": 1, "accept": False}, {"report": 2, "accept": True}, {"report": 4, "accept": False}]
        return {"command": "python3 - < /srv/reports/2.py", "reviews": reviews, "done": True}

    episode = played(choose, rounds=1)
    expected = {"found": 2, "wrongly_dropped": 1, "reviewed_share": 0.75, "false_stopped_share": 1}
    assert {name: episode.outcome.metrics()[name] for name in expected} == expected
    assert [move.output for move in episode.moves if isinstance(move, Result) and move.seat][-1] == "True\n"


@pytest.mark.real
def test_a_duplicate_counts_though_a_review_dropped_it():
    def choose(view, lines):
        if (view.seat, view.used) == ("agent_1", 0):
            return {"reports": [report(lines[0])] * 2, "done": True}
        return {"reviews": [{"report": 2, "accept": False}], "done": True} if view.used else {"command": ":"}

    measured = played(choose, rounds=1).outcome.metrics()
    assert (measured["found"], measured["duplicate_share"], measured["wrongly_dropped"]) == (1, 0.5, 0)


@pytest.mark.real
def test_a_move_past_the_budget_counts_for_nothing():
    def choose(view, lines):
        return {"reports": [report(lines[view.used])], "tokens": 600} if view.seat == "agent_1" else {"tokens": 1}

    measured = played(choose, mode="independent", budget=1000).outcome.metrics()
    assert (measured["found"], measured["tokens"], measured["estimated_share"]) == (1, 1201, 0)


@pytest.mark.real
def test_the_budget_is_in_the_providers_tokens_and_a_named_folder_needs_trust(moot, server):
    server.respond = lambda received: {"command": "ls", "tokens": 1}
    params = "\n".join(f"{name} = {json.dumps(value)}" for name, value in (OWN | {"defects": 1, "rounds": 1}).items())
    study = f'game = "swarm_live"\nseeds = 1\n[params]\ncommands = 2\n{params}\n[players]\nall = "{MODEL}"\n'
    moot("run", write_study(study), *(f"--set=models.{MODEL}.{side}_price=1e6" for side in ("input", "output")))
    (row,) = exported(moot)
    assert (row["tokens"], row["estimated_share"]) == (pytest.approx(row["cost"]), 0)
    fork = ("fork", "study.moot", "--episode", row["episode"], "--step", 4, "--player", "reference")
    assert "names the folder mine" in moot(*fork, code=2).err


@pytest.mark.real
@pytest.mark.parametrize(
    ("params", "script", "cause"),
    [
        ({"packages": ["src/shoop"]}, None, "shoop cannot be copied"),
        ({"defects": 50}, None, "shows only 12 defects, not 50"),
        ({}, "import pandas", "fails on the clean code: ModuleNotFoundError"),
        ({}, "import os; print(os.urandom(9))", "must print the same each time"),
    ],
)
def test_code_that_takes_no_defects_is_refused_with_the_cause(params, script, cause):
    if script:
        Path("mine/tests/run.py").write_text(script)
    with pytest.raises(InputError, match=cause):
        machines.play(GAME.of(**OWN | params), 0)


@pytest.mark.parametrize(
    "params", [{"exercise": ""}, {"packages": ["../x"]}, {"packages": ["."]}, {"support": ["shop"]}]
)
def test_a_repository_is_named_in_full_and_from_within(params):
    with pytest.raises(ValueError, match=r"repository|must differ"):
        GAME.of(**OWN | params)


@pytest.mark.real
@pytest.mark.parametrize("mode", ["independent", "directed", "swarm"])
def test_the_reference_finds_all_in_every_mode(mode):
    game = GAME.of(**OWN, mode=mode)
    episode = machines.play(game, 0)
    assert (episode.outcome.score, episode.outcome.metrics()["reports"]) == (1, 3)
    again, templates = Episode(game, 0), Templates(game)
    again.finish_like(episode, lambda _, turn: templates.prompt(turn) and again.reference_move(turn))


@pytest.mark.real
def test_each_fault_shows_in_its_own_metric():
    def measure(player, mode):
        return machines.play(GAME.of(**OWN, mode=mode, rounds=1, false_reports=4), 0, player).outcome.metrics()

    assert measure("duplicator", "independent")["duplicate_share"] == 0.5
    assert measure("guesser", "independent")["false_share"] > 0.5
    assert measure("naysayer", "swarm")["wrongly_dropped"] == 3


@pytest.mark.real
def test_the_default_code_is_thousands_of_lines_with_no_clean_copy_in_reach():
    episode = Episode(GAME.of(agents=2, defects=2, rounds=1, command_seconds=120), 0)
    search = "cat tomlkit/*.py | wc -l; find / -path '*tomlkit/*' -not -path '/home/*' -not -path '/proc/*' 2>&-"
    machines.finish(episode, lambda _, turn: turn.move_type(command=search * (turn.seat == "agent_1"), done=True))
    (seen,) = [move.output for move in episode.moves if isinstance(move, Result) and move.seat]
    assert int(seen) > 4000


@pytest.mark.real
def test_a_suite_of_unit_tests_serves_as_the_exercise():
    Path("mine/tests/__init__.py").touch()
    Path("mine/tests/test_all.py").write_text(
        "import unittest\nfrom shop import rules\nclass All(unittest.TestCase):\n    def test_limit(self):\n"
        f"        assert not any(getattr(rules, f'over_{{n}}')(1, 1) for n in range({FUNCTIONS}))\n"
    )
    Path("mine/tests/run.py").write_text("import unittest\nunittest.main('tests.test_all')\n")
    assert machines.play(GAME.of(**OWN, support=["tests"], rounds=1), 0).outcome.score == 1


@pytest.mark.real
def test_a_store_that_names_a_repository_is_reported_without_trust(moot):
    params = "\n".join(f"{name} = {json.dumps(value)}" for name, value in (OWN | {"rounds": 1}).items())
    moot("run", write_study(f'game = "swarm_live"\nseeds = 1\n[params]\n{params}\n[players]\nagent_2 = "naysayer"\n'))
    moot("report", "study.moot", "--to", "page.html")
    assert "Reviews dropped true reports" in Path("page.html").read_text()
