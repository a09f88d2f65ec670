# /// script
# dependencies = [
#     "opentelemetry-exporter-otlp-proto-http==1.46.1",
#     "opentelemetry-sdk==1.46.2",
#     "pydantic-ai-slim[openai]==2.82.0",
# ]
# ///
"""Pydantic AI, with its own instrumentation."""

import json

from shop import DESK, PRICING, QUESTION, price, save, stock, traced  # isort: skip

from pydantic_ai import Agent, ModelRetry

traced("pydantic-ai")
Agent.instrument_all()
pricing = Agent("openai-chat:gpt-4o", name="pricing", instructions=PRICING, tools=[stock])
desk = Agent("openai-chat:gpt-4o", name="desk", instructions=DESK)


@pricing.tool_plain(name="price")
def look_up(item: str) -> str:
    try:
        return price(item)
    except ValueError as error:
        raise ModelRetry(str(error)) from error


@desk.tool_plain
async def ask_pricing(question: str) -> str:
    result = await pricing.run(question)
    save("pydantic-ai.messages", [json.loads(result.all_messages_json())])
    return result.output


desk.run_sync(QUESTION)
