import json
import pickle
import subprocess
import sys

import pytest
from openai.types.chat import ChatCompletionMessage
from support.logs import FIXTURES, assistant, call, load, trace_of, user

from moot.errors import InputError
from moot.readers import log_files, read, read_messages
from moot.trace import ToolCall, ToolResult


def from_memory(*messages):
    (trace,) = read_messages(messages)
    return trace


def result(call_id, content="ok"):
    return {"role": "tool", "tool_call_id": call_id, "content": content}


def pairs(trace):
    return {at: (step.index, made.arguments) for at, (step, made) in trace.answered_calls().items()}


def test_in_every_fixture_each_result_has_a_call_of_its_own():
    traces = [trace for path in log_files([FIXTURES]) for trace in read(path)]
    assert sum(bool(trace.answered_calls()) for trace in traces) >= 10
    for trace in traces:
        ids = [made.id for step in trace.steps for made in step.calls]
        assert all(ids)
        assert len(set(ids)) == len(ids)
        tools = {step.index: step.tool for step in trace.steps if step.kind == "tool_result"}
        assert {at: made.name for at, (_, made) in trace.answered_calls().items()} == tools
        assert {pickle.loads(pickle.dumps(trace))} == {trace}


def test_a_step_keeps_its_words_and_its_calls_apart():
    broken = {"id": "b", "function": {"name": "run", "arguments": '{"cut'}}
    (step,) = from_memory(assistant("I call find(x).", tool_calls=[call("a", "find", q="é"), broken])).steps
    assert step.calls == (ToolCall("find", {"q": "é"}, "a"), ToolCall("run", '{"cut', "b"))
    assert step.speech == "I call find(x)."
    assert step.text == 'I call find(x).\nfind({"q": "é"})\nrun({"cut)'


@pytest.mark.parametrize("call_id", ["call_0", None])
def test_missing_and_repeated_ids_pair_in_order_and_skip_a_call_never_answered(call_id):
    def asks(n):
        return assistant(None, tool_calls=[call(call_id, "find", n=n)])

    trace = from_memory(asks(0), asks(1), result(call_id), asks(3), asks(4), result(call_id), result(call_id))
    assert pairs(trace) == {2: (0, {"n": 0}), 5: (3, {"n": 3}), 6: (4, {"n": 4})}


def test_an_id_pairs_however_many_calls_wait():
    trace = from_memory(assistant(None, tool_calls=[call(f"c{n}", "find", n=n) for n in range(500)]), result("c0"))
    assert pairs(trace) == {1: (0, {"n": 0})}


def test_a_message_of_several_results_names_the_call_that_failed():
    uses = [{"type": "tool_use", "id": name, "name": name, "input": {}} for name in "ab"]
    results = [{"type": "tool_result", "tool_use_id": n, "content": n, "is_error": n == "b"} for n in "ab"]
    step = from_memory(assistant(uses), user(results)).steps[1]
    assert (step.text, step.tool, step.call_id, step.error) == ("a\nb", "b", "b", True)
    assert step.results == (ToolResult("a", "a", "a"), ToolResult("b", "b", "b", error=True))
    assert step.call_ids == ["a", "b"]


def test_a_result_beside_its_call_answers_it():
    search = {"type": "server_tool_use", "id": "s", "name": "search", "input": {}}
    (step,) = from_memory(
        assistant([search, {"type": "web_search_tool_result", "tool_use_id": "s", "content": "x"}])
    ).steps
    assert (step.kind, step.results) == ("tool_call", (ToolResult("x", "search", "s"),))


def test_a_table_pairs_by_its_column_of_ids():
    rows = "agent,kind,tool,call id,text\nA,tool_call,f,x,1\nB,tool_call,f,y,2\nf,tool_result,f,y,two\n"
    assert pairs(trace_of(rows, "log.csv")) == {2: (1, "2")}


@pytest.mark.parametrize("name", ["autogen-result.json", "langsmith.jsonl"])
def test_a_log_in_memory_reads_as_its_file_does(name):
    (trace,) = read_messages(load(name), source="https://logs//1")
    assert (trace.source, trace.steps) == ("https://logs//1", next(read(FIXTURES / name)).steps)


def test_sdk_objects_and_generators_are_read():
    reply = ChatCompletionMessage(role="assistant", tool_calls=[call("a", "find", q=1)])
    (trace,) = read_messages({"messages": iter([user("Go."), reply, result("a")])})
    assert pairs(trace) == {2: (1, {"q": 1})}


def test_bad_values_in_memory_are_explained():
    circle = []
    circle.append(circle)
    for value, problem in (([], "no steps"), (circle, "Circular"), ([{"x": 1}], "no log"), ({(1,): 2}, "keys")):
        with pytest.raises(InputError, match=f"^messages.*{problem}"):
            list(read_messages(value))


def test_the_readers_load_no_heavy_library():
    code = "import json, sys, moot.readers; print(json.dumps([*sys.modules]))"
    loaded = json.loads(subprocess.check_output([sys.executable, "-c", code]))
    assert {"numpy", "scipy", "polars", "pydantic", "pydantic_ai", "rich", "jinja2"}.isdisjoint(loaded)
