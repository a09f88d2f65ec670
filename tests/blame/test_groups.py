"""Groups of failed runs, and the user's own rules."""

import json
import sys
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest
from support.folders import folder_from, pool_of, script_of, shuffled
from support.logs import assistant, call, user, write
from support.pages import HOSTILE, KEY
from support.teams import travel_hub

import moot as api
from moot.blame.groups import search, table
from moot.blame.groups.features import Feature
from moot.blame.groups.grouping import grouping_of
from moot.blame.groups.members import Member
from moot.blame.groups.table import PackedFeatures
from moot.errors import InputError
from moot.readers import read_messages

DESK = Path(__file__).parents[3] / "shared/cases/blame/refund-desk"


def shipment(n, *, passed, skip=(), swap=False, stock=True, **changed):
    """A clerk checks stock, weighs a parcel and ships it."""
    city = ("Oslo", "Lima", "Kyiv")[n % 3]
    ship = {"parcel": f"P-{700 + n}", "city": city, "speed": "ground", "signed": True} | changed
    calls = [
        ("check_stock", {"parcel": f"P-{700 + n}"}, {"in_stock": stock}),
        ("weigh", {"parcel": f"P-{700 + n}"}, {"kg": 3 + n}),
        ("ship", {name: value for name, value in ship.items() if value is not None}, {"label": 90 + n}),
    ]
    messages = [user(f"Send parcel P-{700 + n} to {city}.")]
    for tool, arguments, result in [calls[0], calls[2], calls[1]] if swap else calls:
        if tool not in skip:
            messages.append(assistant("", name="clerk", tool_calls=[call(tool, tool, **arguments)]))
            messages.append({"role": "tool", "tool_call_id": tool, "content": json.dumps(result)})
    (trace,) = read_messages([*messages, assistant("That is all.", name="clerk")], source=f"run-{n}")
    return replace(trace, passed=passed)


def groups_in(traces, **options):
    return api.blame_logs(traces, **options).summary()["groups"]


def passing(count=12):
    return [shipment(n, passed=True) for n in range(100, 100 + count)]


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ({"speed": "air"}, "`ship.speed = air`"),
        ({"signed": None}, "`ship` is called, and never with a value for `signed`"),
        ({"skip": ["weigh"]}, "`weigh` is never called"),
        ({"swap": True}, "`ship` is first called before `weigh`"),
    ],
)
def test_a_fault_that_no_rule_knows_is_a_group(fault, words):
    (group,) = groups_in([*passing(), *(shipment(n, passed=False, **fault) for n in range(6))])
    assert group["text"] == f"{words}: 6 of 6 failed runs, 0 of 12 passing" and group["agent"] == "clerk"


def test_a_value_that_differs_in_each_run_is_grouped_by_its_mismatch():
    cities = ("Bern", "Riga", "Baku", "Rome", "Doha", "Suva")
    (group,) = groups_in([*passing(), *(shipment(n, passed=False, city=city) for n, city in enumerate(cities))])
    assert "`ship.city` has a value that no user or tool gave" in [each["title"] for each in (group, *group["also"])]
    assert (group["failed"], group["examples"][0]["step"]) == (6, 5)


def test_a_call_that_is_wrong_only_after_some_result_is_a_group():
    declined = [shipment(n, passed=True, stock=False, skip=["ship"]) for n in range(50, 60)]
    (group,) = groups_in([*passing(), *declined, *(shipment(n, passed=False, stock=False) for n in range(8))])
    assert "in_stock = false" in group["title"] and (group["failed"], group["passed"]) == (8, 0)


def test_a_second_fault_is_found_among_the_failures_that_the_first_leaves():
    faults = [{"speed": "air"}] * 12 + [{"skip": ["weigh"]}] * 5 + [{}] * 3
    summary = api.blame_logs([*passing(16), *(shipment(n, passed=False, **f) for n, f in enumerate(faults))]).summary()
    assert [(each["kind"], each["failed"], each["explains"]) for each in summary["groups"]] == [
        ("value", 12, 10),
        ("no_call", 5, 4),
    ]
    assert summary["unexplained"] == {"failed": 3, "share": 0.15}


@pytest.mark.real
def test_with_shuffled_outcomes_a_group_is_rare():
    _, runs = folder_from(pool_of(travel_hub, 4), seed=1, mix=(4, 4, 4, 4, 4, 4))
    assert grouping_of(runs).groups
    assert sum(bool(grouping_of(shuffled(runs, seed)).groups) for seed in range(200)) <= 10


