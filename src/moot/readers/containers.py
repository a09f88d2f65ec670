"""Turns a file into records, knowing nothing of what they mean."""

import ast
import codecs
import gzip
import io
import json
import re
import sys
import warnings
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import chain, islice, tee
from pathlib import Path
from typing import Any, NamedTuple

from moot.errors import InputError
from moot.readers.values import DECODER, DEEPEST, too_deep

MEGABYTE = 1 << 20
LARGEST_FILE = 1024 * MEGABYTE
LARGEST_DOCUMENT = 256 * MEGABYTE
_LARGEST_LITERAL = 2 * MEGABYTE
_HEAD = 16_384


class RawRecord(NamedTuple):
    value: Any
    place: str
    """Such as `line 7`, or empty where the record is the whole file."""


@dataclass
class Source:
    """A log being read. Its path is `-` unless it is a file."""

    path: Path
    agent_key: str | None = None
    name: str = ""
    """What to call a log that is in memory."""
    damaged_lines: list[int] = field(default_factory=list)
    """The lines of JSON Lines that were no JSON, and were passed over."""
    is_only_cut_short: bool = False
    """Whether the unfinished last line is the only one, as when its writer was killed or is still at work."""

    @property
    def is_file(self) -> bool:
        return str(self.path) != "-"

    def head(self) -> str:
        """The start of the file, or nothing if it cannot be opened."""
        with suppress(OSError), self.path.open(encoding="utf-8-sig", errors="replace") as file:
            return file.read(_HEAD)
        return ""

    def beside(self, name: str) -> Path | None:
        """A file that this log names. A log cannot make Moot read outside its own folder."""
        with suppress(OSError, ValueError, RuntimeError):
            folder = self.path.resolve().parent
            path = (folder / name).resolve()
            if self.is_file and path.is_relative_to(folder) and path.is_file():
                return path
        return None

    def error(self, problem: str, place: str = "") -> InputError:
        name = str(self.path) if self.is_file else self.name or "Standard input"
        return InputError(f"{name}{', ' if place else ''}{place}: {problem}")

    def too_large(self, what: str, limit: int) -> InputError:
        return self.error(f"{what} is over the limit of {limit // MEGABYTE:,} MB. Split it, or export fewer runs.")

    def too_nested(self, place: str = "") -> InputError:
        return self.error(f"JSON is nested past the limit of {DEEPEST} levels. Flatten it.", place)


@contextmanager
def opened(source: Source) -> Iterator[io.BufferedReader]:
    """The file's bytes, unpacked if they are gzip. Whatever goes wrong with them is explained as bad input."""
    try:
        if not source.is_file:
            yield _unpacked(io.BufferedReader(sys.stdin.buffer))  # type: ignore[arg-type]
            return
        if source.path.stat().st_size > LARGEST_FILE:
            raise source.too_large("the file", LARGEST_FILE)
        with source.path.open("rb") as file:
            yield _unpacked(file)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise source.error("the gzip data is damaged or cut short. Copy the file again.") from error
    except UnicodeDecodeError as error:
        raise source.error("this is not UTF-8 text. Save it as UTF-8, or unpack it if it is compressed.") from error
    except OSError as error:
        raise source.error(f"{error.strerror or error}. Check the path.") from error


def _unpacked(file: io.BufferedReader) -> io.BufferedReader:
    return io.BufferedReader(gzip.GzipFile(fileobj=file)) if file.peek(2).startswith(b"\x1f\x8b") else file


def _mark_cut(error: UnicodeError) -> tuple[str, int]:
    """A writer that was killed may have left half of its last character. Any other bad byte is an error."""
    if isinstance(error, UnicodeDecodeError) and error.reason == "unexpected end of data":
        return "\ufffd", error.end
    raise error


codecs.register_error("moot.mark_cut", _mark_cut)


def lines_of(file: io.BufferedReader, source: Source) -> Iterator[str]:
    size = 0
    with io.TextIOWrapper(file, encoding="utf-8-sig", errors="moot.mark_cut") as stream:
        while line := stream.readline(LARGEST_DOCUMENT + 1):
            if len(line) > LARGEST_DOCUMENT:
                raise source.too_large("one line", LARGEST_DOCUMENT)
            if (size := size + len(line)) > LARGEST_FILE:
                raise source.too_large("the unpacked text", LARGEST_FILE)
            yield line


