"""The errors that Moot explains to its user instead of showing a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import BaseModel, ValidationError


class MootError(Exception):
    """Something stopped the work. The message says what, and what to do about it."""


class InputError(MootError):
    """Bad input. The message names the file, the place and the fix."""


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence to follow "unknown X": the nearest known name, or else the choices."""
    by_folded = {name.casefold(): name for name in known}
    if nearest := get_close_matches(word.casefold(), by_folded, n=1):
        return f"Did you mean '{by_folded[nearest[0]]}'?"
    names = list(by_folded.values())
    if not names:
        return "There are none to choose from."
    return f"Choose from: {', '.join(names[:24])}{', ...' if len(names) > 24 else ''}."


def missing_extra(extra: str, needed_by: str) -> InputError:
    return InputError(f"{needed_by} needs the extra '{extra}'. In Moot's checkout, run: pip install \".[{extra}]\"")


def explain(error: "ValidationError", model: "type[BaseModel] | None" = None, prefix: str = "") -> str:
    """A validation error as plain sentences that name each field. It never echoes the value."""
    problems = []
    for problem in error.errors(include_url=False)[:4]:
        place = ".".join([*filter(None, [prefix]), *map(str, problem["loc"])])
        message = problem["msg"].removeprefix("Value error, ").rstrip(".") + "."
        if problem["type"] == "extra_forbidden":
            top_level = model is not None and len(problem["loc"]) == 1
            hint = suggest(str(problem["loc"][0]), model.model_fields) if model and top_level else ""
            message = f"unknown key. {hint}".strip()
        problems.append(f"{place}: {message}" if place else message)
    return " ".join(problems)
