"""The variables that tell SDKs where their provider is, and where the proxy sends what comes through each."""

import os
from collections.abc import Iterable, Mapping
from urllib.parse import urlsplit

from moot.errors import InputError

_OPENAI, _ANTHROPIC = "https://api.openai.com/v1", "https://api.anthropic.com"
_GEMINI = "https://generativelanguage.googleapis.com"
# Libraries differ in which of a provider's variables they read, and in what order. So where the user has set one, the
# others stay unset, and each library finds what it found before.
_PROVIDERS = (
    {"OPENAI_BASE_URL": _OPENAI, "OPENAI_API_BASE": _OPENAI},
    {"ANTHROPIC_BASE_URL": _ANTHROPIC, "ANTHROPIC_API_URL": _ANTHROPIC, "ANTHROPIC_API_BASE": _ANTHROPIC},
    {"GOOGLE_GEMINI_BASE_URL": _GEMINI, "GEMINI_API_BASE": f"{_GEMINI}/v1beta"},
)
_ONLY_IF_SET = (
    *("AZURE_OPENAI_ENDPOINT", "AZURE_API_BASE", "DEEPSEEK_API_BASE", "GROQ_BASE_URL", "OLLAMA_BASE_URL"),
    *("OPENROUTER_API_BASE", "OPENROUTER_BASE_URL"),
)
NO_CALL = (
    "No model call reached Moot, so nothing was recorded. The program must take its provider's address from "
    "OPENAI_BASE_URL, ANTHROPIC_BASE_URL or GOOGLE_GEMINI_BASE_URL, as the official SDKs do where the code gives no "
    "base_url. If it reads another variable, set that to the provider's address and add --variable NAME."
)


def chosen_upstreams(recorded: Mapping[str, str], others: Iterable[str] = ()) -> dict[str, str]:
    """The variables that the user has set, now or else when the program was recorded."""
    if unset := [name for name in others if not os.environ.get(name)]:
        raise InputError(f"--variable {unset[0]}: it is not set. Set it to the address that calls should go to.")
    known = (*(name for provider in _PROVIDERS for name in provider), *_ONLY_IF_SET, *others, *recorded)
    chosen = dict(recorded) | {name: url for name in known if (url := os.environ.get(name))}
    for name, url in chosen.items():
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.username or parts.query:
            raise InputError(f"{name} must be an http:// or https:// address, with no password or query.")
    return {name: url.rstrip("/") for name, url in chosen.items()}


def with_providers(chosen: Mapping[str, str]) -> dict[str, str]:
    """Every variable that the proxy takes over."""
    unset = (provider for provider in _PROVIDERS if not provider.keys() & chosen.keys())
    return {name: url for provider in unset for name, url in provider.items()} | dict(chosen)


def version_of(url: str) -> str:
    """Some libraries add `/v1` to an address that lacks it, so the proxy's address must end as the real one does."""
    return "/v1" if url.endswith("/v1") else ""


def target(url: str, path: str) -> str:
    # Vercel's SDK expects Anthropic's variable to hold the version, and the official SDKs expect it not to.
    version = "/v1" if url == _ANTHROPIC and not path.startswith("/v1/") else ""
    return url.removesuffix(version_of(url)) + version + path
