# /// script
# dependencies = [
#     "google-adk==2.17.1",
#     "litellm==1.114.2",
#     "opentelemetry-exporter-otlp-proto-http==1.45.2",
#     "opentelemetry-sdk==1.45.2",
# ]
# ///
"""Google's Agent Development Kit, with its own instrumentation."""

import asyncio
import os

from shop import DESK, PRICING, QUESTION, price, save, stock, traced  # isort: skip

from google.adk.agents import Agent
from google.adk.models.lite_llm import LiteLlm
from google.adk.runners import InMemoryRunner
from google.genai.types import Content, Part

os.environ.update(
    OTEL_SEMCONV_STABILITY_OPT_IN="gen_ai_latest_experimental",
    OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT="SPAN_ONLY",
)
traced("google-adk")
model = LiteLlm("openai/gpt-4o")


async def ask(agent: Agent, question: str):
    runner = InMemoryRunner(agent, app_name="shop")
    where = {"user_id": "u", "session_id": agent.name}
    await runner.session_service.create_session(app_name="shop", **where)
    async for _ in runner.run_async(new_message=Content(role="user", parts=[Part(text=question)]), **where):
        pass
    return await runner.session_service.get_session(app_name="shop", **where)


async def ask_pricing(question: str) -> str:
    """Ask the pricing agent."""
    pricing = Agent(
        name="pricing",
        model=model,
        instruction=PRICING,
        tools=[price, stock],
        on_tool_error_callback=lambda error, **_: {"error": str(error)},
    )
    session = await ask(pricing, question)
    save("google-adk.messages", [session.model_dump(mode="json")])
    return session.events[-1].content.parts[0].text


asyncio.run(ask(Agent(name="desk", model=model, instruction=DESK, tools=[ask_pricing]), QUESTION))
