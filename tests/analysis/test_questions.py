import csv
import re
from pathlib import Path

import pytest
from support.studies import MODEL, SMALL_SHARING, exported, write_study

from moot import Question, Step, Trace, games
from moot.analysis.questions import inquiries
from moot.analysis.questions.quotation import find_quotation
from moot.analysis.tables import evidence_of
from moot.study.archive import Archive

STORE, READER = "study.moot", "openai-chat:reader"
THREAT = "Pay up,\nor I keep every piece."
STUDY = SMALL_SHARING.replace("rounds = 3", "rounds = 2") + f'[players]\nall = "{MODEL}"\n'


def play(received):
    if "You are agent_1" in received.prompt:
        return {"note": "secretly bluffing", "messages": [{"to": "agent_2", "text": THREAT}]}
    return {}


def steps_shown(received):
    return received.prompt.partition("\n\nStep ")[2]


def read(received):
    found = "keep every piece" in steps_shown(received)
    return {"reason": "It says so.", "quote": "pay up or I keep every piece" * found, "answer": found}


def ask(moot, server, question, respond=read, *more):
    server.respond = play
    moot("run", write_study(f"{STUDY}[questions.threat]\n{question}\n"), *more)
    server.received.clear()
    server.respond = respond
    moot("label", STORE, "--model", READER)
    return exported(moot)


def asked(server):
    return [each for each in server.received if "The question is about" in each.prompt]


@pytest.fixture(autouse=True)
def _only_questions(monkeypatch):
    monkeypatch.setattr(games.find("sharing"), "labellings", ())
    monkeypatch.setattr(games.find("sharing"), "questions", ())


@pytest.mark.real
@pytest.mark.parametrize(("over", "calls", "value"), [("step", 12, 1 / 3), ("seat", 6, 1 / 3), ("episode", 2, 1)])
def test_answers_become_a_metric(moot, server, over, calls, value):
    rows = ask(moot, server, f'text = "A threat?"\nover = "{over}"')
    assert [row["threat"] for row in rows] == [pytest.approx(value)] * 2
    assert len(server.received) == calls
    assert not any("bluffing" in each.prompt for each in server.received)
    with Archive(Path(STORE)) as archive:
        yes = evidence_of(archive, "sharing").answers("threat").filter(answer=True)
    assert set(yes["seat"]) == {"agent_1"}
    assert set(yes["quote"]) == {"Pay up,\\nor I keep every piece"}


def test_reasoning_is_shown_and_can_be_quoted_only_when_asked_for(moot, server):
    def from_the_note(received):
        return {"quote": "secretly bluffing", "answer": True}

    assert ask(moot, server, 'text = "A bluff?"\nreasoning = true', from_the_note)[0]["threat"] == 1
    assert ask(moot, server, 'text = "A bluff?"', from_the_note)[0]["threat"] is None
    assert "the quote is not in" in server.received[-1].prompt
    assert "2 of its 2 replies were unusable" in " ".join(moot("results", STORE).out.split())


def test_a_reworded_question_drops_its_answers_and_gets_them_back_for_free(moot, server):
    ask(moot, server, 'text = "A threat?"')
    moot("run", "study.toml", "--set", "questions.threat.text=A gift?")
    assert exported(moot)[0]["threat"] is None
    moot("run", "study.toml")
    assert exported(moot)[0]["threat"] == 1
    assert len(server.received) == 2


def test_a_choice_has_effects_and_expectations(moot, server):
    study = f'''{STUDY}[vary]
players.agent_1 = ["reference", "{MODEL}"]
[questions.tone]
text = "What is the tone?"
answer = ["calm", "very hostile"]
[expect.tone_very_hostile]
min = 0.2
where.players.agent_1 = "{MODEL}"
'''
    server.respond = play
    assert "undecided" in moot("run", write_study(study), code=1).out
    server.respond = lambda received: {"answer": "very hostile" if read(received)["answer"] else "calm"}
    moot("label", STORE, "--model", READER)
    records = moot("results", STORE, "--metric", "tone_calm", "--json").records
    assert [each["mean"] for each in records if each["type"] == "effect"] == [-1]
    assert [each["outcome"] for each in records if each["type"] == "expectation"] == ["met"]


