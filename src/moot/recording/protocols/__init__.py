"""The providers' wire formats. The rest of Moot sees every request and reply as Chat Completions dicts."""

from moot.recording.protocols.anthropic import Anthropic
from moot.recording.protocols.base import Json, Protocol
from moot.recording.protocols.chat import Chat
from moot.recording.protocols.gemini import Gemini
from moot.recording.protocols.responses import Responses

__all__ = ["Json", "Protocol", "protocol_for"]

_PROTOCOLS = (Chat(), Responses(), Anthropic(), Gemini())


def protocol_for(method: str, path: str) -> Protocol | None:
    """None for a route that asks no model for a reply."""
    route = path.partition("?")[0].rstrip("/")
    return next((each for each in _PROTOCOLS if method == "POST" and route.endswith(each.routes)), None)
