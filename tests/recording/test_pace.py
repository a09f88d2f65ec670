"""A program may act on which call ends first, or on one that is late. Its plays must meet the same."""

import asyncio
import time
from pathlib import Path

import pytest

import moot as api
from moot.recording.exchange import Exchange
from moot.recording.pace import Pace


def until(condition):
    deadline = time.monotonic() + 20
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)


def order_of_answers(spans, asked):
    pace = Pace(Exchange(n, "", "POST", "/", began=began, ended=ended) for n, (began, ended) in enumerate(spans))

    async def ask(number):
        await pace.wait(number)
        return number

    async def ask_all():
        return [await each for each in asyncio.as_completed([asyncio.create_task(ask(number)) for number in asked])]

    return asyncio.run(ask_all())


@pytest.mark.parametrize(
    ("spans", "answered"),
    [
        ([(1, 8), (2, 9), (3, 7)], [2, 0, 1]),
        ([(5, 6), (3, 4), (1, 2)], [0, 1, 2]),
        ([(0, 0), (0, 0), (0, 0)], [0, 1, 2]),
    ],
    ids=["at once", "one by one", "an older store"],
)
def test_only_calls_that_overlapped_wait_for_each_other(spans, answered):
    assert order_of_answers(spans, [0, 1, 2]) == answered


@pytest.mark.real
def test_a_call_that_is_no_longer_made_holds_no_other_for_good():
    assert sorted(order_of_answers([(1, 1.1), (1, 1.2), (1, 1.3)], [1, 2])) == [1, 2]


@pytest.mark.real
def test_results_that_are_joined_as_they_come_in_keep_their_order(recorded, server):
    def respond(received):
        if (item := received.body["messages"][-1]["content"]) in ("a", "b", "c"):
            until(lambda: len(server.received) >= 3 and Path("done").read_text() == "cab".partition(item)[0])
            time.sleep(0.05)
        return item

    server.respond = respond
    run = recorded("""
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
Path("done").write_text(done := "")
with ThreadPoolExecutor(3) as pool:
    for each in as_completed([pool.submit(ask, "Draft.", item) for item in "abc"]):
        Path("done").write_text(done := done + each.result())
assert ask("Pick.", done) == done == "cab"
""")
    assert run.passed and api.replay("app.moot", trust=True, strict=True)[0].as_recorded


@pytest.mark.real
@pytest.mark.parametrize("tries", [1, 2])
def test_a_call_that_the_program_gave_up_on_for_good_is_late_again(recorded, server, tries):
    def respond(received):
        if "Hurry." in received.prompt:
            return "Plan B."
        until(lambda: len(server.received) > tries)
        time.sleep(0.1)
        return "Too late."

    server.respond = respond
    with pytest.warns(match="the program no longer waiting"):
        run = recorded(f"""
import contextlib, socket
socket.setdefaulttimeout(0.4)
for _ in range({tries}):
    with contextlib.suppress(TimeoutError):
        raise SystemExit(ask("Work.", "Think."))
socket.setdefaulttimeout(None)
ask("Work.", "Hurry.")
""")
    assert run.passed and "Too late." not in [step.text for step in run.trace.steps]
    assert api.replay("app.moot", trust=True, strict=True)[0].as_recorded


@pytest.mark.real
def test_a_run_that_ran_out_of_time_is_played_with_the_same_limit(recorded, server):
    server.queue += ["Wait."]
    run = recorded("import time\nask('Work.', 'Go.')\ntime.sleep(20)", timeout=2)
    assert run.ending.exit_code is None and api.replay("app.moot", trust=True)[0].as_recorded
