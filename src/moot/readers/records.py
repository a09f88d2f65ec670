"""Recognises a file's container from its first bytes, and gives its records."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping

from moot.readers.containers import RawRecord, Source, documents, joined, json_records, lines_of, opened, opening
from moot.readers.formats import TEXTS, table
from moot.readers.sheets import Header, find_header, sheet_records

_JSON = re.compile(r"""\s*(?:\{\s*(?:["'}]|$)|\[\s*(?:[\[\]{"']|null|$))""")
_SPAN_COLUMNS = ({"traceid", "type", "starttime"}, {"contextspanid", "name"}, {"spanid", "traceid", "name"})


def records_of(source: Source) -> Iterator[RawRecord]:
    with opened(source) as file:
        if file.peek(4).startswith(b"PK\x03\x04"):
            from moot.readers.archives import archive_records

            yield from archive_records(file, source)
            return
        head, lines = opening(lines_of(file, source))
        if not head.strip():
            raise source.error("the file is empty. Check that the run wrote its log.")
        if _JSON.match(head):
            yield from json_records(lines, source)
        elif records_in := next((TEXTS[is_text] for is_text in TEXTS if is_text(head)), None):
            yield from records_in(joined(lines, source))
        elif header := _header(head, source.agent_key):
            rows = sheet_records(lines, header, source)
            yield from rows if _lists_spans(header.names) else table.without_margins(rows, source.agent_key)
        elif head.lstrip().startswith(("{", "[")) or source.path.suffix in (".json", ".jsonl"):
            yield from json_records(lines, source)
        else:
            raise source.error(
                "this is no log that Moot knows. A table needs a header with an agent column (such as `agent` or "
                "`speaker`, or the one that --agent-key names) and a text column (such as `text` or `content`)."
            )


def records_in_memory(value: object, source: Source) -> Iterator[RawRecord]:
    """The records that a file would give if the value were written to it as JSON."""
    try:
        content = json.dumps(value, default=_as_json)
    except RecursionError:
        raise source.too_nested() from None
    except (TypeError, ValueError) as error:
        raise source.error(f"this cannot be read as JSON ({error}). Give a list of messages.") from error
    yield from documents(content, source)


def _as_json(value: object) -> object:
    if callable(dump := getattr(value, "model_dump", None)):
        return dump()
    if isinstance(value, Mapping):
        return dict(value)
    return list(value) if isinstance(value, Iterable) and not isinstance(value, bytes) else str(value)


def looks_like_log(head: str, *, is_table: bool) -> bool:
    """Whether a file that starts so is worth reading. In a table a text column is enough: a flag may name the other."""
    if is_table:
        return bool(find_header(head, lambda names: table.is_header([*names, "agent"]) or _lists_spans(names)))
    return bool(_JSON.match(head)) or any(is_text(head) for is_text in TEXTS)


def _header(head: str, agent_key: str | None) -> Header | None:
    return find_header(head, lambda names: table.is_header(names, agent_key) or _lists_spans(names))


def _lists_spans(names: list[str]) -> bool:
    return any(wanted <= set(map(table.column, names)) for wanted in _SPAN_COLUMNS)
