"""Says which agent was acting in each span."""

import re

from moot.readers.spans.node import Node
from moot.readers.spans.span import Span
from moot.readers.transcript import folded
from moot.readers.values import decoded, first, lookup, mapping, word

# LangChain's parts, which tracers take for agents where their names hold that word.
PLUMBING = re.compile(r"Runnable[A-Z].*|\w*(?:OutputParser|PromptTemplate)|format_\w+|.*agent_scratchpad.*")
_WRAPPER = re.compile(
    r"agent[ _]?workflow|langgraph|agent|agentexecutor|agent[ _]run|invoke_agent|runnable.*|crew.*\.kickoff"
    r"|[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}",
    re.IGNORECASE,
)
# What instrumentations write where they do not know the name.
_PLACEHOLDER = re.compile(r"Task|OpenAI Agent|(?i:unknown|default|unnamed)(?i:[ _]agent)?")
_DECORATED = re.compile(r"agent_run \[(.+)\]|invoke_agent (.+)|(.+)\.(?:agent|a?run|_execute_core|execute_task)", re.S)
_ROLE_IN_REPR = re.compile(r"""\brole=(['"])(.{1,200}?)(?:\\n)?\1""")


def name_agents(nodes: list[Node], agent_key: str | None) -> bool:
    """The nodes come with parents before their children. Tells whether any has the field that the user named."""
    chosen = {node: _value_of(agent_key, node.span) for node in nodes} if agent_key else {}
    by_key = any(chosen.values())
    names = chosen if by_key else _without_constant({node: _own_name(node) for node in nodes})
    spellings: dict[str, str] = {}
    for node, name in names.items():
        inherited = node.parent.agent if node.parent else ""
        node.agent = spellings.setdefault(folded(name), name) if name else inherited
    return by_key


def _value_of(key: str, span: Span) -> str:
    return word(lookup(span.attributes, key)) or word(lookup(span.attributes, f"metadata.{key}"))


def _without_constant(names: dict[Node, str]) -> dict[Node, str]:
    """One name on the model calls of several agents is the instrumentation's default, whatever it says."""
    calls = [node for node in names if node.work == "model" and node.enclosing and node.enclosing.work == "agent"]
    given = {names[node] for node in calls}
    around = {names[node.enclosing] for node in calls if node.enclosing} - {""}
    if len(given) != 1 or len(around) < 2 or given <= around:
        return names
    return {node: "" if name in given and node.work != "agent" else name for node, name in names.items()}


def _own_name(node: Node) -> str:
    span, meaning = node.span, node.span.meaning
    if meaning.agent == "Agent" and node.parent:  # Claude's subagents: only the call that started one tells it apart
        arguments = mapping(decoded(node.parent.span.meaning.input)) | mapping(decoded(meaning.input))
        return word(first(arguments, "subagent_type", "description")) or meaning.agent
    if name := _agent_in(meaning.agent):
        return name
    if meaning.is_graph_step:
        return _agent_in(node.parent.span.name) if node.parent else ""
    if meaning.work != "agent":
        return ""
    # A span named for the method that runs a task is named for its class or its task, and not for who did it.
    is_task = span.name.endswith(("._execute_core", ".execute_task"))
    return (_in_payload(span) if is_task else "") or _agent_in(span.name) or _in_payload(span)


def _agent_in(name: str) -> str:
    if found := _DECORATED.fullmatch(name):
        name = found[found.lastindex or 0].strip()
    return "" if _WRAPPER.fullmatch(name) or _PLACEHOLDER.fullmatch(name) else name


def _in_payload(span: Span) -> str:
    """The agent that a span's input or output names: as a word, as an object, or as that object's repr."""
    for payload in (span.meaning.output, span.meaning.input):
        agent = decoded(first(mapping(decoded(payload)), "agent", "agent_name", "agent_role"))
        name = word(first(mapping(agent), "role", "name") or agent)
        if found := _ROLE_IN_REPR.search(name):
            return found[2].strip()
        if name and len(name) <= 100 and "=" not in name:
            return name
    return ""