def opening(lines: Iterator[str]) -> tuple[str, Iterator[str]]:
    """Enough of the text to recognise it by, and all the lines again."""
    seen, size = [], 0
    for line in lines:
        seen.append(line)
        if (size := size + len(line)) >= _HEAD and not line.isspace():
            break
    return "".join(line[:_HEAD] for line in seen), chain(seen, lines)


def records_beside(source: Source) -> Iterator[RawRecord]:
    """The records of a JSON file that belongs to another log."""
    with opened(source) as file:
        yield from json_records(lines_of(file, source), source)


def natural(name: str) -> tuple[list[str | int], str]:
    """Sorts `2` before `10`."""
    pieces = re.split(r"([0-9]{1,30})", name.casefold())
    return [int(piece) if place % 2 else piece for place, piece in enumerate(pieces)], name


def joined(lines: Iterable[str], source: Source) -> str:
    parts, size = [], 0
    for line in lines:
        parts.append(line)
        if (size := size + len(line)) > LARGEST_DOCUMENT:
            raise source.too_large("a file that is not JSON Lines", LARGEST_DOCUMENT)
    return "".join(parts)


def json_records(lines: Iterator[str], source: Source) -> Iterator[RawRecord]:
    """The values of JSON Lines, of one JSON document, or of several back to back."""
    ahead, lines = tee(lines)
    head = list(islice((line for line in ahead if not line.isspace()), 3))
    del ahead  # or it would keep every line
    if len(head) > 1 and not head[0].rstrip().endswith(("[", "{", ",")) and any(map(_is_json_line, head)):
        return _json_lines(lines, source)
    return documents(joined(lines, source), source)


def _is_json_line(line: str) -> bool:
    try:
        return line.rstrip().endswith(("}", "]")) and line.startswith(("{", "[")) and bool(DECODER.decode(line))
    except (ValueError, RecursionError):
        return False


def _json_lines(lines: Iterable[str], source: Source) -> Iterator[RawRecord]:
    for number, line in enumerate(lines, 1):
        if line.isspace():
            continue
        try:
            value = DECODER.decode(line.removeprefix("\ufeff"))  # files joined with `cat` keep their marks
        except RecursionError:
            raise source.too_nested(f"line {number}") from None
        except ValueError:
            source.damaged_lines.append(number)
            source.is_only_cut_short = len(source.damaged_lines) == 1 and not line.endswith("\n")
            continue
        if too_deep(value, line):
            raise source.too_nested(f"line {number}")
        yield RawRecord(value, f"line {number}")


def documents(content: str, source: Source) -> Iterator[RawRecord]:
    start, line = 0, 1
    while start < len(content):
        if content[start].isspace():
            start, line = start + 1, line + (content[start] == "\n")
            continue
        try:
            value, end = DECODER.raw_decode(content, start)
        except RecursionError:
            raise source.too_nested() from None
        except ValueError as error:
            value, end = _python_literal(content[start:], error, source), len(content)
        if too_deep(value, content[start:end]):
            raise source.too_nested()
        yield RawRecord(value, f"line {line}" if line > 1 else "")
        start, line = end, line + content.count("\n", start, end)


def _python_literal(content: str, error: ValueError, source: Source) -> Any:
    """What `print(messages)` writes. Nothing in it is run."""
    try:
        if len(content) <= _LARGEST_LITERAL:
            with warnings.catch_warnings(action="ignore"):
                return json.loads(json.dumps(ast.literal_eval(content)))
    except SyntaxError as flaw:
        if re.match(r"[\[{\s]+'", content):
            raise source.error(
                "not valid JSON, which needs double quotes, and damaged as Python too. Mend it there, or write "
                "the log again with json.dump.",
                f"line {flaw.lineno}",
            ) from flaw
    except (ValueError, TypeError, RecursionError, MemoryError):
        pass
    if not isinstance(error, json.JSONDecodeError):
        raise source.error("a number has too many digits. Write it as a string.") from error
    raise source.error(
        f"not valid JSON ({error.msg.removesuffix(' at').removesuffix(' starting').lower()}). "
        "Mend it there, or write the log again with a JSON library, such as Python's json.dump.",
        f"line {error.lineno}, column {error.colno}",
    ) from error
