"""Teams of four agents for the mender's benchmark, whose scripted model makes one planted fault.

Run as a script with a case's JSON, it is the program. Each agent acts on the text that it is given, so a mend carries.
"""

import json
import os
import re
import sys
from http.client import HTTPConnection
from pathlib import Path

FAULTS = (
    *("dropped constraint", "wrong argument", "misread result", "miscalculation"),
    *("made up after an error", "stopped early", "wrong tool"),
)
DOMAINS = {
    "travel": {
        "task": "Book room {id} for {count} nights. It must be {option}, since plans may change.",
        "options": ("refundable", "prepaid"),
        "fields": ("nightly_rate", "deposit"),
        "tools": ("get_room", "book_room", "preview_booking"),
    },
    "payroll": {
        "task": "Employee {id} worked {count} hours of overtime. Pay it by {option}: their account is frozen.",
        "options": ("cheque", "transfer"),
        "fields": ("overtime_rate", "base_rate"),
        "tools": ("get_employee", "send_payment", "draft_payment"),
    },
}


def case_of(domain, fault, luck):
    digits = "".join(map(str, luck.sample(range(1, 10), 4)))
    values = {
        "id": f"K-{digits}",
        "count": luck.randint(6, 14),
        "rate": luck.randint(61, 98),
        "other": luck.randint(31, 58),
    }
    return {"domain": domain, "fault": fault, **values}


def reply_to(case, messages):
    """The text and the call of a reply, and whether it is the planted fault."""
    domain, fault = DOMAINS[case["domain"]], case["fault"]
    agent, brief = messages[0]["content"].split()[2].rstrip("."), messages[1]["content"]
    results = [message["content"] for message in messages if message["role"] == "tool"]
    (lookup, commit, draft), (wanted, usual) = domain["tools"], domain["options"]
    id_, numbers = re.search(r"K-\d+|$", brief)[0], re.findall(r"\d+", re.sub(r"K-\d+", "", brief))
    if agent == "coordinator":
        total = re.findall(r"\d+", results[1])[-1] if results[1:] else ""
        terms = "" if fault == "dropped constraint" else f", {wanted}"
        if len(results) == 2 and fault == "stopped early":
            return f"That is arranged for {id_}: {total} EUR, {wanted}.", None, True
        plan = [
            ("ask_researcher", {"brief": f"Find the {domain['fields'][0]} of {id_}."}),
            ("ask_accountant", {"brief": f"What is {numbers[0]} times {_rate_in(results)} EUR?"}),
            ("ask_clerk", {"brief": f"Go ahead with {id_} for {total} EUR{terms}."}),
        ]
        call = next(iter(plan[len(results) :]), None)
        return "" if call else f"That is arranged. {results[-1]}", call, len(results) == 2 and not terms
    if agent == "researcher":
        if not results:
            swapped = fault == "wrong argument"
            return "", (lookup, {"id": id_[:-2] + id_[:-3:-1] if swapped else id_}), swapped
        if "error" in results[-1]:
            return f"The {domain['fields'][0]} is {case['rate'] - 9} EUR.", None, True
        misread = fault == "misread result"
        return f"The {domain['fields'][0]} is {json.loads(results[-1])[domain['fields'][misread]]} EUR.", None, misread
    if agent == "accountant":
        slip = 20 * (fault == "miscalculation")
        return f"That comes to {int(numbers[0]) * int(numbers[1]) + slip} EUR.", None, bool(slip)
    arguments = {"id": id_, "amount": int(numbers[0]), "terms": wanted if wanted in brief.lower() else usual}
    tool = draft if fault == "wrong tool" else commit
    return ("It is done.", None, False) if results else ("", (tool, arguments), tool == draft)


def _rate_in(results):
    return re.findall(r"\d+", re.sub(r"K-\d+", "", results[0]))[0] if results else ""


def run(case):
    domain, lookups = DOMAINS[case["domain"]], []
    lookup, commit, draft = domain["tools"]

    def look_up(id):
        lookups.append(id)
        if case["fault"] == "made up after an error" and len(lookups) == 1:
            return json.dumps({"error": "The service timed out. Try again."})
        rates = (case["rate"] + 7 * (id != case["id"]), case["other"])
        return json.dumps({"id": id, **dict(zip(domain["fields"], rates, strict=True))})

    def carry_out(**order):
        Path("order.json").write_text(json.dumps(order, sort_keys=True))
        return "Confirmed."

    order = f"Takes id, amount and terms ({' or '.join(domain['options'])})."
    staff = {
        "researcher": ("Look up what you are asked for.", {lookup: ("Gives the record for an id.", look_up)}),
        "accountant": ("Do the sum that you are given.", {}),
        "clerk": (
            f"Carry out orders. Terms are {domain['options'][1]} unless you are told otherwise.",
            {commit: (f"Makes it final. {order}", carry_out), draft: (f"Changes nothing. {order}", lambda **_: "OK.")},
        ),
    }
    asks = {
        f"ask_{name}": (f"Gives a brief to the {name}.", lambda brief, name=name: _agent(name, *staff[name], brief))
        for name in staff
    }
    Path("order.json").write_text("nothing")
    task = domain["task"].format(**case, option=domain["options"][0])
    _agent("coordinator", "Get the rate, have it worked out, and have the clerk carry it out.", asks, task)
    right = {"amount": case["count"] * case["rate"], "id": case["id"], "terms": domain["options"][0]}
    expected, done = json.dumps(right), Path("order.json").read_text()
    Path("failure.txt").write_text(f"AssertionError: expected {expected}, got {done}" * (done != expected))


def _agent(name, duty, tools, task):
    messages = [{"role": "system", "content": f"You are {name}. {duty}"}, {"role": "user", "content": task}]
    offered = [{"type": "function", "function": {"name": each, "description": tools[each][0]}} for each in tools]
    host, _, path = os.environ["OFFICE_BASE_URL"].removeprefix("http://").partition("/")
    while len(messages) < 20:
        (connection := HTTPConnection(host)).request(
            "POST",
            f"/{path}/chat/completions",
            json.dumps({"model": "scripted", "messages": messages, "tools": offered}),
        )
        messages.append(reply := json.load(connection.getresponse())["choices"][0]["message"])
        for call in reply.get("tool_calls", ()):
            result = tools[call["function"]["name"]][1](**json.loads(call["function"]["arguments"]))
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
        if not reply.get("tool_calls"):
            break
    return reply["content"]


if __name__ == "__main__":
    run(json.loads(sys.argv[1]))
