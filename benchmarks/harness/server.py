"""An OpenAI-compatible server in a process of its own, which answers from a script after a set delay."""

import asyncio
import json
import multiprocessing
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from aiohttp import web
from pydantic_core import from_json


@contextmanager
def serving(script: Path | None, latency: float = 0) -> Iterator[str]:
    """Its base URL. With no script, every seat passes."""
    with socket.create_server(("127.0.0.1", 0), backlog=4096) as listener:
        process = multiprocessing.get_context("spawn").Process(target=_serve, args=(listener, script, latency))
        process.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
        finally:
            process.kill()
            process.join()


def take_arrivals(url: str) -> list[float]:
    """When each call came in, since this was last asked."""
    with build_opener(ProxyHandler({})).open(f"{url}/arrivals", timeout=60) as answer:
        return json.load(answer)


def _serve(listener: socket.socket, script: Path | None, latency: float) -> None:
    replies = json.loads(script.read_text())["replies"] if script else None
    arrivals: list[float] = []

    async def complete(request: web.Request) -> web.Response:
        arrivals.append(arrived := time.monotonic())
        body = await request.read()
        # A prompt that is not in the script fails, so every client is known to make the same calls.
        text = replies[from_json(body)["messages"][1]["content"]] if replies else "{}"
        read, written = len(body) // 3, len(text) // 3
        await asyncio.sleep(arrived + latency - time.monotonic())
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": text}}
        usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
        return web.json_response(
            {
                "id": "1",
                "object": "chat.completion",
                "created": 1,
                "model": "bench",
                "choices": [choice],
                "usage": usage,
            }
        )

    async def report(request: web.Request) -> web.Response:
        answer = web.json_response(arrivals)
        arrivals.clear()
        return answer

    app = web.Application()
    app.add_routes([web.post("/v1/chat/completions", complete), web.get("/v1/arrivals", report)])
    web.run_app(app, sock=listener, backlog=4096, print=None, access_log=None, handler_cancellation=True)
