from pathlib import Path
from typing import Annotated

import typer

import moot


def collect(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder for the logs, one file a trace.")],
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="The port; 0 takes a free one.")] = 4318,
) -> None:
    """Receive OpenTelemetry traces on this machine, and keep them as logs."""
    from moot.cli.terminal import say

    def ready(address: str) -> None:
        say(f"Collecting into {folder} at {address} until you press Ctrl-C. Run your program with:")
        say(f"  OTEL_EXPORTER_OTLP_ENDPOINT={address} OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf")

    runs = moot.collect(folder, port=port, ready=ready)
    say(f"Added {runs:,} {'run' if runs == 1 else 'runs'} to {folder}.")
