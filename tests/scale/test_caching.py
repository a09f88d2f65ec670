"""Prompts are laid out for providers' caches, caching is asked for, and cached tokens are priced."""

import json
from collections import Counter
from pathlib import Path

import jinja2
import pytest
from jinja2.sandbox import ImmutableSandboxedEnvironment
from support.server import Raw, chat, error
from support.studies import MODEL, SMALL_SHARING, write_study

from moot import games
from moot.engine import Episode, LiveGame, Templates
from moot.engine.prompts import quote
from moot.errors import InputError
from moot.games.sharing import GAME
from moot.models import ModelConfig
from moot.models.prices import Price
from moot.study.archive import Archive

CLAUDE, GPT = "anthropic:claude-haiku-4-5", "openai:gpt-6-luna"


@pytest.fixture
def play(moot, server):
    """One seat of one episode is the model's, so the server sees that seat's three turns in order."""

    def run(model, config="", settings=""):
        tables = f'[agents.a]\nuse = "{model}"\n{settings}\n[models."{model}"]\nbase_url = "{server.url}"\n{config}'
        return moot("run", write_study(SMALL_SHARING + tables), "--set", "seeds=1", "--set", "players.agent_1=a")

    return run


def stored_calls():
    with Archive(Path("study.moot")) as archive:
        return archive.calls(archive.members()[0][1])


@pytest.mark.parametrize(
    ("model", "messages", "mark"), [(CLAUDE, "messages", "cache_control"), (GPT, "input", "prompt_cache_breakpoint")]
)
def test_each_turn_marks_the_prefix_that_the_last_one_cached(play, server, model, messages, mark):
    play(model)
    cached_before = None
    for received, stored in zip(server.received, stored_calls(), strict=True):
        blocks = received.body[messages][-1]["content"]
        texts = [block["text"] for block in blocks]
        prefixes = [texts[: place + 1] for place, block in enumerate(blocks) if mark in block]
        assert "".join(texts) == stored.messages[1]["content"]
        assert prefixes[-1] == texts[:-1]
        assert cached_before is None or cached_before in prefixes
        cached_before = prefixes[-1]
        assert mark in json.dumps(received.body.get("system") or received.body["input"][0])
        assert json.dumps(received.body).count(mark) <= 4
    # Left to itself, OpenAI would also write the whole prompt to the cache, at a premium.
    assert model != GPT or server.received[0].body["prompt_cache_options"]["mode"] == "explicit"


@pytest.mark.parametrize("model", [MODEL, "openai-chat:gpt-6-luna"])
def test_a_compatible_server_gets_plain_text_and_the_same_schema_each_time(play, server, model):
    play(model)
    for received in server.received:
        assert all(isinstance(message["content"], str) for message in received.body["messages"])
        assert "cache" not in json.dumps(received.body)
        assert received.body["response_format"] == server.received[0].body["response_format"]


def test_a_server_that_refuses_cache_points_gets_none(play, server):
    refusal = error(400, "Unknown parameter: 'prompt_cache_options'")
    server.respond = lambda received: refusal if "prompt_cache" in json.dumps(received.body) else "{}"
    assert "does not take caching" in play(GPT).err
    assert len(server.received) == 1 + 3


@pytest.mark.parametrize(("write_price", "per_written"), [("", 1.25 * 2), ("cache_write_price = 4", 4)])
def test_anthropics_cached_and_written_tokens_are_counted_and_priced(play, server, write_price, per_written):
    usage = {
        "input_tokens": 100,
        "cache_read_input_tokens": 700,
        "cache_creation_input_tokens": 200,
        "output_tokens": 9,
    }
    body = {"id": "1", "type": "message", "role": "assistant", "model": "m", "stop_reason": "end_turn", "usage": usage}
    server.respond = lambda received: Raw(200, body | {"content": [{"type": "text", "text": "{}"}]})
    result = play(CLAUDE, f"input_price = 2\noutput_price = 10\ncached_input_price = 0.2\n{write_price}")
    assert "3,000 tokens in (2,100 cached)" in result.out
    assert stored_calls()[0].reply.cost == pytest.approx((100 * 2 + 700 * 0.2 + 200 * per_written + 9 * 10) / 1e6)


