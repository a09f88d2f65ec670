"""One run, as eight frameworks traced and saved it. scripts/log_fixtures/traced writes the files."""

import pytest
from support.logs import only
from support.shop import PRICING, TRACED, WORK, assert_is_the_whole_run, work

FRAMEWORKS = "agent-framework agents-sdk autogen crewai google-adk langgraph pydantic-ai strands"


@pytest.mark.parametrize("name", FRAMEWORKS.split())
def test_every_frameworks_spans_give_the_same_agents_calls_and_results(name):
    assert_is_the_whole_run(only(TRACED / f"{name}.spans.jsonl.gz"))


@pytest.mark.parametrize(
    ("name", "agent"),
    [("agent-framework", "pricing"), ("google-adk", "pricing"), ("pydantic-ai", "assistant"), ("strands", "assistant")],
)
def test_an_agents_own_messages_give_them_too(name, agent):
    trace = only(TRACED / f"{name}.messages.jsonl.gz")
    assert work(trace) == [(agent, *row[1:]) for row in PRICING]
    assert trace.steps[-1].text == "They are 10 EUR each."


def test_a_crews_output_marks_no_failure():
    failed, *others = work(only(TRACED / "crewai.messages.jsonl.gz"))
    assert (failed[3], others) == ("Error executing tool: no such item: widgets", PRICING[1:])


def test_a_stream_of_updates_and_values_tells_each_message_once():
    trace = only(TRACED / "langgraph.stream.jsonl.gz")
    assert (work(trace), len(trace.steps)) == (WORK[:1], 4)
