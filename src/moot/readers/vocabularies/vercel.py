"""The telemetry of Vercel's AI SDK."""

from moot.readers.spans.span import Meaning, Span
from moot.readers.values import decoded, first, mappings, word


def meaning(span: Span) -> Meaning | None:
    said = span.attributes
    operation = word(said.get("ai.operationId"))
    if operation == "ai.toolCall" or "ai.toolCall.name" in said:
        return Meaning(
            "tool",
            tool=word(said.get("ai.toolCall.name")),
            call_id=word(said.get("ai.toolCall.id")),
            input=first(said, "ai.toolCall.args", "ai.toolCall.input"),
            output=first(said, "ai.toolCall.result", "ai.toolCall.output"),
            vocabulary="vercel",
        )
    if not operation.startswith(("ai.generate", "ai.stream")):
        return None
    reply = {
        "role": "assistant",
        "content": first(said, "ai.response.text", "ai.response.object", "ai.result.text"),
        "reasoning": said.get("ai.response.reasoning"),
        "tool_calls": mappings(decoded(first(said, "ai.response.toolCalls", "ai.result.toolCalls"))),
    }
    return Meaning(
        "model",
        agent=word(said.get("ai.telemetry.functionId")),
        input=first(said, "ai.prompt.messages", "ai.prompt"),
        output=reply,
        vocabulary="vercel",
    )
