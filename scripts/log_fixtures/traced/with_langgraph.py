# /// script
# dependencies = [
#     "langchain==1.7.1",
#     "langchain-openai==1.8.11",
#     "langgraph==1.3.6",
#     "openinference-instrumentation-langchain==0.1.90",
#     "opentelemetry-exporter-otlp-proto-http==1.46.1",
#     "opentelemetry-instrumentation==0.67b1",
#     "opentelemetry-instrumentation-openai==0.62.4",
#     "opentelemetry-sdk==1.46.1",
# ]
# ///
"""LangGraph, with two instrumentors on: OpenInference's for LangChain and OpenLLMetry's for OpenAI."""

from shop import DESK, PRICING, QUESTION, price, save, stock, traced  # isort: skip

from langchain.agents import create_agent
from langchain.agents.middleware import wrap_tool_call
from langchain_core.load import dumpd
from langchain_core.messages import ToolMessage
from langchain_openai import ChatOpenAI
from openinference.instrumentation.langchain import LangChainInstrumentor
from opentelemetry.instrumentation.openai import OpenAIInstrumentor

provider = traced("langgraph")
LangChainInstrumentor().instrument(tracer_provider=provider)
OpenAIInstrumentor().instrument(tracer_provider=provider)


@wrap_tool_call
def report_errors(request, handler):
    try:
        return handler(request)
    except ValueError as error:
        return ToolMessage(str(error), tool_call_id=request.tool_call["id"], status="error")


def ask_pricing(question: str) -> str:
    """Ask the pricing agent."""
    return pricing.invoke({"messages": [("user", question)]})["messages"][-1].content


model = ChatOpenAI(model="gpt-4o", use_responses_api=False)
pricing = create_agent(model, [price, stock], system_prompt=PRICING, name="pricing", middleware=[report_errors])
desk = create_agent(model, [ask_pricing], system_prompt=DESK, name="desk")
stream = desk.stream({"messages": [("user", QUESTION)]}, stream_mode=["updates", "values"], version="v2")
save("langgraph.stream", dumpd(list(stream)))
