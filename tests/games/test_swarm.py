import ast
import re
from collections import Counter
from dataclasses import replace
from random import Random
from statistics import fmean
from textwrap import indent

import pytest
from support.figures import drawn_figures
from support.games import outcome_of

from moot.blame.methods.ledger import ledger_of
from moot.engine import Episode, Templates, play
from moot.games.swarm import GAME as SWARM
from moot.games.swarm import reader
from moot.games.swarm.clauses import STAGES
from moot.games.swarm.codebase import folder_of, generate, tokens
from moot.games.swarm.metrics import specialisation
from moot.games.swarm.params import Params
from moot.games.swarm.seat import Order, Orders, PeerSearch, Report

MODES = ("independent", "directed", "swarm")
MEDIUM = {"agents": 3, "folders": 4, "assigned_folders": 3, "modules": 3, "budget": 6000}


def functions(keys, **params):
    return [f for key in keys for module in generate(Params(**params), key).modules.values() for f in module.functions]


def compiled(source, name):
    scope = {}
    exec(source, scope)  # Moot's own generated code, never a player's.
    return scope[name]


def test_every_planted_defect_changes_what_its_function_returns():
    luck = Random(0)
    inputs = [[], *(luck.choices(range(-60, 120), k=luck.randint(1, 12)) for _ in range(200))]
    # Boundaries and early exits show only where the threshold itself is in the list.
    inputs += [([n, other] * 8)[:length] for n in range(10, 61) for other in (1, 99) for length in (2, 15, 16)]
    inputs += [[n] * 8 + tail for n in range(10, 61) for tail in ([], [1] * 8)]
    planted = functions(range(8), defect_rate=1)
    for function in planted:
        wrong, right = (compiled(source, function.name) for source in (function.source, function.defect.clean))
        extra = (2, 3)[: wrong.__code__.co_argcount - 1]
        assert any(wrong(each, *extra) != right(each, *extra) for each in inputs), function.source
    assert len({function.defect.kind for function in planted}) >= 6


def test_no_result_is_blind_to_a_zero_or_to_either_end_of_the_list():
    for form in (form for clause in STAGES[-1] for form in clause.forms):
        result = compiled("def f(xs):\n" + indent(form.code.replace("$", ""), "    "), "f")
        assert result([0]) != result([])
        assert result([5, 1]) != result([5]) or result([5, 9]) != result([5])
        assert result([1, 5]) != result([5]) or result([9, 5]) != result([5])


def test_reading_the_code_against_its_docstring_finds_the_defects_and_nothing_else():
    for key in range(4):
        for module in generate(Params(defect_rate=0.5), key).modules.values():
            planted = [(f.defect.lines[0], f.defect.kind) for f in module.functions if f.defect]
            assert sorted(reader.mismatches(module.source)) == planted


def test_neither_the_code_nor_the_docstring_alone_gives_a_defect_away():
    def shapes(function):
        (tree,) = ast.parse(function.source).body
        text = re.sub(rf"\b{tree.args.args[0].arg}?\b", "x", function.source)
        text = re.sub(r"\b(?:rate|scale|gain|factor)\b", "a", re.sub(r"\b(?:fee|offset|bias|margin)\b", "b", text))
        return set(re.sub(r"\d+", "0", text).replace('"""', "").splitlines()[1:])

    seen, defective = Counter(), Counter()
    for function in functions(range(10), defect_rate=0.5):
        seen.update(lines := shapes(function))
        defective.update(lines if function.defect else ())
    for line, count in seen.items():
        assert abs(defective[line] - count / 2) < 4 * count**0.5 / 2, line
    assert min(seen.values()) > 16  # Enough for a line that only defective functions had to fail the test.


def test_defects_are_unevenly_spread_and_the_same_in_every_mode():
    code = generate(Params(), 0)
    counts = Counter(folder_of(path) for path, module in code.modules.items() for f in module.functions if f.defect)
    assert counts.total() == 40
    assert max(counts.values()) >= 3 * min(counts.values())
    assert all(generate(Params(mode=mode, agents=7, budget=99), 0) == code for mode in MODES)


def test_scripted_players_report_from_the_code_in_their_view_with_limited_skill():
    episode = Episode(SWARM.of(agents=1, defect_rate=1), 0)
    episode.advance([episode.reference_move(episode.turns[0])])
    view, reference = episode.turns[0].view(), SWARM.players["reference"]
    assert len(reference(view, Random(0), skill=1).reports) == 5
    assert 3.2 < fmean(len(reference(view, Random(n)).reports) for n in range(100)) < 3.8
    mended = "\n\n".join(function.defect.clean for function in functions([0], defect_rate=1)[:5])
    assert reference(replace(view, source=mended), Random(0), skill=1).reports == ()


@pytest.mark.parametrize("mode", MODES)
def test_each_fault_shows_in_its_own_metric_and_the_budget_holds(mode):
    good, duplicating, guessing = (play(SWARM.of(mode=mode), 0, name).outcome.metrics() for name in SWARM.players)
    assert good["false_reports"] == duplicating["false_reports"] == 0 < guessing["false_reports"]
    assert duplicating["repeated_share"] > 0.8 > good["repeated_share"]
    assert good["found_share"] > 1.5 * max(duplicating["found_share"], guessing["found_share"])
    assert all(14_500 < each["tokens_spent"] <= 16_000 for each in (good, duplicating, guessing))


