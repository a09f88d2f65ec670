"""Finds the recorded exchange that a request repeats, and says how the two differ."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import unified_diff
from functools import cached_property
from itertools import groupby
from operator import eq
from typing import Literal

from moot.recording.exchange import Exchange, ModelCall
from moot.recording.protocols import Json
from moot.recording.protocols.base import ATTACHMENT, calls_of, text_of
from moot.recording.varying import likeness, terms_in, varying_in, without_varying
from moot.safety import well_formed

Fit = Literal["same", "ids", "changed"]
"""The same request; the same but for clocks and ids; or the same agent's turn, with other changes."""

_NOT_SETTINGS = {
    *("messages", "input", "contents", "tools", "system", "instructions", "systemInstruction", "system_instruction"),
    *("model", "metadata", "user", "safety_identifier", "prompt_cache_key", "previous_response_id"),
}
_SAME_PROMPT, _SAME_TURN = 0.5, 0.7
_MOST_DIFF_LINES = 60


class Signature:
    """A request as it is compared: as text, without call ids or the order of tools."""

    def __init__(self, exchange: Exchange, call: ModelCall | None, folder: str) -> None:
        self.exchange, self.call, self.folder = exchange, call, folder
        route = exchange.path.partition("?")[0]
        self.kind = (type(call.protocol), call.streamed) if call else (exchange.method, without_varying(route))
        self.length = len(call.messages) if call else 0

    @cached_property
    def text(self) -> str:
        if self.call:
            text = "\n".join(_lines(self.call))
        else:
            text = f"{self.exchange.method} {self.exchange.path}\n{self.exchange.request.decode(errors='replace')}"
        return text.replace(self.folder, "(the folder)") if self.folder else text

    @cached_property
    def shape(self) -> str:
        """An attachment's hash looks like an id, but another image is another request."""
        return "".join([without_varying(self.text), *ATTACHMENT.findall(self.text)])

    @cached_property
    def values(self) -> list[str]:
        return varying_in(self.text)

    @cached_property
    def terms(self) -> set[str]:
        return set(terms_in(self.text))

    def is_same_agent(self, other: "Signature") -> bool:
        if not (self.call and other.call):
            return True
        if self.exchange.agent and other.exchange.agent:
            return self.exchange.agent == other.exchange.agent
        alike = likeness(without_varying(self.call.system), without_varying(other.call.system))
        return alike == 1 or (alike >= _SAME_PROMPT and self.call.tool_names == other.call.tool_names)


@dataclass(frozen=True, slots=True)
class Match:
    recorded: Signature
    fit: Fit


class Matcher:
    """Each recorded exchange is matched once. Requests may come in any order, as parallel agents' do."""

    def __init__(self, recorded: Iterable[Signature]) -> None:
        self.unused = list(recorded)

    def take(self, request: Signature, loosest: Fit = "changed", *, strictly_alike: bool = False) -> Match | None:
        """A changed request falls back on the agent and its turn. `strictly_alike` then wants most words to agree."""
        candidates = [each for each in self.unused if each.kind == request.kind]
        as_long = [each for each in candidates if each.length == request.length]
        if same := next((each for each in as_long if each.text == request.text), None):
            self.unused.remove(same)
            return Match(same, "same")
        fitting = [each for each in as_long if loosest != "same" and each.shape == request.shape]
        if loosest == "changed":
            fitting += _same_turn(request, candidates, strictly_alike)
        if not fitting:
            return None
        best = max(fitting, key=lambda each: _closeness(each, request)) if len(set(fitting)) > 1 else fitting[0]
        self.unused.remove(best)
        return Match(best, "ids" if best.shape == request.shape else "changed")


def difference(recorded: str, sent: str) -> list[str]:
    """A unified diff, without its headings."""
    lines = list(unified_diff(well_formed(recorded).splitlines(), well_formed(sent).splitlines(), lineterm="", n=1))[3:]
    more = [f"({len(lines) - _MOST_DIFF_LINES:,} more lines)"] * (len(lines) > _MOST_DIFF_LINES)
    return ["..." if line.startswith("@@") else line for line in lines[:_MOST_DIFF_LINES]] + more


def spelled_out(message: Json) -> str:
    """A message's words, then its calls."""
    calls = (f"{name}({_as_text(arguments)})" for _, name, arguments in calls_of(message))
    return "\n".join(filter(None, (text_of(message.get("content")), *calls)))


def _closeness(recorded: Signature, request: Signature) -> tuple[int, ...]:
    """Ids count as words do, since they may be all that tells two workers' tasks apart."""
    in_place = sum(map(eq, recorded.values, request.values))
    return len(recorded.terms & request.terms), recorded.shape == request.shape, in_place, -len(recorded.terms)


def _same_turn(request: Signature, candidates: Sequence[Signature], strictly_alike: bool) -> list[Signature]:
    own = [each for each in candidates if each.is_same_agent(request)]
    if not (own or strictly_alike):  # Its prompt was rewritten, but it is asked at the same point of the run.
        own = [each for each in candidates[:1] if each.length == request.length]
    as_long = [each for each in own if each.length == request.length]
    if not strictly_alike and own[:1] == as_long[:1]:
        return as_long
    alike = [each for each in as_long if likeness(each.shape, request.shape) >= _SAME_TURN]
    # Where messages were added or dropped, lengths say nothing, and the agent's next turn is the one.
    return alike if alike or strictly_alike else own[:1]


def _lines(call: ModelCall) -> Iterator[str]:
    yield f"model: {call.model}"
    yield from (f"{name}: {_as_text(value)}" for name, value in sorted(call.body.items()) if name not in _NOT_SETTINGS)
    yield from sorted(f"tool: {_as_text(tool.get('function', tool))}" for tool in call.tools)
    places: dict[str, int] = {}
    for role, messages in groupby(call.messages, key=lambda message: message["role"]):
        said = list(messages)
        if role == "tool" and len(said) > 1:  # Tools that ran at once finish in any order.
            said.sort(
                key=lambda each: (places.get(str(each.get("tool_call_id")), 0), without_varying(spelled_out(each)))
            )
        places = {str(id_): place for place, (id_, _, _) in enumerate(calls_of(said[-1]))}
        yield from (f"[{role}]\n{spelled_out(message)}" for message in said)


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, sort_keys=True, ensure_ascii=False)
