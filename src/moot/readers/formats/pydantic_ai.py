"""Pydantic AI's messages. A request bundles instructions, prompts and results, and each is a step."""

from moot.readers.content import LogMessage
from moot.readers.values import Json, mappings, text


def messages_in(record: Json) -> list[LogMessage] | None:
    if record.get("kind") not in ("request", "response") or "parts" not in record:
        return None
    if record["kind"] == "response":
        return [LogMessage("assistant").add(record["parts"])]
    return [LogMessage("system", text=text(record.get("instructions"))), *map(_asked, mappings(record["parts"]))]


def _asked(part: Json) -> LogMessage:
    if part.get("part_kind") == "user-prompt":
        return LogMessage("user").add(part.get("content"))
    return LogMessage("system").add(part)
