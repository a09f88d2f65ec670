"""OpenLLMetry's numbered attributes, the first generation of GenAI spans."""

from moot.readers.spans.span import Meaning, Span, SpanKind
from moot.readers.values import Json, decoded, first, mappings, word
from moot.readers.vocabularies.indexed import indexed

_KINDS: dict[str, SpanKind] = {"agent": "agent", "tool": "tool", "workflow": "chain", "task": "chain"}


def meaning(span: Span) -> Meaning | None:
    said = span.attributes
    if work := _KINDS.get(word(said.get("traceloop.span.kind"))):
        name = word(said.get("traceloop.entity.name"))
        found = Meaning(work, agent=name if work == "agent" else "", tool=name if work == "tool" else "")
        found.input, found.output = said.get("traceloop.entity.input"), said.get("traceloop.entity.output")
        return found
    for event in span.events:
        if event.name in ("gen_ai.content.prompt", "gen_ai.content.completion"):
            said = event.attributes | said
    if word(said.get("llm.request.type")).startswith("embed"):
        return None
    prompt, prompt_gaps = indexed(said, "gen_ai.prompt")
    completion, completion_gaps = indexed(said, "gen_ai.completion")
    asked = [_message(item, "user") for item in prompt] or first(said, "gen_ai.prompt")
    replied = [_message(item, "assistant") for item in completion] or first(said, "gen_ai.completion")
    if not (asked or replied or "llm.request.type" in said):
        return None
    return Meaning("model", input=asked, output=replied, has_gaps=prompt_gaps or completion_gaps, vocabulary="llmetry")


def _message(item: Json, role: str) -> Json:
    parts = mappings(decoded(item.get("content")))
    content = parts if parts and all("type" in part for part in parts) else item.get("content")
    if item.get("role") == "thinking":
        return {"role": "assistant", "content": None, "reasoning": content}
    return item | {"role": role if item.get("role") in (None, "unknown") else item["role"], "content": content}
