"""What instrumentations do to a run: they double its calls, drop its answers, invent steps and merge its agents."""

import json

import pytest
from support.logs import assistant, call, said, trace_of, user, warns, write
from support.spans import agent, model, span, texts, tool

from moot.readers import read

ASKING = assistant(None, tool_calls=[call("1", "weigh", box=2)])
WEIGH = 'weigh({"box": 2})'


def traced(name, start, end, kind, given=None, made=None, extra=None, **more):
    """A span in OpenInference's vocabulary."""
    values = {"input.value": json.dumps(given) if given else None, "output.value": json.dumps(made) if made else None}
    attributes = {"openinference.span.kind": kind} | values | (extra or {})
    return span(name, start, attributes, end=end, **more) | {"span_id": f"{name}{start}"}


def raised(kind, message):
    return [{"name": "exception", "attributes": {"exception.type": kind, "exception.message": message}}]


def test_two_recorders_side_by_side_give_each_call_and_result_once():
    spans = [
        *(traced("Chain", 1, 5, "LLM", [user("Weight?")], ASKING), traced("Client", 2, 4, "LLM", [], ASKING)),
        *(
            traced("weigh", 6, 9, "TOOL", {"box": 2}, "8 kg"),
            span("run", 7, {"gen_ai.tool.name": "weigh", "gen_ai.tool.call.arguments": '{"box":2}'}, end=8),
        ),
    ]
    assert texts(spans) == ["Weight?", WEIGH, "8 kg"]


def test_parallel_calls_with_one_reply_stay_two():
    votes = [traced("Chain", start, 9 - start, "LLM", made="Yes") for start in (1, 2)]
    assert texts(votes) == ["Yes", "Yes"]


@pytest.mark.parametrize(("reply", "runs"), [("Yes", 1), ("No", 2)])
def test_a_lone_trace_is_left_out_only_if_it_repeats_a_call(reply, runs):
    spans = [agent("a", 0, 9), model(1, [], assistant("Yes"), parent="a", end=8)]
    assert len(list(read(write("log.json", [*spans, traced("Client", 2, 7, "LLM", made=reply, trace="u")])))) == runs


@pytest.mark.parametrize(
    "output",
    [
        [{"toolCallId": "1", "toolName": "weigh", "input": '{"box": 2}'}],
        {"toolCalls": [{"toolCallId": "1", "toolName": "weigh", "args": {"box": 2}}]},
        assistant(json.dumps(ASKING["tool_calls"])),
        ASKING | {"content": json.dumps(ASKING["tool_calls"])},
        ASKING["tool_calls"],
    ],
)
def test_calls_written_where_words_belong_are_calls(output):
    assert texts([traced("llm", 1, 2, "LLM", made=output), tool("weigh", 3, 4, "8 kg")]) == [WEIGH, "8 kg"]


def test_a_call_that_the_model_only_spelled_out_stays_speech():
    (step,) = trace_of([model(1, [], assistant('{"name": "weigh", "arguments": {}}'))]).steps
    assert step.kind == "message"


def test_plumbing_is_no_step_and_no_agent():
    spans = [
        traced("RunnableAssign<agent_scratchpad>", 1, 2, "AGENT", "Hi", {"agent_scratchpad": []}, parent="top"),
        traced(
            "Template",
            3,
            4,
            "UNKNOWN",
            made="filled in",
            extra={"llm.input_messages.0.message.content": "Hi"},
            parent="top",
        ),
        model(5, [user("Hi")], assistant("Hello"), parent="top"),
        traced("ReActAgentOutputParser", 6, 7, "AGENT", "content='Hello'", "finish('Hello')", parent="top"),
        traced("pick_agent", 8, 9, "AGENT", "a state", "end", {"metadata": '{"langgraph_node": "top"}'}, parent="top"),
    ]
    assert said(trace_of([agent("top", 0, 10), *spans])) == [("user", "Hi"), ("top", "Hello")]


@pytest.mark.parametrize(
    "ending",
    [
        {"events": raised("langgraph.errors.ParentCommand", "Command(graph='up')")},
        {"events": raised("GraphInterrupt", "wait"), "status": {"code": 2}},
        {"events": raised("KeyError", "handled"), "status": {"code": 1}},
    ],
)
def test_control_flow_is_no_error(ending):
    trace = trace_of([agent("a", 0, 2, **ending), model(1, [], assistant("Over to b."), parent="a")])
    assert (said(trace), trace.passed) == ([("a", "Over to b.")], None)


def test_a_crash_is_a_step_and_a_failure_though_an_earlier_error_was_handled():
    spans = [
        agent("a", 0, 9, status={"code": 2, "message": "Out of turns"}),
        tool("weigh", 1, 2, "No scale", parent="a", status={"code": 2}),
        model(3, [], assistant("Again."), parent="a"),
    ]
    trace = trace_of(spans)
    assert (trace.steps[-1].text, trace.steps[-1].error, trace.passed) == ("Out of turns", True, False)
    assert trace_of([agent("a", 0, 9), *spans[1:]]).passed is None


