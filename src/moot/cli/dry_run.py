"""Gives a command that can spend money its `--dry-run`."""

import inspect
import io
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from functools import wraps
from typing import Annotated, Any

import typer

import moot

_OPTION = Annotated[bool, typer.Option("--dry-run", help="Estimate calls and dollars. Make no call.")]


def with_dry_run(command: Callable[..., None]) -> Callable[..., None]:
    """The command's paid work must go through `Session.run(..., only_asks=True)` or `play_forks`."""

    @wraps(command)
    def either(*, dry_run: bool, **options: Any) -> None:
        if not dry_run:
            return command(**options)
        from moot.cli.estimate_view import print_estimate
        from moot.cli.terminal import emit

        def unpaid_part() -> None:
            with redirect_stdout(io.StringIO()), suppress(typer.Exit):
                command(**options)

        expected = moot.dry_run(unpaid_part)
        return emit(*expected.records()) if options.get("as_json") else print_estimate(expected)

    own = inspect.signature(command)
    added = inspect.Parameter("dry_run", inspect.Parameter.KEYWORD_ONLY, default=False, annotation=_OPTION)
    either.__signature__ = own.replace(parameters=[*own.parameters.values(), added])  # type: ignore[attr-defined]
    either.__annotations__ = command.__annotations__ | {"dry_run": _OPTION}
    return either
