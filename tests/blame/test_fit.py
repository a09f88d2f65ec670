import json
from dataclasses import replace
from pathlib import Path

import pytest

from moot.blame.evaluation.labelled import labelled_logs
from moot.blame.methods.ranker import Ranker, fitting
from moot.errors import InputError
from moot.readers import read

GUESS, INVENTION = 2, 1


def write(path, number=0, step=None, **fields):
    """A run in which one step invents a figure and the next guesses."""
    history = [
        {"role": "user", "content": f"Please weigh parcel {number} for the post."},
        {"role": "assistant", "name": "Weigher", "content": f"The box comes to {500 + number} grams."},
        {"role": "assistant", "name": "Mail Clerk", "content": "I assume that it goes by air."},
        {"role": "assistant", "name": "Weigher", "content": "It is on its way."},
    ]
    label = {} if step is None else {"mistake_agent": history[step]["name"], "mistake_step": str(step)}
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(json.dumps({"history": history, **label, **fields}))


def system(name, count, step, start=0):
    for number in range(start, start + count):
        write(f"logs/{name}/{number}.json", number, step)
    return [log for log in labelled_logs(Path("logs"))[0] if log.subset == name]


def labels(content):
    Path("labels.csv").write_bytes(content.encode())
    return [(log.label.agent, log.label.step) for log in labelled_logs(Path("logs"), Path("labels.csv"))[0]]


def test_fitting_learns_a_systems_own_kind_of_fault(moot):
    trace = system("mine", 60, GUESS)[0].trace
    shown = moot("fit", "logs", "--to", "logs/w.json").out
    fitted = Ranker.load(Path("logs/w.json"))
    assert (Ranker.load().rank(trace).step, fitted.rank(trace).step) == (INVENTION, GUESS)
    assert fitted.was_trained_on(replace(trace, source="renamed"))
    assert "(mine)" in fitted.rank(trace).caveats[-1]
    assert "parcel" not in Path("logs/w.json").read_text()
    assert "question held out" in shown
    assert "random-agent-step" in shown
    moot("fit", "logs", "--to", "logs/w.json")
    assert Ranker.load(Path("logs/w.json")) == fitted


def test_nothing_held_out_is_learnt_from():
    guessing = [fitting.TrainingExample.of(log) for log in system("one", 60, GUESS)]
    other = [fitting.TrainingExample.of(log) for log in system("two", 2, INVENTION, start=100)]
    assert all(each.step for each in fitting.by_question(guessing))
    assert not any(each.step for each in fitting.by_system(guessing + other))
    reruns = [guessing[0]] * 60 + other * 31
    assert not any(each.step for each in fitting.by_question(reruns)[:60])


def test_a_small_system_counts_as_much_as_a_large_one():
    one, two = (
        fitting.TrainingExample.of(system(name, 1, step)[0]) for name, step in (("one", GUESS), ("two", INVENTION))
    )
    even, uneven = fitting.fit([one] * 10 + [two] * 10), fitting.fit([one] * 19 + [two])
    assert uneven.weights == pytest.approx(even.weights, abs=0.002)


def test_computed_labels_get_a_table_of_their_own(moot):
    write("logs/a.json", 1, GUESS)
    write("logs/b.json", 2, GUESS, labels="computed")
    shown = moot("fit", "logs", "--to", "w.json").out
    assert "logs: 1 with labels" in shown
    assert "logs: 1 with computed labels" in shown


def test_a_broken_file_is_named_and_the_rest_are_fitted(moot):
    system("mine", 2, GUESS)
    write("logs/bare.json")
    Path("logs/broken.json").write_text('{"history": [')
    said = moot("fit", "logs", "--to", "w.json", code=1).err
    assert "broken.json" in said
    assert "bare.json" in said
    assert Ranker.load(Path("w.json")).fitted_on == {"mine": 2}


def test_bad_input_writes_nothing(moot):
    write("logs/a.json")
    Path("empty").mkdir()
    before = Path("logs/a.json").read_text()
    assert "--labels" in moot("fit", "logs", "--to", "w.json", code=2).err
    assert "no such folder" in moot("fit", "absent", "--to", "w.json", code=2).err
    assert "runs that passed" in moot("fit", "logs", "--to", "w.json", "--passing", "empty", code=2).err
    assert "other than weights" in moot("fit", "logs", "--to", "logs/a.json", code=2).err
    assert Path("logs/a.json").read_text() == before
    assert not Path("w.json").exists()


@pytest.mark.parametrize(
    "content",
    [
        "log,agent,step\nx/a.json,Mail Clerk,2\nb.json,Weigher,1\n",
        "\ufeffLog;Agent;Step;Answer\r\nX\\A.JSON; mail_clerk ;2,0;\r\n;;;\r\n\r\n./logs/b.json;WEIGHER;1;1,5 kg\r\n",
        "My labels\n\nstep\tnote\tlog\tagent\n2.0\tsure\ta\t\n1\t\tb\tWeigher\n1\t\tb\tWeigher\n",
    ],
)
def test_labels_as_people_save_them(content):
    write("logs/b.json", step=GUESS)
    write("logs/x/a.json")
    assert labels(content) == [("Weigher", 1), ("Mail Clerk", 2)]


def test_labels_for_the_runs_of_one_file(moot):
    write("one.json")
    Path("logs").mkdir()
    Path("logs/runs.jsonl").write_text(f"{Path('one.json').read_text()}\n" * 2)
    first, second = (trace.source for trace in read("logs/runs.jsonl"))
    assert labels(f"log,agent,step,answer\n{second},,2,3 kg\n{first},,1,\n") == [("Weigher", 1), ("Mail Clerk", 2)]
    assert [log.label.answer for log in labelled_logs(Path("logs"), Path("labels.csv"))[0]] == ["", "3 kg"]
    assert "on 2 logs" in moot("fit", "logs", "--labels", "labels.csv", "--to", "w.json").out


@pytest.mark.parametrize(
    ("row", "message"),
    [("a,Weigher,4", "steps 0 to 3, not 4"), ("a,Weighr,1", "Did you mean 'Weigher'"), ("z,Weigher,1", "called 'z'")],
)
def test_a_row_that_fits_no_log_is_reported(moot, row, message):
    write("logs/a.json")
    Path("labels.csv").write_text(f"log,agent,step\n{row}\n")
    reported = moot("score", "logs", "--labels", "labels.csv", code=2).err.removeprefix("Error: ")
    assert reported.startswith("labels.csv, line 2")
    assert message in reported


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("x/a,Weigher,1\n", "no header"),
        ("log,agent,step\n", "no labels"),
        ("log,agent,step\nx/a,Weigher,1.5\n", "line 2: the step must be a whole number"),
        ("log,agent,step\nx/a,Weigher,1\nx/a,Weigher,3\n", "line 3.*another label"),
        ("log,agent,step\na.json,Weigher,1\n", "fits both"),
    ],
)
def test_an_unclear_table_is_refused(content, message):
    write("logs/x/a.json")
    write("logs/y/a.json")
    with pytest.raises(InputError, match=message):
        labels(content)
