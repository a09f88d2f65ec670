"""Message lists, labels and tables."""

import json

import pytest
from support.logs import assistant, call, only, said, trace_of, user, warns, write

from moot.errors import InputError
from moot.readers import Label, read, read_labelled

CHAT = [
    {"role": "system", "content": "Be exact."},
    user("¿Cuánto? 多少？ كم؟\u2028🙂"),
    assistant(None, name="clerk", tool_calls=[call("1", "price", item="é"), call("2", "stock")]),
    {"role": "tool", "tool_call_id": "2", "content": "7"},
    {"role": "tool", "tool_call_id": "1", "content": "10"},
    assistant("", name="clerk"),
    assistant("Ten.\nEuros.", name="clerk"),
]
WHO_AND_WHEN = {
    "question": "Which?",
    "is_correct": False,
    "history": [
        {"role": "human", "content": "Which?"},
        {"role": "Orchestrator (thought)", "content": "Plan."},
        {"role": "Orchestrator (-> WebSurfer)", "content": "Search."},
        {"role": "WebSurfer", "content": "Found."},
    ],
}
LABEL = {"mistake_agent": "Websurfer", "mistake_step": "3", "mistake_reason": "Wrong page.", "ground_truth": 42}


def test_step_n_is_message_n_and_a_result_belongs_to_its_tool():
    assert [(step.agent, step.kind) for step in trace_of(CHAT).steps] == [
        *(("system", "system"), ("user", "user"), ("clerk", "tool_call")),
        *(("stock", "tool_result"), ("price", "tool_result"), ("clerk", "message"), ("clerk", "message")),
    ]


@pytest.mark.parametrize(
    "content",
    [
        *(json.dumps({key: CHAT}) for key in ("messages", "history", "chat_history", "traj")),
        "\ufeff\r\n" + json.dumps(CHAT, indent=2, ensure_ascii=False).replace("\n", "\r\n"),
        "\ufeff" + "\r\n\r\n".join(json.dumps(message, ensure_ascii=False) for message in CHAT),
        "".join(json.dumps(message, indent=1) for message in CHAT),
        repr(CHAT),
        json.dumps({"request": {"messages": CHAT[:-1]}, "response": {"choices": [{"message": CHAT[-1]}]}}),
    ],
    ids=[
        "messages",
        "history",
        "chat_history",
        "traj",
        "windows",
        "a message a line",
        "back to back",
        "python",
        "request",
    ],
)
def test_containers_read_the_same_as_a_clean_list(content):
    assert said(trace_of(content)) == said(trace_of(CHAT))


def test_null_content_and_mixed_parts_read_as_plain_text_and_keep_their_calls():
    parts = [*CHAT[:6], assistant(["Ten.", None, {"type": "text", "text": "Euros."}], name="clerk")]
    trace = trace_of(parts)
    assert trace == trace_of(CHAT)
    assert trace.steps[2].text == 'price({"item": "é"})\nstock()'


@pytest.mark.parametrize(
    ("message", "text", "reasoning"),
    [
        ({"agent": "a", "content": "On it.", "tool_calls": [call("1", "f")]}, "On it.\nf()", ""),
        (assistant(None, refusal="No."), "No.", ""),
        (assistant("4", reasoning_content="2+2"), "4", "2+2"),
        (assistant([{"type": "thinking", "thinking": "2+2"}, {"type": "text", "text": "4"}]), "4", "2+2"),
        (assistant(None, function_call={"name": "f", "arguments": "{broken"}), "f({broken)", ""),
        (user([{"type": "image_url", "image_url": {"url": "data:,AAAA"}}]), "[image]", ""),
        (
            {
                "type": "ai",
                "content": [{"type": "tool_use", "id": "1", "name": "f", "input": {}}],
                "tool_calls": [{"id": "1", "name": "f", "args": {}}],
                "additional_kwargs": {"tool_calls": [call("1", "f")]},
            },
            "f()",
            "",
        ),
    ],
)
def test_each_spelling_of_content(message, text, reasoning):
    (step,) = trace_of([message]).steps
    assert (step.text, step.reasoning) == (text, reasoning)


def test_a_conversation_a_line_with_its_outcome():
    lines = [{"id": "a", "traj": CHAT, "reward": 1.0}, {"id": "a", "traj": CHAT, "reward": 0.5}, CHAT]
    found = [(trace.source, trace.passed) for trace in read(write("log.jsonl", lines))]
    assert found == [("log.jsonl#a", True), ("log.jsonl#a-2", False), ("log.jsonl#3", None)]


