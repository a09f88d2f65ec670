"""The user's own rules: plain functions over a `Trace`."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from inspect import getdoc
from typing import Any

from moot.blame.patterns.hit import Detection
from moot.errors import InputError
from moot.plugins import own_traceback
from moot.trace import Step, Trace

Rule = Callable[[Trace], Any]
"""Gives each step that breaks it, alone or as `(step, sentence)`. True or a sentence marks the whole run."""


def breaches(name: str, rule: Rule, trace: Trace) -> Iterator[Detection]:
    """The rule is not shown the outcome, so that it cannot go with failure by reading it."""
    try:
        found = rule(replace(trace, passed=None))
        is_pair = isinstance(found, tuple) and len(found) == 2 and isinstance(found[1], str)
        items = list(found) if isinstance(found, Iterable) and not (is_pair or isinstance(found, str)) else [found]
    except (Exception, SystemExit) as error:
        raise InputError(f"The rule {name} failed on {trace.source}:\n{own_traceback(error)}") from None
    usual = (getdoc(rule) or "").partition("\n")[0] if hasattr(rule, "__code__") else ""
    usual = usual or f"The rule {name} holds."
    for item in items:
        match item:
            case None | False | "":
                continue
            case True | str():
                own = [step for step in trace.steps if step.kind not in ("system", "user", "tool_result")]
                yield from (Detection(step, usual if item is True else item) for step in (own or trace.steps)[-1:])
            case Step(index=at) if 0 <= at < len(trace.steps):
                yield Detection(trace.steps[at], usual)
            case (Step(index=at), str(sentence)) if 0 <= at < len(trace.steps):
                yield Detection(trace.steps[at], sentence)
            case _:
                raise InputError(
                    f"The rule {name} gave {repr(item)[:60]} for {trace.source}. A rule gives a step of the trace, "
                    "(step, sentence), several of these, a sentence, True, False or None."
                )