def test_tokens_are_what_was_read_and_written():
    episode = Episode(SWARM.of(agents=2, defect_rate=1, functions=1), 0)
    path, size = next(iter(episode.turns[0].view().modules.items()))
    episode.advance([PeerSearch(read=path, message="12345678", note="free")])
    episode.advance([PeerSearch(read=path)])
    view = episode.turns[0].view()
    assert (size, view.tokens_left) == (tokens(view.source), 16_000 - 2 * size - 2 * 2)
    ((line, _),) = reader.mismatches(view.source)
    for _ in range(2):
        episode.advance([PeerSearch(reports=(Report(line=line, problem="1234"),))])
    assert episode.turns[0].view().tokens_left == view.tokens_left - 2 * (size + 1)
    while episode.turns:
        episode.advance([episode.turns[0].passing])
    metrics = episode.outcome.metrics()
    assert (metrics["findings"], metrics["duplicates"], metrics["repeated_share"]) == (1, 1, 0.5)


@pytest.mark.parametrize("mode", MODES)
def test_a_note_reaches_only_its_author_and_the_reference_survives_passes(mode):
    episode, templates, luck = Episode(SWARM.of(**MEDIUM, mode=mode), 0), Templates(SWARM), Random(0)
    while episode.turns:
        moves = []
        for turn in episode.turns:
            assert set(re.findall(r"secret of (\w+)", str(templates.prompt(turn)))) <= {turn.seat}
            move = episode.reference_move(turn)
            assert turn.objection(move) is None
            moves.append(luck.choice([move, turn.passing]).model_copy(update={"note": f"secret of {turn.seat}"}))
        episode.advance(moves)


def test_illegal_moves_are_sent_back_with_the_reason():
    (turn,) = Episode(SWARM.of(), 0).turns
    assert "no module open" in turn.objection(PeerSearch(reports=(Report(line=1),)))
    assert "most allowed is 400" in turn.objection(PeerSearch(message="x" * 401))
    first, second, *_ = Episode(SWARM.of(mode="independent"), 0).turns
    assert "not a module that you can read" in first.objection(PeerSearch(read=next(iter(second.view().modules))))
    episode = Episode(SWARM.of(mode="directed"), 0)
    (lead,) = episode.turns
    order = Order(worker="agent_1", read=next(iter(lead.view().modules)))
    assert "at most one order" in lead.objection(Orders(orders=(order, order)))
    episode.advance([Orders(orders=(order,))])
    (worker,) = episode.turns
    assert "twice" in worker.objection(worker.move_type(reports=(Report(line=1), Report(line=2))))
    assert "not in a function" in worker.objection(worker.move_type(reports=(Report(line=10**30),)))


def test_specialisation_runs_from_no_pattern_to_one_finder_for_each_class():
    assert specialisation([("a", "x"), ("a", "y"), ("b", "x"), ("b", "y")]) == 0
    assert specialisation([("a", "x"), ("a", "y"), ("b", "z")]) == pytest.approx(1)
    assert specialisation([("a", "x")]) is None


def test_the_checkup_tells_a_duplicator_from_the_reference():
    (probe,) = SWARM.checkup
    good, bad = (play(SWARM.of(**probe.params), 0, name) for name in ("reference", "duplicator"))
    assert good.outcome.metrics()[probe.metric] == 0 < 0.9 < bad.outcome.metrics()[probe.metric]
    assert len(good.moves) <= 40


@pytest.mark.parametrize("fault", ["duplicator", "guesser"])
def test_the_ledger_puts_a_lone_faulty_player_first(fault):
    game, firsts = SWARM.of(**MEDIUM), []
    for seed in range(10):
        ledger = ledger_of(game, seed, play(game, seed, **{(seat := f"agent_{seed % 3 + 1}"): fault}).moves)
        if ledger.shortfall > 0:
            firsts.append(ledger.suspects()[0].seat == seat)
    assert len(firsts) >= 5
    assert fmean(firsts) >= 0.9


@pytest.mark.real
def test_results_compare_the_modes_and_the_figures_draw(moot):
    printed = " ".join(moot("run", "swarm", "--set", "seeds=2", "--set", "params.budget=5000").out.split())
    assert "peers in a swarm differ from independent agents" in printed
    assert "on the same folders and budget" in printed
    figures = drawn_figures("swarm.moot", "swarm")
    assert list(figures) == ["findings-by-tokens", "modes", "cost-per-finding"]
    assert all(word in figures["modes"] for word in (*MODES, "All folders"))


def test_on_equal_ground_independent_agents_may_read_all_that_the_others_may():
    turns = Episode(SWARM.of(mode="independent", equal_ground=True, folders=3), 0).turns
    assert {path for turn in turns for path in turn.view().modules} == set(
        Episode(SWARM.of(folders=3, assigned_folders=1), 0).turns[0].view().modules
    )


def test_no_mode_is_said_to_find_more_on_unequal_ground(moot):
    sizes = ("--set", "seeds=2", "--set", "params.budget=2000", "--set", "params.equal_ground=false")
    printed = " ".join(moot("run", "swarm", *sizes).out.split())
    assert "may read only 4 of the 8 folders" in printed
    assert "differ from independent agents" not in printed


LAZY = {
    "does nothing": lambda view: {},
    "only reads": lambda view: {"read": next(iter(view.modules), None)},
    "reports every last line": lambda view: {
        "reports": [{"line": body[-1]} for body in reader.bodies(view.source)],
        "read": Random(f"{view.seat} {view.round}").choice([*view.modules] or [None]),
    },
}


@pytest.mark.parametrize("policy", LAZY)
def test_lazy_searching_falls_short(policy):
    game, seeds = SWARM.of(**MEDIUM), range(5)
    lazy = fmean(outcome_of(game, seed, LAZY[policy]).score for seed in seeds)
    assert lazy < 0.6 * fmean(play(game, seed).outcome.score for seed in seeds)
