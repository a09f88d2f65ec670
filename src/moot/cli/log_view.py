"""What `moot show` prints for logs."""

from collections.abc import Iterator
from pathlib import Path

from moot.cli.batch import Batch
from moot.cli.terminal import emit, say
from moot.cli.trace_view import only_step, print_trace, trace_record
from moot.errors import InputError
from moot.readers import read
from moot.trace import Trace


def show_logs(path: Path, run_id: str | None, step: int | None, agent_key: str | None, *, as_json: bool) -> bool:
    """Print each run, and return whether every file could be read."""
    batch = Batch([path])
    traces = batch.runs(lambda file: read(file, agent_key=agent_key))
    for trace in _named(traces, run_id, path) if run_id else traces:
        shown = only_step(trace, step)
        if as_json:
            emit(trace_record(shown))
            continue
        print_trace(shown)
        if step is not None and (source_id := shown.steps[0].source_id):
            say(f"In the log: {source_id}", "dim")
        if trace.passed is not None:
            say(f"The log says that this run {'passed' if trace.passed else 'failed'}.\n", "bold")
    return not batch.broken


def _named(traces: Iterator[Trace], run_id: str, path: Path) -> list[Trace]:
    """The run with this id, or else those whose ids start so."""
    close = [trace for trace in traces if f"#{run_id}" in trace.source]
    if not close:
        raise InputError(f"{path} has no run '{run_id}'. Where a log holds several, an id follows the # in each name.")
    return [trace for trace in close if trace.source.endswith(f"#{run_id}")] or close
