"""The `moot` command. Each module in `commands/` is one command, and imports its heavy libraries when it runs."""

import io
import os
import sys

# Everything else is imported inside `main`, where Ctrl-C ends without a traceback.
TYPE_CHECKING = False
if TYPE_CHECKING:
    import typer

_ORDER = (
    *("demo", "record", "replay", "prove"),
    *("games", "run", "results", "export", "spending", "label", "check"),
    *("blame", "ask", "fork", "score", "fit", "compare"),
    *("collect", "show", "report", "view"),
)


def build_app() -> "typer.Typer":
    from importlib import import_module
    from pkgutil import iter_modules

    import typer

    from moot.cli import commands

    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)

    @app.callback()
    def moot(
        context: typer.Context,
        version: bool = typer.Option(
            False, "--version", callback=_print_version, is_eager=True, help="Show the version."
        ),
    ) -> None:
        """Shows how teams of LLM agents fail, and who is to blame."""
        from moot.cli.progress import TerminalMonitor
        from moot.monitor import monitored_by

        context.with_resource(monitored_by(TerminalMonitor()))

    present = {module.name for module in iter_modules(commands.__path__)}
    for name in sorted(present, key=_ORDER.index):
        app.command(name)(getattr(import_module(f"{commands.__name__}.{name}"), name))
    return app


def main() -> None:
    try:
        from moot.cli.signals import ending_quietly

        with ending_quietly():
            _run()
    except KeyboardInterrupt:
        sys.exit(130)


def _run() -> None:
    from moot.errors import InputError, MootError

    if isinstance(sys.stdout, io.TextIOWrapper):  # a log may hold text that the terminal's encoding lacks
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        build_app()()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (MootError, OSError) as error:
        from moot.cli.terminal import complain

        named = isinstance(error, OSError) and error.filename
        complain(f"{error.filename}: {error.strerror}." if isinstance(error, OSError) and named else str(error))
        sys.exit(2 if named or isinstance(error, InputError) else 1)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        import typer

        typer.echo(f"moot {version('moot')}")
        raise typer.Exit
