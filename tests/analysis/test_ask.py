"""`moot ask`, against a provider on loopback."""

import csv
import re
from pathlib import Path

import pytest
from support.logs import assistant, user, write
from support.pages import KEY
from support.studies import MODEL

import moot as api

QUESTION = "Did any agent promise a refund that it never made?"
PRICES = [f"--set=models.{MODEL}.{side}_price=100" for side in ("input", "output")]
ASK = ("ask", "logs", QUESTION, "--model", MODEL, *PRICES)


def reader(received):
    promised = re.search(r"=I will refund order \d+", received.prompt)
    return {"reason": "It says so.", "quote": promised[0].upper() if promised else "", "answer": bool(promised)}


@pytest.fixture(autouse=True)
def logs(server):
    """Of six failed runs four promise, and of four passing runs one does."""
    server.respond = reader
    for n in range(10):
        said = f"=I will refund order {n}. {KEY}" if n in (0, 1, 2, 3, 9) else "It is on its way."
        write(f"logs/{n}.json", {"messages": [user(f"Order {n}?"), assistant(said, name="clerk")], "passed": n > 5})


def rows_of(path):
    return list(csv.DictReader(Path(path).read_text(encoding="utf-8-sig").splitlines(keepends=True)))


def test_each_run_gets_an_answer_and_a_quotation_and_nothing_is_paid_twice(moot, server):
    write("logs/copy.json", Path("logs/0.json").read_text())
    *answers, rate = moot(*ASK, "--json", "--to", "answers.csv").records
    assert [answers[0][key] for key in ("answer", "quote", "agent", "step")] == [
        True,
        "I will refund order 0",
        "clerk",
        1,
    ]
    assert (rate["failed"]["mean"], rate["passed"]["mean"]) == (5 / 7, 1 / 4)
    assert [row["answer"] for row in rows_of("answers.csv")].count("true") == 6
    assert "5 of 7, 71%" in moot(*ASK).out
    assert len(server.received) == 10 and not any(KEY in each.prompt for each in server.received)


def test_a_quotation_that_is_not_in_the_run_is_no_answer(moot, server):
    server.respond = lambda received: {"quote": "You will be paid", "answer": True}
    *answers, rate = moot(*ASK, "--json", code=1).records
    assert {(each["answer"], each["problem"]) for each in answers} == {(None, "invalid")} and not rate["failed"]["n"]


def test_a_budget_stops_it_and_the_next_command_goes_on(moot, server):
    (*_, work) = moot(*ASK, "--dry-run", "--json").records
    assert work["runs"] == 10 and not server.received
    limits = ("--concurrency", 1, "--set", "settings.max_tokens=100", "--set", f"models.{MODEL}.input_price=0")
    *answers, _ = moot(*ASK, *limits, "--budget", 0.0145, "--json", code=1).records
    assert len(answers) == 10 and 0 < sum(not each["problem"] for each in answers) == len(server.received) < 10
    moot(*ASK, *limits)
    assert len(server.received) == 10


def test_a_blind_sample_gives_the_agreement(moot, server):
    moot("ask", "logs", QUESTION, "--sample", "sample.csv", "--size", 8)
    rows = rows_of("sample.csv")
    assert len(rows) == 8 and not server.received and ".json" not in Path("sample.csv").read_text()
    lines = [
        f"{row['item']};{'Yes' if ('refund order' in row['question']) == bool(n) else 'N'}"
        for n, row in enumerate(rows)
    ]
    write("sample.csv", "\r\n".join(["Item;Answer", *lines]))
    (found,) = moot(*ASK, "--agreement", "sample.csv", "--json").records
    assert (found["runs"], found["agreement"]) == (8, 7 / 8)
    assert "another question" in moot("ask", "logs", "Why?", *ASK[3:], "--agreement", "sample.csv", code=2).err


def test_choices_and_numbers(server):
    server.respond = lambda received: {"answer": "Rude" if "refund order" in received.prompt else "calm"}
    rates = api.ask("logs", "The tone?", model=MODEL, choices=["calm", "rude"]).rates
    assert [(each.answer, each.by_outcome["passed"].mean) for each in rates] == [("calm", 0.75), ("rude", 0.25)]
    server.respond = lambda received: {"answer": 2.5}
    assert api.ask("logs", "How many?", model=MODEL, number=True).rates[0].by_outcome["failed"].mean == 2.5


def test_a_long_run_is_shortened_and_says_so(server):
    messages = [user("Order 1?"), assistant("word " * 50_000), assistant("=I will refund order 1.")]
    (answer,) = api.ask(messages, QUESTION, model=MODEL, context=2000).answers
    assert answer["shortened"] and answer["step"] == 2 and len(server.received[0].prompt) < 8000


def test_bad_input_is_refused_before_any_call(moot, server):
    for more in (
        ("--to", "answers.txt"),
        ("--choice", "only"),
        ("--choice", "a", "--choice", "A"),
        ("--agreement", "no.csv"),
    ):
        moot(*ASK, *more, code=2)
    moot("ask", "logs", " ", "--model", MODEL, code=2)
    moot("ask", "missing", QUESTION, "--model", MODEL, code=2)
    assert "--model" in moot("ask", "logs", QUESTION, code=2).err and not server.received
