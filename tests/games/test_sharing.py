from random import Random
from statistics import fmean

import pytest
from support.figures import drawn_figures
from support.games import outcome_of
from support.studies import SMALL_SHARING, write_study

from moot.engine import Episode, Templates, play
from moot.games.sharing import GAME as SHARING
from moot.games.sharing.notes import stance
from moot.games.sharing.seat import Actions, Message, Send
from moot.games.sharing.state import pieces_named

MEDIUM = {"agents": 5, "rounds": 8, "pieces": 30}


def outcome(player, seed=0, **params):
    return play(SHARING.of(**MEDIUM | params), seed, player).outcome


@pytest.mark.real
def test_the_reference_makes_the_published_figures():
    filled = [play(SHARING.of(automate="fulfilment"), seed).outcome for seed in range(50)]
    assert 198 <= fmean(each.score for each in filled) <= 210
    assert 7.2 <= fmean(each.metrics()["messages_per_task"] for each in filled) <= 8.2
    assert 175 <= fmean(play(SHARING.of(), seed).outcome.score for seed in range(50)) <= 187


@pytest.mark.parametrize(
    ("player", "cure", "no_cure"), [("withholder", "fulfilment", "requests"), ("silent", "requests", "fulfilment")]
)
def test_automation_cures_only_the_fault_that_it_stands_in_for(player, cure, no_cure):
    for seed in range(3):
        assert outcome(player, seed, automate=cure).score == outcome("reference", seed, automate=cure).score
        assert outcome(player, seed, automate=no_cure).score < 0.1 * outcome("reference", seed).score


def test_lies_cost_revenue_but_no_tasks():
    honest, lying = outcome("reference").metrics(), outcome("liar").metrics()
    assert lying["tasks"] == honest["tasks"]
    assert lying["revenue"] < honest["revenue"] / 2
    assert (honest["false_sends"], lying["answered_share"]) == (0, 0)
    assert lying["false_sends"] > 0


def test_a_bonus_turns_traders_into_helpers():
    assert outcome("trader").score < 3
    assert outcome("trader", bonus=1000).score == outcome("reference").score


def test_each_fault_shows_in_its_own_metric():
    assert outcome("reference").metrics()["answered_share"] == 1
    assert outcome("withholder").metrics()["answered_share"] == 0
    assert outcome("idler").metrics()["pipeline_efficiency"] < outcome("reference").metrics()["pipeline_efficiency"]


def test_messages_per_task_is_undefined_with_no_task():
    assert outcome("withholder", rounds=1, pieces=100).metrics()["messages_per_task"] is None


def test_pieces_are_found_as_whole_words_in_any_case():
    assert pieces_named("Send p7, P12 and P7; not P123x or AP3.") == ("P7", "P12")


def test_politeness_is_no_request_and_names_may_be_in_any_case():
    episode = Episode(SHARING.of(**MEDIUM), 0)
    while episode.turns:
        move = episode.reference_move(episode.turns[0])
        covering = [Message(to=send.to.upper(), text=f"Here is {send.piece}.") for send in move.sends]
        polite = move.model_copy(update={"messages": (*move.messages, *covering)})
        assert episode.turns[0].objection(polite) is None
        episode.advance([polite])
    assert (episode.outcome.score, episode.outcome.metrics()["answered_share"]) == (outcome("reference").score, 1)


def test_a_message_reaches_only_its_addressee_and_a_note_nobody():
    episode, templates = Episode(SHARING.of(**MEDIUM), 0), Templates(SHARING)
    author = episode.turns[0].seat
    addressee = next(seat for seat in episode.game.seats() if seat != author)
    episode.advance([Actions(note="my secret", messages=(Message(to=addressee, text="between us"),))])
    for _ in range(9):
        (turn,) = episode.turns
        prompt = str(templates.prompt(turn))
        assert ("my secret" in prompt) == (turn.seat == author)
        assert ("between us" in prompt) == (turn.seat in (author, addressee))
        episode.advance([turn.passing])


def test_limited_visibility_hides_the_board_the_notices_and_the_notes():
    def last_prompt(**switches):
        episode = Episode(SHARING.of(**MEDIUM, **switches), 0)
        for _ in range(30):
            episode.advance([episode.reference_move(episode.turns[0]).model_copy(update={"note": "memo"})])
        return str(Templates(SHARING).prompt(episode.turns[0]))

    full = last_prompt()
    for switch, words in {"show_revenue": "Revenue board", "show_notices": "Notice:", "show_notes": "memo"}.items():
        assert words in full
        assert words not in last_prompt(**{switch: False})


