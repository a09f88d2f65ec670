"""Walks a run's spans in order of time, and makes steps of them."""

from dataclasses import replace
from itertools import takewhile

from moot.readers.calls import OpenCall
from moot.readers.checks import StepTexts
from moot.readers.content import LogMessage, tool_call
from moot.readers.spans.history import SeenMessages
from moot.readers.spans.node import Node
from moot.readers.spans.payloads import instructions_in, messages_in, result_in
from moot.readers.spans.tree import Tree
from moot.readers.transcript import Transcript
from moot.readers.values import decoded, mapping
from moot.trace import ToolResult


class Walk:
    def __init__(self, tree: Tree, run: Transcript) -> None:
        self._tree, self._run = tree, run
        self._history = SeenMessages()
        self._open = run.calls.waiting
        self._span_of: dict[OpenCall, Node] = {}
        self._calls_in_prose: set[str] = set()
        """The agents whose last reply had no call, so that a result after it can only answer its text."""
        self.has_replies = any(node.reply for node in tree.nodes)
        self._first_step: dict[Node, int] = {}
        self._tools: set[str] = set()
        self._agents = {node.agent for node in tree.nodes}
        self.instructions: dict[str, None] = {}
        """The first system message of each model call."""
        self._blank_reply = -1
        self.silent_models = 0

    def walk(self) -> None:
        for node, starting in self._tree.boundaries():
            work = node.work
            if starting:
                self._first_step[node] = len(self._run.steps)
            if work == "model" and starting:
                self._model(node)
            elif work in ("tool", "handoff") and starting:
                self._start_tool(node)
            elif work == "tool":
                self._end_tool(node)
            elif work in ("agent", "chain") or (not work and not node.parent) or (node.is_copy and node.last_work):
                (self._start_group if starting else self._end_group)(node)
            elif work in ("", "ignored") and not starting and not node.is_copy:
                self._end_other(node)

    def _model(self, node: Node) -> None:
        prompt = self._prompt(node)
        self._add_input(prompt, node)
        self.instructions |= {message.text: None for message in prompt[:1] if message.role == "system"}
        if not node.reply and not node.span.error:
            node.reply = self._answer_above(node)
        for message in node.reply:
            self._add(replace(message, error=bool(node.span.error)), node)
            self._history.note_reply(message, node.agent)
            self._agents.add(message.name)
            (self._calls_in_prose.discard if message.calls else self._calls_in_prose.add)(node.agent)
        if not node.reply:
            self._add_error(node)
            if not node.span.error:
                self._blank_reply = len(self._run.steps)
                self.silent_models += 1

    def _answer_above(self, node: Node) -> list[LogMessage]:
        """The last call's reply may be only on a span around it, as when it was streamed."""
        outer = node.parent
        while outer and outer.last_work is node:
            if answer := self._untold_answer(outer):
                return [answer]
            outer = outer.parent
        return []

    def _untold_answer(self, node: Node) -> LogMessage | None:
        """The words that a span's output ends on, if they are in no step."""
        said = messages_in(node.span.meaning.output, "assistant")
        if not said or (last := said[-1]).role != "assistant" or not last.text.strip() or last.calls:
            return None
        is_state = node.span.meaning.work != "model" and decoded(last.text) is not last.text
        steps = self._run.steps[self._first_step.get(node, 0) :]
        return None if is_state or StepTexts(steps).hold(last.text.strip(), "") else last

    def _prompt(self, node: Node) -> list[LogMessage]:
        messages = messages_in(node.span.meaning.input, "user")
        has_rules = any(message.role == "system" for message in messages)
        return messages if has_rules else instructions_in(node.span.meaning.instructions) + messages

    def _add_input(self, messages: list[LogMessage], node: Node) -> None:
        if not self._run.task:
            self._run.task = next((m.text for m in reversed(messages) if m.role == "user" and m.text), "")
        for message in self._history.unseen(list(map(self._as_meant, messages)), node.agent):
            for result in message.results:
                self._add_input_result(result, node)
            if (added := self._attributed(replace(message, results=[]), node)).is_empty:
                self._history.note(message)
            else:
                self._add(added, node)
                self._history.note(added)

    def _as_meant(self, message: LogMessage) -> LogMessage:
        """Some tracers give a result its tool's name for a role, which then reads as an agent's."""
        if message.name in self._tools and message.name not in self._agents and not (message.calls or message.results):
            return LogMessage("tool", results=[ToolResult(message.text, message.name)])
        return message

    def _attributed(self, message: LogMessage, node: Node) -> LogMessage:
        """A subagent's user message comes from its caller, and is dropped if the call's arguments hold it."""
        if message.role == "system":
            return replace(message, to=node.agent)
        if message.role != "user" or message.name not in ("", "user") or not message.text:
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
        elif (node.agent in self._calls_in_prose and not result.call_id) or not self._tools:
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
            earliest = next((n for n in self._tree.nodes if n.work in ("model", "tool")), None)
            prompt = self._prompt(earliest) if earliest and earliest.work == "model" else []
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
        elif not speaks and self._may_answer(node) and (answer := self._untold_answer(node)):
            self._add(answer, node)
            self._history.note(answer)
        if span.error and not self._is_reported(node) and (self._run.steps or span.meaning.work):
            self._add_error(node)

    def _may_answer(self, node: Node) -> bool:
        """Whether the call that gave the span's output may have no span: it is a model's, or a tool ran last."""
        work, last = node.span.meaning.work, node.last_work
        return work == "model" or (work == "agent" and last is not None and last.work == "tool")

    def _end_other(self, node: Node) -> None:
        """Work that is no step, such as a reranking, is one if it fails and says why."""
        span, steps = node.span, self._run.steps
        if span.meaning.handed_to and steps and steps[-1].agent == node.agent:
            self._run.address(len(steps) - 1, span.meaning.handed_to)
        is_part_of_call = node.enclosing is not None and node.enclosing.work != "agent"
        is_known = bool(span.meaning.work or span.meaning.vocabulary)
        if span.error not in ("", "error") and is_known and not is_part_of_call and not self._is_reported(node):
            self._add_error(node)

    def _is_reported(self, node: Node) -> bool:
        """Whether a span only passes on an error from within. One that was handled earlier is another matter."""
        steps, error = self._run.steps[self._first_step[node] :], node.span.error
        since_speech = takewhile(lambda step: step.error or step.kind == "tool_result", reversed(steps))
        return any(step.error for step in since_speech) or any(
            s.error and (s.text in error or error in s.text) for s in steps
        )

    def _add(self, message: LogMessage, node: Node) -> None:
        self._run.add(replace(message, results=[]), node.agent, node.span.id)
        self._tools.update(call.name for call in message.calls)
        for result in message.results:  # of tools that the provider ran itself
            self._add_input_result(result, node)

    def _add_error(self, node: Node) -> None:
        """A step with the span's error, or an empty one if it has none."""
        error = node.span.error
        self._run.add_whole(LogMessage("assistant", text=error, error=bool(error)), node.agent, node.span.id)
