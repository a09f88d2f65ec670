# /// script
# dependencies = ["autogen-agentchat", "autogen-ext[openai]"]
# ///
"""An AutoGen group chat, streamed."""

import asyncio

import shop
from autogen_agentchat.agents import AssistantAgent
from autogen_agentchat.teams import RoundRobinGroupChat
from autogen_ext.models.openai import OpenAIChatCompletionClient

client = OpenAIChatCompletionClient(model="gpt-4o")
agents = [
    AssistantAgent(name, client, system_message=prompt, tools=[tool], max_tool_iterations=3, model_client_stream=True)
    for name, prompt, tool in (("orders", shop.ORDERS, shop.lookup_order), ("refunds", shop.REFUNDS, shop.issue_refund))
]
print(asyncio.run(RoundRobinGroupChat(agents, max_turns=2).run(task=shop.TASK)).messages[-1].content)
