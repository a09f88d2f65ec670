"""The parameter that turns a game's hints off, and what changes with it."""

from collections.abc import Mapping
from typing import Any, ClassVar, Self

from pydantic import StrictBool, model_validator

from moot.engine import Parameters

NO_HINTS = "no_hints"
"""The folder of prompts for `hints = false`."""


class HintParams(Parameters):
    DEFAULTS_WITHOUT_HINTS: ClassVar[Mapping[str, Any]] = {}
    ONLY_WITH_HINTS: ClassVar[tuple[str, ...]] = ()
    ONLY_WITHOUT_HINTS: ClassVar[tuple[str, ...]] = ()
    """Parameters that the other set-up's rules or prompts would ignore."""

    hints: StrictBool = True
    """Whether the prompts spell out what is tested. With `false`, players get an ordinary task."""

    @model_validator(mode="before")
    @classmethod
    def _fill_defaults(cls, given: Any) -> Any:
        if isinstance(given, dict) and given.get("hints") is False:
            return {**cls.DEFAULTS_WITHOUT_HINTS, **given}
        return given

    @model_validator(mode="after")
    def _nothing_is_ignored(self) -> Self:
        for name in self.ONLY_WITHOUT_HINTS if self.hints else self.ONLY_WITH_HINTS:
            if getattr(self, name) != type(self).model_fields[name].default:
                raise ValueError(f"{name} needs hints = {'false' if self.hints else 'true'}")
        return self
