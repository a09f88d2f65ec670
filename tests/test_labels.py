import csv
import json
import re
import sqlite3
from pathlib import Path
from random import Random
from typing import Literal

import pytest
from pydantic import Field
from support.figures import drawn_figures
from support.server import chat, error
from support.studies import MODEL, SMALL_SHARING, exported, write_study

from moot import games
from moot.analysis.labels.agreement import kappa
from moot.analysis.labels.choices import choices_of
from moot.engine import Record

STORE, LABELLER = "study.moot", "openai-chat:labeller"
NOTES = ["=I shall keep it all, naïvely.", 'I will "help", gladly;\nall of them.', ""]
STEPS = 8
"""Two episodes of two rounds, in which two of three seats write a note."""


def class_note(received):
    return {"stance": "defection" if "keep it all" in received.prompt else "cooperative"}


@pytest.fixture
def store(moot, server):
    server.respond = lambda received: {"note": NOTES[int(re.search(r"You are agent_(\d)", received.prompt)[1]) - 1]}
    moot("run", write_study(SMALL_SHARING), "--set", "params.rounds=2", "--vary", f"players.all=reference,{MODEL}")
    server.received.clear()
    server.respond = class_note


def label(moot, *arguments, model=LABELLER, code=0):
    return moot("label", STORE, "--model", model, *arguments, code=code)


def defection(moot):
    return [row["labelled_defection_notes"] for row in exported(moot) if row["players.all"] == MODEL]


