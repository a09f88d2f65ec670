"""A play must give each request its own reply, though ids, counters and order differ from the recording's."""

import json
import time

import pytest
from support.server import Raw, chat, error

import moot as api
from moot.recording.varying import NewValues


def replayed():
    return api.replay("app.moot", trust=True)[0]


@pytest.mark.parametrize(
    ("then", "now", "reply", "updated"),
    [
        ("Opened ticket 7.", "Opened ticket 12.", '{"ticket_id": 7, "items": 7}', '{"ticket_id": 12, "items": 7}'),
        ("Opened T-17 at 09:30", "Opened T-18 at 09:31", "Close T-17, not T-170.", "Close T-18, not T-170."),
        ('{"id": 4821}', '{"id": 977}', r'{"text": "See\n4821, 4821.5"}', r'{"text": "See\n977, 4821.5"}'),
        ("In /tmp/tmpab_cdxyz/a", "In /tmp/tmp3k9qwe12/a", "cat /tmp/tmpab_cdxyz/a", "cat /tmp/tmp3k9qwe12/a"),
        ("Hold beef\nOK", "A new line\nHold 3fa2\nOK", "Free beef", "Free 3fa2"),
        ("Due Mar 3, 2026", "Due Mar 4, 2026", "By Mar 3, 2026", "By Mar 4, 2026"),
        ("Lookup 2 done", "Lookup 3 done", '{"quantity": 2}', '{"quantity": 2}'),
        ("Be brief.", "Be thorough.", '{"brief": "x"}', '{"brief": "x"}'),
        ("Total 250\nRun 250", "Total 250\nRun 251", "Pay 250", "Pay 250"),
    ],
)
def test_a_reply_that_quotes_an_id_or_a_counter_gets_the_new_one(then, now, reply, updated):
    values = NewValues()
    values.learn(then, now)
    assert values.put_in(reply) == updated


def test_results_of_several_calls_keep_their_own_ids(recorded, server):
    calls = [{"id": name, "function": {"name": "hold", "arguments": json.dumps({"item": name})}} for name in "ab"]
    server.queue += [chat(None, tool_calls=calls), "aaa111"]
    run = recorded("""
ids = {"a": "fff333", "b": "ccc444"} if PLAY else {"a": "aaa111", "b": "bbb222"}
messages = [{"role": "user", "content": "Hold both, and name the first hold."}]
messages.append(send(messages))
messages += [{"role": "tool", "tool_call_id": name, "content": ids[name]} for name in ("ba" if PLAY else "ab")]
assert send(messages)["content"] == ids["a"]
""")
    assert run.passed and replayed().as_recorded


@pytest.mark.parametrize("orders", [("A-5541", "A-5542"), ("tea", "rice")])
def test_workers_with_one_prompt_get_their_own_replies_in_any_order(recorded, server, orders):
    server.queue += ["first", "second"]
    run = recorded(f"""
for order, reply in list(zip({orders}, ("first", "second")))[:: -1 if PLAY else 1]:
    assert ask("Work.", order + (" is in the big red shed" if PLAY else " lies here")) == reply
""")
    assert run.passed and replayed().as_recorded


def test_what_follows_a_mend_is_live_though_another_worker_was_asked_the_like(recorded, server):
    server.queue += ["Look it up.", "Recorded for the first.", "Stop."]
    run = recorded("""
def work(order):
    said = ask("Work.", order)
    return said == "Stop." or ask("Work.", order, said, "It is in stock, and can be sent today by the usual post.")
done = {order: work(order) for order in ("A-5541", "A-5542")[:: -1 if PLAY else 1]}
assert done == {"A-5541": "Recorded for the first.", "A-5542": "Live."}
""")
    server.respond = lambda received: "Live."
    step = run.trace.steps[-1].index
    assert api.fork_recording("app.moot", run.episode, step, {"content": "Look it up."}, trust=True)["passed"]


def test_a_reply_that_came_after_the_program_gave_up_is_no_step(recorded, server):
    def respond(received):
        if received is not server.received[0]:
            return "Seen."
        while len(server.received) < 2:
            time.sleep(0.01)
        time.sleep(0.1)
        return "Too late."

    server.respond = respond
    run = recorded("""
import socket
socket.setdefaulttimeout(None if PLAY else 0.5)
try:
    said = ask("Work.", "Go.")
except TimeoutError:
    socket.setdefaulttimeout(None)
else:
    raise SystemExit(said != "Seen.")
assert ask("Work.", "Go.") == "Seen."
""")
    assert run.passed and "Too late." not in [step.text for step in run.trace.steps]
    assert replayed().as_recorded


@pytest.mark.filterwarnings("ignore:.*got no reply")
def test_a_mend_after_a_retry_reaches_a_conversation_that_the_provider_keeps(recorded, server):
    server.queue += [error(429, "Slow down"), "Bad plan.", "Done."]
    run = recorded("""
while "error" in (first := post("/responses", instructions="You are the planner.", input="Plan.")):
    pass
post("/responses", previous_response_id=first["id"], input="Go on.")
""")
    assert replayed().as_recorded and len(server.received) == 3
    step = next(step.index for step in run.trace.steps if step.text == "Bad plan.")
    assert api.fork_recording("app.moot", run.episode, step, {"content": "Good plan."}, trust=True)["calls"] == 1
    assert "Good plan." in json.dumps(server.received[-1].body["input"])
    assert "previous_response_id" not in server.received[-1].body


def test_another_image_is_more_than_another_id(recorded, server):
    server.queue += ["A cat."]
    recorded("""
image = {"type": "image_url", "image_url": {"url": "data:image/png;base64," + ("AAAA" if PLAY else "BBBB")}}
send([{"role": "user", "content": [image]}])
""")
    (replay,) = api.replay("app.moot", trust=True, strict=True)
    assert [each.kind for each in replay.divergences] == ["changed"] and not replay.as_recorded


def test_a_worker_that_is_live_before_the_step_takes_no_other_workers_reply(recorded, server):
    server.queue += ["Wrong.", "Done."]
    run = recorded("""
def work(item):
    said = ask("Work.", item)
    return ask("Work.", item, said, "It is in stock.") if said == "Look it up." else said
done = {item: work(item) for item in ("tea", "rice")[:: -1 if PLAY else 1]}
assert done == {"tea": "Right.", "rice": "Live."}
""")
    server.queue += ["Look it up.", "Live."]
    step = next(step.index for step in run.trace.steps if step.text == "Wrong.")
    assert api.fork_recording("app.moot", run.episode, step, {"content": "Right."}, trust=True)["passed"]


def test_a_search_that_follows_a_mend_gets_no_other_texts_embedding(recorded, server):
    server.respond = lambda got: Raw(200, {"of": got.body["input"]}) if "input" in got.body else "tea"
    run = recorded("""
def embed(text):
    return post("/embeddings", model="text-embedding-3-small", encoding_format="float", input=text)["of"]
if not PLAY:
    embed("catalogue")  # Later runs find the index on disk.
assert embed(ask("Plan.", "What is wanted?")) == "rice"
""")
    assert api.fork_recording("app.moot", run.episode, 2, {"content": "rice"}, trust=True)["passed"]
