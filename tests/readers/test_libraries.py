"""Logs that the real libraries wrote, all of one conversation. scripts/log_fixtures writes them."""

import json
import random
import zipfile
import zlib
from dataclasses import replace

import pytest
from support.logs import FIXTURES, load, only, said, trace_of, warns

from moot.store.packing import pack

CONVERSATION = [
    ("user", "user", None, None, False),
    ("triage", "tool_call", "transfer_to_pricing", "pricing", False),
    ("transfer_to_pricing", "tool_result", "transfer_to_pricing", None, False),
    ("pricing", "tool_call", "price", None, False),
    ("price", "tool_result", "price", None, True),
    ("pricing", "tool_call", "price", None, False),
    ("price", "tool_result", "price", None, False),
    ("pricing", "message", None, None, False),
]
# Each library words the handoff's result in its own way, so that step's text is left out.
TEXTS = [
    *("How much do 3 widgets cost?", "transfer_to_pricing()", 'price({"item": "widgets"})', "no such item: widgets"),
    *('price({"item": "widget"})', "10 EUR", "3 widgets cost 30 EUR."),
]
RECORD_LESS = ("agents-sdk-input-list.json", "crewai.json", "crewai.txt", "otel-capped.json", "otel-no-text.json")


def shape(trace):
    return [(step.agent, step.kind, step.tool, step.to, step.error) for step in trace.steps]


def spans_of(envelope):
    return envelope["resourceSpans"][0]["scopeSpans"][0]["spans"]


@pytest.mark.parametrize("name", sorted(path.name for path in FIXTURES.iterdir() if path.name not in RECORD_LESS))
def test_every_format_gives_the_same_agents_and_steps(name):
    trace = only(FIXTURES / name)
    assert shape(trace) == CONVERSATION
    assert [step.text for step in trace.steps if step.index != 2] == TEXTS
    assert (trace.task, trace.warnings) == (TEXTS[0], ())
    assert all(step.source_id for step in trace.steps)


def test_an_input_list_names_an_agent_only_from_its_handoff_on():
    trace = only(FIXTURES / "agents-sdk-input-list.json")
    assert [step.agent for step in trace.steps] == ["user", "assistant", *(row[0] for row in CONVERSATION[2:])]
    assert warns(trace, "does not name the first agent")


@pytest.mark.parametrize("name", ["crewai.txt", "crewai.json"])
def test_a_crew_gives_its_tasks_and_their_unescaped_outputs(name):
    assert said(only(FIXTURES / name)) == [
        ("user", TEXTS[0]),
        ("triage", 'This is for "pricing",\nnot me.'),
        ("user", "Quote the price."),
        ("pricing", TEXTS[-1]),
    ]


def test_inspects_zstandard_archive_gives_the_score_but_not_the_target_or_the_grader():
    assert (FIXTURES / "inspect.eval").read_bytes()[8] == 93
    trace = only(FIXTURES / "inspect.eval")
    assert trace.passed is False
    assert "with tax" not in repr(trace)
    assert "GRADE" not in repr(trace)


def test_an_archive_member_of_several_frames():
    sample = json.dumps(load("inspect.json")["samples"][0]).encode()
    with zipfile.ZipFile("log.eval", "w") as archive:
        archive.writestr("samples/1_epoch_1.json", pack(sample[:100]) + pack(sample[100:]))
        (member,) = archive.infolist()
        member.compress_type, member.file_size, member.CRC = 93, len(sample), zlib.crc32(sample)
    assert shape(only("log.eval")) == CONVERSATION


def test_log_records_without_their_spans_keep_their_order():
    logs, _ = load("otel-log-records.jsonl")
    assert [step.text for step in trace_of(logs).steps if step.index != 2] == TEXTS


def test_spans_without_text_keep_their_speakers_and_name_the_setting():
    trace = only(FIXTURES / "otel-no-text.json")
    assert trace.agents == ["triage", "pricing", "price"]
    assert warns(trace, "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT")


def test_spans_cut_by_the_attribute_cap_are_flagged():
    assert warns(only(FIXTURES / "otel-capped.json"), "OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT")


