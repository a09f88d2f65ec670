from dataclasses import replace
from itertools import permutations

import pytest
from support.logs import assistant, call, user

from moot.blame.evidence import Evidence
from moot.blame.methods.ranker import Ranker
from moot.blame.patterns import find_patterns
from moot.readers import read_messages

READ = call("r", "read_file", path="a.py")
UNDO = call("u", "edit_file", path="a.py", old="x = 2", new="x = 1")


def asks(agent, *calls):
    return assistant(None, name=agent, tool_calls=list(calls))


def result(call_id, content="ok"):
    return {"role": "tool", "tool_call_id": call_id, "content": content}


def run(*messages):
    return next(read_messages([user("Please put the shop's code right."), *messages]))


def hits(trace):
    return [(hit.pattern, hit.agent, hit.step) for hit in find_patterns(Evidence(trace))]


def undoing(calls, *results):
    edit = call("e", "edit_file", path="a.py", old="x = 1", new="x = 2")
    return run(asks("A", edit), result("e"), asks("B", *calls), *results)


@pytest.mark.parametrize("results", [*permutations([result("a", "Error: bad query"), result("b")])])
def test_a_failure_belongs_to_the_caller_whose_id_it_has(results):
    trace = run(asks("A", call("a", "search", q=1)), asks("B", call("b", "search", q=2)), *results)
    assert [each.agent for each in Ranker.load().rank(trace).suspects if "failure" in each.evidence] == ["A"]


@pytest.mark.parametrize("calls", [*permutations([READ, UNDO])])
def test_an_edit_counts_wherever_it_stands_and_unless_it_failed_itself(calls):
    undone = [("undone_edit", "B", 3)]
    assert hits(undoing(calls, result("r"), result("u"))) == undone
    assert hits(undoing(calls, result("r", "Error: busy"), result("u"))) == undone
    assert hits(undoing(calls, result("r"), result("u", "Error: busy"))) == []


@pytest.mark.parametrize("calls", [*permutations([READ, call("t", "shell", command="pytest")])])
def test_a_check_is_known_by_its_own_call(calls):
    claim = assistant("All tests pass.", name="A")
    false_success = ("false_success", "A", 4)
    assert false_success in hits(run(asks("A", *calls), result("t", "2 failed"), result("r"), claim))
    assert false_success not in hits(run(asks("A", *calls), result("t"), result("r", "Error: busy"), claim))


def test_calls_that_fail_together_are_no_loop():
    calls = [call(name, "search", q=name) for name in "abc"]
    assert hits(run(asks("A", *calls), *(result(name, "Error: busy") for name in "abc"))) == []


def test_a_trace_with_only_text_and_tool_is_blamed_alike():
    typed = undoing([READ, UNDO], result("r", "Error: busy"), result("u"))
    bare = replace(typed, steps=tuple(replace(step, calls=(), call_id=None) for step in typed.steps))
    assert hits(bare) == [("undone_edit", "B", 3)]
    assert Ranker.load().rank(bare) == Ranker.load().rank(typed)


def test_a_reason_quotes_a_call_without_json_s_escapes():
    trace = run(asks("A", call("a", "run", code='x = 1\nprint("x")', tries=2)), result("a", "Error: no such file"))
    assert Ranker.load().rank(trace).reason.endswith('The step says: run(code: "x = 1 print("x")", tries: 2)')
