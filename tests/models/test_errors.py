"""The shapes of providers' errors, as their docs and SDKs give them, and what each leads to."""

import asyncio

import pytest
from support.server import Raw, chat, error
from support.studies import MODEL, exported, play_sharing, write_study

from moot.games.sharing.seat import Actions
from moot.models import ChatMessage, ModelConfig, Request
from moot.models.answers import Unusable, parse
from moot.models.attempts import AttemptError
from moot.models.provider import ProviderBackend

GPT, CLAUDE, GEMINI = "openai:gpt-6-luna", "anthropic:claude-haiku-4-5", "google:gemini-3.8-flash"


def anthropic(status, message, type="invalid_request_error"):
    return Raw(status, {"type": "error", "error": {"type": type, "message": message}})


def gemini(status, message, quota=None, name="RESOURCE_EXHAUSTED"):
    details = [{"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [{"quotaId": quota}]}]
    return error(status, message, code=status, status=name, details=details if quota else [])


def failed(code):
    body = {"id": "1", "object": "response", "created_at": 1, "model": "m", "status": "failed", "output": []}
    return Raw(200, body | {"error": {"code": code, "message": "This request was stopped."}})


FLAGGED = error(403, "Your input was flagged", code=403, metadata={"reasons": ["x"], "flagged_input": "quota..."})


TPM = "Request too large for gpt-6-luna in organization o on tokens per min (TPM): Limit 30000, Requested 45000."
PLAN = "You exceeded your current quota, please check your plan and billing details."
SHAPES = [
    (GPT, error(403, "Blocked.", code="misalignment_policy_violation"), "refused"),
    (GPT, error(400, "Blocked.", code="cyber_policy"), "refused"),
    (GPT, error(400, "Blocked.", code="bio_policy"), "refused"),
    (GPT, error(400, "Invalid prompt.", code="invalid_prompt"), "refused"),
    (GPT, failed("invalid_prompt"), "refused"),
    (GPT, failed("bio_policy"), "refused"),
    (GPT, failed("server_error"), "retry"),
    (GPT, failed("rate_limit_exceeded"), "slow_down"),
    (GPT, error(429, TPM, code="rate_limit_exceeded", type="tokens"), "shorten"),
    (GPT, error(429, TPM.replace("30000", "6000"), code="rate_limit_exceeded"), "change_settings"),
    (GPT, error(429, "Rate limit reached (TPM): Limit 30000, Used 29000", code="rate_limit_exceeded"), "slow_down"),
    (GPT, error(429, PLAN, code="insufficient_quota"), "stop_model"),
    (GPT, error(400, "Your input exceeds the context window.", code="context_length_exceeded"), "shorten"),
    (GPT, error(403, "Country not supported", code="unsupported_country_region_territory"), "stop_model"),
    (MODEL, FLAGGED, "refused"),
    (MODEL, error(400, "The prompt triggered Azure's content management policy.", code="content_filter"), "refused"),
    (MODEL, chat("{}", finish=""), "stop"),
    (MODEL, chat("{}", finish=None), "stop"),
    (MODEL, chat("", finish="content_filter"), "refused"),
    (MODEL, error(400, "max_tokens is too large: 8192. This model supports at most 4096."), "change_settings"),
    (MODEL, error(400, "This model's maximum context length is 4096 tokens. You requested 9000."), "change_settings"),
    (MODEL, error(400, "This model's maximum context length is 32768 tokens. You requested 40000."), "shorten"),
    (MODEL, error(400, "Unsupported parameter: 'max_completion_tokens'"), "resend"),
    (MODEL, error(400, "Invalid value for the context field"), "give_up"),
    (MODEL, Raw(413, "<html>Request Entity Too Large</html>"), "shorten"),
    (CLAUDE, anthropic(400, "Output blocked by content filtering policy"), "refused"),
    (CLAUDE, anthropic(400, "Schema is too complex for compilation."), "resend"),
    (CLAUDE, anthropic(400, "The compiled grammar is too large, which would cause performance issues."), "resend"),
    (CLAUDE, anthropic(400, "prompt is too long: 210000 tokens > 200000 maximum"), "shorten"),
    (
        CLAUDE,
        anthropic(400, "max_tokens: 8192 > 4096, which is the maximum allowed number of output tokens"),
        "change_settings",
    ),
    (CLAUDE, anthropic(400, "Your credit balance is too low to access the API."), "stop_model"),
    (CLAUDE, anthropic(401, "invalid x-api-key", "authentication_error"), "stop_model"),
    (CLAUDE, anthropic(529, "Overloaded", "overloaded_error"), "slow_down"),
    (GEMINI, gemini(429, PLAN, "GenerateRequestsPerMinutePerProjectPerModel"), "slow_down"),
    (GEMINI, gemini(429, PLAN, "GenerateRequestsPerDayPerProjectPerModel-FreeTier"), "stop_model"),
    (GEMINI, gemini(429, "Your prepayment credits are depleted."), "stop_model"),
    (GEMINI, gemini(429, "Resource has been exhausted (e.g. check quota)."), "slow_down"),
    (GEMINI, gemini(400, "API key not valid.", name="INVALID_ARGUMENT"), "stop_model"),
    (GEMINI, Raw(200, {"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}), "refused"),
]


@pytest.mark.parametrize("model", [GPT, MODEL, CLAUDE, GEMINI])
def test_each_shape_has_its_remedy_after_one_request(server, model):
    request = Request((ChatMessage("user", "Hello."),), Actions)
    shapes = [(answer, remedy) for name, answer, remedy in SHAPES if name == model]

    async def outcomes():
        backend, found = ProviderBackend(model, ModelConfig(base_url=server.url), lambda notice: None, ()), []
        at_first = backend.refused
        for answer, _ in shapes:
            server.queue.append(answer)
            backend.refused = at_first
            try:
                found.append((answer, (await backend.send(request)).finish))
            except AttemptError as failure:
                found.append((answer, failure.remedy))
        await backend.close()
        return found

    assert asyncio.run(outcomes()) == shapes
    assert len(server.received) == len(shapes)


def test_a_safety_block_is_a_counted_move_and_the_model_plays_on(one_call, moot):
    one_call(FLAGGED, extra=("--set", "seeds=3", "--concurrency", 1))
    assert [(row["status"], row["refused_moves"]) for row in exported(moot)] == [("complete", n) for n in (1, 0, 0)]


def test_a_schema_that_is_too_complex_is_done_without(one_call, server):
    one_call(anthropic(400, "The compiled grammar is too large."), model=CLAUDE, config=f'base_url = "{server.url}"')
    assert ["output_config" in each.body for each in server.received] == [True, False]


def test_a_rejected_token_limit_stores_no_label(moot, server):
    server.respond = play_sharing
    moot("run", write_study(), "--set", f"players.all={MODEL}")
    server.respond = lambda received: error(400, "max_tokens is too large: 8192")
    assert "settings.max_tokens" in moot("label", "study.moot", "--model", MODEL, code=2).err
    assert [record["labelled_episodes"] for record in moot("label", "study.moot", "--json").records] == [0]


def test_a_long_run_of_spaces_does_not_hang_the_parser():
    with pytest.raises(Unusable):
        parse(" " * 2_000_000 + "x{}", Actions)
