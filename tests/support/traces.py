"""Traces in a few words. Each step is a tuple of agent, kind, text and perhaps tool."""

from moot.trace import Step, Trace


def trace_of(*steps):
    built = tuple(
        Step(index, agent, kind, text, tool=tool[0] if tool else None)
        for index, (agent, kind, text, *tool) in enumerate(steps)
    )
    return Trace("test", built, "test", next((step.text for step in built if step.kind == "user"), ""))


def user(text):
    return "user", "user", text


def say(agent, text):
    return agent, "message", text


def call(agent, tool, arguments=""):
    return agent, "tool_call", f"{tool}({arguments})", tool


def result(tool, text):
    return tool, "tool_result", text, tool