@pytest.mark.parametrize(
    "name", ["otel-attributes.jsonl", "openinference.jsonl", "langsmith.jsonl", "agents-sdk-trace.jsonl"]
)
def test_shuffling_spans_changes_nothing(name):
    lines = load(name)
    expected = trace_of(lines, name)
    for seed in range(5):
        random.Random(seed).shuffle(lines)
        assert trace_of(lines, name) == expected


def test_shuffling_spans_whose_times_all_tie_changes_nothing():
    envelope = load("otel-numbered.json")
    for span in spans_of(envelope):
        span["startTimeUnixNano"] = span["endTimeUnixNano"] = "1"
    expected = trace_of(envelope)
    spans_of(envelope).reverse()
    assert trace_of(envelope) == expected


def test_tempo_with_numbers_for_times_reads_as_otlp_with_strings_does():
    envelope = load("otel-numbered.json")
    times = ("startTimeUnixNano", "endTimeUnixNano")
    spans = [span | {key: int(span[key]) for key in times} for span in spans_of(envelope)]
    assert trace_of({"batches": [{"instrumentationLibrarySpans": [{"spans": spans}]}]}) == trace_of([envelope])


def test_jaeger_reads_as_otlp_does():
    def jaeger(span):
        start, end = (int(span[key]) // 1000 for key in ("startTimeUnixNano", "endTimeUnixNano"))
        tags = {pair["key"]: pair["value"]["stringValue"] for pair in span["attributes"]}
        if reason := span["status"].get("message"):
            tags |= {"error": True, "otel.status_description": reason}
        return {
            "traceID": span["traceId"],
            "spanID": span["spanId"],
            "operationName": span["name"],
            "references": [{"refType": "CHILD_OF", "spanID": span.get("parentSpanId")}],
            "startTime": start,
            "duration": end - start,
            "tags": [{"key": key, "value": value} for key, value in tags.items()],
        }

    envelope = load("otel-numbered.json")
    assert trace_of({"data": [{"spans": list(map(jaeger, spans_of(envelope))), "processes": {}}]}) == trace_of(envelope)


def test_langsmiths_post_and_patch_rows_are_merged_by_id():
    late = ("outputs", "end_time", "error")
    runs = load("langsmith.jsonl")
    patches = [{"operation": "patch"} | {key: run[key] for key in ("id", *late)} for run in runs]
    posts = [{key: value for key, value in run.items() if key not in late} for run in runs]
    assert trace_of(patches + posts, "log.jsonl") == trace_of(runs, "log.jsonl")


def test_langgraph_names_agents_by_their_nodes_where_messages_do_not():
    runs = load("langsmith.jsonl")
    for run in runs:
        run["extra"]["metadata"].pop("lc_agent_name", None)
        for generations in run["outputs"].get("generations", []):
            generations[0]["message"]["kwargs"].pop("name", None)
    assert shape(trace_of(runs, "log.jsonl")) == CONVERSATION


def test_langfuse_reads_as_a_download_and_as_rows_encoded_twice():
    def observation(run):
        return {
            "id": run["id"],
            "traceId": run["trace_id"],
            "parentObservationId": run["parent_run_id"],
            "type": "GENERATION" if run["run_type"] == "llm" else "SPAN",
            "name": run["name"],
            "startTime": run["start_time"],
            "endTime": run["end_time"],
            "input": json.dumps(json.dumps(run["inputs"])),
            "output": json.dumps(run["outputs"].get("output", run["outputs"])),
            "metadata": json.dumps(run["extra"]["metadata"]),
        }

    rows = [observation(run) for run in load("langsmith.jsonl")]
    scores = [{"name": "toxicity", "value": 1}, {"name": "correctness", "value": 0}]
    download = trace_of(
        {"trace": {"id": rows[0]["traceId"], "observations": rows, "scores": scores}, "observations": rows}
    )
    assert (shape(download), download.passed) == (CONVERSATION, False)
    assert trace_of(rows) == replace(download, passed=None)
