"""Links a run's spans into a tree, and says who was acting in each and in what order things happened."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from moot.readers.content import LogMessage
from moot.readers.spans.payloads import reply_in
from moot.readers.spans.span import Span
from moot.readers.transcript import folded
from moot.readers.values import decoded, first, lookup, mapping, word

_WRAPPER = re.compile(
    r"agent[ _]?workflow|langgraph|agent|agentexecutor|agent[ _]run|invoke_agent|runnable.*|crew.*\.kickoff"
    r"|[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}",
    re.IGNORECASE,
)
_DECORATED = re.compile(r"agent_run \[(.+)\]|invoke_agent (.+)|(.+)\.(?:agent|a?run|_execute_core|execute_task)", re.S)


@dataclass(slots=True, eq=False)
class Node:
    span: Span
    parent: "Node | None" = None
    children: "list[Node]" = field(default_factory=list)
    agent: str = ""
    enclosing: "Node | None" = None
    """The nearest model, tool or agent span that encloses this one."""
    caller: "Node | None" = None
    """The nearest tool span that encloses this one."""
    reply: list[LogMessage] = field(default_factory=list)
    holds_model: bool = False
    holds_error: bool = False


class Tree:
    def __init__(self, spans: list[Span], agent_key: str | None) -> None:
        spans = sorted(spans, key=lambda span: (span.start, span.end, span.trace_id, span.id))
        nodes = {(span.trace_id, span.id): Node(span) for span in spans}
        roots: list[Node] = []
        for node in nodes.values():
            parent = nodes.get((node.span.trace_id, node.span.parent_id))
            (parent.children if parent else roots).append(node)
        self.missing_parents = len({root.span.parent_id for root in roots} - {""})
        # A span that no root reaches is in a cycle of parents, and is walked as a root itself.
        self._order = list(_depth_first([*roots, *nodes.values()]))
        self.nodes = [node for node, entering in self._order if entering]
        self._name_agents(agent_key)
        for node in self.nodes:
            _link_ancestors(node)
        for node in reversed(self.nodes):
            _update_parent(node)

    def boundaries(self) -> list[tuple[Node, bool]]:
        """Each span's start (True) and end (False) in order of time. The tree's order settles ties."""
        return sorted(self._order, key=lambda moment: moment[0].span.start if moment[1] else moment[0].span.end)

    def _name_agents(self, agent_key: str | None) -> None:
        chosen = {node: _value_of(agent_key, node.span) for node in self.nodes} if agent_key else {}
        self.named_by_key = any(chosen.values())
        spellings: dict[str, str] = {}
        for node in self.nodes:
            name = chosen[node] if self.named_by_key else _own_name(node)
            inherited = node.parent.agent if node.parent else ""
            node.agent = spellings.setdefault(folded(name), name) if name else inherited


def _depth_first(starts: list[Node]) -> Iterator[tuple[Node, bool]]:
    seen: set[Node] = set()
    for start in starts:
        stack: list[tuple[Node, Node | None, bool]] = [(start, None, True)]
        while stack:
            node, parent, entering = stack.pop()
            if entering and node in seen:
                continue
            if entering:
                seen.add(node)
                node.parent = parent
                stack += [(node, parent, False), *((child, node, True) for child in reversed(node.children))]
            yield node, entering


def _value_of(key: str, span: Span) -> str:
    return word(lookup(span.attributes, key)) or word(lookup(span.attributes, f"metadata.{key}"))


def _own_name(node: Node) -> str:
    span, meaning = node.span, node.span.meaning
    if meaning.agent == "Agent" and node.parent:  # Claude's subagents: only the call that started one tells it apart
        arguments = mapping(decoded(node.parent.span.meaning.input)) | mapping(decoded(meaning.input))
        return word(first(arguments, "subagent_type", "description")) or meaning.agent
    if name := _agent_in(meaning.agent):
        return name
    if meaning.is_graph_step:
        return _agent_in(node.parent.span.name) if node.parent else ""
    return _agent_in(span.name) if meaning.work == "agent" else ""


def _agent_in(name: str) -> str:
    if found := _DECORATED.fullmatch(name):
        name = found[found.lastindex or 0].strip()
    return "" if _WRAPPER.fullmatch(name) else name


def _link_ancestors(node: Node) -> None:
    """Also keeps one span of a call that two libraries both recorded."""
    meaning = node.span.meaning
    if parent := node.parent:
        node.span.start = node.span.start or parent.span.start
        work = parent.span.meaning.work
        node.enclosing = parent if work in ("model", "tool", "agent") else parent.enclosing
        node.caller = parent if work == "tool" else parent.caller
    if meaning.work == "model":
        node.reply = reply_in(meaning.output)
    outer = node.enclosing
    if not outer or outer.span.meaning.work != meaning.work:
        return
    if meaning.work == "model":
        (outer if node.reply else node).span.meaning.work = ""
    elif meaning.work == "tool" and outer.span.meaning.tool == meaning.tool:
        meaning.work = ""


def _update_parent(node: Node) -> None:
    span = node.span
    span.end = max(span.start, span.end or max((child.span.end for child in node.children), default=0))
    if parent := node.parent:
        parent.holds_model |= node.holds_model or (span.meaning.work == "model" and bool(node.reply))
        parent.holds_error |= node.holds_error or (bool(span.error) and span.meaning.work != "")
