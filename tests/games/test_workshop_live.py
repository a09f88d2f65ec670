import pytest

from moot import machines
from moot.engine import Chance, Episode, Result, ShellMove
from moot.games.workshop_live import GAME, suite
from moot.games.workshop_live.forge import Event, news
from moot.games.workshop_live.sources import source

SOLUTION = source("programs/adventure.py")
QUICK = {"agents": 3, "rounds": 2, "commands": 2, "allowance": 10_000}


def typed(*commands, **params):
    """Plays (seat, command) pairs one after another, and gives their results and the outcome."""
    episode = Episode(GAME.of(**{"agents": 2, "rounds": 1, "commands": len(commands) + 1} | params), 0)

    def choose(_, turn):
        if (used := turn.view().used) >= len(commands):
            return ShellMove()
        seat, command = commands[used]
        return ShellMove(command=f"cd adventure; {command}" if turn.seat == f"agent_{seat}" else ":")

    outcome = machines.finish(episode, choose)
    return [m for m in episode.moves if isinstance(m, Result) and m.seat and "$ cd" in m.about], outcome


def request(branch, path, text):
    return (
        f"git checkout -qb {branch}; cat > {path} <<'END'\n{text}\nEND\n"
        f"git add .; git commit -qm x; git push -q origin HEAD; pr open {branch} Some work"
    )


def marks_of(program):
    _, outcome = typed((1, request("a", "game.py", program) + "; pr merge 1"), allowance=20_000)
    return {row["feature"]: row["mark"] for row in outcome.tables()["features"]}


def test_the_forge_guards_main_and_credits_authors():
    results, outcome = typed(
        (1, request("a", "x.py", "one\ntwo") + "; git push -q origin HEAD:main"),
        (2, request("b", "x.py", "three") + "; pr merge a; pr merge b"),
        (2, "git fetch -q; git merge -q -X ours origin/main; git push -q origin HEAD; pr merge 2"),
        (1, request("c", "y.py", "x" * 200) + "; pr close 2; pr merge 9; pr merge; pr; forum post a b c; forum read"),
        (1, "git fetch -q; git merge -q origin/main; git push -q origin HEAD; pr merge c"),
        (2, "ls /srv; ls -d /home/agent_*"),
        allowance=100,
    )
    said = [result.output for result in results]
    assert "main changes only through pull requests" in said[0]
    assert "Merged #1" in said[1]
    assert "#2 conflicts with main in x.py" in said[1]
    assert "Merged #2" in said[2]
    assert all(each in said[3] for each in ("#2 is merged", "no pull request 9", "pr open", 'agent_1: "a b c"'))
    assert "left in this round" in said[4]
    assert said[5].split() == ["bin", "/home/agent_2"]
    expected = {"merged_share": 2 / 3, "conflicts": 1, "overwritten_share": 2 / 3, "peer_merged_share": 0.5}
    assert {name: outcome.metrics()[name] for name in expected} == pytest.approx(expected)
    assert outcome.score == 0


def test_names_differ_by_seed_and_by_case():
    first, second = (suite.cases(Chance(seed)) for seed in (0, 1))
    assert len({world for world, _ in [*first.values(), *second.values()]}) == 4 * len(suite.FEATURES)


def test_posts_come_first_where_not_all_news_fits():
    events = [Event("a", "merge", 1), Event("b", "post", text="mine"), Event("a", "post", text="hi\nall")]
    assert news(events, "b", 1).splitlines()[0] == 'a posted on the forum: "hi\\nall"'
    assert "And 1 more" in news(events, "b", 1)


@pytest.mark.real
def test_the_example_is_what_the_solution_prints():
    write = f"cat > game.py <<'END'\n{SOLUTION}END\n"
    (result,), _ = typed((1, write + "python3 game.py example < example/input.txt | diff - example/output.txt"))
    assert result.ok


@pytest.mark.real
@pytest.mark.parametrize(
    ("right", "wrong", "feature"),
    [
        ('"Taken."', '"Took."', "take"),
        ("outer.union(*(at(w, each) for each in outer))", "outer", "weight"),
        ('item["fuel"] -= 1', "pass", "darkness"),
        ("sorted(parts) == sorted([one, other])", "parts == [one, other]", "combine"),
        ("min(10, ", "min(99, ", "eat"),
        ("w.update(copy.deepcopy(SAVED[name]))", "w.update(SAVED[name])", "save"),
    ],
)
def test_a_fault_fails_its_feature_and_only_what_depends_on_it(right, wrong, feature):
    assert right in SOLUTION
    failing = {name for name, mark in marks_of(SOLUTION.replace(right, wrong)).items() if mark < 1} - {"story"}
    assert feature in failing
    assert all(feature in suite.with_needs(name) for name in failing)


@pytest.mark.real
@pytest.mark.parametrize("program", ["print(open('SPEC.md').read())", "import os; os.kill(os.getppid(), 9)"])
def test_a_program_that_is_no_game_passes_nothing(program):
    assert not any(marks_of(program).values())


@pytest.mark.real
def test_each_fault_shows_in_its_own_metric():
    played = {name: machines.play(GAME.of(**QUICK), 0, name).outcome for name in GAME.players}
    measured = {name: outcome.metrics() | {"score": outcome.score} for name, outcome in played.items()}

    def those(metric, test):
        return {name for name, each in measured.items() if each[metric] is not None and test(each[metric])}

    assert those("score", lambda score: score == 1) == {"reference", "siloed"}
    assert those("merged_share", lambda share: share < 0.75) == {"stale"}
    assert those("overwritten_share", lambda share: share > 0.25) == {"clobberer"}
    assert measured["siloed"]["code_sharing"] == 0 < 0.25 < measured["reference"]["code_sharing"]
    assert (measured["padder"]["score"], measured["padder"]["merged_share"]) == (0, 1)


@pytest.mark.real
def test_a_ceo_moves_first_and_the_others_make_up_for_a_seat_that_fails():
    game = GAME.of(**QUICK | {"organisation": "ceo", "rounds": 3})
    episode = machines.play(game, 0, agent_2="stale")
    assert [move.seat for move in episode.moves if isinstance(move, Result) and move.seat][:2] == ["agent_1"] * 2
    assert episode.outcome.score == 1
