"""Time and memory of reading logs. Run: python benchmarks/reading.py [MEGABYTES]

Each export repeats a fixture that a real library wrote, under new ids. The OTLP one is read in the worst order:
every trace has a span on the file's last lines, so none can be finished early.
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from moot.readers import read

TARGET_MEGABYTES = 1000
FIXTURES = Path(__file__).parents[1] / "tests" / "readers" / "fixtures"
# One such character makes Python keep a whole string at four bytes a character.
PROSE = "The widget is in stock, and ships within a week. " * 40 + "🙂"


def otlp(size: int) -> Iterator[str]:
    lines = (FIXTURES / "otel-attributes.jsonl").read_text().replace("10 EUR", PROSE).splitlines(keepends=True)
    trace = json.loads(lines[0])["resourceSpans"][0]["scopeSpans"][0]["spans"][0]["traceId"]
    copies = size // len("".join(lines)) + 1
    return (line.replace(trace, f"{copy + 1:024x}") for line in lines for copy in range(copies))


def langsmith(size: int) -> Iterator[str]:
    export = (FIXTURES / "langsmith.jsonl").read_text()
    trace = json.loads(export.partition("\n")[0])["trace_id"]
    return (export.replace(trace, f"{copy:036}") for copy in range(size // len(export) + 1))


def conversations(size: int) -> Iterator[str]:
    line = (FIXTURES / "langchain-flat.json").read_text().replace("10 EUR", PROSE)
    return (line for _ in range(size // len(line) + 1))


def table(size: int) -> Iterator[str]:
    row = '{"run": %d, "agent": "clerk", "text": "The widget is in stock, and ships within a week. %d"}\n'
    return (row % (number // 50, number) for number in range(size // len(row % (10_000, 1_000_000))))


def measure(path: str) -> None:
    runs = sum(1 for _ in read(path))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    print(
        f"{runs:7,} runs, {time.process_time():5.1f} s of CPU, peak {peak:4.0f} MB (target: under {TARGET_MEGABYTES})"
    )


def milliseconds(path: Path) -> float:
    started = time.process_time()
    for _ in range(20):
        list(read(path))
    return (time.process_time() - started) * 50


def main(megabytes: int) -> None:
    times = {path.name: milliseconds(path) for path in FIXTURES.iterdir()}
    slowest = max(times, key=times.__getitem__)
    print(f"One small log: median {median(times.values()):.1f} ms of CPU, at most {times[slowest]:.1f} ({slowest})")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "export.jsonl")
        for export in (otlp, langsmith, conversations, table):
            with path.open("w", encoding="utf-8") as file:
                file.writelines(export(megabytes * 10**6))
            print(f"{export.__name__:14}{path.stat().st_size / 1e6:4.0f} MB: ", end="", flush=True)
            subprocess.run([sys.executable, __file__, "--measure", path], check=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--measure"]:
        measure(sys.argv[2])
    else:
        main(int(sys.argv[1]) if sys.argv[1:] else 200)
