"""Everything that commands print goes through here, so that no key shows and no text can act on the terminal."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import zip_longest
from typing import Any, NoReturn

import typer
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from moot.masking import mask_secrets, masked
from moot.measures.wording import dollars as dollars
from moot.safety import printable

_PIPE_WIDTH = 160
_GUTTER, _NARROWEST = 3, 8


def _console(*, stderr: bool) -> Console:
    stream = sys.stderr if stderr else sys.stdout
    return Console(
        stderr=stderr, markup=False, highlight=False, emoji=False, width=None if stream.isatty() else _PIPE_WIDTH
    )


out, err = _console(stderr=False), _console(stderr=True)


_masking = ContextVar("masking", default=True)


@contextmanager
def unmasked(wanted: bool) -> Iterator[None]:
    token = _masking.set(not wanted)
    try:
        yield
    finally:
        _masking.reset(token)


def _inert(text: str) -> str:
    return printable(mask_secrets(text) if _masking.get() else text)


def _text(text: str, style: str = "") -> Text:
    return Text(_inert(text), style)


def say(text: str = "", style: str = "") -> None:
    if out.is_terminal:
        out.print(_text(text, style))
    else:
        # There is nothing to wrap or colour, and Rich takes ten times as long.
        print(_inert(text).expandtabs(), flush=True)


def notify(text: str) -> None:
    """Progress and warnings, on standard error."""
    err.print(_text(text, "yellow"), soft_wrap=True)


def complain(text: str) -> None:
    err.print(Text.assemble(("Error: ", "bold red"), _text(text)), soft_wrap=True)


def emit(*records: dict[str, Any]) -> None:
    """Lines of `--json`. All that is not ASCII is escaped, control codes too."""
    for record in records:
        sys.stdout.write(json.dumps(masked(record) if _masking.get() else record, allow_nan=False) + "\n")


def table(headers: Sequence[str], rows: Iterable[Sequence[object]], *, left: int = 1, title: str = "") -> None:
    """A table whose first `left` columns are words, and the rest figures."""
    if title:
        say(title, "bold")
    grid = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    lines = [[_text(str(cell)) for cell in row] for row in (headers, *rows)]
    for place, (header, width) in enumerate(zip(lines[0], _widths(lines), strict=True)):
        grid.add_column(header, justify="left" if place < left else "right", overflow="fold", width=width)
    for line in lines[1:]:
        grid.add_row(*line)
    out.print(grid)
    say()


def _widths(lines: Sequence[Sequence[Text]]) -> list[int]:
    """Columns that fit the terminal. Cells wrap between words first, so that an id or a name stays in one piece."""
    columns = [[out.measure(cell) for cell in column] for column in zip_longest(*lines, fillvalue=Text())]
    words = [max(cell.minimum for cell in column) for column in columns]
    widths = [max(1, *(cell.maximum for cell in column)) for column in columns]
    for _ in range(sum(widths) + _GUTTER * (len(widths) - 1) - out.width):
        # Where words must break, the first column's do so last: they name the row.
        wrapping = [place for place, width in enumerate(widths) if width > words[place]]
        breaking = [place for place, width in enumerate(widths) if place and width > _NARROWEST]
        widest = max(wrapping or breaking or range(len(widths)), key=widths.__getitem__)
        widths[widest] = max(1, widths[widest] - 1)
    return widths


def finish(complete: bool) -> NoReturn:
    raise typer.Exit(0 if complete else 1)
