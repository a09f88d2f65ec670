"""OpenInference, the vocabulary of Arize and Phoenix."""

from moot.readers.spans.span import Meaning, Span, SpanKind
from moot.readers.values import Json, dig, first, mapping, mappings, text, word
from moot.readers.vocabularies.indexed import indexed

_KINDS: dict[str, SpanKind] = {
    **dict.fromkeys(("EMBEDDING", "EVALUATOR", "PROMPT", "RERANKER"), "ignored"),
    **dict.fromkeys(("TOOL", "RETRIEVER"), "tool"),
    "LLM": "model",
    "AGENT": "agent",
    "CHAIN": "chain",
}


def meaning(span: Span) -> Meaning | None:
    said = span.attributes
    asked, input_gaps = indexed(said, "llm.input_messages")
    replied, output_gaps = indexed(said, "llm.output_messages")
    kind = word(said.get("openinference.span.kind")).upper()
    # The attribute cap evicts the oldest attributes, and the kind may be one of them.
    work = _KINDS.get(kind, "model" if replied or (asked and (not kind or "llm.model_name" in said)) else "")
    agent = word(first(said, "agent.name", "graph.node.name", "graph.node.id"))
    if not (kind or work or agent):
        return None
    documents, _ = indexed(said, "retrieval.documents")
    retrieved = "\n\n".join(text(dig(document, "document", "content")) for document in documents)
    return Meaning(
        work,
        agent=agent,
        tool=word(said.get("tool.name")),
        call_id=word(first(said, "tool.id", "tool_call.id")),
        input=[_message(item, "user") for item in asked] or said.get("input.value"),
        output=[_message(item, "assistant") for item in replied] or retrieved or said.get("output.value"),
        has_gaps=input_gaps or output_gaps,
        vocabulary="openinference",
    )


def _message(item: Json, role: str) -> Json:
    message = mapping(item.get("message"))
    parts = [part.get("message_content") for part in mappings(message.get("contents"))]
    calls = [call.get("tool_call") for call in mappings(message.get("tool_calls"))]
    if name := message.get("function_call_name"):
        calls = calls or [{"name": name, "arguments": message.get("function_call_arguments_json")}]
    role = "tool" if message.get("tool_call_id") and not calls else message.get("role") or role
    return message | {"role": role, "content": message.get("content") or parts, "contents": None, "tool_calls": calls}
