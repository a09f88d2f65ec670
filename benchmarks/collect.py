"""How many spans a second `moot collect` takes, and whether its memory stays flat.

python benchmarks/collect.py [SPANS]

One sender posts gzipped protobuf in the SDK's batches of 512. A trace has a root and 19 model calls, each with 1 kB of
messages that no other span repeats. Needs Linux.
"""

import gzip
import json
import random
import re
import subprocess
import sys
import time
import urllib.request
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from harness import verdict
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

BATCH, TRACE = 512, 20
TARGET_RATE, TARGET_GROWTH = 2000, 1.25
WORDS = re.findall(r"\w+", __doc__)


def messages(role, chance):
    return json.dumps([{"role": role, "parts": [{"type": "text", "content": " ".join(chance.choices(WORDS, k=80))}]}])


def batch(first, chance):
    request = ExportTraceServiceRequest()
    spans = request.resource_spans.add().scope_spans.add().spans
    for number in range(first, first + BATCH):
        trace, place = divmod(number, TRACE)
        span = spans.add(trace_id=(trace + 1).to_bytes(16), span_id=(place + 1).to_bytes(8), name="chat")
        span.start_time_unix_nano = span.end_time_unix_nano = 10**18 + number
        if place < TRACE - 1:  # the root ends last
            span.parent_span_id = TRACE.to_bytes(8)
            fields = {"operation.name": "chat", "agent.name": f"agent_{place % 3}", "request.model": "bench"}
            fields |= {"input.messages": messages("user", chance), "output.messages": messages("assistant", chance)}
            for name, text in fields.items():
                span.attributes.add(key=f"gen_ai.{name}", value={"string_value": text})
    return gzip.compress(request.SerializeToString(), 1)


def main():
    chance = random.Random(0)
    batches = [batch(first, chance) for first in range(0, int(sys.argv[1]) if sys.argv[1:] else 100_000, BATCH)]
    headers, memory = {"Content-Type": "application/x-protobuf", "Content-Encoding": "gzip"}, []
    with TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "moot", "collect", folder, "--port", "0"]
        with psutil.Popen(command, stdout=subprocess.PIPE, text=True) as moot:
            try:
                address = re.search(r"http://[\d.:]+", moot.stdout.readline())[0]
                start, cpu = time.perf_counter(), sum(moot.cpu_times()[:2])
                for body in batches:
                    urllib.request.urlopen(urllib.request.Request(f"{address}/v1/traces", body, headers)).close()
                    memory.append(moot.memory_info().rss / 1e6)
                seconds, cpu = time.perf_counter() - start, sum(moot.cpu_times()[:2]) - cpu
            finally:
                moot.kill()
        sent, kept = (
            len(batches) * BATCH,
            sum(log.read_text().count('"spanId"') for log in Path(folder).glob("*.jsonl")),
        )
    if kept != sent:
        sys.exit(f"Only {kept:,} of {sent:,} spans were kept.")
    rate, growth = sent / seconds, max(memory) / max(memory[: len(memory) // 10 + 1])
    print(f"{rate:,.0f} spans a second (target: {TARGET_RATE:,}; {verdict(rate >= TARGET_RATE)})")
    print(f"{sent / cpu:,.0f} spans a second of CPU")
    print(f"{max(memory):.0f} MB, {growth:.2f} times that after a tenth (target: {TARGET_GROWTH} at most)")


if __name__ == "__main__":
    main()
