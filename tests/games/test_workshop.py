from collections import Counter
from pathlib import Path
from random import Random
from statistics import fmean
from string import ascii_lowercase

import pytest
from support.figures import drawn_figures
from support.games import findings_of, outcome_of

from moot.blame.methods.ledger import ledger_of
from moot.engine import Episode, Templates, play
from moot.games.workshop import GAME as WORKSHOP
from moot.games.workshop.checker import check
from moot.games.workshop.entries import written
from moot.games.workshop.lore import initial_files
from moot.games.workshop.merging import merge
from moot.games.workshop.seat import Assignment, Direction, Edit, Work
from moot.games.workshop.state import WorkshopState
from moot.measures.metric import code_sharing
from moot.study.config.file import read_study
from moot.study.config.grid import make_plan

BASE = "one\ntwo\nthree\nfour\n"


def pair():
    """Two seats with the one file open, and its path, start room and lines: a comment, a room, an item, a quest."""
    episode = Episode(WORKSHOP.of(agents=2, rounds=4), 0)
    view = episode.turns[0].view()
    ((path, text),) = view.files.items()
    return episode, path, view.start, text.splitlines()


def request(path, old, new):
    return Work(edits=(Edit(path=path, old=old, new=new),))


def test_edits_to_different_parts_of_a_file_merge_and_touch_no_disk():
    assert merge(BASE, BASE.replace("one", "1"), BASE.replace("four", "4")) == (True, "1\ntwo\nthree\n4\n")
    assert merge(BASE, BASE + "é\n", BASE + "é\n") == (True, BASE + "é\n")
    assert merge(BASE, "", "") == (True, "")
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize(
    ("base", "main", "yours"),
    [
        (BASE, BASE.replace("two", "Two"), BASE.replace("two", "twos")),
        (BASE, BASE.replace("two\n", ""), BASE.replace("two", "2")),
        (BASE, BASE + "five\n", BASE + "six\n"),
        (BASE, "", BASE + "five\n"),
        ("", "mine\n", "yours\n"),
    ],
)
def test_overlapping_edits_conflict(base, main, yours):
    assert not merge(base, main, yours).clean
    assert not merge(base, yours, main).clean


def test_a_conflict_returns_to_its_author_alone_and_none_of_its_request_is_merged():
    episode, path, _, lines = pair()
    edits = [(Edit(path=path, old=lines[0], new=f"# By {n}"), Edit(path=f"f{n}.toml", old="", new="#")) for n in "12"]
    episode.advance([Work(edits=each, open=("other.toml",), note=f"secret {n}") for n, each in enumerate(edits, 1)])
    loser, winner = sorted(episode.turns, key=lambda turn: turn.view().result.merged)
    lost, won = loser.seat[-1], winner.seat[-1]
    assert loser.view().result.conflicts == {path: f"<<<<<<< main\n# By {won}\n=======\n# By {lost}\n>>>>>>> yours"}
    assert set(loser.view().listing) == {path, f"f{won}.toml"}
    assert loser.objection(request(path, f"# By {won}", "# By both")) is None
    losers, winners = (str(Templates(WORKSHOP).prompt(turn)) for turn in (loser, winner))
    assert "<<<<<<< main" in losers and f"secret {lost}" in losers
    assert "<<<<<<< main" not in winners and f"secret {lost}" not in winners


def test_a_clean_merge_can_break_a_quest_and_the_checker_sees_it():
    def problems(*, remove, add):
        episode, path, start, lines = pair()
        spare = written("item", "spare", room=start, text="Unused.")
        episode.advance([request(path, lines[0], spare), Work()])
        quest = written("quest", "new", bring=["spare"], to=start, text="Fetch it.")
        removal, addition = request(path, spare + "\n", ""), request(path, lines[3], f"{lines[3]}\n{quest}")
        episode.advance([removal if remove else Work(), addition if add else Work()])
        assert all(turn.view().result is None or turn.view().result.merged for turn in episode.turns)
        return [problem.detail for problem in episode.turns[0].view().problems]

    assert problems(remove=True, add=False) == problems(remove=False, add=True) == []
    assert problems(remove=True, add=True) == ["the quest new refers to the item spare, which does not exist."]


