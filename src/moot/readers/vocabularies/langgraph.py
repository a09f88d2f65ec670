"""LangGraph's metadata, which reaches spans through LangSmith, Langfuse, OpenInference and OpenLLMetry alike."""

import re

from moot.readers.spans.span import Meaning, Span
from moot.readers.values import decoded, mapping, word

_PREFIXES = ("metadata.", "traceloop.association.properties.", "langsmith.metadata.")
# Nodes that are parts of one agent, and so name nobody.
STOCK_NODE = re.compile(
    r"(call_)?(model|agent|llm|tools?)(_node|_request|_call)?|action|\d*|__\w+__|(pre|post)_model_hook"
    r"|generate_structured_response|.*\.(before|after)_(model|agent)"
)


def meaning(span: Span) -> Meaning | None:
    metadata = mapping(decoded(span.attributes.get("metadata")))

    def field(key: str) -> str:
        return word(metadata.get(key) or next(filter(None, (span.attributes.get(p + key) for p in _PREFIXES)), None))

    if not (node := field("langgraph_node")):
        return None
    path = [part.partition(":")[0] for part in field("langgraph_checkpoint_ns").split("|")]
    # Inside a tool the caller's names are inherited, but the graph there is another agent.
    inner = path[len(path) - path[-2::-1].index("tools") - 1 :] if "tools" in path[:-1] else path
    named = [name for name in (*inner, node) if not STOCK_NODE.fullmatch(name)]
    agent = field("lc_agent_name") or (named[-1] if named else "")
    if not agent and span.meaning.work == "agent":
        span.meaning.work = "chain"  # tracers take any node with "agent" in its name for one
    return Meaning(agent=agent, is_graph_step=not agent and span.name == node)
