"""Links a run's spans into a tree, and says who was acting in each and in what order things happened."""

from collections.abc import Iterator

from moot.readers.spans.copies import drop_copies
from moot.readers.spans.names import PLUMBING, name_agents
from moot.readers.spans.node import Node
from moot.readers.spans.payloads import reply_in
from moot.readers.spans.span import Span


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
        for node in self.nodes:
            _read(node)
            _link_ancestors(node)
        self.named_by_key = name_agents(self.nodes, agent_key)
        drop_copies(self.nodes)
        for node in self.nodes:  # again, past the copies
            _link_ancestors(node)
        for node in reversed(self.nodes):
            _update_parent(node)

    def boundaries(self) -> list[tuple[Node, bool]]:
        """Each span's start (True) and end (False) in order of time. The tree's order settles ties."""
        return sorted(self._order, key=lambda moment: moment[0].span.start if moment[1] else moment[0].span.end)

    def crashed(self) -> bool:
        """Whether the run ended on an error that nothing handled. A tool's error goes back to its caller."""
        working = [node for node in self.nodes if not node.parent and node.last_work]
        while node := max(working, key=lambda node: node.span.end, default=None):
            if node.work == "tool" or node.span.is_ok:
                return False
            if node.span.error:
                return True
            working = [child for child in node.children if child.last_work or child.work == "agent"]
            working = [child for child in working if child.parent is node]  # or a cycle would never end
        return False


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


def _read(node: Node) -> None:
    meaning = node.span.meaning
    if meaning.work == "agent" and PLUMBING.fullmatch(node.span.name):
        meaning.work = "chain"
    elif meaning.work == "model":
        node.reply = reply_in(meaning.output)


def _link_ancestors(node: Node) -> None:
    if parent := node.parent:
        node.span.start = node.span.start or parent.span.start
        node.enclosing = parent if parent.work in ("model", "tool", "agent") else parent.enclosing
        node.caller = parent if parent.work == "tool" else parent.caller


def _update_parent(node: Node) -> None:
    span = node.span
    span.end = max(span.start, span.end or max((child.span.end for child in node.children), default=0))
    if node.work in ("model", "tool", "handoff"):
        node.last_work = node
    if parent := node.parent:
        parent.holds_model |= node.holds_model or (node.work == "model" and bool(node.reply))
        if node.last_work and (not parent.last_work or node.last_work.span.start > parent.last_work.span.start):
            parent.last_work = node.last_work