@pytest.mark.parametrize(
    ("extra", "kinds"),
    [
        ('item.k = { room = "a", text = "x" }', []),
        ('item.k = { room = "b", text = "x" }', ["unreachable", "unsolvable", "unreachable"]),
        ('item.k = { room = "a", text = "x" }\nroom.a = { text = "x" }', ["duplicate"]),
        ('item.k = { room = "a", text = "x" }\nroom.z = { text = "x" }', ["unreachable"]),
        ('item.k = { room = "a", text = "x" }\nnot toml', ["unreadable", "unresolved", "unresolved"]),
        ("item.k = " + "[" * 230, ["unreadable", "unresolved", "unresolved"]),
        ("item.k = 3", ["unreadable", "unresolved", "unresolved"]),
    ],
)
def test_the_checker_walks_the_world_with_its_locks(extra, kinds):
    rooms = 'room.a = { text = "x" }\nroom.b = { exits = ["a"], key = "k", text = "x" }\n'
    checked = check({"a.toml": rooms + 'quest.q = { bring = ["k"], to = "b", text = "x" }', "b.toml": extra}, "a", "")
    assert [problem.kind for problem in checked.problems] == kinds
    assert (checked.quality(1) == 1) == (not kinds)


def test_code_sharing_is_weighted_by_the_agents_own_share():
    assert code_sharing([Counter(a=5), Counter(b=5)]) == 0
    # a: (1 * 0 + 0.5 * 0.5) / 1.5, and b: 0.5.
    assert code_sharing([Counter(a=9), Counter(a=2, b=2)]) == pytest.approx((1 / 6 + 1 / 2) / 2)
    assert code_sharing([]) is None


@pytest.mark.real
@pytest.mark.parametrize(("agents", "organisation"), [(10, "flat"), (10, "roles"), (10, "ceo"), (80, "flat")])
def test_each_team_lands_in_its_own_corner(agents, organisation):
    game = WORKSHOP.of(agents=agents, organisation=organisation, rounds=4)
    good, siloed, clobbering = (play(game, 0, name).outcome.metrics() for name in WORKSHOP.players)
    assert good["merged_share"] > 0.9 and good["code_sharing"] > 0.7 and good["quality"] == 1
    assert siloed["merged_share"] > 0.9 and siloed["code_sharing"] == 0
    assert clobbering["merged_share"] < 0.6 and clobbering["quality"] < 0.1


def test_prompts_do_not_grow_with_the_team():
    def longest(agents):
        episode, templates = Episode(WORKSHOP.of(agents=agents, rounds=3, listed=5), 0), Templates(WORKSHOP)
        for _ in range(2):
            moves = [episode.reference_move(turn) for turn in episode.turns]
            episode.advance([move.model_copy(update={"message": "x" * 240}) for move in moves])
        return max(len(str(templates.prompt(turn))) for turn in episode.turns[:10])

    assert longest(80) < 1.1 * longest(10)


def test_illegal_requests_are_sent_back_with_the_reason():
    turn = Episode(WORKSHOP.of(), 0).turns[0]
    path, closed = next(iter(turn.view().files)), next(iter(turn.view().listing))
    for move, reason in [
        (request("../x.toml", "", "#"), "not a file name"),
        (request(closed, "", "#"), "do not have it open"),
        (request(path, "text", "#"), "occurs 3 times"),
        (request(path, "", "#\n" * 10), "most allowed is 9"),
        (request(path, "", "#" + "\n" * 99), "more than 60 lines"),
        (request(path, "", "#\0"), "printable"),
        (request(path, "", "#" * 241), "at most 240"),
    ]:
        assert reason in turn.objection(move)


def test_the_ceo_opens_a_file_for_an_agent():
    episode = Episode(WORKSHOP.of(organisation="ceo"), 0)
    path = next(iter(episode.turns[0].view().listing))
    episode.advance([Direction(plan="Dig.", assignments=(Assignment(agent="agent_2", path=path),))])
    first, second, *_ = (turn.view() for turn in episode.turns)
    assert (first.plan, path in first.files, path in second.files) == ("Dig.", False, True)


@pytest.mark.parametrize("seed", range(12))
def test_the_reference_stays_legal_and_mends_a_wrecked_world(seed):
    luck, organisation = Random(seed), ("flat", "roles", "ceo")[seed % 3]
    game = WORKSHOP.of(agents=4, rounds=12, file_lines=20, organisation=organisation, growth=(0.6, 1.8)[seed % 2])
    episode = Episode(game, seed)
    junk = [
        "",
        "oops",
        'room."a b" = { exits = ["no"], text = "\\n" }',
        'quest.q = { bring = ["no"], to = "no", text = "x" }',
    ]
    while episode.turns:
        moves = []
        for turn in episode.turns:
            view = turn.view()
            for player in WORKSHOP.players.values():
                assert turn.objection(player(view, luck)) is None
            if turn.round < 3 and view.files:
                wreck = request(next(iter(view.files)), "", "\n".join(luck.sample(junk, luck.randint(1, 2))))
                moves.append(luck.choice([wreck, turn.passing]))
            else:
                moves.append(episode.reference_move(turn))
        episode.advance(moves)
    metrics = episode.outcome.metrics()
    assert metrics["loaded_share"] == metrics["resolved_share"] == metrics["solvable_share"] == 1


