"""Tells what is new in a model's input. History is matched by position, so that a real repeat stays."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from moot.readers.content import LogMessage, without_thoughts
from moot.trace import ToolCall

Key = tuple[str, str]

_RELAYED = re.compile(r"(?:For context:[^\[]{0,1000})?\[([^\]\n]{1,100})\] ")


class SeenMessages:
    """The messages that are already steps. Roles are ignored: one agent's reply is the next one's user message."""

    def __init__(self) -> None:
        self._seen: list[Key] = []
        self._times: Counter[Key] = Counter()
        self._last_reply: dict[str, tuple[list[Key], int]] = {}
        self._last_prompt = ""

    def note(self, message: LogMessage) -> None:
        keys = _keys(message)
        self._seen += keys
        self._times.update(keys)

    def note_reply(self, message: LogMessage, agent: str) -> None:
        self.note(message)
        self._last_reply[agent] = _keys(message), len(self._seen)

    def has_replied(self, agent: str) -> bool:
        return agent in self._last_reply

    def has(self, words: str) -> bool:
        return self._times[_text_key(words)] > 0

    def unseen(self, messages: list[LogMessage], agent: str) -> Iterator[LogMessage]:
        """The messages that are not yet steps. A third "go on" in a history is new if only two are steps."""
        messages = self._trimmed(messages)
        keys = [_keys(message) for message in messages]
        reply, seen_then = self._last_reply.get(agent, ([], 0))
        own = (place for place in reversed(range(len(keys))) if messages[place].role == "assistant")
        anchor = next((place for place in own if not set(keys[place]).isdisjoint(reply)), len(messages))
        last_spoken = max((place for place, m in enumerate(messages) if m.role == "assistant"), default=-1)
        known, met = self._times, Counter[Key]()
        asked_anew = False
        for place, message in enumerate(messages):
            if place == anchor + 1:
                # After the agent's last reply, compare only with later steps: the history may be truncated.
                known, met = Counter(self._seen[seen_then:]), Counter()
            met.update(keys[place])
            fresh = {key for key in keys[place] if met[key] > (self._times if message.role == "system" else known)[key]}
            calls = [call for call in message.calls if fresh.issuperset(_call_keys(call))]
            words = message.text if _text_key(message.text) in fresh and not self._is_relayed(message) else ""
            if message.role == "assistant":
                # Frameworks reword old replies, so one that has a span of its own is never taken from a history.
                if self._last_reply and place <= anchor and not any(call.id for call in calls):
                    calls, words = [], ""
                asked_anew = bool(calls)
            results = message.results if asked_anew or place > min(anchor, last_spoken) else []
            if words.strip() or calls or results:
                yield replace(message, text=words, calls=calls, results=results)

    def _trimmed(self, messages: list[LogMessage]) -> list[LogMessage]:
        """Where the whole history is one growing prompt, its old beginning is cut off."""
        if len(messages) != 1:
            return messages
        before, prompt = self._last_prompt, messages[0].text
        self._last_prompt = prompt
        grew = before and prompt.startswith(before) and "\n" in prompt[len(before) - 1 : len(before) + 1]
        return [replace(messages[0], text=prompt[len(before) :].strip())] if grew else messages

    def _is_relayed(self, message: LogMessage) -> bool:
        """Inspect and Google's ADK pass on another agent's turn under its name in brackets."""
        relayed = _RELAYED.match(message.text)
        return relayed is not None and self.has_replied(relayed[1])


def _keys(message: LogMessage) -> list[Key]:
    keys = [key for call in message.calls for key in _call_keys(call)]
    return [_text_key(message.text), *keys] if message.text.strip() else keys


def _text_key(words: str) -> Key:
    return "text", without_thoughts(words)[0].strip()


def _call_keys(call: ToolCall) -> list[Key]:
    """A call is known if either key is: a history may give it another id, or spell its arguments otherwise."""
    return [("call", str(call)), ("id", call.id)] if call.id else [("call", str(call))]
