"""Captures the logs of a program that is instrumented with OpenTelemetry."""

from collections.abc import Callable
from pathlib import Path

from moot.api.serving import listen, serve
from moot.monitor import monitor


def collect(folder: str | Path, *, port: int = 4318, ready: Callable[[str], None] = print) -> int:
    """Receive OTLP over HTTP into a folder of logs until interrupted, and return how many runs were added.

    `ready` is given the address, which is the value for OTEL_EXPORTER_OTLP_ENDPOINT.
    """
    from moot.collector.folder import WITHOUT_STEPS, trace_folder
    from moot.collector.server import receiver

    with listen(port) as listener, trace_folder(Path(folder)) as traces:
        serve(receiver(traces), listener, lambda address: ready(address.removesuffix("/")))
    if hidden := next((traces.path / WITHOUT_STEPS).iterdir(), None):
        monitor().inform(f"Traces with no step of an agent are kept in {hidden.parent}. `moot show` on it says why.")
    return traces.runs
