"""Each rule finds its pattern, and lets the nearest innocent runs go."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.runs import calls, run, says

from moot.blame.evidence import Evidence
from moot.blame.patterns import PATTERNS, find_patterns
from moot.readers import log_files, read

SHARED = Path(__file__).parents[3] / "shared"
POEM = "The river runs below the mill, and every wheel that it has turned is standing still tonight at last."
ERROR = calls("clerk", "get_price", "Error: no such item", item="widget")
PRICE = calls("clerk", "get_price", "12.75 each, 4.20 shipping, stock 1.480,5 kg, sales 7312000", item="widget")
RED, GREEN = (calls("coder", "bash", result, command="pytest -q") for result in ("2 failed, 9 passed", "11 passed"))


def edit(agent, old, new, path="app.py", result="ok"):
    return calls(agent, "Edit", result, file_path=path, old_string=old, new_string=new)


def write(agent, content):
    return calls(agent, "write_file", "ok", path="app.py", content=content)


def hits(*turns):
    return [(hit.pattern, hit.agent, hit.step) for hit in find_patterns(Evidence(run(*turns)))]


GUILTY = {
    "same call": ([PRICE] * 3, ("loop", "clerk", 3)),
    "retries": ([calls("clerk", "get_price", "HTTP 429", item=n) for n in range(4)], ("loop", "clerk", 3)),
    "same speech": ([says("poet", POEM)] * 3, ("loop", "poet", 2)),
    "same request": ([says("boss", "Look it up.", "clerk"), says("clerk", "Looking.")] * 3, ("loop", "boss", 3)),
    "addressed": (
        [says("boss", "Please look it up.", "clerk"), says("boss", "About thirty.")],
        ("unanswered_request", "boss", 1),
    ),
    "named": (
        [says("clerk", "Here."), says("boss", "Good. Clerk, could you look it up?"), says("boss", "Thirty, then.")],
        ("unanswered_request", "boss", 2),
    ),
    "empty delegate": ([calls("boss", "ask_clerk", "", to="clerk")], ("unanswered_request", "boss", 1)),
    "answer despite error": ([ERROR, says("clerk", "They cost 30 EUR.")], ("ignored_error", "clerk", 3)),
    "deed despite error": (
        [ERROR, calls("clerk", "send_quote", "sent", eur=30), says("clerk", "The quote is on its way.")],
        ("ignored_error", "clerk", 3),
    ),
    "figure passed on": (
        [PRICE, says("clerk", "They come to 91.37 EUR."), says("boss", "You owe us 91.37 EUR.")],
        ("unsupported_figure", "clerk", 3),
    ),
    "copy": ([says("poet", POEM), says("rival", POEM + " Yes.")], ("same_output", "rival", 2)),
    "edit undone": ([edit("one", "x = 1", "x = 2"), edit("two", "x = 2\ny", "x = 1\ny")], ("undone_edit", "two", 3)),
    "file put back": ([write("one", "a"), write("two", "b"), write("one", "a")], ("undone_edit", "one", 5)),
    "claim": (
        [RED, calls("coder", "git_log", "abc"), says("coder", "All tests pass, with no errors.")],
        ("false_success", "coder", 5),
    ),
}
INNOCENT = {
    "polling": [calls("clerk", "get_status", f"{n} left", job=7) for n in range(5)],
    "paging": [calls("clerk", "get_page", "rows", page=n) for n in range(5)],
    "red while editing": [turn for n in range(4) for turn in (edit("coder", f"v{n}", f"v{n + 1}"), RED)],
    "stock phrase": [says("boss", "Next speaker: clerk")] * 4,
    "answered": [says("boss", "Please look it up.", "clerk"), says("clerk", "Ten each.")],
    "report, not request": [says("boss", "Look it up.", "clerk"), says("clerk", "Ten each.", "boss")],
    "delegate's result": [calls("boss", "ask_clerk", "Ten each.", to="clerk")],
    "handed to a person": [calls("boss", "transfer_to_human_agents", "ok", to="human_agents")],
    "handoff by another name": [calls("boss", "transfer_to_sales", "ok", to="sales"), says("Shop", "Ten each.")],
    "error admitted": [ERROR, says("clerk", "Sorry, I couldn\u2019t find that item.")],
    "error admitted in Chinese": [ERROR, says("clerk", "抱歉我找不到这个商品")],
    "error retried": [ERROR, PRICE, says("clerk", "They cost 12.75 each.")],
    "error worked round": [ERROR, calls("clerk", "search", "10 each"), says("clerk", "They cost 30 EUR.")],
    "sum": [PRICE, says("clerk", "One with shipping comes to 16.95 EUR.")],
    "product": [PRICE, says("clerk", "3 of them come to 38.25 EUR.")],
    "rounded, in millions": [PRICE, says("clerk", "Sales were 7.31 million.")],
    "respelled": [PRICE, says("clerk", "We hold 1,480.5 kg of them.")],
    "working shown": [PRICE, says("clerk", "The root of the price = 3.5707 or so.")],
    "no tools": [says("sage", "The battle was fought in 1066.")],
    "relayed": [says("boss", "A poem, please.", "poet"), says("poet", POEM), says("boss", POEM)],
    "own edit undone": [edit("one", "a", "b"), edit("one", "b", "a")],
    "another file": [edit("one", "a", "b"), edit("two", "b", "a", path="lib.py")],
    "undoing failed": [edit("one", "a", "b"), edit("two", "b", "a", result="Error: locked")],
    "green again": [RED, GREEN, says("coder", "All tests pass.")],
    "red admitted": [RED, says("coder", "Nine tests pass, but two fail.")],
    "hoped for": [RED, calls("coder", "git_log", "abc"), says("coder", "I will merge once the tests pass.")],
}


@pytest.mark.parametrize(("turns", "hit"), GUILTY.values(), ids=GUILTY)
def test_a_pattern_is_found_at_its_step(turns, hit):
    assert hits(*turns) == [hit]


@pytest.mark.parametrize("turns", INNOCENT.values(), ids=INNOCENT)
def test_an_innocent_run_raises_no_alarm(turns):
    assert hits(*turns) == []


def test_every_rule_has_a_guilty_run():
    assert {hit[0] for _, hit in GUILTY.values()} == set(PATTERNS)


def test_no_piece_of_a_key_is_quoted():
    key = "sk-" + "a1B2" * 10
    error = calls("clerk", "get_price", f"Error: {'word ' * 12}{key} was refused")
    (hit,) = find_patterns(Evidence(run(error, says("clerk", f"With {'word ' * 28}{key} it is 30."))))
    assert "[masked]" in hit.quote and "[masked]" in hit.evidence and "a1B2" not in hit.quote + hit.evidence


@given(st.lists(st.sampled_from([turn for turns, _ in GUILTY.values() for turn in turns]), max_size=25))
def test_a_quote_stands_in_its_step(turns):
    trace = run(*turns)
    for hit in find_patterns(Evidence(trace)):
        step = trace.steps[hit.step]
        assert hit.agent == step.agent and hit.quote in " ".join(step.text.split())


@pytest.mark.skipif(not SHARED.is_dir(), reason="needs the public logs")
def test_real_runs_that_passed_raise_no_alarm():
    traces = [trace for file in log_files([SHARED / "tau-retail/passing"]) for trace in read(file)]
    assert traces and not [hit for trace in traces for hit in find_patterns(Evidence(trace))]
