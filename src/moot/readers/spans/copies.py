"""Keeps one span of each call, where several libraries recorded it: one inside the other, or side by side."""

from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from dataclasses import replace

from moot.readers.content import LogMessage, without_thoughts
from moot.readers.spans.node import Node
from moot.readers.spans.payloads import reply_in
from moot.readers.spans.span import Span
from moot.readers.values import decoded

_MOST_AT_ONCE = 64


def drop_copies(nodes: list[Node]) -> None:
    """The nodes come with parents before their children."""
    inside: dict[Node, list[Node]] = defaultdict(list)
    for node in nodes:
        if node.enclosing and node.work in ("model", "tool"):
            inside[node.enclosing].append(node)
    for outer in reversed(nodes):
        if outer.work == "model" and outer in inside:
            _unwrap(outer, inside[outer])
        elif outer.work == "tool":
            for inner in inside.get(outer, []):
                if inner.work == "tool" and inner.span.meaning.tool == outer.span.meaning.tool:
                    _absorb(outer, inner)
    _drop_twins([node for node in nodes if node.work in ("model", "tool")])


def _unwrap(outer: Node, inside: list[Node]) -> None:
    """A model span around others is one call recorded twice, or a loop of calls whose output is the last reply."""
    models = [node for node in inside if node.span.meaning.work == "model"]
    if models and (len(inside) > len(models) or any(node.reply for node in models)):
        outer.is_copy = True
        opening = models[0].span.meaning
        opening.input = opening.input or outer.span.meaning.input
        opening.instructions = opening.instructions or outer.span.meaning.instructions
    else:
        for inner in models:
            _absorb(outer, inner)


def _drop_twins(nodes: list[Node]) -> None:
    running: deque[Node] = deque(maxlen=_MOST_AT_ONCE)
    for node in sorted(nodes, key=lambda node: node.span.start):
        overlapping = (other for other in running if node.span.start < other.span.end)
        if twin := next((other for other in overlapping if _are_twins(other, node)), None):
            _absorb(twin, node)
        else:
            running.append(node)


class LoneCalls:
    """Traces of one model span. A second instrumentor makes those where the first keeps its trace to itself."""

    def __init__(self, load: Callable[[str], Span], starts: Iterable[tuple[int, str]]) -> None:
        self._load, self._starts = load, sorted(starts)
        self.copies: set[str] = set()

    def claim(self, spans: list[Span]) -> None:
        """Notes the traces that only repeat a model call of these spans."""
        for span in spans if self._starts else ():
            first = bisect_left(self._starts, (span.start, ""))
            during = [trace for start, trace in self._starts[first : first + _MOST_AT_ONCE] if start < span.end]
            if span.meaning.work != "model" or not span.parent_id or not during:
                continue
            node = Node(span, reply=reply_in(span.meaning.output))
            if twin := next((trace for trace in during if self._repeats(trace, node)), None):
                self.copies.add(twin)

    def _repeats(self, trace: str, node: Node) -> bool:
        if trace in self.copies or (lone := self._load(trace)).parent_id:
            return False
        other = Node(lone, reply=reply_in(lone.meaning.output))
        return bool(node.reply or node.span.error) and _are_twins(node, other)


def _are_twins(earlier: Node, later: Node) -> bool:
    """Two spans at once are one call if different recorders saw the same thing. One recorder means parallel calls."""
    first, second = earlier.span, later.span
    if earlier.work != later.work or _recorder(first) == _recorder(second) or later.caller is earlier:
        return False
    if earlier.work == "tool":
        return _same_call(first, second)
    if not (earlier.reply and later.reply):
        return _is_other_library(first, second) and bool(first.error) == bool(second.error)
    return _gist(earlier.reply) == _gist(later.reply) and (_is_other_library(first, second) or second.end <= first.end)


def _recorder(span: Span) -> tuple[str, str, str]:
    return span.meaning.vocabulary, span.scope, span.name


def _is_other_library(first: Span, second: Span) -> bool:
    return _recorder(first)[:2] != _recorder(second)[:2]


def _same_call(first: Span, second: Span) -> bool:
    one, other = first.meaning, second.meaning
    if (one.tool or first.name) != (other.tool or second.name):
        return False
    return one.call_id == other.call_id if one.call_id and other.call_id else decoded(one.input) == decoded(other.input)


def _gist(reply: list[LogMessage]) -> tuple[str, list[str]]:
    """What recorders agree on. Some keep no call ids, and each spells arguments in its own way."""
    words = without_thoughts(" ".join(message.text for message in reply))[0].strip()
    return words, [call.name for message in reply for call in message.calls]


def _absorb(kept: Node, copy: Node) -> None:
    """The span that is kept takes what only its copy recorded."""
    copy.is_copy = True
    meaning, other = kept.span.meaning, copy.span.meaning
    kept.agent = kept.agent or copy.agent
    meaning.call_id, meaning.input = meaning.call_id or other.call_id, meaning.input or other.input
    meaning.output = other.output if meaning.output is None else meaning.output
    kept.reply = kept.reply or copy.reply
    for message, again in zip(kept.reply, copy.reply, strict=False):
        if len(message.calls) == len(again.calls):
            message.calls = [replace(a, id=a.id or b.id) for a, b in zip(message.calls, again.calls, strict=True)]
        message.think(again.reasoning)