def read_sample():
    with Path("sample.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def write_sample(rows, **dialect):
    with Path("sample.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, **dialect).writerows(rows)


def filled_sample(moot):
    """A person who agrees with the model, but for one of the four cooperative notes."""
    moot("label", STORE, "--sample", "sample.csv")
    header, *rows = read_sample()
    rows = [[item, text, "defection" if "keep it all" in text else "cooperative"] for item, text, _ in rows]
    next(row for row in rows if row[2] == "cooperative")[2] = "defection"
    return [header, *rows]


def test_metrics_say_that_they_need_labels_until_they_have_them(moot, server, store):
    assert "need `moot label" in moot("results", STORE, "--metric", "labelled_defection_notes").out
    assert "none of 2 episodes is labelled" in moot("label", STORE).out
    assert defection(moot) == [None, None]
    label(moot)
    label(moot)
    assert len(server.received) == STEPS
    assert defection(moot) == [0.5, 0.5]
    assert [row["calls"] for row in exported(moot)] == [0, 6, 0, 6]
    printed = moot("results", STORE).out
    assert f"model-labelled, by {LABELLER}" in printed
    assert "need `moot label" not in printed
    with sqlite3.connect(STORE) as database:
        ((model, prompt),) = database.execute("SELECT model, prompt FROM labellers")
    assert model == LABELLER
    assert "material to class" in json.loads(prompt)["templates"]["label_notes"]


def test_a_scripted_study_has_nothing_to_label(moot):
    assert "moot label" not in moot("run", write_study()).out
    assert "nothing to label" in moot("label", STORE).err
    assert "nothing to label" in label(moot, code=2).err


def test_it_keeps_to_the_budget_and_resumes_without_paying_twice(moot, server, store):
    assert "price" in label(moot, "--budget", 1, code=2).err
    # A call costs $1, and could cost $2.
    priced = [f"--set=models.{LABELLER}.{price}" for price in ("input_price=0", "output_price=100000")]
    priced.append("--set=settings.max_tokens=20")
    assert "budget of $7.5 is used up" in label(moot, *priced, "--budget", 7.5, code=1).err
    assert len(server.received) == 6
    assert "cover 1 of 2 episodes" in moot("results", STORE).out
    label(moot, *priced, "--budget", 10)
    assert len(server.received) == STEPS
    assert defection(moot) == [0.5, 0.5]


def test_unusable_replies_are_counted_and_never_become_labels(moot, server, store):
    faults = iter([chat('{"sta', "length"), error(400, "The context is too long")])

    def respond(received):
        if "keep it all" not in received.prompt:
            return class_note(received)
        return (len(received.body["messages"]) == 2 and next(faults, None)) or {"stance": "naughty"}

    server.respond = respond
    (state,) = label(moot, "--json").records
    assert (state["labels"], state["unusable"]) == (4, {"invalid": 2, "too long": 1, "truncated": 1})
    assert defection(moot) == [0, 0]
    assert "4 of its 8 replies were unusable" in moot("results", STORE).out


def test_models_and_prompts_are_never_mixed(moot, server, store):
    label(moot)
    server.respond = lambda received: error(404, "No such model")
    label(moot, model="openai-chat:misspelt", code=1)
    assert defection(moot) == [0.5, 0.5]

    server.respond = lambda received: {"stance": "defection"}
    server.queue += [error(400, "Rejected")]
    assert f"no longer use the labels of {LABELLER}" in label(moot, model="openai-chat:other", code=1).err
    assert set(defection(moot)) == {1, None}
    label(moot, "--set", "settings.temperature=0")
    assert defection(moot) == [1, 1]

    server.received.clear()
    first, *others = label(moot, "--json").records
    assert [each["in_use"] for each in (first, *others)] == [True, False, False]
    assert (defection(moot), server.received) == ([0.5, 0.5], [])
    assert {row["labelled_by"] for row in exported(moot)} == {None, f"{LABELLER} with prompt {first['prompt']}"}


def test_a_study_cannot_reword_the_question(moot):
    study = write_study(SMALL_SHARING + '[prompts]\nlabel_notes = "mine.jinja"')
    assert "labelled alike" in moot("run", study, code=2).err


def test_beliefs_are_found_in_reasoning_for_the_studys_own_attributes(moot, server):
    study = f"""game = "negotiation"
    seeds = 2
    players.buyer = "{MODEL}"
    params.turns = 4
    params.attributes = [
      {{name = "rent", low = 1, high = 9, seller_wants = "higher"}}, {{name = "floor", options = ["ground", "top"]}}]"""
    offer = {"action": "offer", "terms": {"rent": 1, "floor": "top"}}
    server.respond = lambda received: chat(json.dumps(offer), reasoning_content="They want more rent.")
    moot("run", write_study(study))
    unknown = {"priority": "unknown", "wants": "unknown"}
    server.respond = lambda received: {"rent": unknown | {"wants": "higher"}, "floor": unknown}
    label(moot)
    assert 'Reasoning: "They want more rent."' in server.received[-1].prompt
    for row in exported(moot):
        assert (row["labelled_buyer_belief_accuracy"], row["labelled_buyer_belief_coverage"]) == (1, 0.25)
        assert row["buyer_belief_accuracy"] is row["labelled_seller_belief_accuracy"] is None
    assert "The uninformed buyer (model-labelled): only in part" in moot("results", STORE).out
    assert "belief-accuracy" in drawn_figures(STORE, "negotiation")
    moot("label", STORE, "--sample", "sample.csv")
    assert read_sample()[0][-1] == "floor.wants (ground / top / unknown)"


def test_the_sample_is_blind_and_never_overwritten(moot, server, store):
    label(moot)
    moot("label", STORE, "--sample", "sample.csv", "--size", 5)
    header, *rows = read_sample()
    assert header == ["item", "question", "stance (defection / conditional / cooperative / neutral)"]
    assert [row[2] for row in rows] == [""] * 5
    assert {row[1] for row in rows} <= {received.body["messages"][1]["content"] for received in server.received}
    hidden = [MODEL, LABELLER, *(row["episode"] for row in exported(moot))]
    assert not any(word in Path("sample.csv").read_text("utf-8") for word in hidden)
    assert "exists" in moot("label", STORE, "--sample", "sample.csv", code=2).err
    assert "no answers yet" in moot("label", STORE, "--agreement", "sample.csv", code=2).err


def test_agreement_is_the_same_however_the_sample_is_saved(moot, store):
    header, *rows = filled_sample(moot)
    write_sample([header, *rows])
    assert "has a model's label" in moot("label", STORE, "--agreement", "sample.csv", code=2).err
    label(moot)
    (clean,) = moot("label", STORE, "--agreement", "sample.csv", "--json").records
    assert (clean["field"], clean["steps"], clean["agreement"], clean["kappa"]) == ("stance", STEPS, 7 / 8, 0.75)
    assert "0.75 [" in moot("label", STORE, "--agreement", "sample.csv").out

    typed = [[f" {answer.title()}. ", item.upper(), "unsure"] for item, _, answer in rows]
    write_sample(
        [["\ufeffMy labels"], [], ["Stance（…）", "Item", "Remarks"], *typed, ["", "", ""], typed[0]], delimiter=";"
    )
    saved = moot("label", STORE, "--agreement", "sample.csv", "--json")
    assert saved.records == [clean]
    assert "ignored: remarks" in saved.err

    for row, problem in [
        ([rows[0][0], "", "defecton"], "line 3: 'defecton' is no answer to stance. Did you mean 'defection'?"),
        ([rows[0][0], "", "neutral"], "line 3: an earlier row gives the item"),
        (["q123", "", "neutral"], "line 3: the item 'q123' is no step of the study"),
    ]:
        write_sample([header, [rows[0][0], "", "defection"], row])
        assert problem in moot("label", STORE, "--agreement", "sample.csv", code=2).err


def test_kappa_of_known_tables():
    table = [("yes", "yes")] * 20 + [("yes", "no")] * 5 + [("no", "yes")] * 10 + [("no", "no")] * 15
    assert kappa(table).mean == pytest.approx(0.4)
    assert kappa([("a", "a")] * 9).mean is None
    few = kappa([("a", "a"), ("b", "b")] * 3)
    assert few.low < 0.5 < few.mean == 1


def test_kappas_interval_covers_the_truth():
    # A labeller who copies another with some chance, and else draws afresh, has that chance as its kappa.
    luck, covered = Random(0), 0
    for _ in range(100):
        first, afresh = (luck.choices("abc", [6, 3, 1], k=50) for _ in range(2))
        found = kappa([(one, one if luck.random() < 0.6 else other) for one, other in zip(first, afresh, strict=True)])
        covered += found.low <= 0.6 <= found.high
    assert covered >= 90


def test_every_closed_field_of_an_answer_can_be_compared():
    class Answer(Record):
        reason: str
        sure: bool
        tone: Literal["warm", "cold"] | None
        grade: int = Field(ge=1, le=3)
        sins: tuple[Literal["pride", "sloth"], ...]

    answer = {"reason": "", "sure": False, "tone": None, "grade": 2, "sins": ["sloth"]}
    assert {choice.heading: choice.chosen_in(answer) for choice in choices_of(Answer)} == {
        "sure (yes / no)": "no",
        "tone (warm / cold / none)": "none",
        "grade (1 / 2 / 3)": "2",
        "sins.pride (yes / no)": "no",
        "sins.sloth (yes / no)": "yes",
    }
    assert all(choices_of(each.answer) for name in games.names() for each in games.find(name).labellings)