def test_openais_cached_tokens_cost_the_full_price_unless_the_study_gives_another(play, server):
    reply = chat("{}")
    reply.body["usage"]["prompt_tokens_details"] = {"cached_tokens": 60}
    server.respond = lambda received: reply
    assert "(180 cached)" in play(MODEL, "input_price = 2\noutput_price = 8").out
    assert stored_calls()[0].reply.cost == pytest.approx((100 * 2 + 10 * 8) / 1e6)


@pytest.mark.parametrize("model", [CLAUDE, GPT])
def test_listed_prices_make_reading_the_cache_cheap_and_the_worst_case_the_dearest(model):
    price = Price(model, ModelConfig())
    assert price.of(1000, 10, cached=900) < price.of(1000, 10) < price.of(1000, 10, written=900)
    assert price.of(1000, 10, written=900) <= price.uncached(1000, 10)


def test_thinking_does_not_lift_the_limit_that_was_reserved(play, server):
    play(CLAUDE, settings="settings = { thinking = true, max_tokens = 20000 }")
    assert server.received[0].body["max_tokens"] == 20000


def test_history_told_once_is_the_history_told_afresh_and_only_grows():
    kept, episode, histories = Templates(GAME), Episode(GAME.of(agents=3, rounds=3, pieces=9), 0), {}
    while episode.turns:
        (turn,) = episode.turns
        history = kept.prompt(turn).history
        assert history.startswith(histories.get(turn.seat, ""))
        histories[turn.seat] = history
        if episode.step == 8:
            assert history == Templates(GAME).prompt(turn).history
        episode.advance([episode.reference_move(turn).model_copy(update={"note": f"step {episode.step}"})])


@pytest.mark.parametrize(
    "source",
    [
        "{{ view.__class__.__name__ }}",
        "{{ view.pieces.clear() }}",
        "{{ view | once(range) }}",
        "{{ '{0.__class__}'.format(view) }}",
        "{{ [view] | join('', '__dict__') }}{{ [view] | join('', '__class__') }}",
    ],
)
def test_the_sandbox_refuses_as_firmly_the_second_time(source):
    templates, (turn,) = Templates(GAME, {"turn": source}), Episode(GAME.of(), 0).turns
    for _ in range(2):
        with pytest.raises(InputError, match="cannot be filled in"):
            templates.prompt(turn)


def test_each_seat_keeps_one_cache_key_of_its_own_at_openai(moot, server):
    moot("run", write_study(), "--set", f"players.all={GPT}")
    assert list(Counter(each.body["prompt_cache_key"] for each in server.received).values()) == [3] * 6


@pytest.mark.parametrize("method", ["trace-back", "all-at-once", "binary-search", "step-by-step"])
def test_a_judge_writes_the_log_to_the_cache_only_where_it_reads_it_again(moot, server, method):
    Path("log.json").write_text(
        json.dumps([{"role": "user", "content": "Add."}, {"role": "assistant", "content": "5"}])
    )
    moot("blame", "log.json", "--method", method, "--model", GPT, code=1)
    assert ("cache_breakpoint" in json.dumps(server.received[0].body["input"][1])) is (method == "step-by-step")


@pytest.mark.parametrize("game", sorted(games.names()))
def test_prompts_are_those_of_jinjas_own_sandbox(game):
    rules = games.find(game)
    if issubclass(rules, LiveGame):
        pytest.skip("needs a machine")
    episode = Episode(rules.of(**rules.small), 0)
    templates = Templates(episode.game)
    options = {"undefined": jinja2.StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    plain = ImmutableSandboxedEnvironment(loader=jinja2.DictLoader(templates.sources), **options)
    plain.filters.update(quote=quote, once=lambda event, macro, *arguments: macro(event, *arguments))

    def compare(_, turn):
        names = [name for name in ("rules", "history", turn.prompt) if name in templates.sources]
        parts = (plain.get_template(name).render(view=turn.view()).strip() for name in names)
        assert str(templates.prompt(turn)) == "\n\n".join(filter(None, parts))
        return episode.reference_move(turn)

    episode.finish(compare)


@pytest.mark.parametrize(
    "source", ["{{ view.round }}", "{{ view['round'] }}", "{{ view.past | length }}", "{% include 'turn' %}"]
)
def test_rules_that_a_study_makes_change_are_rendered_afresh(source):
    templates, episode, seen = (
        Templates(GAME, {"rules": source}),
        Episode(GAME.of(agents=2, rounds=3, pieces=8), 0),
        set(),
    )
    episode.finish(lambda _, turn: seen.add(templates.prompt(turn).rules) or turn.passing)
    assert len(seen) >= 3
