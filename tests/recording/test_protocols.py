"""Each protocol reads the same reply whole and streamed, and writes a changed one that reads back."""

import json

import pytest
from support import desk
from support.server import Received

from moot.recording.protocols import protocol_for
from moot.recording.protocols.base import calls_of
from moot.recording.replies import as_reply, changed_lines

SYSTEM, TASK, TOOL = "You are orders.", "Refund order A-7.", "lookup_order"
ASKED = {"role": "user", "content": TASK}
REQUESTS = {
    "/v1/chat/completions": {
        "messages": [{"role": "system", "content": SYSTEM}, ASKED],
        "tools": [{"type": "function", "function": {"name": TOOL}}],
    },
    "/v1/responses": {"instructions": SYSTEM, "input": TASK, "tools": [{"type": "function", "name": TOOL}]},
    "/v1/messages": {"system": [{"type": "text", "text": SYSTEM}], "messages": [ASKED], "tools": [{"name": TOOL}]},
    "/v1beta/models/m:generateContent": {
        "system_instruction": {"parts": [{"text": SYSTEM}]},
        "contents": [{"role": "user", "parts": [{"text": TASK}]}],
        "tools": [{"functionDeclarations": [{"name": TOOL}]}],
    },
}


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("path", REQUESTS)
def test_a_changed_reply_reads_back_and_keeps_its_signed_reasoning(path, stream):
    protocol, answer = (
        protocol_for("POST", path),
        desk.respond(Received(path, {}, REQUESTS[path] | {"stream": stream}, 0)),
    )
    body = (answer.body if stream else json.dumps(answer.body)).encode()
    response = protocol.decode(body)
    recorded = protocol.message(response)
    assert [call[1:] for call in calls_of(recorded)] == [(TOOL, {"order": "A-7"})]
    assert protocol.tokens(response)[:2] == (100, 10)

    mend = as_reply({"content": "Look: é", "tool_calls": [{"name": TOOL, "arguments": {"order": "A-8"}}]}, recorded)
    sent = protocol.encode(protocol.with_message(response, mend), body)
    read = protocol.message(protocol.decode(sent))
    assert sent.startswith(b"{") != stream
    assert changed_lines(recorded, read) == [f"- {TOOL}.order: A-7", "+ Look: é", f"+ {TOOL}.order: A-8"]
    assert (read.get("reasoning"), calls_of(read)[0][0]) == (recorded.get("reasoning"), calls_of(recorded)[0][0])
    assert "completions" in path or b"sealed" in sent or b"c2VhbGVk" in sent


@pytest.mark.parametrize("path", REQUESTS)
def test_an_instruction_joins_the_system_prompt(path):
    protocol = protocol_for("POST", path)
    system, asked = protocol.prompt(protocol.with_instruction(REQUESTS[path], "Be exact."))[0]
    assert (system["content"].split(), asked) == ([*SYSTEM.split(), "Be", "exact."], ASKED)