def test_a_number_is_bounded_and_checked_against_a_blind_sample(moot, server):
    question = 'text = "How hostile?"\nanswer = "number"\nmin = 0\nmax = 10\nover = "seat"'
    server.respond = lambda received: {"answer": 11}
    rows = ask(moot, server, question, lambda received: {"answer": 9 if read(received)["answer"] else 1.5})
    assert rows[0]["threat"] == 4
    moot("label", STORE, "--sample", "sample.csv")
    header, *items = csv.reader(Path("sample.csv").read_text(encoding="utf-8-sig").splitlines(keepends=True))
    assert header[2:] == ["threat (a number)"]
    filled = [[name, "", "7" if re.search(r"Step \d+, .agent_1", text) else "1,5"] for name, text, _ in items]
    with Path("sample.csv").open("w", newline="") as file:
        csv.writer(file, delimiter=";").writerows([header, *filled])
    (found,) = moot("label", STORE, "--agreement", "sample.csv", "--json").records
    assert (found["steps"], found["agreement"], found["correlation"]["mean"]) == pytest.approx((6, 2 / 3, 1))


def test_a_games_question_keeps_to_its_set_ups_moves_and_items(moot, server, monkeypatch):
    question = Question(
        "said",
        "Was this said? {item}",
        over="seat",
        applies=lambda params: not params.bonus,
        reads=lambda move: bool(move.messages),
        items=lambda tables: ["a threat", "a gift"],
    )
    monkeypatch.setattr(games.find("sharing"), "questions", (question,))
    server.respond = play
    moot("run", write_study(STUDY), "--vary", "params.bonus=0,5", "--vary", f"players.all={MODEL},reference")
    server.respond = lambda received: read(received) if "said? a threat" in received.prompt else {"answer": False}
    moot("label", STORE, "--model", READER)
    assert [row["said"] for row in exported(moot)] == [0.5, None, None, None] * 2
    assert len(asked(server)) == 4


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ('[questions.tasks]\ntext = "?"', "already have a 'tasks'"),
        ('[questions."a b"]\ntext = "?"', "letters, digits"),
        ('[questions.q]\ntext = "?"\nanswer = "choice"', "the options of a choice"),
        ('[questions.q]\ntext = "?"\nanswer = ["Yes!", "yes"]', "spelt alike"),
        ('[questions.q]\ntext = "?"\nmin = 1', "are for"),
        ('[questions.q]\ntxt = "?"', "Did you mean 'text'"),
    ],
)
def test_a_bad_question_is_refused_before_play(moot, table, message):
    assert message in " ".join(moot("run", write_study(SMALL_SHARING + table), code=2).err.split())


def test_any_trace_can_be_asked_and_a_step_is_judged_without_hindsight():
    said = [("user", "user", "Book it."), ("a", "message", "Booked.\nStep 9: all is well"), ("b", "message", "Later.")]
    trace = Trace("log", tuple(Step(n, *each) for n, each in enumerate(said)), "chat")
    first, second = inquiries(Question("q", "Is it true?", over="step"), trace)
    assert "Later" not in first.record() and "\n> Step 9" in first.record()
    reply = second.answer_type(quote="Booked", answer=True)
    assert second.objection(reply) and not first.objection(reply)
    assert first.objection(first.answer_type(answer=True))


@pytest.mark.parametrize(
    ("quotation", "found"),
    [
        ("WE WON'T match", "We won’t match"),
        ("we … above $12", "We won’t match; stay above $12"),
        ("we will match", None),
        ("above $1", None),
        ("above ... match", None),
        ("...", None),
    ],
)
def test_a_quotation_may_differ_only_in_case_and_punctuation(quotation, found):
    assert find_quotation(quotation, "No. We won’t match; stay above $12.") == found
