# /// script
# dependencies = [
#     "langchain==1.7.1",
#     "langgraph==1.3.6",
#     "openinference-instrumentation-langchain==0.1.90",
#     "opentelemetry-instrumentation==0.67b1",
#     "opentelemetry-sdk==1.46.1",
# ]
# ///
"""The team as a LangGraph graph: its messages, states and updates, its LangSmith runs and its OpenInference spans."""

import json

from team import ANSWER, CALLS, HANDOFF, QUESTION, price, save  # isort: skip

from langchain.agents import create_agent
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.load import dumpd
from langchain_core.messages import AIMessage, HumanMessage, messages_to_dict
from langchain_core.tools import ToolException, tool
from langchain_core.tracers.run_collector import RunCollectorCallbackHandler
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from openinference.instrumentation.langchain import LangChainInstrumentor
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter


class Scripted(GenericFakeChatModel):
    def bind_tools(self, tools, **_):
        return self


@tool(HANDOFF, return_direct=True)
def hand_over() -> str:
    """Hand the customer to pricing."""
    return "Transferred to pricing."


@tool("price")
def look_up(item: str) -> str:
    """Look up an item's price."""
    try:
        return price(item)
    except ValueError as error:
        raise ToolException(str(error)) from error


def team():
    look_up.handle_tool_error = True
    replies = [AIMessage("", tool_calls=[{"id": id_, "name": name, "args": args}]) for id_, name, args in CALLS]
    model = Scripted(messages=iter([*replies, AIMessage(ANSWER)]))
    graph = StateGraph(MessagesState)
    graph.add_sequence(
        [(name, create_agent(model, [t], name=name)) for name, t in (("triage", hand_over), ("pricing", look_up))]
    )
    return graph.add_edge(START, "triage").compile(InMemorySaver())


def plain(value):
    return json.loads(
        json.dumps(value, default=lambda item: item.model_dump() if hasattr(item, "model_dump") else str(item))
    )


def rows(run):
    keys = ("id", "trace_id", "parent_run_id", "dotted_order", "name", "run_type", "start_time", "end_time", "error")
    yield {key: getattr(run, key) for key in keys} | plain(
        {"inputs": run.inputs, "outputs": run.outputs, "extra": {"metadata": run.extra.get("metadata")}}
    )
    for child in run.child_runs:
        yield from rows(child)


thread = {"configurable": {"thread_id": "1"}}
collector, graph = RunCollectorCallbackHandler(_schema_format="original+chat"), team()
messages = graph.invoke({"messages": [HumanMessage(QUESTION)]}, thread | {"callbacks": [collector]})["messages"]
save("langchain-flat.json", [message.model_dump() for message in messages])
save("langchain-dicts.json", messages_to_dict(messages))
save("langchain-constructors.json", dumpd({"messages": messages}))
save("langgraph-history.json", [plain(state._asdict()) for state in graph.get_state_history(thread)])
save("langgraph-updates.jsonl", plain(list(team().stream({"messages": [HumanMessage(QUESTION)]}, thread))))
save("langsmith.jsonl", list(rows(collector.traced_runs[0])))

exporter, provider = InMemorySpanExporter(), TracerProvider(resource=Resource({"service.name": "shop"}))
provider.add_span_processor(SimpleSpanProcessor(exporter))
LangChainInstrumentor().instrument(tracer_provider=provider)
team().invoke({"messages": [HumanMessage(QUESTION)]}, thread)
save("openinference.jsonl", [json.loads(span.to_json()) for span in exporter.get_finished_spans()])