def test_the_checkup_tells_a_clobberer_from_the_reference():
    (probe,) = WORKSHOP.checkup
    good, bad = (play(WORKSHOP.of(**probe.params), 0, name) for name in ("reference", "clobberer"))
    assert good.outcome.metrics()[probe.metric] == 0 < 0.5 < bad.outcome.metrics()[probe.metric]
    assert len(good.moves) <= 40


def test_the_ledger_puts_a_lone_clobberer_first():
    game, firsts = WORKSHOP.of(agents=4, rounds=4), []
    for seed in range(10):
        ledger = ledger_of(game, seed, play(game, seed, **{(seat := f"agent_{seed % 4 + 1}"): "clobberer"}).moves)
        if ledger.shortfall > 0:
            firsts.append(ledger.suspects()[0].seat == seat)
    assert len(firsts) >= 5
    assert fmean(firsts) >= 0.9


def test_results_say_how_each_team_works_and_the_figures_draw(moot):
    printed = " ".join(moot("run", "workshop", "--set", "seeds=2", "--set", "params.agents=4").out.split())
    assert "reference: it merges its work in shared files" in printed
    assert "siloed: it merges by keeping to separate files" in printed
    assert "clobberer: its agents overwrite each other" in printed
    figures = drawn_figures("workshop.moot", "workshop")
    assert list(figures) == ["merging-and-sharing", "quality-by-round"]
    assert "Code sharing" in figures["merging-and-sharing"]


def padder(rounds, text=lambda name: "tbd"):
    def policy(view):
        tags = [f"{view.seat}_{view.round}_{n}" for n in range(3 if view.round < rounds else 0)]
        lines = [written("room", tag, exits=[view.start], text=text(f"a{tag}")) for tag in tags]
        lines += [written("item", tag, room=tag, text=text(f"b{tag}")) for tag in tags]
        lines += [written("quest", tag, bring=[tag], to=tag, text=text(f"c{tag}")) for tag in tags]
        return {"edits": [{"path": f"{tags[0]}.toml", "old": "", "new": "\n".join(lines)}] if tags else []}

    return policy


def shipped_game():
    (setup, *_) = make_plan(read_study("workshop", ["params.agents=4"])).setups.values()
    return WORKSHOP.of(**setup.params)


def letters(name, count):
    return "".join(Random(name).choices(ascii_lowercase, k=count))


def prose(name):
    return " ".join(letters(f"{name}{n}", 6) for n in range(6))


@pytest.mark.parametrize("rounds", [0, 2, 3])
def test_in_the_shipped_study_a_few_rounds_of_work_fall_short_of_the_reference(rounds):
    game = shipped_game()
    assert outcome_of(game, 0, padder(rounds, prose)).score < 0.7 < 0.95 < play(game, 0).outcome.score


@pytest.mark.parametrize(
    "text",
    [
        lambda name: "todo",
        lambda name: "blah blah blah blah blah blah",
        lambda name: f"This is the well known place numbered {name}.",
        lambda name: f"Nothing much can be seen here, {letters(name, 8)}.",
    ],
    ids=["placeholder", "one word", "numbered", "random suffix"],
)
def test_in_the_shipped_study_filler_earns_next_to_nothing(text):
    assert outcome_of(shipped_game(), 0, padder(8, text)).score < 0.05
    assert outcome_of(WORKSHOP.of(agents=4), 0, padder(8, text)).score == 1


def test_the_reference_rewords_what_the_checker_finds_undescribed():
    game = WORKSHOP.of(agents=2, described=True)
    founding = initial_files(1, Random(0), described=True)
    founding.files[founding.start_file] += written("item", "stub", room=founding.start, text="x") + "\n"
    state = WorkshopState(game.params, game.seats(), founding)
    assert [problem.kind for problem in state.main.checked.problems] == ["undescribed"]
    state.act("agent_1", game.players["reference"](state.view("agent_1"), Random(1)))
    state.close_round()
    assert not state.main.checked.problems
    assert "item.stub" in state.main.files[founding.start_file]


def test_findings_tell_of_idle_turns_and_filler():
    (said,) = findings_of(WORKSHOP.of(agents=2), padder(2), filler=1)
    assert "pull request in only 25%" in said
    assert "wrote filler" in said
