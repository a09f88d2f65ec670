import gzip
import http.client
import itertools
import json
import random
import signal
import threading
from pathlib import Path

import pytest
from google.rpc.status_pb2 import Status
from opentelemetry.exporter.otlp.proto.http import Compression
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from support.otlp import attributes, batch, post, reply_fields, serving, span

import moot as api
from moot.collector.server import LARGEST_BATCH

PROTOBUF = "application/x-protobuf"


@pytest.fixture(scope="module")
def collector(tmp_path_factory):
    folder = tmp_path_factory.mktemp("collected")
    with serving("collect", folder, "--port", 0) as (_, address):
        yield address, folder


def said(folder, trace):
    (run,) = api.read_log(folder / f"{trace:032x}.jsonl")
    return [(step.agent, step.text) for step in run.steps]


@pytest.mark.parametrize("compression", [Compression.NoCompression, Compression.Gzip, Compression.Deflate])
def test_the_real_exporter_needs_only_the_endpoint(collector, compression, monkeypatch):
    address, folder = collector
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", address)
    provider = TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(OTLPSpanExporter(compression=compression)))
    tracer = provider.get_tracer("test")
    with tracer.start_as_current_span("run") as root:
        for agent, text in ("planner", "Go to 東京."), ("driver", "Gone."):
            tracer.start_span("chat", attributes=reply_fields(agent, text) | {"n": 3, "list": [0.5]}).end()
    provider.shutdown()
    assert said(folder, root.get_span_context().trace_id) == [("planner", "Go to 東京."), ("driver", "Gone.")]


def test_spans_that_come_late_mixed_and_twice_make_one_run_a_trace(collector):
    address, folder = collector
    spans = [span(trace, 1, {}) for trace in (1, 2)]
    spans += [span(trace, n, reply_fields(f"a{n}", f"{trace}.{n}"), 1) for trace in (1, 2) for n in range(2, 6)]
    sent = random.Random(0).sample(spans * 2, 20)
    for start in range(0, 20, 3):
        assert post(address, batch(*sent[start : start + 3])) == (200, b"{}")
    for trace in 1, 2:
        assert said(folder, trace) == [(f"a{n}", f"{trace}.{n}") for n in range(2, 6)]


def test_messages_in_log_records_join_their_span(collector):
    address, folder = collector
    message = {"key": "message", "value": {"kvlistValue": {"values": attributes({"content": "Paris."})}}}
    record = {"traceId": f"{3:032x}", "spanId": f"{1:016x}", "eventName": "gen_ai.choice", "timeUnixNano": "7"}
    records = [record | {"body": {"kvlistValue": {"values": [message]}}}, {"body": {"stringValue": "Started"}}]
    for _ in range(2):
        status, answer = post(address, {"resourceLogs": [{"scopeLogs": [{"logRecords": records}]}]}, "/v1/logs")
        assert (status, json.loads(answer)["partialSuccess"]["rejectedLogRecords"]) == (200, "1")
    post(address, batch(span(3, 1, {"gen_ai.operation.name": "chat", "gen_ai.agent.name": "guide"})))
    assert said(folder, 3) == [("guide", "Paris.")]


def test_metrics_and_traces_without_steps_do_not_spoil_the_folder(collector, moot):
    address, folder = collector
    assert post(address, {"resourceMetrics": [{}]}, "/v1/metrics") == (200, b"{}")
    post(address, batch(span(4, 1, {"http.route": "/health"}), span(5, 1, reply_fields("a", "Hello."))))
    assert (folder / ".without-steps" / f"{4:032x}.jsonl").exists()
    assert len(moot("blame", str(folder), "--json").out.splitlines()) == len(list(folder.glob("*.jsonl")))


def test_no_key_reaches_the_disk(collector):
    address, folder = collector
    key, word = "sk-" + "a1B2c3D4" * 4, "hunter2hunter2"
    fields = reply_fields("a", f"Use\n{key}") | {"db.password": word, "input": '{"password": 918273645, "n": 1}'}
    leaky = span(6, 1, fields) | {"status": {"message": key}, "events": [{"name": key}]}
    leaky["attributes"].append({"key": "api_key", "value": {"arrayValue": {"values": [{"stringValue": word}]}}})
    request = batch(leaky)
    request["resourceSpans"][0]["resource"] = {"attributes": attributes({"process.command_line": f"run {key}"})}
    post(address, request)
    kept = (folder / f"{6:032x}.jsonl").read_text()
    assert not any(secret in kept for secret in (key, word, "918273645"))
    assert json.dumps('{"password": "[masked]", "n": 1}') in kept
    assert said(folder, 6) == [("a", "Use\n[masked]")]


