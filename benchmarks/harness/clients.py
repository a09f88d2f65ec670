"""Makes a script's calls with one client, and prints the CPU seconds of a call, start-up aside.

Run as: clients.py CLIENT SCRIPT EPISODES STEPS [IN_FLIGHT]. Each client imports its own library, since
Inspect AI runs in another environment.
"""

import asyncio
import json
import os
import sys
import time
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

MAX_TOKENS = 8192


def bare_aiohttp(episodes, schema, in_flight, folder):
    import aiohttp

    url = f"{os.environ['OPENAI_BASE_URL']}/chat/completions"
    shape = {"type": "json_schema", "json_schema": {"name": "Actions", "schema": schema, "strict": True}}

    async def play(session, episode):
        for messages in episode:
            body = {"model": "bench", "messages": messages, "response_format": shape, "max_tokens": MAX_TOKENS}
            async with session.post(url, json=body, raise_for_status=True) as response:
                await response.json()

    async def main():
        async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
            await asyncio.gather(*(play(session, episode) for episode in episodes))

    asyncio.run(main())


def library(episodes, schema, in_flight, folder):
    """Pydantic AI's direct requests, with the model, transport and garbage collector as Moot sets them up."""
    from pydantic_ai import messages as ai
    from pydantic_ai.direct import model_request
    from pydantic_ai.models import ModelRequestParameters
    from pydantic_ai.output import OutputObjectDefinition

    from moot.models import ModelConfig
    from moot.models.connection import connect
    from moot.models.transport import Transport
    from moot.parallel import fewer_collections

    output = OutputObjectDefinition(schema, name="Actions", strict=True)
    parameters = ModelRequestParameters(output_mode="native", output_object=output, prompted_output_template=False)

    async def play(model, episode):
        for system, user in episode:
            asked = [ai.ModelRequest([ai.SystemPromptPart(system["content"]), ai.UserPromptPart(user["content"])])]
            settings = {"max_tokens": MAX_TOKENS}
            await model_request(
                model, asked, model_settings=settings, model_request_parameters=parameters, instrument=False
            )

    async def main():
        async with Transport(600) as http:
            model = connect("openai-chat:bench", ModelConfig(), http)
            await asyncio.gather(*(play(model, episode) for episode in episodes))

    with fewer_collections():
        asyncio.run(main())


def moot(episodes, schema, in_flight, folder):
    """It makes the same prompts for itself, by playing the game."""
    from moot.study.config.file import read_study
    from moot.study.config.grid import make_plan
    from moot.study.run.runner import run_plan
    from moot.study.run.session import Session

    study = Path(sys.argv[2]).with_name("bench.toml")
    plan = make_plan(read_study(str(study), [f"seeds={len(episodes)}"], [], print))
    run_plan(plan, folder / "bench.moot", Session(budget=1000, concurrency=in_flight))


def inspect_episodes(episodes, schema, in_flight, folder):
    """A sample for each episode, whose solver makes its calls in turn."""
    from inspect_ai import Task, eval
    from inspect_ai.dataset import Sample
    from inspect_ai.model import ChatMessageSystem, ChatMessageUser, GenerateConfig, ResponseSchema, get_model
    from inspect_ai.solver import solver
    from inspect_ai.util import JSONSchema

    @solver
    def play():
        async def solve(state, generate):
            for system, user in episodes[state.sample_id - 1]:
                asked = [ChatMessageSystem(content=system["content"]), ChatMessageUser(content=user["content"])]
                state.output = await get_model().generate(asked)
            return state

        return solve

    shape = ResponseSchema(name="Actions", json_schema=JSONSchema(**_inlined(schema, schema["$defs"])), strict=True)
    config = GenerateConfig(response_schema=shape, max_tokens=MAX_TOKENS, max_connections=in_flight)
    task = Task([Sample("Play.", id=n + 1) for n in range(len(episodes))], solver=play(), config=config)
    (log,) = eval(task, model="openai-api/openai/bench", log_dir=str(folder))
    assert log.status == "success", log.error


def inspect_calls(episodes, schema, in_flight, folder):
    """A sample for each call, as in an ordinary evaluation."""
    inspect_episodes([[messages] for episode in episodes for messages in episode], schema, in_flight, folder)


def _inlined(node, definitions):
    """Inspect's schemas have no references."""
    if not isinstance(node, dict):
        return node
    node = definitions[node["$ref"].rpartition("/")[2]] if "$ref" in node else node
    return {key: _inlined(value, definitions) for key, value in node.items() if key != "$defs"}


def main():
    name, path, count, steps, *in_flight = sys.argv[1:]
    client, script = globals()[name], json.loads(Path(path).read_text())
    del script["replies"]
    episodes = [episode[: int(steps)] for episode in islice(cycle(script["episodes"]), int(count))]
    with TemporaryDirectory(dir=Path(path).parent) as first, TemporaryDirectory(dir=Path(path).parent) as second:
        if not in_flight:
            client(episodes[:1], script["schema"], None, Path(first))
        started = time.process_time()
        client(episodes, script["schema"], int(in_flight[0]) if in_flight else None, Path(second))
        print((time.process_time() - started) / sum(map(len, episodes)))


if __name__ == "__main__":
    main()
