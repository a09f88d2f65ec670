"""A real `moot collect` or `moot view`, and batches to send to the first."""

import json
import re
import subprocess
import sys
import urllib.error
import urllib.request
from contextlib import contextmanager


@contextmanager
def serving(*words):
    """The process of a command that serves, and its address."""
    command = [sys.executable, "-m", "moot", *map(str, words)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, re.search(r"http://[\d.:]+", process.stdout.readline())[0]
        finally:
            process.kill()


def attributes(fields):
    return [{"key": key, "value": {"stringValue": value}} for key, value in fields.items()]


def span(trace, number, fields, parent=0):
    ids = {"traceId": f"{trace:032x}", "spanId": f"{number:016x}", "parentSpanId": f"{parent:016x}" if parent else ""}
    times = {"startTimeUnixNano": str(10**18 + number * 10), "endTimeUnixNano": str(10**18 + number * 10 + 5)}
    return ids | times | {"name": "work", "attributes": attributes(fields)}


def reply_fields(agent, text):
    said = json.dumps([{"role": "assistant", "parts": [{"type": "text", "content": text}]}])
    return {"gen_ai.operation.name": "chat", "gen_ai.agent.name": agent, "gen_ai.output.messages": said}


def batch(*spans):
    return {"resourceSpans": [{"scopeSpans": [{"spans": list(spans)}]}]}


def post(address, body, path="/v1/traces", **headers):
    """The status and the body of the answer."""
    headers = {"Content-Type": "application/json"} | {name.replace("_", "-"): v for name, v in headers.items()}
    data = body if isinstance(body, bytes) else json.dumps(body).encode()
    try:
        with urllib.request.urlopen(urllib.request.Request(address + path, data, headers), timeout=60) as answer:
            return answer.status, answer.read()
    except urllib.error.HTTPError as error:
        with error:
            return error.code, error.read()
