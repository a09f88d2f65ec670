"""Checks a model's settings before any call is made."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from moot.errors import InputError, explain
from moot.models.local import LocalSettings

# The library passes these on to one provider, and has too many to list.
_PROVIDER_PREFIXES = ("anthropic_", "bedrock_", "google_", "groq_", "openai_", "openrouter_", "xai_")
_SIZES_OF_REPLY = {"n", "best_of", "max_tokens", "max_completion_tokens", "max_output_tokens"}


class ProviderSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

    max_tokens: int | None = Field(default=None, ge=1)
    temperature: float | None = Field(default=None, ge=0)
    top_p: float | None = Field(default=None, ge=0, le=1)
    top_k: int | None = None
    seed: int | None = None
    presence_penalty: float | None = None
    frequency_penalty: float | None = None
    stop_sequences: list[str] | None = None
    thinking: bool | str | None = None
    thinking_summary: bool | None = None
    extra_body: dict[str, Any] | None = None

    @field_validator("extra_body")
    @classmethod
    def _within_the_reservation(cls, body: dict[str, Any] | None) -> dict[str, Any] | None:
        if dearer := sorted(_SIZES_OF_REPLY.intersection(body or ())):
            raise ValueError(f"'{dearer[0]}' would hide a call's worst case from the budget; use settings.max_tokens")
        return body


def checked_settings(model: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings in one spelling, so that `temperature = 1` and `1.0` give an episode one id."""
    local = model.startswith("local:")
    shape: type[BaseModel] = LocalSettings if local else ProviderSettings
    own = {key: value for key, value in settings.items() if key.startswith(_PROVIDER_PREFIXES) and not local}
    try:
        common = shape(**{key: value for key, value in settings.items() if key not in own})
    except ValidationError as error:
        raise InputError(explain(error, shape, "settings")) from None
    return {**common.model_dump(exclude_unset=True), **own}
