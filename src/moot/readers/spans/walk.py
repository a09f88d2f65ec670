"""Walks a run's spans in order of time, and makes steps of them."""

from dataclasses import replace

from moot.readers.calls import OpenCall
from moot.readers.content import LogMessage, tool_call
from moot.readers.spans.history import SeenMessages
from moot.readers.spans.payloads import instructions_in, messages_in, result_in
from moot.readers.spans.tree import Node, Tree
from moot.readers.transcript import Transcript
from moot.readers.values import decoded, mapping
from moot.trace import ToolResult

# LangGraph hands over and pauses by raising these.
_CONTROL_FLOW = ("ParentCommand", "GraphInterrupt")


class Walk:
    def __init__(self, tree: Tree, run: Transcript) -> None:
        self._tree, self._run = tree, run
        self._history = SeenMessages()
        self._open = run.calls.waiting
        self._span_of: dict[OpenCall, Node] = {}
        self._has_calls = False
        self._calls_in_prose: set[str] = set()
        """The agents whose last reply had no call, so that a result after it can only answer its text."""
        self.has_replies = any(node.reply for node in tree.nodes)
        self._last_model: Node | None = None
        self._blank_reply = -1
        self.silent_models = 0

    def walk(self) -> None:
        for node, starting in self._tree.boundaries():
            work = node.span.meaning.work
            if node.span.error.startswith(_CONTROL_FLOW):
                node.span.error = ""
            if work == "model" and starting:
                self._model(node)
            elif work in ("tool", "handoff") and starting:
                self._start_tool(node)
            elif work == "tool":
                self._end_tool(node)
            elif work in ("agent", "chain") or (not work and not node.parent):
                (self._start_group if starting else self._end_group)(node)

    def _model(self, node: Node) -> None:
        if self._recorded_twice(node):
            return
        self._last_model = node
        self._add_input(self._prompt(node), node)
        for message in node.reply:
            self._add(replace(message, error=bool(node.span.error)), node)
            self._history.note_reply(message, node.agent)
            (self._calls_in_prose.discard if message.calls else self._calls_in_prose.add)(node.agent)
        if not node.reply:
            self._add_error(node)
            if not node.span.error:
                self._blank_reply = len(self._run.steps)
                self.silent_models += 1

    def _recorded_twice(self, node: Node) -> bool:
        last = self._last_model
        return (
            last is not None
            and node.span.start < last.span.end
            and node.span.meaning.vocabulary != last.span.meaning.vocabulary
            and [message.in_full for message in node.reply] in ([], [message.in_full for message in last.reply])
        )

    def _prompt(self, node: Node) -> list[LogMessage]:
        messages = messages_in(node.span.meaning.input, "user")
        has_rules = any(message.role == "system" for message in messages)
        return messages if has_rules else instructions_in(node.span.meaning.instructions) + messages

    def _add_input(self, messages: list[LogMessage], node: Node) -> None:
        if not self._run.task:
            self._run.task = next((m.text for m in reversed(messages) if m.role == "user" and m.text), "")
        for message in self._history.unseen(messages, node.agent):
            for result in message.results:
                self._add_input_result(result, node)
            if (added := self._attributed(replace(message, results=[]), node)).is_empty:
                self._history.note(message)
            else:
                self._add(added, node)
                self._history.note(added)

    def _attributed(self, message: LogMessage, node: Node) -> LogMessage:
        """A subagent's user message comes from its caller, and is dropped if the call's arguments hold it."""
        if message.role == "system":
            return replace(message, to=node.agent)
        if message.role != "user" or message.name or not message.text:
            return message
        for waiting in self._open:
            tool = self._span_of.get(waiting)
            passed_on = tool and message.text in mapping(waiting.call.arguments).values()
            if tool and (passed_on or tool is node.caller) and tool.agent != node.agent:
                self._run.address(waiting.step, node.agent)
            if passed_on:
                return replace(message, text="")
        manager = node.enclosing and node.enclosing.enclosing
        if manager and (manager.agent == node.agent or not self._history.has_replied(manager.agent)):
            manager = None
        caller = node.caller or manager
        return (
            replace(message, role="assistant", name=caller.agent or "assistant", to=node.agent) if caller else message
        )

    def _add_input_result(self, result: ToolResult, node: Node) -> None:
        """A result in a history is a step only while its call waits for one."""
        if waiting := self._run.calls.find(result):
            self._run.add_result(result, self._span_of.get(waiting, node).span.id, waiting)
        elif (node.agent in self._calls_in_prose and not result.call_id) or not self._has_calls:
            self._run.add_result(result, node.span.id)

    def _start_tool(self, node: Node) -> None:
        meaning = node.span.meaning
        call = tool_call(meaning.tool or node.span.name, meaning.input, meaning.call_id)
        unclaimed = [waiting for waiting in reversed(self._open) if waiting not in self._span_of]
        latest = [waiting for waiting in reversed(unclaimed) if waiting.step == unclaimed[0].step]
        named = [waiting for waiting in (*latest, *unclaimed) if waiting.call.name == call.name]
        matches = (
            [waiting for waiting in unclaimed if call.id and waiting.call.id == call.id]
            or [waiting for waiting in named if str(waiting.call) == str(call)]
            or named
            or (latest if meaning.work == "handoff" else [])
        )
        if not matches:
            if self._blank_reply == len(self._run.steps) and self._run.steps[-1].agent == (node.agent or "assistant"):
                self._run.steps.pop()  # this call is what the unrecorded reply said
            self._blank_reply = -1
            self._add(asking := LogMessage("assistant", calls=[call]), node)
            self._history.note(asking)
        self._span_of[matches[0] if matches else self._open[-1]] = node

    def _end_tool(self, node: Node) -> None:
        span = node.span
        result = result_in(span.meaning.output)
        if span.error:
            result = ToolResult((result and result.text) or span.error, error=True)
        if result and (waiting := next((w for w in self._open if self._span_of.get(w) is node), None)):
            self._run.add_result(result, span.id, waiting)

    def _start_group(self, node: Node) -> None:
        """An agent's or a chain's input counts where no model's input will show it."""
        payload = node.span.meaning.input
        if payload is None:
            return
        messages = messages_in(payload, "user")
        if node.span.meaning.work == "agent" and not node.holds_model:
            self._add_input(messages, node)
        elif not self._run.steps and not self._run.task and messages and messages[-1].role == "user":
            opening = messages[-1]
            if decoded(opening.text) is not opening.text:  # the state of a program, rather than a request
                return
            self._run.task = opening.text
            earliest = next((n for n in self._tree.nodes if n.span.meaning.work in ("model", "tool")), None)
            prompt = self._prompt(earliest) if earliest and earliest.span.meaning.work == "model" else []
            if not any(opening.text.strip() in message.text for message in prompt):
                self._add_input([opening], node)

    def _end_group(self, node: Node) -> None:
        span = node.span
        speaks = not node.holds_model if span.meaning.work == "agent" else not (self.has_replies or node.parent)
        said = messages_in(span.meaning.output, "assistant") if speaks else []
        if len(said) > 1:
            self._add_input(said, node)
        elif said and not (node.children and self._history.has(said[0].text)):
            self._add(said[0], node)
            self._history.note(said[0])
        if span.error and not node.holds_error and (self._run.steps or span.meaning.work):
            self._add_error(node)

    def _add(self, message: LogMessage, node: Node) -> None:
        self._run.add(replace(message, results=[]), node.agent, node.span.id)
        self._has_calls |= bool(message.calls)
        for result in message.results:  # of tools that the provider ran itself
            self._add_input_result(result, node)

    def _add_error(self, node: Node) -> None:
        """A step with the span's error, or an empty one if it has none."""
        error = node.span.error
        self._run.add_whole(LogMessage("assistant", text=error, error=bool(error)), node.agent, node.span.id)
