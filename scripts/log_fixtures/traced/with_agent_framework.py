# /// script
# dependencies = [
#     "agent-framework-core==1.26.0",
#     "agent-framework-openai==1.18.2",
#     "opentelemetry-exporter-otlp-proto-http==1.46.1",
#     "opentelemetry-sdk==1.46.2",
# ]
# ///
"""Microsoft Agent Framework, with its own instrumentation."""

import asyncio

from shop import DESK, PRICING, QUESTION, price, save, stock, traced  # isort: skip

from agent_framework import Agent
from agent_framework.observability import enable_instrumentation
from agent_framework.openai import OpenAIChatCompletionClient

traced("agent-framework")
enable_instrumentation(enable_sensitive_data=True)
client = OpenAIChatCompletionClient(model="gpt-4o")
client.function_invocation_configuration["include_detailed_errors"] = True
pricing = Agent(client, PRICING, name="pricing", tools=[price, stock])


async def ask_pricing(question: str) -> str:
    """Ask the pricing agent."""
    response = await pricing.run(question)
    save("agent-framework.messages", [response.to_dict()])
    return response.text


async def main():
    await Agent(client, DESK, name="desk", tools=[ask_pricing]).run(QUESTION)


asyncio.run(main())