def test_a_list_that_names_nobody_says_so():
    messages = [user("Hi"), assistant("Hello", metadata={"seat": "scout"})]
    assert warns(trace_of(messages), "names no agents")
    named = trace_of(messages, agent_key="metadata.seat")
    assert (named.agents, named.warnings) == (["user", "scout"], ())


def test_a_named_user_is_an_agent_only_in_a_group_chat():
    assert trace_of([user("Hi", name="ops"), assistant("Hello")]).steps[0].kind == "user"
    group = trace_of([user("Hi", name="ops"), assistant("Hello", name="clerk")])
    assert (group.steps[0].kind, group.task) == ("message", "Hi")


def test_ag2s_roles_are_not_identities():
    responses = [{"role": "tool", "tool_call_id": "1", "content": "10"}]
    chat = [
        user("```python\n1/0\n```", name="coder"),
        user("exitcode: 1 (execution failed)", name="terminal"),
        assistant(None, name="coder", tool_calls=[call("1", "price")]),
        {"role": "tool", "name": "proxy", "content": "10", "tool_responses": responses},
    ]
    steps = trace_of({"chat_history": chat, "summary": ""}).steps
    assert [(step.agent, step.kind, step.error) for step in steps] == [
        *(("coder", "tool_call", False), ("terminal", "tool_result", True)),
        *(("coder", "tool_call", False), ("price", "tool_result", False)),
    ]
    assert steps[3].text == "10"
    assert trace_of({"critic": [assistant("Draft."), user("No.")]}).agents == ["assistant", "critic"]


def test_a_label_travels_beside_the_trace_and_leaves_no_mark_on_it():
    ((trace, label),) = read_labelled(write("log.json", WHO_AND_WHEN | LABEL))
    assert label == Label("WebSurfer", 3, "Wrong page.", "42")
    assert list(read_labelled(write("log.json", WHO_AND_WHEN))) == [(trace, None)]
    assert (trace.agents, trace.steps[2].to) == (["human", "Orchestrator", "WebSurfer"], "WebSurfer")
    assert (trace.task, trace.passed) == ("Which?", False)


def test_a_computed_label_says_so():
    ((_, label),) = read_labelled(write("log.json", WHO_AND_WHEN | LABEL | {"labels": "computed"}))
    assert label.computed


@pytest.mark.parametrize("step", ["4", "-1", "third"])
def test_a_label_must_name_a_step(step):
    path = write("log.json", WHO_AND_WHEN | LABEL | {"mistake_step": step})
    assert len(only(path).steps) == 4
    with pytest.raises(InputError, match="from 0 to 3"):
        list(read_labelled(path))


@pytest.mark.parametrize(
    "content",
    [
        'agent,text\nplanner,"Go, now"\ncoder,"Said ""no""\ntwice"\n',
        '\ufeffRun\r\nSpeaker ; Message;\r\nplanner;Go, now;\r\n;;\r\ncoder;"Said ""no""\r\ntwice";\r\nTotal;;\r\n',
        'STEP\tAGENT NAME\tCONTENT\n10\tcoder\t"Said ""no""\ntwice"\n9\tplanner\tGo, now\n',
        '{"sender": "planner", "message": "Go, now"}\n{"sender": "coder", "message": "Said \\"no\\"\\ntwice"}\n',
    ],
    ids=["clean", "spreadsheet", "sorted otherwise", "json lines"],
)
def test_tables_as_people_save_them(content):
    assert said(trace_of(content, "log.txt")) == [("planner", "Go, now"), ("coder", 'Said "no"\ntwice')]


def test_a_name_typed_in_two_cases_is_one_agent():
    assert trace_of("agent,text\nPlanner,a\nplanner,b\n", "log.csv").agents == ["Planner"]


def test_a_table_of_several_runs_with_outcomes_tools_and_its_own_agent_column():
    table = "run_id,Who,kind,text,passed\n1,a,,hi,\n2,b,,yo,TRUE\n1,grep,tool_result,none,no\n"
    first, second = read(write("log.csv", table), agent_key="who")
    assert [(step.agent, step.kind, step.source_id) for step in first.steps] == [
        ("a", "message", "line 2"),
        ("grep", "tool_result", "line 4"),
    ]
    assert (first.passed, second.passed, second.source) == (False, True, "log.csv#2")
    assert [warning[:40] for warning in first.warnings] == ["The result of grep at step 1 has no call"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("agent,text\na,one\nb,two, three\n", "line 3: more cells than columns"),
        ('agent,text\na,"one\nb,two\n', "line 2: a quotation mark"),
        ("agent,text,text\na,b,c\n", "two columns are named 'text'"),
        ("who,text\na,b\n", "--agent-key"),
    ],
)
def test_an_ambiguous_table_is_refused_with_its_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        trace_of(content, "log.csv")
