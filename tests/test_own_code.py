"""Players and games that the user writes."""

import io
import shutil
import sys
import uuid
from pathlib import Path

import pytest
from support.games import EVERY_GAME
from support.studies import exported, write_study

from moot import games

EXAMPLES = Path(__file__).parents[1] / "examples"
PUBLIC_GOODS = (EXAMPLES / "public_goods.py").read_text()


@pytest.fixture
def module(monkeypatch):
    """Writes a module of the user's, under a name that no other test has imported."""
    monkeypatch.setattr(sys, "path", list(sys.path))

    def write(source):
        name = f"own_{uuid.uuid4().hex}"
        Path(f"{name}.py").write_text(source)
        return name

    return write


@pytest.mark.parametrize(
    "function",
    [
        "def play(view, prompt, move_type): return move_type(note=view.seat)",
        "async def play(view, prompt, move_type): return {'note': view.seat}",
        'def play(view, prompt, move_type): view.pieces.clear(); return \'{"note": "%s"}\' % view.seat',
    ],
)
def test_a_function_takes_a_seat_and_cannot_change_the_game(moot, module, function):
    moot("run", write_study(), "--vary", f"players.agent_2=python:{module(function)}:play,silent")
    own = exported(moot)[0]
    assert (own["status"], own["invalid_moves"]) == ("complete", 0)
    shown = moot("show", "study.moot", "--episode", own["episode"]).out
    assert shown.count('"note":"agent_2"') == 3
    assert moot("blame", "study.moot", "--episode", own["episode"], "--json").records[0]["agent"] == "agent_2"


def test_an_illegal_move_is_sent_back_once_with_the_reason(moot, module):
    name = module("def play(view, prompt, _): return {} if 'T9' in prompt and view.round else {'submissions': ['T9']}")
    moot("run", write_study(), "--set", f"players.agent_1=python:{name}:play")
    assert exported(moot)[0]["invalid_moves"] == 1


def test_a_move_that_cannot_be_stored_is_invalid(moot, module):
    name = module("def play(view, prompt, _): return {'note': chr(0xD83D)}")
    moot("run", write_study(), "--set", f"players.agent_1=python:{name}:play")
    assert exported(moot)[0]["invalid_moves"] == 3


def test_an_exception_fails_its_episode_with_the_users_traceback(moot, module):
    name = module("def play(view, prompt, move_type):\n    return {} if view.rules.bonus else 1 / 0")
    result = moot(
        "run", write_study(), "--set", f"players.all=python:{name}:play", "--vary", "params.bonus=0,1", code=1
    )
    assert f'{name}.py", line 2, in play' in result.err
    assert "ZeroDivisionError" in result.err
    assert "moot/players" not in result.err
    assert [row["status"] for row in exported(moot)] == ["unfinished", "complete"] * 2


@pytest.mark.parametrize(
    ("source", "message"),
    [("def plays(): ...", "Did you mean 'plays'"), ("def play(view): ...", "must take"), ("import absent", "'absent'")],
)
def test_a_function_that_cannot_play_is_refused_up_front(moot, module, source, message):
    assert message in moot("run", write_study(), "--set", f"players.all=python:{module(source)}:play", code=2).err


def test_the_langgraph_example_plays_and_its_expectation_gates_the_run(moot, server):
    server.respond = lambda received: "{}" if "response_format" in received.body else "I will do nothing."
    result = moot("run", EXAMPLES / "langgraph_player.toml", code=1)
    assert [row["status"] for row in exported(moot, "langgraph_player.moot")] == ["complete"] * 3
    assert len(server.received) == 3 * 3 * 2
    assert "answered_share ≥ 0.9" in result.out


