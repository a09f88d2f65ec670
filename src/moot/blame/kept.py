"""Judges' verdicts in a store, so that pages show what was paid for. A run is known by its text, not its name."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path

from pydantic import TypeAdapter

from moot.blame.methods.judges.legacy import legacy_verdict
from moot.blame.review import Judged
from moot.store import CallJournal, Database
from moot.trace import Trace

_JUDGED = TypeAdapter(Judged)


def key_of(trace: Trace) -> str:
    return sha256(ascii([(step.agent, step.text) for step in trace.steps]).encode()).hexdigest()


def keep(database: Database, key: str, judged: Judged) -> None:
    """A run's latest verdict replaces any before it."""
    if judged.verdict:
        with database.transaction() as db:
            db.execute("INSERT OR REPLACE INTO verdicts VALUES (?, ?)", (key, json.dumps(asdict(judged))))


@contextmanager
def verdicts_in(store: Path | None) -> Iterator[Callable[[Trace], Judged | None]]:
    """Looks up a run's verdict. The store need not exist."""
    if not (store and store.is_file()):
        yield lambda trace: None
        return
    with Database(store) as database:
        journal = CallJournal(database)

        def find(trace: Trace) -> Judged | None:
            found = database.one("SELECT judged FROM verdicts WHERE run = ?", key_of(trace))
            return _JUDGED.validate_python(json.loads(found[0])) if found else legacy_verdict(journal, trace)

        yield find


def versions_in(store: Path | None) -> dict[str, str]:
    """By each judged run's key, a string that changes when its verdict does."""
    if not (store and store.is_file()):
        return {}
    with Database(store) as database:
        kept = database.query("SELECT run, judged FROM verdicts")
        return {key: sha256(judged.encode()).hexdigest() for key, judged in kept}
