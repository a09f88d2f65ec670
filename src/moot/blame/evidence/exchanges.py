"""Each typed call beside its result."""

import json
import re
from ast import literal_eval
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Self

from moot.blame.evidence.actions import ActionKind, argument
from moot.blame.evidence.failures import Failure, refusal_in
from moot.blame.evidence.terms import pieces, stem, stems, terms
from moot.blame.evidence.tokens import Words, ends
from moot.blame.evidence.verbs import CHANGES, CHECKS
from moot.readers.values import decoded
from moot.trace import Step, ToolCall

_DEEPEST = 8
_MOST_FIELDS = 2000
_COMMAND_WORDS = 4
_LONGEST_LITERAL = 100_000
_OF_FAILURE = stems("error fail exception timeout")
_MANY_FACTS = 3
_COMPARED = 5000
_VOLATILE = re.compile(
    r"\d{4}-\d\d-\d\d[t ]\d\d:\d\d:\d\d[\d.]*|\b\d\d:\d\d:\d\d\b|\b(?:in|took|after) \d+(?:\.\d+)? ?m?s\b"
    r"|(?:(?:request|req|trace|call|query|run|span|correlation)[_-]?id|nonce|etag)\W{1,4}[\w-]+"
    r"|(?:attempts?|took|elapsed|duration|timestamp|\bts|_ms|_at)(?:_?\w{1,7})?\W{1,4}\d[\d.]*"
)
_SELECTS = re.compile(r"\s*(?:select\s.{1,2000}?\sfrom\s|with\s+\w+\s+as\s*\()", re.IGNORECASE | re.DOTALL)
_WRITES = re.compile(r"\b(?:insert|update|delete|merge|into|drop|alter|create)\b", re.IGNORECASE)
_OPENING = 200
_RECEIPT = re.compile(r"\b(?:ok|done|success\w*|sent|true|\w{2,}[^e\W]ed)\b(?![\"']?\s?[:=]\s?[\"']?\d)", re.IGNORECASE)

Field = tuple[str, object]


@dataclass(frozen=True)
class Exchange:
    step: Step
    call: ToolCall
    kind: ActionKind
    result: Step | None
    failure: Failure | None
    """Its error. A result that is only empty is none."""

    @classmethod
    def of(cls, step: Step, call: ToolCall, kind: ActionKind, result: Step | None, failure: Failure | None) -> Self:
        """The call says how to read its result: "rejected" is no failure of `reject_claim`."""
        made = cls(step, call, kind, result, failure)
        if not result or result.error or made.command or kind in (ActionKind.LOOKUP, ActionKind.HANDOFF):
            return made
        if not failure and (made.terms & CHANGES or len(made.arguments) > 1) and (sign := refusal_in(result)):
            failure = Failure(result.index, step.index, sign, False, None)
        outcome = {stem(word) for word in pieces(failure.sign)[-1:]} - _OF_FAILURE if failure else set()
        asked = made.terms | terms(" ".join(value for _, value in made.arguments if isinstance(value, str)))
        return cls(step, call, kind, result, None if outcome & asked else failure)

    @cached_property
    def arguments(self) -> list[Field]:
        return fields_of(self.call.arguments)

    @cached_property
    def data(self) -> object:
        """The result, decoded. Many frameworks print it as Python does."""
        data = decoded(self.result.text) if self.result else None
        if isinstance(data, str) and data.startswith(("{'", "[{'", "['")) and len(data) < _LONGEST_LITERAL:
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return literal_eval(data.replace("\\", "\\\\").replace("\\\\'", "\\'"))
        return data

    @cached_property
    def command(self) -> str:
        return argument(self.call, "command", "cmd", "action", "operation") or ""

    @cached_property
    def terms(self) -> Words:
        """What it does, in the words of its tool's name and of the head of its command."""
        return terms(" ".join([self.call.name, *self.command.split()[:_COMMAND_WORDS]]))

    @cached_property
    def acts(self) -> bool:
        """Whether it may change the world. With no known verb, one that gives a list or a key's facts does not."""
        if self.kind is not ActionKind.OTHER:
            return self.kind is ActionKind.CHANGE
        if isinstance(self.data, list) and not (self.command or self.terms & CHANGES):
            return False
        if self.only_selects:
            return False
        if self.command or self.failure or not (self.result and self.result.text) or len(self.arguments) > 1:
            return True
        opening = self.result.text[:_OPENING]
        if _RECEIPT.search(opening.rpartition("\n")[2]) or any(" " in str(value) for _, value in self.arguments):
            return True
        return bool(self.terms & CHANGES) and len(re.findall(r"[,|\n]", opening)) < _MANY_FACTS

    @cached_property
    def only_selects(self) -> bool:
        """Whether it runs SQL that reads and does not write."""
        queries = [value for _, value in self.arguments if isinstance(value, str) and _SELECTS.match(value)]
        return bool(queries) and not self.terms & CHANGES and not any(map(_WRITES.search, queries))

    @property
    def is_check(self) -> bool:
        """A test, a build or a linter."""
        return bool(self.terms & CHECKS) or "checks" in pieces(self.call.name)

    @cached_property
    def answer(self) -> str:
        """The result, without what differs from one call to the next whatever was asked."""
        return _VOLATILE.sub("", ends(self.result.text, _COMPARED).lower()) if self.result else ""

    @cached_property
    def signature(self) -> str:
        """Equal for two calls that ask the same."""
        return self.call.name + json.dumps(sorted((key, str(value)) for key, value in self.arguments))


def fields_of(data: object, key: str = "") -> list[Field]:
    """Every plain value, however deep, with the nearest key above it."""
    return list(islice(_leaves(data, key, _DEEPEST), _MOST_FIELDS))


def _leaves(data: object, key: str, depth: int) -> Iterator[Field]:
    if isinstance(data, str) and data.startswith(("{", "[")):
        data = decoded(data) or data
    if isinstance(data, dict | list):
        children = data.items() if isinstance(data, dict) else ((key, each) for each in data)
        for name, child in children if depth else ():
            yield from _leaves(child, str(name), depth - 1)
    elif data is not None:
        yield key, data
