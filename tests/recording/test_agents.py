import json

import pytest

from moot.recording.agents import AgentNames
from moot.recording.exchange import CallReader, Exchange

RULES = "Follow the house rules, answer in plain words, keep to the facts at hand and never guess a figure."


def call(system, *tools):
    body = {"messages": [{"role": "system", "content": system}], "tools": [{"function": {"name": t}} for t in tools]}
    return CallReader().read(Exchange(0, "", "POST", "/chat/completions", json.dumps(body).encode()))


@pytest.mark.parametrize(
    ("prompts", "names"),
    [
        ([["You are worker1."], ["You are worker2."]], ["worker1", "worker2"]),
        ([[f"You are Agent 1. {RULES}"], [f"You are Agent 2. {RULES}"]], ["Agent 1", "Agent 2"]),
        ([["You are an employee. You are the billing agent."], ["You are an employee. You are the tax agent."]],
         ["billing", "tax"]),
        ([["You are a clerk. Look up.", "find"], ["You are a clerk. Pay out.", "pay"]], ["clerk", "clerk_2"]),
        ([["You are a clerk. Notes: none.", "find"], ["You are a clerk. Notes: tea.", "find", "pay"]], ["clerk"] * 2),
        ([["You are the planner. It is 09:30."], ["You are the planner. It is 09:31."]], ["planner"] * 2),
        ([["You are Ada. You are the only agent that pays."]], ["Ada"]),
        ([["Plan the trip."], ["Check the plan for mistakes."]], ["assistant", "assistant_2"]),
    ],
)  # fmt: skip
def test_agents_are_told_apart_by_their_prompts_and_tools(prompts, names):
    known = AgentNames({})
    assert [known.of(call(*each)) for each in prompts * 2] == names * 2
