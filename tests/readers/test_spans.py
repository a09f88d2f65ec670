"""The span tree and repeated history, with the faults that other importers have had."""

import json

import pytest
from support.logs import assistant, call, load, said, trace_of, user, warns, write
from support.spans import agent, model, span, texts, tool

from moot.errors import InputError
from moot.readers import read


def test_times_given_as_strings_keep_their_nanoseconds():
    assert texts([model(10, [], assistant("second")), model(9, [], assistant("first"))]) == ["first", "second"]


def test_each_otlp_line_is_an_envelope_and_one_without_steps_is_an_error():
    assert len(trace_of(load("otel-attributes.jsonl"), "log.jsonl").steps) == 8
    with pytest.raises(InputError, match=r"no steps.*CAPTURE_MESSAGE_CONTENT"):
        trace_of([span("GET /health", 1, {})])


def test_orphans_and_cycles_are_kept():
    orphan = trace_of([model(2, [], assistant("hi"), parent="a"), agent("a", 1, 3, parent="lost")])
    assert said(orphan) == [("a", "hi")]
    assert warns(orphan, "Parent spans missing")
    cycle = [agent("a", 1, 3, parent="m2"), model(2, [], assistant("hi"), parent="a")]
    assert said(trace_of(cycle)) == [("a", "hi")]


@pytest.mark.parametrize("window", [99, 2])
def test_history_is_told_once_but_a_real_repeat_stays(window):
    history, spans = [], []
    for turn in range(3):
        history.append(user("go on"))
        spans.append(model(turn, history[-window:], assistant("stuck")))
        history.append(assistant("stuck"))
    assert texts(spans) == ["go on", "stuck"] * 3


def test_a_retried_call_repeats_its_reply_but_not_its_prompt():
    assert texts([model(turn, [user("sum?")], assistant("4")) for turn in range(2)]) == ["sum?", "4", "4"]


def test_a_loop_of_equal_calls_keeps_every_call_and_result():
    history, spans = [user("find")], []
    for turn in range(3):
        asking = assistant(None, tool_calls=[call("same", "search")])
        spans.append(model(turn, history, asking))
        history = [*history, asking, {"role": "tool", "tool_call_id": "same", "content": "nothing"}]
    spans.append(model(4, history, assistant("none")))
    assert texts(spans) == ["find", *["search()", "nothing"] * 3, "none"]


def test_a_call_that_the_history_gives_another_id_is_not_new():
    first, again = (assistant(None, tool_calls=[call(name, "look", at=1)]) for name in ("call_1", "fc_1"))
    spans = [model(1, [], first), tool("look", 2, 3, "seen"), model(4, [again], assistant("done"))]
    assert texts(spans) == ['look({"at": 1})', "seen", "done"]


def test_one_agents_reply_is_not_told_again_as_the_next_ones_prompt():
    spans = [
        *(agent("a", 0, 2), model(1, [user("task")], assistant("draft"), parent="a")),
        *(agent("b", 3, 5), model(4, [user("task"), user("draft"), user("[a] draft")], assistant("fine"), parent="b")),
    ]
    assert said(trace_of(spans)) == [("user", "task"), ("a", "draft"), ("b", "fine")]


def test_an_agent_used_as_a_tool_speaks_between_the_call_and_its_result():
    spans = [
        *(agent("boss", 0, 9), model(1, [], assistant(None, tool_calls=[call("1", "ask", q="sum?")]), parent="boss")),
        *(tool("ask", 2, 6, "4", parent="boss"), agent("clerk", 3, 5)),
        model(4, [user("sum?")], assistant("4"), parent="clerk"),
    ]
    steps = trace_of(spans).steps
    assert [(step.agent, step.to) for step in steps] == [("boss", "clerk"), ("clerk", None), ("ask", None)]


@pytest.mark.parametrize("parent", ["m1", None])
def test_a_call_recorded_in_two_vocabularies_is_one_step(parent):
    inner = {"openinference.span.kind": "LLM", "llm.output_messages.0.message.content": "hi"}
    assert texts([model(1, [], assistant("hi"), end=9), span("openai", 2, inner, parent=parent, end=8)]) == ["hi"]


def test_numbered_messages_sort_as_numbers_and_a_gap_is_flagged():
    def attributes(numbers):
        return {f"llm.input_messages.{n}.message.content": str(n) for n in numbers} | {"output.value": "end"}

    whole = trace_of([span("call", 1, attributes(sorted(range(12), key=str)))])
    assert [step.text for step in whole.steps] == [*map(str, range(12)), "end"]
    assert not warns(whole, "partial")
    assert warns(trace_of([span("call", 1, attributes(range(61, 70)))]), "partial")


