"""Provider faults, each against a real HTTP server."""

import time
from email.utils import formatdate
from pathlib import Path

import pytest
from support.server import CUT, HANG, Raw, chat, error
from support.studies import exported, stored_calls


def stored_bytes():
    return b"".join(path.read_bytes() for path in Path().glob("study.moot*"))


@pytest.mark.parametrize(
    ("model", "schema_field"),
    [
        ("openai:gpt-6-luna", "text"),
        ("openai-chat:any", "response_format"),
        ("anthropic:claude-haiku-4-5", "output_config"),
        ("google:gemini-3.8-flash", "generationConfig"),
    ],
)
def test_each_protocol_gets_the_schema_and_only_its_own_key(one_call, server, monkeypatch, model, schema_field):
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "GOOGLE_API_KEY"):
        monkeypatch.setenv(name, "the-providers-key")
    monkeypatch.setenv("OWN_KEY", "the-servers-key")
    one_call({"note": "hello"}, model=model, config=f'base_url = "{server.url}"\napi_key_env = "OWN_KEY"')
    (received,) = server.received
    assert "submissions" in str(received.body[schema_field])
    assert "the-servers-key" in str(received.headers)
    assert "the-providers-key" not in str(received.headers)
    (call,) = stored_calls()
    assert (call.reply.text, call.reply.input_tokens, call.reply.output_tokens) == ('{"note": "hello"}', 100, 10)
    assert b"-key" not in stored_bytes()


def test_a_server_named_without_a_key_gets_none(one_call, server):
    one_call(config=f'base_url = "{server.url}"')
    assert "test-key" not in str(server.received[0].headers)


def test_the_prompt_is_stored_as_sent_with_settings_and_cost(one_call, server):
    one_call(settings='temperature = 0.2, persona = "You are terse."', config="input_price = 2\noutput_price = 8")
    (call,) = stored_calls()
    assert call.messages == server.received[0].body["messages"]
    assert "You are terse." in call.messages[0]["content"]
    assert '"submissions"' in call.messages[0]["content"]
    assert call.reply.settings["temperature"] == 0.2
    assert call.reply.cost == pytest.approx((100 * 2 + 10 * 8) / 1e6)
    assert call.reply.seconds > 0


def test_an_illegal_move_gets_one_repair_request_with_the_reason(one_call, server, moot):
    one_call({"submissions": ["T9"]}, {"note": "mended"})
    assert "'T9' is not one of your tasks" in server.received[1].body["messages"][-1]["content"]
    (row,) = exported(moot)
    assert (row["calls"], row["invalid_moves"]) == (2, 0)


@pytest.mark.parametrize(
    ("answers", "column"),
    [
        (["no", "still no"], "invalid_moves"),
        ([chat("", finish="length", reasoning_content="Let me think")], "truncated_moves"),
        ([chat(None, refusal="I cannot")], "refused_moves"),
        ([error(400, "Flagged", code="content_policy_violation")], "refused_moves"),
    ],
)
def test_an_unusable_reply_is_a_counted_pass(one_call, server, moot, answers, column):
    assert "1 of 2 moves were unusable" in one_call(*answers).out
    (row,) = exported(moot)
    assert (row["status"], row["invalid_moves"], row[column]) == ("complete", 1, 1)
    assert len(server.received) == len(answers)


@pytest.mark.parametrize("field", ["reasoning", "reasoning_content"])
def test_reasoning_is_kept_apart_from_the_answer(one_call, field):
    one_call(chat('{"note": "answer"}', **{field: "thought {x}"}))
    (call,) = stored_calls()
    assert (call.reply.text, call.reply.reasoning) == ('{"note": "answer"}', "thought {x}")


def test_half_of_an_emoji_in_a_reply_is_stored_spelled_out(one_call):
    one_call(chat('{"note": "cut \ud83d"}', reasoning="\ud83d"))
    reply = stored_calls()[0].reply
    assert (reply.text, reply.reasoning) == (r'{"note": "cut \ud83d"}', r"\ud83d")


