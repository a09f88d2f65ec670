import json
import pickle
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.traces import call, result, say, trace_of, user

from moot.blame.evaluation.labelled import labelled_logs
from moot.blame.methods.ranker import Passing, Ranker
from moot.blame.methods.ranker.features import FEATURES
from moot.blame.methods.ranker.model import SHIPPED
from moot.errors import InputError
from moot.masking import mask_secrets
from moot.trace import Step, Trace

ROOT = Path(__file__).parents[2]
RANKER = Ranker.load()
TASK = user("How many people live in the town on the lake?")
LOOKUP = [call("scout", "search", "town lake"), result("search", "The town lies on the north shore.")]


def invented(before=0, claim="The town has 48,213 residents, as far as I can tell."):
    return trace_of(
        TASK,
        *LOOKUP * (1 + before),
        say("analyst", claim),
        say("checker", "That agrees with what we have, so 48213 it is."),
        say("writer", "Final answer: 48213"),
    )


@pytest.mark.parametrize("before", [0, 5, 200])
def test_an_invented_figure_is_blamed_on_its_source_however_late_it_comes(before):
    verdict = RANKER.rank(invented(before))
    assert (verdict.agent, verdict.step) == ("analyst", 3 + 2 * before)
    assert '"48,213"' in verdict.reason
    assert "48,213 residents" in verdict.suspects[0].quote


@pytest.mark.parametrize("claim", ["该镇共有48213名居民。", "В городе 48213 жителей.", "शहर में 48213 लोग रहते हैं।"])
def test_any_script(claim):
    verdict = RANKER.rank(invented(3, claim))
    assert (verdict.step, verdict.suspects[0].quote) == (9, claim)


def test_a_figure_that_a_tool_gave_is_not_called_unsourced():
    steps = list(invented().steps)
    steps[2] = replace(steps[2], text="Residents: 48213.00")
    verdict = RANKER.rank(replace(invented(), steps=tuple(steps)))
    assert not any("no earlier step" in suspect.evidence for suspect in verdict.suspects)


def test_a_failure_is_laid_on_the_call_and_quoted():
    error = result("run", "Traceback (most recent call last):\n  File a.py\nKeyError: 'town'")
    verdict = RANKER.rank(trace_of(TASK, *LOOKUP, call("coder", "run", "a.py"), error, say("writer", "All is done.")))
    assert verdict.step == 3
    assert "KeyError: 'town'" in verdict.reason
    assert any("as if step 4 had not failed" in suspect.evidence for suspect in verdict.suspects)


def test_an_edit_outranks_the_reading_before_it():
    def shell(command):
        return ("coder", "tool_call", f'bash({{"command": "{command}"}})', "bash"), result("bash", "some lines")

    run = trace_of(TASK, *shell("ls"), *shell("cd src && grep lake"), *shell("patch a.py"), *shell("cat a.py"))
    assert RANKER.rank(run).step == 5


def test_the_right_answer_points_at_the_step_that_let_it_go():
    run = trace_of(TASK, LOOKUP[0], result("search", "Thun or Spiez"), say("analyst", "I pick the one called Spiez."))
    assert "right answer before it, in step 2" in RANKER.rank(run, answer="Thun").reason
    assert "right answer" not in RANKER.rank(run, answer="Spiez").reason


def ordered(*tools):
    return trace_of(TASK, *(step for tool in tools for step in (call("clerk", tool), result(tool, "ok"))))


def test_passing_runs_point_at_the_first_departure():
    passing = Passing.of([ordered("lock", "weigh", "stamp", "ship")] * 5)
    failed = ordered("lock", "weigh", "ship", "stamp")
    assert RANKER.rank(failed).step == 1
    verdict = RANKER.rank(failed, passing=passing)
    assert verdict.step == 5
    assert "no passing run" in verdict.reason


def test_failed_runs_and_another_systems_are_no_contrast():
    assert Passing.of([replace(invented(), passed=False)]).runs == 0
    verdict = RANKER.rank(invented(), passing=Passing.of([ordered("lock")]))
    assert verdict.suspects == RANKER.rank(invented()).suspects
    assert any("none was compared" in caveat for caveat in verdict.caveats)


def test_it_accuses_nobody_by_itself_and_says_where_its_probabilities_hold():
    verdict = RANKER.rank(invented())
    assert verdict.confidence == "weak" and "hold only for the systems" in verdict.caveats[-1]


