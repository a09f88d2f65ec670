# /// script
# dependencies = ["pydantic-ai-slim[anthropic,google]"]
# ///
"""Pydantic AI agents as each other's tools, on the model that is named. `stream` streams."""

import asyncio
import sys

import shop
from pydantic_ai import Agent


async def drain(context, events):
    async for _ in events:
        pass


async def run(instructions, task, *tools):
    agent = Agent(sys.argv[1], instructions=instructions, tools=tools)
    return (await agent.run(task, event_stream_handler=drain if "stream" in sys.argv else None)).output


async def ask_orders(brief: str) -> str:
    """Ask the orders agent."""
    return await run(shop.ORDERS, brief, shop.lookup_order)


async def ask_refunds(brief: str) -> str:
    """Ask the refunds agent."""
    return await run(shop.REFUNDS, brief, shop.issue_refund)


print(asyncio.run(run(shop.DESK, shop.TASK, ask_orders, ask_refunds)))