@pytest.mark.parametrize("operation", ["retrieval", "embeddings", "rerank"])
def test_failed_work_of_any_kind_is_a_step(operation):
    failing = span(
        "kb", 1, {"gen_ai.operation.name": operation}, parent="a", status={"code": 2, "message": "Timed out"}
    )
    steps = trace_of([agent("a", 0, 9), failing, model(2, [], assistant("5"), parent="a")]).steps
    assert [step.text for step in steps if step.error] == ["Timed out"]


@pytest.mark.parametrize("kind", ["LLM", "AGENT"])
@pytest.mark.parametrize("has_last_span", [True, False])
def test_an_answer_that_only_the_span_around_holds(kind, has_last_span):
    spans = [
        traced("loop", 0, 9, kind, made="It weighs 8 kg."),
        *(model(1, [], ASKING, parent="loop0"), tool("weigh", 2, 3, "8", parent="loop0")),
        *[traced("last", 4, 5, "LLM", parent="loop0")] * has_last_span,
    ]
    assert texts(spans) == [WEIGH, "8", "It weighs 8 kg."]


def test_vercels_attributes():
    asked = {"ai.prompt.messages": json.dumps([user("Weight?")]), "ai.telemetry.functionId": "porter"}
    calls = json.dumps([{"toolCallId": "1", "toolName": "weigh", "input": '{"box": 2}'}])
    spans = [
        span("a", 1, {"ai.operationId": "ai.generateText.doGenerate", "ai.response.toolCalls": calls} | asked),
        span("b", 2, {"ai.operationId": "ai.toolCall", "ai.toolCall.name": "weigh", "ai.toolCall.result": "8"}),
    ]
    assert said(trace_of(spans)) == [("user", "Weight?"), ("porter", WEIGH), ("weigh", "8")]


@pytest.mark.parametrize("placeholder", ["OpenAI Agent", "Some Library's Default"])
def test_one_name_on_the_calls_of_several_agents_names_nobody(placeholder):
    name = {"gen_ai.agent.name": placeholder}
    spans = [agent("a", 0, 2), model(1, [], assistant("x"), name, parent="a")]
    assert trace_of([*spans, agent("b", 3, 5), model(4, [], assistant("y"), name, parent="b")]).agents == ["a", "b"]


@pytest.mark.parametrize(
    ("given", "made"), [({"agent": "id=1 role='Porter' goal='Lift'"}, None), (None, {"agent": "Porter"})]
)
def test_a_task_is_done_by_the_agent_that_its_span_names(given, made):
    spans = [
        traced("Task._execute_core", 0, 2, "AGENT", given, made),
        model(1, [], assistant("x"), parent="Task._execute_core0"),
    ]
    assert trace_of(spans).agents == ["Porter"]


@pytest.mark.parametrize(
    ("name", "node", "speaker"), [("x", "sendToolResult", "a"), ("node.plan", "plan", "a"), ("plan", "plan", "plan")]
)
def test_the_nodes_within_an_agent_are_not_agents(name, node, speaker):
    inner = span(name, 1, {"metadata": json.dumps({"langgraph_node": node})}, parent="a", end=3)
    assert trace_of([agent("a", 0, 4), inner, model(2, [], assistant("x"), parent=name)]).agents == [speaker]


def test_a_tools_name_in_the_place_of_a_role():
    history = [ASKING, {"role": "weigh", "content": "8 kg"}]
    for log in (history, [model(1, [], ASKING), model(2, history, assistant("Done."))]):
        result = trace_of(log).steps[1]
        assert (result.agent, result.kind, result.call_id) == ("weigh", "tool_result", "1")


@pytest.mark.parametrize(
    "lost",
    [
        traced("llm", 2, 3, "LLM", made={"text": "Short.", "extra": {"answer": "The box weighs far too much."}}),
        span("new", 2, {"acme.response.text": "The box weighs far too much."}),
    ],
)
def test_text_that_is_in_no_step_is_reported(lost):
    assert warns(trace_of([model(1, [], assistant("Hi")), lost]), f"in no step, the first at span {lost['span_id']}")


@pytest.mark.parametrize(
    ("second", "is_merged"), [("Write the report.", True), ("You weigh boxes. It is 10:05.", False)]
)
def test_one_name_under_unlike_instructions_is_reported(second, is_merged):
    rules = ("You weigh boxes. It is 10:04.", second)
    spans = [
        model(n, [{"role": "system", "content": rule}], assistant("x"), parent="a") for n, rule in enumerate(rules)
    ]
    assert warns(trace_of([agent("a", 0, 9), *spans]), "told apart") is is_merged
