# /// script
# dependencies = ["autogen-agentchat==0.7.5", "autogen-ext==0.7.5"]
# ///
"""The team as an AutoGen swarm: its result, its saved state and its console."""

import asyncio
import contextlib
import io
import json

from autogen_agentchat.agents import AssistantAgent
from autogen_agentchat.conditions import TextMentionTermination
from autogen_agentchat.teams import Swarm
from autogen_agentchat.ui import Console
from autogen_core import FunctionCall
from autogen_core.models import CreateResult, RequestUsage
from autogen_ext.models.replay import ReplayChatCompletionClient
from team import ANSWER, CALLS, QUESTION, price, save


async def main():
    calls = [FunctionCall(id_, json.dumps(arguments), name) for id_, name, arguments in CALLS]
    replies = [
        CreateResult(finish_reason="function_calls", content=[call], usage=RequestUsage(0, 0), cached=False)
        for call in calls
    ]
    abilities = dict.fromkeys(("vision", "json_output", "structured_output", "function_calling"), True)
    model = ReplayChatCompletionClient([*replies, ANSWER], abilities | {"family": "unknown"})
    agents = [AssistantAgent("triage", model, handoffs=["pricing"]), AssistantAgent("pricing", model, tools=[price])]
    swarm = Swarm(agents, termination_condition=TextMentionTermination(ANSWER))
    with contextlib.redirect_stdout(io.StringIO()) as console:
        result = await Console(swarm.run_stream(task=QUESTION))
    save("autogen-result.json", result.model_dump_json())
    save("autogen-state.json", await swarm.save_state())
    save("autogen-console.txt", console.getvalue())


asyncio.run(main())
