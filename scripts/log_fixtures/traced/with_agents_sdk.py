# /// script
# dependencies = [
#     "openai-agents==0.28.0",
#     "openinference-instrumentation-openai-agents==2.6.0",
#     "opentelemetry-exporter-otlp-proto-http==1.46.1",
#     "opentelemetry-instrumentation==0.67b1",
#     "opentelemetry-sdk==1.46.1",
# ]
# ///
"""The OpenAI Agents SDK, traced by OpenInference."""

from shop import DESK, PRICING, QUESTION, price, stock, traced  # isort: skip

from agents import Agent, Runner, function_tool, set_default_openai_api, set_trace_processors
from openinference.instrumentation.openai_agents import OpenAIAgentsInstrumentor

set_trace_processors([])  # in place of the one that uploads
set_default_openai_api("chat_completions")
OpenAIAgentsInstrumentor().instrument(tracer_provider=traced("agents-sdk"))
pricing = Agent("pricing", instructions=PRICING, model="gpt-4o", tools=[function_tool(price), function_tool(stock)])


@function_tool
async def ask_pricing(question: str) -> str:
    """Ask the pricing agent."""
    return (await Runner.run(pricing, question)).final_output


Runner.run_sync(Agent("desk", instructions=DESK, model="gpt-4o", tools=[ask_pricing]), QUESTION)