def test_bedrock_blocks_in_span_events():
    def events(**said):
        return [{"name": "gen_ai." + name.replace("_", "."), "attributes": body} for name, body in said.items()]

    blocks = [{"text": "Looking."}, {"toolUse": {"toolUseId": "1", "name": "web", "input": {"q": "x"}}}]
    chat = events(user_message={"content": '[{"text": "news?"}]'}, choice={"message": json.dumps(blocks)})
    ran = events(tool_message={"content": '{"q": "x"}'}, choice={"message": '[{"text": "none"}]'})
    spans = [
        span("cycle", 0, {"event_loop.cycle_id": "1"}, events=chat, end=9),
        span("chat", 1, {}, events=chat, parent="cycle"),
        span("execute_tool web", 2, {}, events=ran, parent="cycle"),
    ]
    assert texts(spans) == ["news?", 'Looking.\nweb({"q": "x"})', "none"]


def test_adks_requests_and_responses():
    request = {"config": {"system_instruction": "Be brief."}, "contents": [{"role": "user", "parts": [{"text": "Hi"}]}]}
    response = {"content": {"role": "model", "parts": [{"text": "Hm", "thought": True}, {"text": "Hello"}]}}
    attributes = {
        "gcp.vertex.agent.llm_request": json.dumps(request),
        "gcp.vertex.agent.llm_response": json.dumps(response),
    }
    trace = trace_of([span("call_llm", 1, attributes)])
    assert [(step.text, step.reasoning) for step in trace.steps] == [("Be brief.", ""), ("Hi", ""), ("Hello", "Hm")]


def test_a_trace_with_no_model_spans_and_generic_subagents():
    def work(kind, given, made, **more):
        return {"openinference.span.kind": kind, "input.value": given, "output.value": made} | more

    spans = [
        span("lead", 0, work("AGENT", "Count.", "It is 3."), end=9),
        span("Agent", 1, work("TOOL", '{"subagent_type": "counter"}', "3"), parent="lead", end=8),
        span("sub", 2, work("AGENT", None, "I count 3.", **{"agent.name": "Agent"}), parent="Agent", end=7),
    ]
    assert [step.agent for step in trace_of(spans).steps] == ["user", "lead", "counter", "Agent", "lead"]


def test_a_dataframe_row_with_hidden_input():
    row = {
        "context.span_id": "1",
        "context.trace_id": "t",
        "name": "call",
        "span_kind": "LLM",
        "attributes.llm.input_messages": [{"message.role": "user", "message.content": "__REDACTED__"}],
        "attributes.llm.output_messages": [{"message.role": "assistant", "message.content": "hi"}],
    }
    assert texts([row]) == ["hi"]


def test_wrappers_are_not_agents_and_two_spellings_are_one():
    spans = [
        *(agent("Agent workflow", 0, 9), model(1, [], assistant("a"), parent="Agent workflow")),
        model(2, [], assistant("b"), {"gen_ai.agent.name": "Web Surfer"}),
        model(3, [], assistant("c"), {"gen_ai.agent.name": "web_surfer"}),
    ]
    assert [step.agent for step in trace_of(spans).steps] == ["assistant", "Web Surfer", "Web Surfer"]


def test_agent_key_names_the_field_and_is_inherited():
    spans = [span("turn", 0, {"metadata": '{"seat": "scout"}'}, end=2), model(1, [], assistant("hi"), parent="turn")]
    assert warns(trace_of(spans), "gen_ai.agent.name")
    assert said(trace_of(spans, agent_key="seat")) == [("scout", "hi")]
    assert warns(trace_of(spans, agent_key="chair"), "'chair'")


def test_traces_are_runs_unless_a_session_joins_them():
    joined = {"gen_ai.conversation.id": "s"}
    spans = [model(n, [], assistant(name), joined if n < 3 else {}, trace=name) for n, name in enumerate("abc", 1)]
    assert [(t.source, len(t.steps)) for t in read(write("log.json", spans))] == [("log.json#s", 2), ("log.json#c", 1)]


def test_a_failed_model_call_is_a_step_with_its_exception():
    raised = [{"name": "exception", "attributes": {"exception.message": "rate limit"}}]
    (step,) = trace_of([span("chat x", 1, {"gen_ai.system": "x"}, status={"code": 2}, events=raised)]).steps
    assert (step.text, step.error, step.source_id) == ("rate limit", True, "chat x")


def test_one_file_may_mix_formats():
    lines = [*load("agents-sdk-trace.jsonl"), *load("otel-attributes.jsonl"), {"messages": [user("hi")]}]
    assert {trace.format for trace in read(write("log.jsonl", lines))} == {"messages", "openai-agents", "opentelemetry"}
