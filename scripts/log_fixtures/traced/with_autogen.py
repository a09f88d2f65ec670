# /// script
# dependencies = [
#     "autogen-agentchat==0.7.5",
#     "autogen-ext[openai]==0.7.5",
#     "openinference-instrumentation-openai==0.1.81",
#     "opentelemetry-exporter-otlp-proto-http==1.46.1",
#     "opentelemetry-instrumentation==0.67b1",
#     "opentelemetry-sdk==1.46.1",
# ]
# ///
"""AutoGen AgentChat. Its own spans hold no text, so OpenInference's instrumentor for OpenAI is on too."""

import asyncio

from shop import DESK, PRICING, QUESTION, price, stock, traced  # isort: skip

from autogen_agentchat.agents import AssistantAgent
from autogen_ext.models.openai import OpenAIChatCompletionClient
from openinference.instrumentation.openai import OpenAIInstrumentor

OpenAIInstrumentor().instrument(tracer_provider=traced("autogen"))
client = OpenAIChatCompletionClient(model="gpt-4o")
pricing = AssistantAgent("pricing", client, system_message=PRICING, tools=[price, stock], max_tool_iterations=5)


async def ask_pricing(question: str) -> str:
    """Ask the pricing agent."""
    return (await pricing.run(task=question)).messages[-1].content


desk = AssistantAgent("desk", client, system_message=DESK, tools=[ask_pricing], max_tool_iterations=5)
asyncio.run(desk.run(task=QUESTION))
