"""Writes small logs, and boils traces down to what tests compare."""

import json
from pathlib import Path

from moot.readers import read

FIXTURES = Path(__file__).parents[1] / "readers" / "fixtures"


def write(name, content):
    """Text as it is, a list as JSON Lines where the name says so, and anything else as JSON."""
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    if not isinstance(content, str):
        records = content if path.suffix == ".jsonl" else [content]
        content = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    path.write_bytes(content.encode())
    return path


def load(name):
    text = (FIXTURES / name).read_text(encoding="utf-8")
    return [json.loads(line) for line in text.splitlines()] if name.endswith(".jsonl") else json.loads(text)


def only(path, **options):
    (trace,) = read(path, **options)
    return trace


def trace_of(content, name="log.json", **options):
    return only(write(name, content), **options)


def said(trace):
    return [(step.agent, step.text) for step in trace.steps]


def warns(trace, words):
    return any(words in warning for warning in trace.warnings)


def user(content, **more):
    return {"role": "user", "content": content, **more}


def assistant(content, **more):
    return {"role": "assistant", "content": content, **more}


def call(call_id, name, **arguments):
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
