"""Requests with tools and with no answer type, against a real HTTP server."""

import asyncio
import json
from pathlib import Path

import pytest
from support.server import chat
from support.studies import MODEL

from moot.engine import Record
from moot.models import Call, ChatMessage, ModelConfig, Models, Request, Tool
from moot.models.prices import Price
from moot.store import CallJournal, Database
from moot.trace import ToolCall

SHELL = Tool("shell", "Runs a command.", {"type": "object", "properties": {"command": {"type": "string"}}})
LIST = ToolCall("shell", {"command": "ls"}, "call_1")
QUESTION = Request((ChatMessage("system", "Be brief."), ChatMessage("user", "What is here?")), tools=(SHELL,))
FOLLOW_UP = QUESTION.followed_by(
    ChatMessage("assistant", tool_calls=(LIST,)), ChatMessage("tool", "notes.txt", cache_point=1, call_id="call_1")
)


class Count(Record):
    files: int


def ask(server, request, model=MODEL):
    """The reply, and the call as a reopened store has it."""

    async def run():
        with Database(Path("calls.moot"), "create") as database:
            async with Models(CallJournal(database), {model: ModelConfig(base_url=server.url)}) as models:
                return await models.ask(model, request, Call("subject", 0))

    reply = asyncio.run(run())
    with Database(Path("calls.moot")) as database:
        (stored,) = CallJournal(database).calls("subject")
    return reply, stored


def test_tool_calls_come_back_typed_and_are_not_paid_for_twice(server):
    calls = [
        {"id": id_, "type": "function", "function": {"name": "shell", "arguments": arguments}}
        for id_, arguments in [("call_1", '{"command": "ls"}'), ("call_2", '{"command": ')]
    ]
    server.queue.append(chat(None, "tool_calls", tool_calls=calls))
    reply, stored = ask(server, QUESTION)
    assert reply.tool_calls == (LIST, ToolCall("shell", '{"command": ', "call_2"))
    assert stored.reply == reply == ask(server, QUESTION)[0]
    (received,) = server.received
    assert received.body["tools"][0]["function"]["name"] == "shell"
    assert received.prompt == "Be brief.\n\nWhat is here?"
    assert "response_format" not in received.body


@pytest.mark.parametrize(
    ("model", "mark"),
    [
        (MODEL, None),
        ("openai:gpt-6-luna", "prompt_cache_breakpoint"),
        ("anthropic:claude-haiku-4-5", "cache_control"),
        ("google:gemini-3.8-flash", None),
    ],
)
def test_each_protocol_gets_the_tools_the_call_and_its_result(server, model, mark):
    server.queue.append("One file.")
    reply, stored = ask(server, FOLLOW_UP, model)
    body = server.received[0].body
    *_, call, result = map(json.dumps, body.get("messages") or body.get("input") or body["contents"])
    assert "Runs a command." in json.dumps(body["tools"])
    assert all(word in call for word in ("shell", "ls", "call_1"))
    assert all(word in result for word in ("notes.txt", "call_1", mark or ""))
    assert reply.text == "One file."
    assert stored.messages[2:] == [
        {
            "role": "assistant",
            "content": "",
            "tool_calls": [{"name": "shell", "arguments": {"command": "ls"}, "id": "call_1"}],
        },
        {"role": "tool", "content": "notes.txt", "call_id": "call_1"},
    ]


def test_only_the_latest_cache_points_are_sent(server):
    turns = [(ChatMessage("user", f"Q{n}", cache_point=2), ChatMessage("assistant", "A")) for n in range(6)]
    ask(server, Request(sum(turns, ())[:-1]), "anthropic:claude-haiku-4-5")
    marked = [m["content"][0]["text"] for m in server.received[0].body["messages"] if "cache_control" in str(m)]
    assert marked == ["Q3", "Q4", "Q5"]


def test_a_question_keeps_the_stored_form_that_judges_replies_are_found_by():
    schema = '{"additionalProperties":false,"properties":{"files":{"type":"integer"}},'
    schema += '"required":["files"],"type":"object"}'
    instruction = f"Reply with one JSON object that fits this schema:\n{schema}"
    assert Request.of("Rules.", "Before.", "Now.", Count).messages() == [
        {"role": "system", "content": f"Rules.\n\n{instruction}"},
        {"role": "user", "content": "Before.\n\nNow."},
    ]
    assert Request((ChatMessage("user", "Now."),), Count).messages() == Request.of("", "", "Now.", Count).messages()


def test_the_worst_case_counts_tools_and_their_calls():
    price = Price(MODEL, ModelConfig(input_price=1_000_000, output_price=0))
    long = "x" * 50_000
    with_call = QUESTION.followed_by(ChatMessage("assistant", tool_calls=(ToolCall("shell", long, "1"),)))
    with_tool = Request(QUESTION.conversation, tools=(Tool("shell", long, {}),))
    assert price.worst(QUESTION) < len(long) < min(price.worst(with_call), price.worst(with_tool))
