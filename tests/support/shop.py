"""The run of scripts/log_fixtures/traced, as every framework's log of it must read."""

from support.logs import FIXTURES

TRACED = FIXTURES.parent / "traced"
PRICING = [
    ("pricing", "price", {"item": "widgets"}, "failed"),
    ("pricing", "stock", {"item": "widget"}, "7 in stock"),
    ("pricing", "price", {"item": "widget"}, "10 EUR"),
]
WORK = [("desk", "ask_pricing", {"question": "Quote 3 widgets."}, "They are 10 EUR each."), *PRICING]


def work(trace):
    """Each call with its result. Failures are worded in many ways, and parallel results come in any order."""
    results = [result for step in trace.steps if step.kind == "tool_result" for result in step.results or [step]]
    answers = {result.call_id: "failed" if result.error else result.text for result in results}
    assert len(answers) == len(results)
    return [(step.agent, call.name, call.arguments, answers[call.id]) for step in trace.steps for call in step.calls]


def assert_is_the_whole_run(trace):
    assert work(trace) == WORK
    spoken = [(step.agent, step.text) for step in trace.steps if step.kind == "message" and not step.to]
    assert spoken == [("pricing", "They are 10 EUR each."), ("desk", "3 widgets cost 30 EUR.")]
    assert set(trace.agents) == {"system", "user", "desk", "pricing", "ask_pricing", "price", "stock"}
    assert "How much do 3 widgets cost?" in trace.task
    assert (trace.passed, trace.warnings) == (None, ())
