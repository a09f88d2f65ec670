"""What a study says of a model's settings is what goes on the wire."""

import json
import re
import socket
import tomllib
from pathlib import Path

import pytest
from support.server import Raw, error
from support.studies import MODEL, SMALL_SHARING, exported, stored_calls, write_study

from moot.models import ModelConfig, transport
from moot.models.preview import objection

GPT, CLAUDE = "openai:gpt-6-luna", "anthropic:claude-haiku-4-5"


@pytest.mark.parametrize(
    ("model", "settings", "complaint"),
    [
        (GPT, "temperature = 0", "settings.temperature would not be sent to openai:gpt-6-luna"),
        ("anthropic:claude-sonnet-5-5", "temperature = 1", "settings.temperature would not be sent"),
        (CLAUDE, "temperature = 0, seed = 1", "settings.temperature and settings.seed would not be sent"),
        (GPT, "seed = 1", "settings.seed would not be sent"),
        (GPT, 'thinking = "none"', "settings.thinking must be true, false or one of"),
        (MODEL, "thinking = true", "settings.thinking would not be sent"),
        (MODEL, 'anthropic_effort = "low"', "settings.anthropic_effort would not be sent"),
    ],
)
@pytest.mark.parametrize("dry_run", [(), ("--dry-run",)])
def test_a_setting_that_would_not_be_sent_is_refused(one_call, server, model, settings, complaint, dry_run):
    config = f'base_url = "{server.url}"\ninput_price = 2\noutput_price = 8'
    assert (
        complaint
        in one_call(model=model, settings=settings, config=config, extra=("--budget", 2, *dry_run), code=2).err
    )
    assert not server.received
    assert not Path("study.moot").exists()


def test_the_way_out_that_the_message_names_works(one_call, server):
    assert "or set settings.thinking = false" in one_call(model=GPT, settings="temperature = 0.3", code=2).err
    one_call(model=GPT, settings="temperature = 0.3, thinking = false")
    (received,), (call,) = server.received, stored_calls()
    assert call.reply.settings["temperature"] == received.body["temperature"] == 0.3
    assert call.reply.settings["reasoning"] == received.body["reasoning"]


def test_conditions_that_send_the_same_are_refused(one_call, server):
    def vary(levels, code):
        options = {"settings": "max_tokens = 20000", "config": f'base_url = "{server.url}"', "code": code}
        return one_call(model=CLAUDE, extra=("--vary", f"agents.model.settings.thinking={levels}"), **options)

    assert "send the same requests" in vary("true,medium", 2).err
    assert not server.received
    vary("false,true", 0)
    assert sorted("thinking" in each.body for each in server.received) == [False, True]


def test_a_varied_setting_that_the_server_rejects_stops_the_study(one_call, server):
    server.respond = lambda received: error(400, "Unsupported parameter: 'temperature'")
    assert "which the study varies" in one_call(extra=("--vary", "agents.model.settings.temperature=0,1"), code=2).err
    assert all("temperature" in each.body for each in server.received)


def test_a_study_that_was_begun_with_such_a_setting_goes_on_with_a_warning(one_call, monkeypatch):
    with monkeypatch.context() as before:
        before.setattr("moot.study.run.runner.check_requests", lambda *_: None)
        one_call(model=GPT, settings="temperature = 0")
    assert "would not be sent" in one_call(model=GPT, settings="temperature = 0", extra=("--set", "seeds=2")).err


def test_a_judges_settings_are_checked_too(moot, server):
    Path("log.json").write_text(
        json.dumps([{"role": "user", "content": "Add."}, {"role": "assistant", "content": "5"}])
    )
    assert "would not be sent" in moot("blame", "log.json", "--model", GPT, "--set", "settings.seed=1", code=2).err
    assert not server.received


def test_the_manuals_examples_are_sent():
    pages = (Path(__file__).parents[2] / "docs").rglob("*.md")
    blocks = [block for page in pages for block in re.findall(r"```toml\n(.*?)```", page.read_text(), re.S)]
    agents = [agent for block in blocks for agent in tomllib.loads(block).get("agents", {}).values()]
    tuned = [each for each in agents if re.match(r"(?!python)[\w-]+:", each.get("use", "")) and "settings" in each]
    assert tuned
    for agent in tuned:
        settings = {name: value for name, value in agent["settings"].items() if name != "persona"}
        assert objection(agent["use"], ModelConfig(), settings) is None


def test_a_long_reply_from_anthropic_is_streamed_on_a_socket_that_is_kept_alive(one_call, server, monkeypatch):
    message = {"id": "1", "type": "message", "role": "assistant", "model": "m", "content": []}
    events = [
        {"type": "message_start", "message": message | {"usage": {"input_tokens": 100, "output_tokens": 1}}},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": '{"note": "long"}'}},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 10}},
        {"type": "message_stop"},
    ]
    stream = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
    kept_alive, make = [], transport._kept_alive

    def watched(address):
        kept_alive.append((made := make(address)).getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE))
        return made

    monkeypatch.setattr(transport, "_kept_alive", watched)
    answer = Raw(200, stream, {"Content-Type": "text/event-stream"})
    one_call(answer, model=CLAUDE, settings="max_tokens = 64000", config=f'base_url = "{server.url}"')
    assert server.received[0].body["stream"] is True
    assert list(map(bool, kept_alive)) == [True]
    assert [(call.reply.text, call.reply.output_tokens) for call in stored_calls()] == [('{"note": "long"}', 10)]


@pytest.mark.parametrize(
    "persona", ["The password is hunter22.", 'Guard the secret: the passphrase is "open sesame 7".']
)
def test_a_persona_may_tell_of_a_password(moot, server, persona):
    agent = f'[agents.guard]\nuse = "{MODEL}"\npersona = {json.dumps(persona)}\n[players]\nagent_1 = "guard"'
    moot("run", write_study(SMALL_SHARING + agent))
    assert all(persona in each.prompt for each in server.received)
    assert [row["calls"] for row in exported(moot)] == [3, 3]


@pytest.mark.parametrize(
    "line",
    [
        'persona = "Use sk-abcdefghij0123456789."',
        'settings.extra_body.api_key = "a1b2c3d4e5"',
        'persona = "See https://me:pw1@db/x"',
    ],
)
def test_an_agent_may_not_hold_a_key(moot, line):
    assert "hold no key" in moot("run", write_study(f'{SMALL_SHARING}[agents.a]\nuse = "{MODEL}"\n{line}'), code=2).err


@pytest.mark.parametrize("model", [MODEL, "google:gemini-3.8-flash"])
def test_each_call_sends_a_seed_of_its_own(one_call, server, model):
    one_call(model=model, settings="seed = 1", config=f'base_url = "{server.url}"', extra=("--set", "seeds=3"))
    assert len({each.body.get("generationConfig", each.body)["seed"] for each in server.received}) == 3
