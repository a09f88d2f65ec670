"""Jinja's sandbox, with whatever it works out again on every render remembered."""

import weakref
from collections.abc import Mapping, MutableMapping
from functools import lru_cache
from types import BuiltinMethodType, CodeType, MethodType
from typing import Any

from jinja2 import DictLoader, StrictUndefined, filters, nodes
from jinja2.runtime import Context, LoopContext, Macro
from jinja2.sandbox import ImmutableSandboxedEnvironment

_MOST_COMPILED = 1024
_compiled: dict[tuple[str, str | None], CodeType] = {}
# Jinja wraps these to choose between this form and an asynchronous one, on each call.
_SYNCHRONOUS = ("first", "groupby", "join", "list", "map", "reject", "rejectattr", "select", "selectattr", "sum")


@lru_cache(maxsize=_MOST_COMPILED)
def fields_read(source: str, variable: str) -> tuple[str, ...] | None:
    """The fields of the variable that alone decide what a template says, or None if it may depend on more."""
    tree = Sandbox({}).parse(source)
    uses_others = tree.find((nodes.Include, nodes.Import, nodes.FromImport, nodes.Extends))  # type: ignore[arg-type]
    fields = [each.attr for each in tree.find_all(nodes.Getattr) if each.node == nodes.Name(variable, "load")]
    names = [each.name for each in tree.find_all(nodes.Name)]
    by_chance = "lipsum" in names or "random" in source
    return None if uses_others or by_chance or names.count(variable) > len(fields) else tuple(dict.fromkeys(fields))


class Sandbox(ImmutableSandboxedEnvironment):
    def __init__(self, sources: Mapping[str, str]) -> None:
        super().__init__(
            loader=DictLoader(sources),
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self.filters.update({name: getattr(filters, f"sync_do_{name}") for name in _SYNCHRONOUS}, once=self._once)
        self._safe: set[tuple[type, str]] = set()
        self._fields: set[tuple[type, str]] = set()
        """Safe attributes of types that have no item of that name, as `groupby` and `join` ask for them."""
        self._rendered: dict[int, dict[object, str]] = {}

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        # The answer depends on the object's type and the attribute's name alone.
        if (key := (type(obj), attr)) not in self._safe and super().is_safe_attribute(obj, attr, value):
            self._safe.add(key)
            if not isinstance(obj, type) and getattr(key[0], "__getitem__", None) in (None, tuple.__getitem__):
                self._fields.add(key)
        return key in self._safe

    def getattr(self, obj: Any, attribute: str) -> Any:
        if (type(obj), attribute) in self._safe:
            value = getattr(obj, attribute, self)
            # A method may be `str.format`, which the sandbox replaces.
            if value is not self and not isinstance(value, (MethodType, BuiltinMethodType)):
                return value
        return super().getattr(obj, attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        if type(argument) is str and (type(obj), argument) in self._fields:
            return self.getattr(obj, argument)
        return super().getitem(obj, argument)

    def call(self, context: Context, function: Any, /, *arguments: Any, **options: Any) -> Any:
        """Such as `dict.items` and `loop.changed` take no context, and cannot be marked unsafe."""
        kind = type(function)
        if kind is BuiltinMethodType or (kind is MethodType and type(function.__self__) is LoopContext):
            options.pop("_loop_vars", None)
            if not options:
                return function(*arguments)
        return super().call(context, function, *arguments, **options)

    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        """Each render copies these, which is slow for Jinja's `ChainMap`."""
        return {**self.globals, **(d or {})}

    def compile(self, source: Any, name: str | None = None, *more: Any, **options: Any) -> Any:
        """Every set-up of a study has a sandbox of its own, mostly with the same templates."""
        if len(_compiled) > _MOST_COMPILED:
            _compiled.clear()
        if (code := _compiled.get((source, name))) is None:
            code = _compiled[source, name] = super().compile(source, name, *more, **options)
        return code

    def _once(self, event: object, macro: Macro, *arguments: Any) -> str:
        """`event | once(macro, ...)` is `macro(event, ...)`, cached: the event must no longer change."""
        if not isinstance(macro, Macro):
            raise TypeError("once takes a macro")
        if (rendered := self._rendered.get(id(event))) is None:
            weakref.finalize(event, self._rendered.pop, id(event))
            rendered = self._rendered[id(event)] = {}
        if (text := rendered.get(macro.name)) is None:
            text = rendered[macro.name] = macro(event, *arguments)
        return text