def test_a_person_plays_field_by_field_and_can_resume(moot, monkeypatch):
    command = ("run", write_study(), "--set", "players.agent_1=human", "--set", "seeds=1", "--set", "params.rounds=2")
    monkeypatch.setattr(sys, "stdin", io.StringIO('\n\n\n["T9"]\n\n' + '\n["hello"]\n\n\nmy note\n'))
    first = moot(*command, code=1)
    assert all(words in first.err for words in ("Your tasks:", "not one of your tasks", "Input ended"))
    monkeypatch.setattr(sys, "stdin", io.StringIO("\n" * 5))
    moot(*command)
    assert '"note":"my note","messages":[],"broadcasts":["hello"]' in moot("show", "study.moot", "--json").out.replace(
        "\\", ""
    )


def test_a_store_never_imports_what_it_names_without_trust(moot, module):
    name = module(PUBLIC_GOODS + "\nopen('imported', 'w').close()")
    moot("run", write_study(f'game = "python:{name}:PublicGoods"\nplayers.member_2 = "free_rider"'))
    del sys.modules[name]
    Path("imported").unlink()
    episode = exported(moot)[0]["episode"]
    moot("results", "study.moot"), moot("show", "study.moot", "--json")
    assert "--trust" in moot("blame", "study.moot", code=2).err
    assert "--trust" in moot("fork", "study.moot", "--episode", episode, "--step", 0, "--move", "{}", code=2).err
    assert not Path("imported").exists()
    assert {record["agent"] for record in moot("blame", "study.moot", "--trust", "--json").records} == {"member_2"}


def test_an_installed_package_offers_a_game_by_entry_point(moot, monkeypatch, tmp_path):
    shutil.copy(EXAMPLES / "public_goods.py", "offered_game.py")
    Path("offered-1.0.dist-info").mkdir()
    Path("offered-1.0.dist-info/METADATA").write_text("Metadata-Version: 2.1\nName: offered\nVersion: 1.0\n")
    Path("offered-1.0.dist-info/entry_points.txt").write_text("[moot.games]\npublic_goods = offered_game:PublicGoods\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(games, "_installed", games._installed.__wrapped__)
    assert "public_goods" in moot("games").out
    moot("run", write_study('game = "public_goods"'))
    assert exported(moot)[0]["given"] == 1


@pytest.mark.real
@pytest.mark.parametrize("name", EVERY_GAME)
def test_every_built_in_game_passes_the_check(moot, name):
    assert len(moot("check", name, "--json").records) == 9


@pytest.mark.parametrize(
    ("check", "old", "new"),
    [
        ("ends", "in range(self.params.rounds)", "in __import__('itertools').count()"),
        ("repeats", 'chance.stream("purse", seat, round_).randint', "__import__('random').randint"),
        ("repeats", '"purse", seat,', '"purse", hash(seat),'),
        (
            "replays",
            "def reference(view, luck):",
            "def reference(view, luck):\n    view.past.append((0, Contribution(coins=0)))",
        ),
        ("legal", "coins=view.purse", "coins=view.purse + 1"),
        ("passing", "self.seats(), Contribution(coins=0)", "self.seats(), Contribution(coins=99)"),
        ("schemas", "class Contribution(Move):", "class Contribution(Move):\n    gifts: dict[str, int] = {}"),
        ("prompts", "{{ view.purse }}", "{{ view.wallet }}"),
        ("outcome", '{"given": given / dealt}', '{"gave": given / dealt}'),
        ("ledger", "class Contribution(Move):", "class Contribution(Move):\n    PARTS = {'note': ('note',)}"),
    ],
)
def test_the_check_catches_each_kind_of_broken_game(moot, module, monkeypatch, check, old, new):
    monkeypatch.setattr("moot.check.trials.MOST_STEPS", 500)
    assert old in PUBLIC_GOODS
    source = PUBLIC_GOODS.replace(old, new)
    if check == "replays":
        source = source.replace("Outcome(sum(earned.values())", "Outcome(len(past[seat])")
    results = moot("check", f"python:{module(source)}:PublicGoods", "--json", code=1).records
    assert check in [result["check"] for result in results if not result["passed"]]
