"""A refund desk of three agents. It knows nothing of Moot, and finds its model as the OpenAI SDK does."""

import json
import os
from collections.abc import Callable
from http.client import HTTPConnection, HTTPSConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

TASK = "The kettle in order A-5541 came broken. Please refund it as store credit: my card is closed."


def complete(request: dict[str, Any]) -> Any:
    url = urlsplit(os.environ.get("OPENAI_BASE_URL", "https://api.openai.com/v1"))
    connection = (HTTPSConnection if url.scheme == "https" else HTTPConnection)(url.netloc)
    headers = {"Content-Type": "application/json", "Authorization": f"Bearer {os.environ.get('OPENAI_API_KEY')}"}
    connection.request("POST", f"{url.path}/chat/completions", json.dumps(request), headers)
    return json.load(connection.getresponse())["choices"][0]["message"]


def run_agent(system: str, task: str, *tools: Callable[..., str]) -> str:
    messages = [{"role": "system", "content": system}, {"role": "user", "content": task}]
    by_name = {tool.__name__: tool for tool in tools}
    while True:
        reply = complete({"model": "gpt-5-mini", "messages": messages, "tools": list(map(schema, tools))})
        messages.append(reply)
        if not reply.get("tool_calls"):
            return str(reply["content"])
        for call in reply["tool_calls"]:
            result = by_name[call["function"]["name"]](**json.loads(call["function"]["arguments"]))
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})


def schema(tool: Callable[..., str]) -> dict[str, Any]:
    names = [name for name in tool.__annotations__ if name != "return"]
    parameters = {"type": "object", "properties": {name: {"type": "string"} for name in names}, "required": names}
    return {
        "type": "function",
        "function": {"name": tool.__name__, "description": tool.__doc__, "parameters": parameters},
    }


def lookup_order(order: str) -> str:
    """What was bought, and for how much."""
    return json.dumps({"order": order, "item": "kettle", "total": "357.5 EUR", "paid_by": "card"})


def issue_refund(order: str, amount: str, pay_to: str) -> str:
    """Pay a refund, to `card` or `store_credit`."""
    Path("refund.json").write_text(json.dumps({"order": order, "amount": amount, "pay_to": pay_to}))
    return f"Paid {amount} to {pay_to}."


def ask_refunds(brief: str) -> str:
    """Have the refunds agent pay."""
    return run_agent(
        "You are refunds. Pay what you are asked to, to the card unless told otherwise.", brief, issue_refund
    )


def ask_orders(brief: str) -> str:
    """Have the orders agent look into an order."""
    return run_agent("You are orders. Look the order up, then brief refunds.", brief, lookup_order, ask_refunds)


if __name__ == "__main__":
    Path("refund.json").unlink(missing_ok=True)
    print(run_agent("You are desk. Pass each request on, and answer the customer.", TASK, ask_orders))