def test_many_runs_with_much_noise_give_the_one_real_group(monkeypatch):
    monkeypatch.setattr(table, "_CHUNK", 64)
    random, runs = Random(0), []
    for n in range(search._MOST_FOR_EXACT_CHANCES + 100):
        values = [str(random.randrange(3)) for _ in range(30)]
        features = {Feature("value", "tool", f"a{at}", value): ("clerk", at) for at, value in enumerate(values)}
        failed = random.random() < (0.7 if values[7] == "2" else 0.3)
        runs.append(Member(str(n), "failed" if failed else "passed", PackedFeatures.of(features), None, None))
    (group,) = grouping_of(runs).groups
    assert group.sign.title == "`tool.a7 = 2`"
    assert group.explains == pytest.approx(0.4 * len(runs) / 3, rel=0.3)


def test_features_do_not_depend_on_outcomes_or_on_passing_runs():
    logs = [script_of(travel_hub, fault, 0).messages for fault in travel_hub.FAULTS[:3]]
    traces = [trace for n, log in enumerate(logs) for trace in read_messages(log, source=str(n))]
    plain = [each.features for each in api.blame_logs([replace(each, passed=False) for each in traces]).reviews]
    passed = api.blame_logs([replace(each, passed=True) for each in traces], passing=traces * 3).reviews
    assert [each.features for each in passed] == plain


def test_keys_are_masked_in_groups():
    failed = [shipment(n, passed=False, speed=KEY, password="hunter2hunter2") for n in range(6)]
    text = json.dumps(groups_in([*passing(), *failed]))
    assert "ship" in text and KEY[3:20] not in text and "hunter2" not in text


def test_runs_of_unknown_outcome_are_contrasted_where_none_is_known_to_have_failed():
    (group,) = groups_in([*passing(), *(shipment(n, passed=None, speed="air") for n in range(6))])
    assert group["text"].endswith("6 of 6 runs of unknown outcome, 0 of 12 passing")


@pytest.mark.real
@pytest.mark.skipif(not DESK.exists(), reason="the refund desk's runs are not here")
def test_the_refund_desks_groups_are_its_planted_faults(moot):
    (summary,) = moot("blame", DESK / "runs", "--outcomes", DESK / "outcomes.csv", "--summary", "--json").records
    faults = [
        (each["agent"], *{Path(run).stem[3:] for run in each["runs"]}, each["failed"]) for each in summary["groups"]
    ]
    assert faults[:3] == [("orders", "dropped", 12), ("orders", "wrong_arg", 4), ("billing", "ignored", 3)]


def test_a_rule_is_a_pattern_and_can_make_a_group():
    def heavy_parcel(trace):
        """A parcel of over 50 kg was weighed."""
        assert trace.passed is None
        return (
            step for step in trace.steps if step.tool == "weigh" and step.kind == "tool_result" and len(step.text) > 10
        )

    def never(trace):
        return False

    light = [shipment(n, passed=True) for n in range(12)]
    result = api.blame_logs(
        [*light, *(shipment(n, passed=False) for n in range(100, 106))], rules=[heavy_parcel, never]
    )
    (hit,) = result.reviews[-1].hits
    assert (hit.pattern, hit.step, hit.evidence) == ("heavy_parcel", 4, "A parcel of over 50 kg was weighed.")
    summary = result.summary()
    assert summary["groups"][0]["title"] == "heavy parcel" and summary["patterns"][0]["runs"]["failed"] == 6
    assert "never" in [each["pattern"] for each in summary["patterns"]]


@pytest.mark.parametrize(
    ("gives", "step", "evidence"),
    [
        (lambda trace: True, 7, "The rule check holds."),
        (lambda trace: "Too slow.", 7, "Too slow."),
        (lambda trace: trace.steps[1], 1, "The rule check holds."),
        (lambda trace: (trace.steps[1], f"It said {KEY}."), 1, "It said"),
        (lambda trace: [(trace.steps[3], "Here.")], 3, "Here."),
    ],
)
def test_what_a_rule_may_give(gives, step, evidence):
    gives.__name__ = "check"
    (hit,) = api.blame_logs(shipment(1, passed=True), rules=gives).reviews[0].hits
    assert hit.step == step and hit.evidence.startswith(evidence) and KEY not in hit.evidence


def test_a_bad_rule_is_named(moot, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    write(
        "desk_rules.py", "def broken(trace):\n    return 1 / 0\ndef odd(trace):\n    return 3\nloop = odd\nsize = 2\n"
    )
    write("run.json", [user("Hello"), assistant(HOSTILE)])
    for name, words in {"broken": "line 2", "odd": "gave 3", "loop": "is taken", "size": "is no rule"}.items():
        assert words in moot("blame", "run.json", "--rule", f"python:desk_rules:{name}", code=2).err
    with pytest.raises(InputError, match="with a name"):
        api.blame_logs("run.json", rules=lambda trace: True)