def test_no_part_of_a_secret_reaches_a_verdict():
    secret = "sk-" + "a1b2c3d4" * 5
    for padding in (0, 170):
        verdict = RANKER.rank(invented(claim=f"It has 48,213. {'x' * padding} Key {secret}, password=hunter22x9"))
        assert "a1b2" not in repr(verdict)
        assert "hunter22" not in repr(verdict)


def test_names_of_agents_do_not_matter():
    run = invented(2)
    renamed = replace(run, steps=tuple(replace(step, agent=step.agent[::-1] + "_x") for step in run.steps))
    assert [(s.step, s.weight) for s in RANKER.rank(run).suspects] == [
        (s.step, s.weight) for s in RANKER.rank(renamed).suspects
    ]


PIECES = ["", " ", "Error: 7", "```", "I assume 12.50", "Final answer:", '{"a": NaN}', "{words}", "漢字", "İ 3", "?"]
STEPS = st.tuples(
    st.sampled_from("abc"),
    st.sampled_from(["system", "user", "message", "tool_call", "tool_result", "move"]),
    st.lists(st.sampled_from(PIECES) | st.text(max_size=8), max_size=4).map("\n".join),
)


@given(st.lists(STEPS, max_size=9), st.sampled_from([None, "", "7"]))
def test_any_trace_gets_a_sound_shortlist(steps, answer):
    run = trace_of(*steps)
    suspects = RANKER.rank(run, answer=answer, passing=Passing.of([trace_of(*steps[::-1])])).suspects
    assert min(3, len(steps)) <= len({suspect.step for suspect in suspects}) == len(suspects) <= 5
    weights = [suspect.weight for suspect in suspects]
    assert weights == sorted(weights, reverse=True)
    assert sum(weights) <= 1 + 1e-9
    for suspect in suspects:
        assert suspect.agent == run.steps[suspect.step].agent
        assert suspect.quote in mask_secrets(run.steps[suspect.step].text)


def test_one_empty_step_and_none():
    verdict = RANKER.rank(Trace("x", (Step(0, "a", "message", ""),), "test"))
    assert (verdict.step, verdict.suspects[0].weight, verdict.confidence) == (0, 1, "weak")
    assert RANKER.rank(trace_of()).suspects == ()


def test_ranker_and_passing_cross_to_another_process_without_numerical_libraries():
    passing = Passing.of([invented(1)])
    script = (
        "import pickle, sys; ranker, passing, run = pickle.load(sys.stdin.buffer);"
        "print(ranker.rank(run, passing=passing).reason, {'scipy', 'numpy'} & set(sys.modules))"
    )
    sent = pickle.dumps((RANKER, passing, invented()))
    done = subprocess.run([sys.executable, "-c", script], input=sent, capture_output=True, check=True)
    assert done.stdout.decode().strip() == f"{RANKER.rank(invented(), passing=passing).reason} set()"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 99}, "format 99.*moot fit"),
        ({"weights": {"unheard_of": 1}}, "other features"),
        ({"weights": {"early": float("nan")}}, "no ranker's weights"),
        ({"digests": None}, "digests"),
    ],
)
def test_bad_weights_are_explained(change, message):
    Path("w.json").write_text(json.dumps(json.loads(SHIPPED.read_text()) | change))
    with pytest.raises(InputError, match=f"w.json.*{message}"):
        Ranker.load(Path("w.json"))


def test_weights_from_before_a_feature_was_added_give_it_none():
    Path("w.json").write_text(json.dumps(json.loads(SHIPPED.read_text()) | {"weights": {"early": 1}}))
    assert Ranker.load(Path("w.json")).weights == dict.fromkeys(RANKER.weights, 0) | {"early": 1}


def test_the_docs_list_every_feature():
    page = (ROOT / "docs/ranker.md").read_text("utf-8")
    assert [each.name for each in FEATURES if f"`{each.name}`" not in page] == []


def test_the_shipped_weights_know_their_training_logs():
    folders = [ROOT.parent / "shared" / name for name in ("who-and-when", "tau-retail/failed")]
    if not all(folder.is_dir() for folder in folders):
        pytest.skip("Who&When and tau-retail may not be reshared, and are not beside this checkout")
    assert all(RANKER.was_trained_on(log.trace) for folder in folders for log in labelled_logs(folder)[0])
    assert not RANKER.was_trained_on(invented())
