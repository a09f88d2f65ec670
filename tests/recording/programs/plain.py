"""A desk with no framework, which starts quickly. `clock` puts times and random ids in its prompts and results.

With `parallel`, two processes each serve two orders at once.
"""

import json
import os
import random
import socket
import subprocess
import sys
import time
import uuid
from datetime import datetime
from threading import Thread

import shop


def post(request):
    host, _, path = os.environ["OPENAI_BASE_URL"].removeprefix("http://").partition("/")
    body, key = json.dumps(request), os.environ.get("OPENAI_API_KEY")
    head = f"POST /{path}/chat/completions HTTP/1.0\r\nAuthorization: Bearer {key}\r\nContent-Length: {len(body)}"
    with socket.create_connection(tuple(host.split(":"))) as connection:
        connection.sendall(f"{head}\r\n\r\n{body}".encode())
        answer = connection.makefile("rb").read()
    return json.loads(answer.partition(b"\r\n\r\n")[2])["choices"][0]["message"]


def stamp():
    return f"\nIt is {datetime.now().isoformat()}. Request {uuid.uuid4()}." * ("clock" in sys.argv)


def run(system, task, *tools):
    messages = [{"role": "system", "content": system + stamp()}, {"role": "user", "content": task}]
    offered = [{"type": "function", "function": {"name": tool.__name__}} for tool in tools]
    while True:
        time.sleep(random.random() * 0.02 * ("worker" in sys.argv))
        messages.append(reply := post({"model": "gpt-4o", "messages": messages, "tools": offered}))
        if not reply.get("tool_calls"):
            return reply["content"]
        for call in reply["tool_calls"]:
            (tool,) = (tool for tool in tools if tool.__name__ == call["function"]["name"])
            result = tool(**json.loads(call["function"]["arguments"]))
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": result + stamp()})


def ask_orders(brief):
    return run(shop.ORDERS, brief, shop.lookup_order)


def ask_refunds(brief):
    return run(shop.REFUNDS, brief, shop.issue_refund)


def serve(order):
    print(run(shop.DESK, shop.TASK.replace("A-5541", order), ask_orders, ask_refunds))


if "parallel" in sys.argv:
    workers = [
        subprocess.Popen([sys.executable, __file__, "worker", *orders])
        for orders in (["A-5541", "A-7002"], ["A-7003", "A-7004"])
    ]
    sys.exit(max(worker.wait() for worker in workers))
elif "worker" in sys.argv:
    for order in sys.argv[2:]:
        Thread(target=serve, args=(order,)).start()
else:
    serve(f"A-{5541 + int(os.environ.get('MOOT_RUN', 0))}")