def test_missing_usage_is_unknown_and_not_zero(one_call, moot):
    assert "cost unknown" in one_call(chat("{}", usage=False), config="input_price = 2\noutput_price = 8").out
    assert stored_calls()[0].reply.input_tokens is None
    assert exported(moot)[0]["cost"] is None


@pytest.mark.parametrize(
    "hint",
    [
        lambda: error(429, "Slow down", {"Retry-After": "0.6"}),
        lambda: error(429, "Slow down", {"Retry-After": formatdate(time.time() + 1.7, usegmt=True)}),
        lambda: error(429, "You exceeded your current quota", details=[{"retryDelay": "0.6s"}]),
    ],
    ids=["seconds", "date", "gemini"],
)
def test_wait_hints_are_honoured(one_call, server, hint):
    server.respond = lambda received: hint() if len(server.received) == 1 else "{}"
    assert "is being retried" in one_call().err
    first, second = server.received
    assert second.at - first.at >= 0.6


def test_the_total_wait_is_bounded(one_call, server):
    assert "asks for a wait of 9000 s" in one_call(error(429, "Later", {"Retry-After": "9000"}), code=1).err
    assert len(server.received) == 1


@pytest.mark.parametrize(
    "fault",
    [error(500, "Oops"), CUT, HANG, error(200, "Upstream", code=502), Raw(200, {"choices": []}), Raw(200, "<html>")],
    ids=["500", "cut", "hang", "error-in-200", "no-choices", "not-json"],
)
def test_passing_faults_are_retried_by_moot_alone(one_call, server, moot, fault):
    one_call(fault, config=f"timeout = {2 if fault is HANG else 60}")
    assert len(server.received) == 2
    assert exported(moot)[0]["invalid_moves"] == 0


@pytest.mark.real
@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (error(429, "Check your plan", code="insufficient_quota"), "quota is exhausted"),
        (error(400, "Your credit balance is too low"), "quota is exhausted"),
        (error(200, "Pay up", code=402), "quota is exhausted"),
        (error(401, "Incorrect API key provided: test-key"), "key was refused"),
        (error(404, "No such model"), "does not know the model"),
    ],
)
def test_a_lasting_fault_stops_the_model_at_once_and_the_study_resumes(one_call, server, moot, fault, reason):
    many = ("--set", "seeds=4", "--concurrency", 1)
    stopped = one_call(fault, code=1, extra=many)
    assert reason in stopped.err
    assert "no data" in stopped.out
    assert len(server.received) == 1
    assert "test-key" not in stopped.err + stopped.out
    assert b"test-key" not in stored_bytes()
    one_call(extra=many)
    assert [row["status"] for row in exported(moot)] == ["complete"] * 4


def test_rejected_settings_are_adapted_once_and_recorded_as_sent(one_call, server):
    def picky(received):
        for name in ("temperature", "max_completion_tokens", "response_format"):
            if name in received.body:
                return error(400, f"Unsupported parameter: '{name}' is not supported with this model.")
        return "Sure!\n```json\n{}\n```".replace("{}", '{"note": "text route"}')

    server.respond = picky
    result = one_call(settings="temperature = 0.2, max_tokens = 50", extra=("--set", "seeds=3", "--concurrency", 1))
    assert "does not take temperature" in result.err
    assert len(server.received) == 3 + 3
    assert [call.reply.settings for call in stored_calls()] == [{"model": "test", "max_tokens": 50}] * 3


def test_a_missing_key_is_named_before_a_store_is_made(moot):
    result = moot("run", "sharing", "--set", "players.all=anthropic:claude-haiku-4-5", code=2)
    assert "ANTHROPIC_API_KEY" in result.err
    assert not Path("sharing.moot").exists()


def test_an_unknown_provider_is_named(moot):
    assert "Did you mean 'anthropic'" in moot("run", "sharing", "--set", "players.all=antropic:x", code=2).err
