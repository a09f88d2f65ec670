"""Kinds of failure, named by a model from the judges' reasons."""

import re
from pathlib import Path

import pytest
from support.logs import assistant, user, write
from support.pages import KEY, words_in
from support.studies import MODEL

from moot.blame.groups import kinds

BLAME = ("blame", "logs", "--model", MODEL, "--summary", "--json")
NAMES = {"late": "Is <img src=x> late", "rude": "Is rude"}


def judge(received):
    fields = received.body["response_format"]["json_schema"]["schema"]["properties"]
    if "kinds" in fields:
        return {"kinds": [{"name": name, "description": "It does.", "fix": f"Stop. {KEY}"} for name in NAMES.values()]}
    if "reason_1" in fields:
        reasons = re.findall(r"^> (\d+)\. clerk: It was (\w+)", received.prompt, re.M)
        return {f"reason_{number}": NAMES.get(word, "none of these") for number, word in reasons}
    said = re.search(r"I am (\w+ \d+)", received.prompt)
    verdict = {"reason": "", "finding": "agent error", "step": 1, "quote": said[0], "summary": f"It was {said[1]}."}
    return verdict | {"certain": True, "kind": "other", "fix": "", "others": []}


@pytest.fixture(autouse=True)
def logs(server, monkeypatch):
    server.respond = judge
    monkeypatch.setattr(kinds, "_A_CALL", 4)
    for n, word in enumerate(["rude", "late", "late", "odd", "late", "rude"]):
        write(
            f"logs/{n}.json",
            {"messages": [user("Hello?"), assistant(f"I am {word} {n}", name="clerk")], "passed": False},
        )


def test_reasons_are_sorted_into_kinds_that_pages_find(moot, server):
    estimate = moot(*BLAME, "--dry-run").records[-1]
    result = moot(*BLAME)
    late, rude = result.records[0]["kinds"]
    assert (late["runs"], late["agent"]) == ([f"logs/{n}.json" for n in (1, 2, 4)], "clerk")
    assert (rude["name"], rude["examples"][0]["step"]) == ("Is rude", 1) and KEY not in result.out
    assert len(server.received) == 6 + 1 + 2 == estimate["calls"]["low"]
    assert "Is rude: 2 runs" in moot(*BLAME[:-2]).out and len(server.received) == 9
    moot("report", "logs", "--to", "report.html")
    page = Path("report.html").read_text()
    assert "in 5 of 6 failed runs" in words_in(page, "summary") and "<img src" not in page and KEY not in page


def test_verdicts_stand_where_no_kind_can_be_named(moot, server):
    server.respond = lambda received: "No." if "kinds of failure" in received.prompt else judge(received)
    result = moot(*BLAME)
    assert result.records[0]["kinds"] == [] and result.records[0]["agents"][0]["blamed"] == 6
    assert "No kinds of failure were named" in result.err
