"""Turns a reply into a typed answer, with one repair request, and never invents one."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import reduce
from itertools import islice
from operator import getitem
from typing import Generic, Literal, TypeVar, cast

from pydantic import BaseModel, ValidationError
from pydantic_core import from_json, to_json

from moot.errors import explain
from moot.models.calls import Call, ChatMessage, Reply, Request
from moot.models.client import Models

T = TypeVar("T", bound=BaseModel)

_REASONING_END = re.compile(r"</(?:think|thinking|reasoning)>", re.IGNORECASE)
_REASONING_START = re.compile(r"<(?:think|thinking|reasoning)>", re.IGNORECASE)
_OBJECT_START = re.compile(r"""\{\s*["}]""")
_ONLY_BRACES = re.compile(r"[\s`]*+(?:json)?\s*+\{\s*+\}[\s`]*+")
_MOST_OBJECTS = 200


class Unusable(ValueError):
    """Why a reply cannot be used, in words for the model."""


@dataclass(frozen=True, slots=True)
class TypedAnswer(Generic[T]):
    """A value, or the fault that left none."""

    value: T | None
    fault: Literal["invalid", "truncated", "refused"] | None
    reason: str
    replies: tuple[Reply, ...]


async def ask_typed(
    models: Models, model: str, request: Request, call: Call, check: Callable[[T], str | None] | None = None
) -> TypedAnswer[T]:
    """Ask for a value of the request's type; `check` says why a well-formed one is not acceptable."""
    answer_type = cast(type[T], request.answer_type)
    replies: tuple[Reply, ...] = ()
    for attempt in range(2):
        reply = await models.ask(model, request, call if call.attempt == attempt else replace(call, attempt=attempt))
        replies += (reply,)
        if reply.finish == "truncated":
            return TypedAnswer(None, "truncated", "the reply ran out of tokens; raise settings.max_tokens", replies)
        if reply.finish == "refused":
            return TypedAnswer(None, "refused", "the model or its provider declined to answer", replies)
        try:
            value = parse(reply.text, answer_type)
            if objection := check(value) if check else None:
                raise Unusable(objection)
            return TypedAnswer(value, None, "", replies)
        except Unusable as problem:
            reason = str(problem)
        complaint = f"That reply cannot be used: {reason.rstrip('.')}. Reply again, with one JSON object."
        request = request.followed_by(
            ChatMessage("assistant", reply.text.strip() or "(no reply)"), ChatMessage("user", complaint)
        )
    return TypedAnswer(None, "invalid", reason, replies)


def split_reasoning(text: str) -> tuple[str, str]:
    """The reasoning in a reply's text, and the rest. The opening tag may be missing, and so may the closing."""
    *thoughts, rest = _REASONING_END.split(text)
    answer, *unfinished = _REASONING_START.split(rest)
    return _REASONING_START.sub("", "\n".join([*thoughts, *unfinished])).strip(), answer


def reasoning_of(reply: Reply) -> str:
    """What the model thought, whether it came in a field of its own or in tags before the answer."""
    inline = "" if reply.text.lstrip().startswith("{") else split_reasoning(reply.text)[0]
    return "\n".join(filter(None, (reply.reasoning, inline)))


def parse(text: str, answer_type: type[T]) -> T:
    """The text as it is, or else the last fitting object in it, outside any reasoning."""
    try:
        return _read(text, answer_type)
    except ValidationError as error:
        problem = error
    answer = split_reasoning(text)[1]
    # Empty braces in prose are no answer, though they would fit a type whose fields all have defaults.
    only_braces = _ONLY_BRACES.fullmatch(answer)
    candidates = [found for found in _objects(answer) if '"' in found or only_braces]
    problems = []
    for candidate in reversed(candidates):
        try:
            return _read(candidate, answer_type)
        except ValidationError as error:
            problems.append((len(candidate), error))
    if problems:
        raise Unusable(explain(max(problems, key=lambda found: found[0])[1], answer_type))
    raise Unusable(explain(problem) if "{" in text else "it holds no JSON object")


def _read(text: str, answer_type: type[T]) -> T:
    """Validate, forgiving two slips that leave no doubt: null for a field with a default, and a choice's case."""
    try:
        return answer_type.model_validate_json(text)
    except ValidationError as error:
        with suppress(ValueError, LookupError, TypeError):
            fields = from_json(text)
            for problem in error.errors():
                *path, name = problem["loc"]
                holder, given = reduce(getitem, path, fields), problem["input"]
                if given is None and isinstance(name, str) and problem["type"] != "extra_forbidden":
                    del holder[name]
                elif problem["type"] == "literal_error":
                    choices = re.findall("'(.*?)'", problem["ctx"]["expected"])
                    (holder[name],) = (choice for choice in choices if choice.lower() == str(given).strip().lower())
            return answer_type.model_validate_json(to_json(fields))
        raise


def _objects(text: str) -> Iterator[str]:
    decoder, end = json.JSONDecoder(), 0
    for opening in islice(_OBJECT_START.finditer(text), _MOST_OBJECTS):
        if opening.start() >= end:
            try:
                end = decoder.raw_decode(text, opening.start())[1]
                yield text[opening.start() : end]
            except json.JSONDecodeError as error:
                # What lies inside a broken object is a piece of it, not an answer.
                end = error.pos
            except (RecursionError, ValueError):
                return
