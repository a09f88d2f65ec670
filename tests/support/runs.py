"""Small logs of a shop's team, for the tests of patterns and comparisons."""

import json
from pathlib import Path

from moot.trace import Step, Trace


def says(agent, text, to=None):
    return [{"agent": agent, "kind": "message", "text": text, "to": to}]


def calls(agent, tool, result, to=None, **arguments):
    call = {"agent": agent, "kind": "tool_call", "text": f"{tool}({json.dumps(arguments)})", "tool": tool, "to": to}
    return [call, {"agent": tool, "kind": "tool_result", "text": result, "tool": tool}]


def run(*turns, task="What do three widgets cost?"):
    steps = [{"agent": "user", "kind": "user", "text": task}, *(step for turn in turns for step in turn)]
    return Trace("run", tuple(Step(at, **step) for at, step in enumerate(steps)), "test", task)


def write_runs(folder, count, *, first=0, broken=False, result="Error: no such item", **fields):
    """In a broken run, the clerk answers in spite of its tool's error."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    call = {"id": "1", "type": "function", "function": {"name": "get_price", "arguments": '{"item": "widget"}'}}
    for number in range(first, first + count):
        messages = [
            {"role": "user", "content": "What do three widgets cost?"},
            *({"role": "assistant", "name": "manager", "content": text} for text in ("Right.", "So.", "Go.", "Now.")),
            {"role": "assistant", "name": "clerk", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "1", "content": result if broken else "10 EUR each"},
            {"role": "assistant", "name": "clerk", "content": "Three widgets cost 30 EUR."},
        ]
        Path(folder, f"{number}.json").write_text(json.dumps({"messages": messages, **fields}))
