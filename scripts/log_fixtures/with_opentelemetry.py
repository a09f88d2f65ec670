# /// script
# dependencies = ["opentelemetry-sdk==1.46.2", "opentelemetry-exporter-otlp-proto-common==1.46.2"]
# ///
"""The team, traced by OpenTelemetry's SDK in each generation of the GenAI attributes."""

import json

from google.protobuf.json_format import MessageToDict
from opentelemetry.exporter.otlp.proto.common.log_encoder import encode_logs
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.sdk.logs import LoggerProvider
from opentelemetry.sdk.logs.export import InMemoryLogRecordExporter, SimpleLogRecordProcessor
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import SpanLimits, TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from opentelemetry.trace import StatusCode
from team import ANSWER, CALLS, HANDOFF, QUESTION, price, save


def as_attributes(span, logger, history, reply):
    def parts(message):
        if message["role"] == "tool":
            return [{"type": "tool_call_response", "id": message["id"], "response": message["content"]}]
        calls = [{"type": "tool_call", "id": call["id"], **call["function"]} for call in message.get("tool_calls", [])]
        return calls or [{"type": "text", "content": message["content"]}]

    for key, messages in (("gen_ai.input.messages", history), ("gen_ai.output.messages", [reply])):
        span.set_attribute(key, json.dumps([{"role": m["role"], "parts": parts(m)} for m in messages]))


def as_log_records(span, logger, history, reply):
    for message in history:
        logger.emit(event_name=f"gen_ai.{message['role']}.message", body=message)
    logger.emit(event_name="gen_ai.choice", body={"index": 0, "finish_reason": "stop", "message": reply})


def as_numbered(span, logger, history, reply):
    for prefix, messages in (("gen_ai.prompt", history), ("gen_ai.completion", [reply])):
        for number, message in enumerate(messages):
            fields = {"role": message["role"], "content": message.get("content"), "tool_call_id": message.get("id")}
            for place, call in enumerate(message.get("tool_calls", [])):
                fields |= {f"tool_calls.{place}.{k}": v for k, v in {"id": call["id"], **call["function"]}.items()}
            span.set_attributes({f"{prefix}.{number}.{key}": value for key, value in fields.items() if value})


def play(record, limits=None):
    resource = Resource({"service.name": "shop"})
    spans, logs = InMemorySpanExporter(), InMemoryLogRecordExporter()
    tracing, logging = TracerProvider(resource=resource, span_limits=limits), LoggerProvider(resource=resource)
    tracing.add_span_processor(SimpleSpanProcessor(spans))
    logging.add_log_record_processor(SimpleLogRecordProcessor(logs))
    tracer, logger = tracing.get_tracer("team"), logging.get_logger("team")
    history = [{"role": "user", "content": QUESTION}]

    def operation(name, target, **attributes):
        return tracer.start_as_current_span(f"{name} {target}", attributes={"gen_ai.operation.name": name} | attributes)

    def say(reply):
        with operation("chat", "scripted") as span:
            if record:
                record(span, logger, history, reply)
        history.append(reply)

    def use(call_id, name, arguments):
        function = {"name": name, "arguments": json.dumps(arguments)}
        say({"role": "assistant", "tool_calls": [{"id": call_id, "type": "function", "function": function}]})
        with operation("execute_tool", name, **{"gen_ai.tool.name": name, "gen_ai.tool.call.id": call_id}) as span:
            try:
                result = "Transferred to pricing." if name == HANDOFF else price(**arguments)
            except ValueError as error:
                span.set_status(StatusCode.ERROR, result := str(error))
            if record is as_attributes:
                span.set_attribute("gen_ai.tool.call.result", result)
        history.append({"role": "tool", "id": call_id, "content": result})

    with operation("invoke_workflow", "shop"):
        with operation("invoke_agent", "triage", **{"gen_ai.agent.name": "triage"}):
            use(*CALLS[0])
        with operation("invoke_agent", "pricing", **{"gen_ai.agent.name": "pricing"}):
            for call in CALLS[1:]:
                use(*call)
            say({"role": "assistant", "content": ANSWER})
    return spans.get_finished_spans(), logs.get_finished_logs()


spans, _ = play(as_attributes)
save("otel-attributes.jsonl", [MessageToDict(encode_spans([span])) for span in spans])
save("otel-console.txt", "".join(span.to_json() + "\n" for span in spans))
spans, logs = play(as_log_records)
save("otel-log-records.jsonl", [MessageToDict(encode_logs(logs)), MessageToDict(encode_spans(spans))])
save("otel-numbered.json", MessageToDict(encode_spans(play(as_numbered)[0])))
save("otel-capped.json", MessageToDict(encode_spans(play(as_numbered, SpanLimits(max_span_attributes=12))[0])))
save("otel-no-text.json", MessageToDict(encode_spans(play(None)[0])))
