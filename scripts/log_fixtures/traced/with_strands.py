# /// script
# dependencies = [
#     "opentelemetry-exporter-otlp-proto-http==1.45.2",
#     "opentelemetry-sdk==1.45.2",
#     "strands-agents[openai]==1.70.0",
# ]
# ///
"""Strands Agents, with its own instrumentation."""

from shop import DESK, PRICING, QUESTION, price, save, stock, traced  # isort: skip

from strands import Agent, tool
from strands.models.openai import OpenAIModel

traced("strands")
shared = {"model": OpenAIModel(model_id="gpt-4o"), "callback_handler": None}
pricing = Agent(name="pricing", system_prompt=PRICING, tools=[tool(price), tool(stock)], **shared)


@tool
async def ask_pricing(question: str) -> str:
    """Ask the pricing agent."""
    return str(await pricing.invoke_async(question)).strip()


Agent(name="desk", system_prompt=DESK, tools=[ask_pricing], **shared)(QUESTION)
save("strands.messages", [pricing.messages])
