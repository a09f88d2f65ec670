"""Reads a report as its script would, and makes logs to report on."""

import gzip
import json
import re
from base64 import b64decode
from html import unescape
from pathlib import Path

HOSTILE = '</script><img src="x.png" onerror="document.title=1"><b>bold</b> \x1b[31mred'
KEY = "sk-" + "a1b2c3d4" * 4


def runs_in(page):
    found = re.findall(r'<script type="application/gzip" id="run-(\w+)">(.*?)</script>', page)
    return {id_: unpacked(b64decode(packed)) for id_, packed in found}


def unpacked(packed):
    return json.loads(gzip.decompress(packed))


def text_at(entries, place):
    base, kept, rest = entries[place]
    return "\n".join([*(text_at(entries, base).split("\n")[:kept] if kept else []), rest])


def words_in(page, section):
    inside = re.search(rf'<section id="{section}".*?</section>', page, re.S)[0]
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", inside)).split())


def write_log(name="run.json", said="The total is 4,512 euros.", length=6):
    """A planner and a clerk, whose fourth message is the one to say."""
    texts = [f"Entry {n} is in the book." for n in range(length)]
    texts[:4] = ["Add up the invoices.", "Clerk, please look them up.", "Error: the ledger could not be opened.", said]
    names = ["customer", *(("clerk", "planner")[n % 2] for n in range(1, length))]
    messages = [
        {"role": "assistant" if n else "user", "name": name, "content": text}
        for n, (name, text) in enumerate(zip(names, texts, strict=True))
    ]
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(json.dumps(messages))
    return name


def write_run(name, agent="clerk", *, tries=1, passed=False):
    """An agent whose call fails, and who says that it worked. Three tries are a loop."""
    messages = [{"role": "user", "name": "customer", "content": f"Refund the order in {Path(name).stem}."}]
    for number in range(tries):
        call = {"id": f"c{number}", "function": {"name": "refund", "arguments": '{"order": 7}'}}
        messages.append({"role": "assistant", "name": agent, "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": f"c{number}", "content": "Error: no such order"})
    messages.append({"role": "assistant", "name": agent, "content": "I have refunded the order: 4,512 euros."})
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(json.dumps({"messages": messages, "passed": passed}))
    return Path(name)


def names_in(rows):
    """Of the runs in a list."""
    return re.findall(r'<td><a href="#run=\w+">(.*?)</a>', rows)
