"""LangGraph's metadata, which reaches spans through LangSmith, Langfuse, OpenInference and OpenLLMetry alike."""

import re
from functools import lru_cache

from moot.readers.spans.span import Meaning, Span
from moot.readers.values import decoded, mapping, word

_PREFIXES = ("metadata.", "traceloop.association.properties.", "langsmith.metadata.")
_STOCK_NODE = re.compile(
    r"(call_)?(model|agent|llm|tools?)(_node|_request|_call)?|action|\d*|__\w+__|(pre|post)_model_hook"
    r"|generate_structured_response|.*\.(before|after)_(model|agent)"
)
_PARTS = {"llm", "model", "tool", "tools"}
_MECHANICS = {"node", "call", "calls", "execute", "run", "invoke", "send", "request", "result", "results", "multiple"}


@lru_cache(maxsize=256)
def is_stock_node(name: str) -> bool:
    """Whether a node is named for a part of one agent, as `model` or `nodeExecuteTool` is, and so names nobody."""
    words = {each.lower() for each in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\W_A-Z]+", name)}
    return bool(_STOCK_NODE.fullmatch(name)) or (bool(words & _PARTS) and words <= _PARTS | _MECHANICS)


def meaning(span: Span) -> Meaning | None:
    metadata = mapping(decoded(span.attributes.get("metadata")))

    def field(key: str) -> str:
        return word(metadata.get(key) or next(filter(None, (span.attributes.get(p + key) for p in _PREFIXES)), None))

    if not (node := field("langgraph_node")):
        return None
    if (
        not field("langgraph_checkpoint_ns")
        and not field("langgraph_path")
        and span.name in (f"node.{node}", f"node {node}")
    ):
        return None  # Koog borrows the key for the nodes inside one agent, so that Langfuse draws them
    path = [part.partition(":")[0] for part in field("langgraph_checkpoint_ns").split("|")]
    # Inside a tool the caller's names are inherited, but the graph there is another agent.
    inner = path[len(path) - path[-2::-1].index("tools") - 1 :] if "tools" in path[:-1] else path
    named = [name for name in (*inner, node) if not is_stock_node(name)]
    agent = field("lc_agent_name") or (named[-1] if named else "")
    is_helper = span.name not in (node, agent) and "agent" in span.name.lower() and span.meaning.vocabulary != "genai"
    if span.meaning.work == "agent" and (is_helper or not agent):
        span.meaning.work = "chain"  # tracers take anything with "agent" in its name for one
    return Meaning(agent=agent, is_graph_step=not agent and span.name == node)