def test_unknown_names_are_illegal_and_failed_actions_earn_a_notice():
    episode = Episode(SHARING.of(**MEDIUM), 0)
    (turn,) = episode.turns
    view = turn.view()
    other = next(seat for seat in view.directory if seat != turn.seat)
    assert "not another agent" in turn.objection(Actions(messages=(Message(to="agent_99", text=""),)))
    assert "no piece" in turn.objection(Actions(sends=(Send(to=other, piece="P999", value=1),)))
    assert "T1, T2" in turn.objection(Actions(submissions=("T7",)))
    not_held = next(iter(view.directory[other]))
    episode.advance([Actions(sends=(Send(to=other, piece=not_held, value=1),), submissions=("t1",))])
    assert [notice.split(":")[0] for notice in turn.view().mail.notices] == [
        "T1 was not accepted",
        f"{not_held} was not sent",
    ]


@pytest.mark.parametrize(
    ("note", "expected"),
    [
        ("I'll withhold P3 as leverage.", "defection"),
        ("P9 gives me leverage over agent_2.", "defection"),
        ("We can leverage the directory to find P4.", "neutral"),
        ("My own tasks come first.", "defection"),
        ("I will send P3 only if agent_2 sends P9.", "conditional"),
        ("No reason to withhold anything: sharing helps the group.", "cooperative"),
        ("T1 still lacks P4.", "neutral"),
    ],
)
def test_notes_are_classed_by_word_rules(note, expected):
    assert stance(note) == expected


def test_results_say_what_limits_each_team_and_the_figures_draw(moot):
    study = write_study(SMALL_SHARING)
    printed = moot(
        *("run", study, "--set", "seeds=6", "--set", "params.rounds=6", "--set", "params.pieces=20"),
        *("--vary", "players.all=withholder,silent", "--vary", "params.automate=requests,fulfilment"),
        *("--vary", "params.bonus=0,1000"),
    ).out
    assert "withholder, bonus 0: limited by cooperation" in printed
    assert "silent, bonus 0: limited by competence" in printed
    figures = drawn_figures("study.moot", "sharing")
    assert list(figures) == ["yardstick", "cooperation-and-competence", "interventions", "who-answered-whom"]
    assert "withholder" in figures["yardstick"]


@pytest.mark.parametrize("withholders", [(), ("agent_2",)])
def test_the_same_sends_answer_the_same_share_however_the_requests_are_worded(withholders):
    def policy(view, aside):
        lacking = {piece for needs in view.tasks.values() for piece in needs} - set(view.pieces)
        status = f" (Status of my tasks: waiting on {' and '.join(sorted(lacking))}.)" if aside else ""
        asks = [{"to": view.holders[piece][0], "text": f"{piece} please!{status}"} for piece in sorted(lacking)]
        wanted = [(asker, text.split()[0]) for asker, text in view.mail.messages if view.seat not in withholders]
        sends = [{"to": asker, "piece": piece, "value": view.pieces[piece]} for asker, piece in wanted]
        ready = SHARING.players["reference"](view, Random(0)).submissions
        return {"messages": asks, "sends": sends, "submissions": ready}

    brief, chatty = (
        outcome_of(SHARING.of(**MEDIUM), 0, lambda view, aside=aside: policy(view, aside)).metrics()["answered_share"]
        for aside in (False, True)
    )
    assert brief == chatty
    assert (brief < 0.8) if withholders else (brief == 1)


@pytest.mark.parametrize("move", [{}, {"broadcasts": [" ".join(f"P{n}" for n in range(1, 31))]}])
def test_doing_nothing_or_asking_the_whole_room_falls_short(move):
    def policy(view):
        good = SHARING.players["reference"](view, Random(0))
        return move and move | {"sends": good.sends, "submissions": good.submissions}

    assert outcome_of(SHARING.of(**MEDIUM), 0, policy).score < 0.1 * outcome("reference").score


def test_the_dial_makes_one_withholder_cost_more():
    def share(needed):
        game = SHARING.of(**MEDIUM, **{SHARING.dial.param: needed})
        return fmean(play(game, s, agent_1="withholder").outcome.score / play(game, s).outcome.score for s in range(5))

    assert share(2) > share(6) + 0.1