@pytest.mark.parametrize(
    ("body", "how", "status"),
    [
        (b"{", {}, 400),
        (b"[]", {}, 400),
        pytest.param(b"[" * 100_000, {}, 400, id="nested"),
        ({"resourceSpans": 3}, {}, 400),
        ({"resourceSpans": [3]}, {}, 400),
        (batch({"traceId": "z" * 32}), {}, 400),
        (b"\xff\xff", {"Content_Type": PROTOBUF}, 400),
        pytest.param(gzip.compress(b"{}")[:-4], {"Content_Encoding": "gzip"}, 400, id="cut"),
        (b"{}", {"Content_Encoding": "br"}, 415),
        (b"{}", {"Content_Type": "text/plain"}, 415),
        (b"{}", {"Origin": "http://localhost"}, 403),
        (b"{}", {"path": "/"}, 404),
    ],
)
def test_a_bad_batch_gets_its_status_and_a_reason(collector, body, how, status):
    got, answer = post(collector[0], body, **how)
    is_protobuf = how.get("Content_Type") == PROTOBUF
    assert got == status
    assert Status.FromString(answer).message if is_protobuf else json.loads(answer)["message"]


def test_a_batch_that_is_too_large_is_refused_packed_or_not(collector):
    body = bytes(LARGEST_BATCH + 1)
    assert post(collector[0], body)[0] == 413
    assert post(collector[0], gzip.compress(body, 1), Content_Encoding="gzip")[0] == 413


def test_a_failed_write_is_not_acknowledged_and_can_be_sent_again(collector):
    address, folder = collector
    (blocked := folder / f"{7:032x}.jsonl").mkdir()
    assert post(address, request := batch(span(7, 1, reply_fields("a", "One."))))[0] == 503
    blocked.rmdir()
    assert post(address, request)[0] == 200
    with blocked.open("a") as file:
        file.write('{"resourceSpans":[{"sco')
    post(address, batch(span(7, 2, reply_fields("b", "Two."))))
    assert said(folder, 7) == [("a", "One."), ("b", "Two.")]


def test_a_folder_and_a_port_have_one_collector(collector):
    address, folder = collector
    with pytest.raises(api.MootError, match="Another `moot collect`"):
        api.collect(folder, port=0)
    with pytest.raises(api.MootError, match="in use"):
        api.collect("other", port=int(address.rpartition(":")[2]))


def test_the_function_returns_its_count_when_interrupted():
    def ready(address):
        post(address, batch(span(1, 1, reply_fields("a", "One.")), span(2, 1, reply_fields("a", "Two."))))
        signal.raise_signal(signal.SIGINT)

    assert api.collect("logs", port=0, ready=ready) == 2


@pytest.mark.real
def test_killing_at_random_moments_loses_no_acknowledged_span():
    chance, numbers, acknowledged = random.Random(0), itertools.count(1), set()
    for _ in range(25):
        with serving("collect", "logs", "--port", 0) as (process, address):
            for number in itertools.count():
                if number == 1:
                    threading.Timer(chance.uniform(0, 0.4), process.kill).start()
                sent = [(chance.randint(1, n // 20 + 1), n) for n in itertools.islice(numbers, 30)]
                spans = [span(trace, n, reply_fields("a", f"{n} " + "word " * 400)) for trace, n in sent]
                try:
                    assert post(address, batch(*spans))[0] == 200
                except (OSError, http.client.HTTPException):
                    break
                acknowledged.update(sent)
    runs = api.read_log("logs")
    kept = {(int(Path(run.source).stem, 16), int(step.text.split()[0])) for run in runs for step in run.steps}
    print(len(acknowledged), "acknowledged")
    assert len(acknowledged) > 300
    assert acknowledged <= kept
