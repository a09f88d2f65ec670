"""LangSmith's runs: from its API, its command line, or an ingest stream of post and patch rows."""

from moot.readers.outcomes import outcome_of_scores
from moot.readers.spans.runs import SpanFormat
from moot.readers.spans.span import Meaning, Span, SpanKind, nanoseconds
from moot.readers.values import Json, decoded, dig, first, mapping, mappings, sequence, text, word

_KINDS: dict[str, SpanKind] = {"llm": "model", "tool": "tool", "retriever": "tool", "chain": "chain"}
_ID_LENGTH = 36


def _spans_in(record: Json, parent: Span | None = None) -> list[Span] | None:
    if batch := mappings(record.get("post")) + mappings(record.get("patch")):
        return [span for row in batch for span in _spans_in(row) or []]
    if not (record.keys() & {"run_type", "dotted_order"} or record.get("operation") == "patch"):
        return None
    run_id = word(first(record, "id", "run_id"))
    # A dotted order gives the time and id of each ancestor and then of the run, so it can stand in for all three.
    lineage = word(record.get("dotted_order")).split(".")
    ancestors = [part[-_ID_LENGTH:] for part in lineage[:-1]] or list(map(word, sequence(record.get("parent_run_ids"))))
    began = lineage[-1][:-_ID_LENGTH]
    work = _KINDS.get(word(record.get("run_type")).lower(), "")
    is_root = bool(work) and not record.get("parent_run_id")
    inputs = mapping(decoded(record.get("inputs")))
    feedback = mapping(record.get("feedback_stats"))
    metadata = dig(record, "extra", "metadata") or first(record, "metadata", "custom_metadata")
    span = Span(
        word(record.get("trace_id")) or (parent.trace_id if parent else (ancestors or [run_id * is_root])[0]),
        run_id,
        word(record.get("parent_run_id")) or (parent.id if parent else "".join(ancestors[-1:])),
        word(record.get("name")),
        nanoseconds(f"{began[:15]}.{began[15:]}") or nanoseconds(record.get("start_time")),
        nanoseconds(record.get("end_time")),
        {key: value for key, value in (("metadata", metadata), ("name", record.get("name"))) if value},
        error=text(record.get("error") or "").partition("Traceback (most")[0].strip(),
        passed=outcome_of_scores({name: dig(stats, "avg") for name, stats in feedback.items()}),
        meaning=Meaning(
            work,
            call_id=word(dig(record, "extra", "tool_call_id")),
            input=inputs["input"] if work == "tool" and inputs.keys() == {"input"} else inputs or None,
            output=record.get("outputs") or None,
        ),
    )
    if not span.error and (record.get("error") or word(record.get("status")).lower() == "error"):
        span.error = text(record.get("error") or "error")
    return [span, *(inner for child in mappings(record.get("child_runs")) for inner in _spans_in(child, span) or [])]


FORMAT = SpanFormat(
    "langsmith",
    _spans_in,
    text_hint="Export with --full or --include-io, and unset LANGSMITH_HIDE_INPUTS and LANGSMITH_HIDE_OUTPUTS.",
    naming_hint="Give each agent a name, as in create_agent(..., name=...).",
)
