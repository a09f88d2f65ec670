# /// script
# dependencies = ["openai-agents"]
# ///
"""The OpenAI Agents SDK, with handoffs, over Responses. `stream` streams."""

import asyncio
import sys

import shop
from agents import Agent, Runner, function_tool

refunds = Agent("refunds", instructions=shop.REFUNDS, model="gpt-4o", tools=[function_tool(shop.issue_refund)])
orders = Agent(
    "orders", instructions=shop.ORDERS, model="gpt-4o", tools=[function_tool(shop.lookup_order)], handoffs=[refunds]
)
desk = Agent("desk", instructions=shop.DESK, model="gpt-4o", handoffs=[orders])


async def streamed():
    result = Runner.run_streamed(desk, shop.TASK)
    async for _ in result.stream_events():
        pass
    return result


print(asyncio.run(streamed() if "stream" in sys.argv else Runner.run(desk, shop.TASK)).final_output)
