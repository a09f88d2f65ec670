"""What frameworks and coding agents save by themselves."""

import gzip
import json
from pathlib import Path

import pytest
from support.logs import assistant, load, only, said, trace_of, user, warns, write

from moot.errors import InputError
from moot.readers import containers, log_files, read

WEIGHING = [
    ("user", "Weight?"),
    ("assistant", 'weigh({"box": 2})'),
    ("weigh", "Exit code: 1"),
    ("assistant", "Unknown."),
]


def ai(words, message_id=None):
    return {"type": "ai", "content": words, "id": message_id}


def test_a_codex_rollout():
    items = [
        user([{"type": "input_text", "text": "Weight?"}], type="message"),
        {"type": "reasoning", "summary": [{"type": "summary_text", "text": "Weigh it."}], "encrypted_content": "eA=="},
        {"type": "function_call", "name": "weigh", "arguments": '{"box": 2}', "call_id": "1"},
        {"type": "function_call_output", "call_id": "1", "output": "Exit code: 1"},
        assistant([{"type": "output_text", "text": "Unknown."}], type="message"),
    ]
    echo = {"type": "event_msg", "payload": {"type": "agent_message", "message": "Unknown."}}
    trace = trace_of([*({"type": "response_item", "payload": item} for item in items), echo], "log.jsonl")
    assert (said(trace), trace.warnings) == (WEIGHING, ())
    assert (trace.steps[1].reasoning, trace.steps[2].error) == ("Weigh it.", True)


def test_a_gemini_cli_session_whole_or_by_lines():
    result = [{"functionResponse": {"id": "1", "name": "weigh", "response": {"error": "Exit code: 1"}}}]
    calls = [{"id": "1", "name": "weigh", "args": {"box": 2}, "status": "error", "result": result}]
    header, begun = {"sessionId": "s", "projectHash": "0"}, {"id": "b", "type": "gemini", "content": ""}
    messages = [
        {"id": "a", "type": "user", "content": [{"text": "Weight?"}]},
        begun | {"toolCalls": calls},
        {"id": "c", "type": "info", "content": "An update is out."},
        {"id": "d", "type": "gemini", "content": "Unknown."},
    ]
    whole = trace_of(header | {"messages": messages})
    assert (said(whole), whole.steps[2].error, whole.warnings) == (WEIGHING, True, ())
    assert trace_of([header, messages[0], begun, *messages[1:], {"$set": {}}], "log.jsonl").steps == whole.steps


@pytest.mark.parametrize("line_end", ["\n", "  \n"])
def test_ag2s_console_with_colours_notices_and_tools(line_end):
    blocks = [
        "\x1b[33mBoss\x1b[0m (to chat_manager):\n\nWeight?",
        "Next speaker: Porter\n\nPorter (to chat_manager):\n\nOne moment.\n"
        f'***** Suggested tool call (c1): weigh *****\nArguments: \n{{"box": 2}}\n{"*" * 40}',
        ">>>>>>>> EXECUTING FUNCTION weigh...\nBoss (to Porter):\n\n"
        f"***** Response from calling tool (c1) *****\n8 kg\n{'*' * 40}",
    ]
    trace = trace_of("".join(f"{block}\n\n{'-' * 80}\n" for block in blocks).replace("\n", line_end), "log.txt")
    assert said(trace) == [("Boss", "Weight?"), ("Porter", 'One moment.\nweigh({"box": 2})'), ("weigh", "8 kg")]
    assert (trace.steps[0].to, trace.warnings) == (None, ())


@pytest.mark.parametrize(
    "chunk",
    [
        lambda path, update: [path, update],
        lambda path, update: [path, "updates", update],
        lambda path, update: {"type": "updates", "ns": path, "data": update},
        lambda path, update: {"event": "|".join(["updates", *path]), "data": update},
    ],
)
def test_a_subgraphs_reply_is_streamed_before_the_turn_that_it_answers(chunk):
    asked, reply = {"type": "human", "content": "Weight?", "id": "1"}, ai("8 kg", "2")
    lines = [chunk(["porter:7"], {"model": {"messages": [reply]}}), chunk([], {"porter": {"messages": [asked, reply]}})]
    trace = trace_of(lines, "log.jsonl")
    assert (said(trace), trace.warnings) == ([("user", "Weight?"), ("porter", "8 kg")], ())


