"""Turns a view into the words that a model reads."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jinja2 import Template, TemplateError, TemplateNotFound, TemplateSyntaxError
from pydantic_core import to_json

from moot.engine.game import Game, Parameters
from moot.engine.moves import Turn
from moot.engine.sandbox import Sandbox, fields_read
from moot.errors import InputError

_MOST_RULES = 2048


@dataclass(frozen=True, slots=True)
class Prompt:
    """A prompt in the order that lets providers cache it."""

    rules: str
    """The same on every turn."""
    history: str
    """Only ever grows, a paragraph at a time."""
    now: str
    """What changes."""

    def __str__(self) -> str:
        return "\n\n".join(part for part in (self.rules, self.history, self.now) if part)


def quote(text: str) -> str:
    """Someone's words on one line in quotation marks, so that they cannot pose as the game's own."""
    return to_json(text).decode()


def _read(folder: Path) -> dict[str, str]:
    return {file.stem: file.read_text(encoding="utf-8") for file in sorted(folder.glob("*.jinja"))}


class Templates:
    """A game's prompts: `rules`, an optional `history`, and one for each kind of turn.

    Each is given the seat's `view` and nothing else. A study may replace any of them. A game's class has only the
    templates that all its set-ups start from; a game at given parameters also has those of its `prompt_set`.
    """

    def __init__(self, game: Game[Any] | type[Game[Any]], replaced: Mapping[str, str] | None = None) -> None:
        self.sources = dict(game.prompts) or _read(game.folder() / "prompts")
        if isinstance(game, Game) and (name := game.prompt_set()):
            self.sources |= _read(game.folder() / "prompts" / name)
        self._jinja = Sandbox(self.sources)
        self._jinja.filters["quote"] = quote
        self._rules: dict[tuple[object, ...], tuple[str, object]] = {}
        self._loaded: dict[str, Template] = {}
        for name, source in (replaced or {}).items():
            if source != self.sources.get(name):
                self._replace(name, source)

    def prompt(self, turn: Turn) -> Prompt:
        view = turn.view()
        rules = self._rules_for(view)
        history = self.render("history", view=view) if "history" in self.sources else ""
        return Prompt(rules, history, self.render(turn.prompt, view=view))

    def render(self, name: str, **variables: Any) -> str:
        try:
            if name not in self._loaded:
                self._loaded[name] = self._jinja.get_template(name)
            return self._loaded[name].render(variables).strip()
        except TemplateNotFound as error:
            raise InputError(f"The game has no prompt '{error.name}'.") from error
        except (TemplateError, TypeError, ValueError, ArithmeticError) as error:
            raise InputError(f"The prompt '{name}' cannot be filled in: {error}") from error

    def _rules_for(self, view: Any) -> str:
        """Rendered once where they read only what cannot change, such as the parameters and the seat's name."""
        if "rules" not in self._loaded or (fields := fields_read(self.sources["rules"], "view")) is None:
            return self.render("rules", view=view)
        values = [getattr(view, name, self) for name in fields]
        if not all(type(value) in (str, int, bool) or isinstance(value, Parameters) for value in values):
            return self.render("rules", view=view)
        key = tuple(id(value) if isinstance(value, Parameters) else repr(value) for value in values)
        if key not in self._rules:
            if len(self._rules) >= _MOST_RULES:
                self._rules.clear()
            # The values are kept, so that no other object takes their ids.
            self._rules[key] = self.render("rules", view=view), values
        return self._rules[key][0]

    def _replace(self, name: str, source: str) -> None:
        try:
            self._jinja.parse(source)
        except TemplateSyntaxError as error:
            raise InputError(f"the prompt '{name}', line {error.lineno}: {error.message}") from error
        self.sources[name] = source