def test_a_message_gets_its_id_between_an_update_and_the_state():
    lines = [["updates", {"porter": {"messages": [ai("8 kg")]}}], ["values", {"messages": [ai("8 kg", "2")]}]]
    assert said(trace_of([*lines, lines[0]], "log.jsonl")) == [("porter", "8 kg")] * 2


def test_growing_states_are_one_run_but_runs_that_open_alike_are_not():
    messages = load("langchain-flat.json")
    states = [{"messages": messages[:count]} for count in range(1, len(messages) + 1)]
    assert trace_of(states, "log.jsonl").steps == trace_of(states[-1]).steps
    retried = [{"messages": [user("Hi")]}, *[{"messages": [user("Hi"), assistant("Hello")]}] * 2]
    assert len(list(read(write("log.jsonl", retried)))) == 3


def test_langsmiths_types_in_capitals():
    runs = load("langsmith.jsonl")
    loud = [run | {"run_type": run["run_type"].upper()} for run in runs]
    assert trace_of(loud, "log.jsonl") == trace_of(runs, "log.jsonl")


def test_an_agent_field_on_every_turn_names_only_the_agents_own():
    history = [turn(words, agent="main") for turn, words in ((user, "Fix it."), (assistant, "ls"), (user, "a.py"))]
    steps = trace_of({"history": history}, "run.traj").steps
    assert [(step.agent, step.kind) for step in steps] == [("user", "user"), ("main", "message"), ("user", "user")]


@pytest.mark.parametrize(
    ("content", "text", "reasoning"),
    [
        ("<think>Hm.</think>\n8 kg", "8 kg", "Hm."),
        ("Hm.\n</think>\n\n8 kg", "8 kg", "Hm."),
        ("<think>Hm, so", "", "Hm, so"),
        ("Write <think> and </think>.", "Write <think> and </think>.", ""),
        ([{"type": "A.B.TextReasoningContent", "content": {"text": "Hm.", "protectedData": "eA=="}}], "", "Hm."),
        ([{"$type": "reasoning", "text": "Hm."}, {"$type": "text", "text": "8 kg"}], "8 kg", "Hm."),
    ],
)
def test_reasoning_is_kept_apart(content, text, reasoning):
    (step,) = trace_of([assistant(content)]).steps
    assert (step.text, step.reasoning) == (text, reasoning)


@pytest.mark.parametrize(
    ("fields", "passed"),
    [
        *(({"score": 1}, None), ({"score": 0}, False), ({"score": True}, True), ({"reward": 1}, True)),
        *(({"score": 1, "max_score": 1}, True), ({"score": 1, "max_score": 5}, False)),
        ({"metadata": {"won": False}}, False),
    ],
)
def test_a_score_passes_only_on_a_known_scale(fields, passed):
    assert trace_of({"messages": [user("Hi")]} | fields).passed is passed


def test_lines_before_a_crews_first_entry_are_reported():
    entry = '2026-01-05 10:00:00: task_name="t", task="Weigh", agent="porter", status="started"\n'
    assert warns(trace_of(f"the end of an earlier answer\n{entry}", "log.txt"), "left out, the first at line 1")


def test_a_last_line_cut_inside_a_character():
    lines = "".join(json.dumps(user(words), ensure_ascii=False) + "\n" for words in ("a", "b", "€"))
    Path("log.jsonl").write_bytes(lines.encode()[:-4])
    assert warns(only("log.jsonl"), "Line 3 is cut short")


def test_gzip_is_read_within_the_limit_and_its_damage_is_named(monkeypatch):
    packed = gzip.compress((json.dumps(user("Hi")) + "\n").encode() * 100)
    (path := Path("log.jsonl.gz")).write_bytes(packed)
    assert [len(only(found).steps) for found in log_files(["."])] == [100]
    path.write_bytes(packed[:-9])
    with pytest.raises(InputError, match="gzip data is damaged"):
        only(path)
    path.write_bytes(packed)
    monkeypatch.setattr(containers, "LARGEST_FILE", 1000)
    with pytest.raises(InputError, match="unpacked text is over the limit"):
        only(path)
