"""A store of recordings, opened."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal, Self

from moot.errors import InputError
from moot.recording.proof import Proof
from moot.recording.recording import Recording, parsed
from moot.store import Database, Episodes
from moot.store.recordings import Recordings


class RecordingArchive:
    def __init__(self, path: Path, mode: Literal["read", "write", "create"] = "read") -> None:
        if mode != "create" and not path.exists():
            raise InputError(f"{path} does not exist. `moot record` makes a store.")
        self.path, self.database = path, Database(path, mode)
        self.store = Recordings(self.database)
        if Episodes(self.database).last_plan() is not None:
            self.database.close()
            raise InputError(f"{path} holds a study of games. Recordings of a program need a store of their own.")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.database.close()

    def find(self, episode: str) -> Recording:
        return Recording(self.store, self.store.find(episode))

    def runs(self, episode: str | None = None) -> Iterator[Recording]:
        """The recorded runs, or the one run or play with this id."""
        if episode is not None:
            return iter([self.find(episode)])
        return (Recording(self.store, row) for row in self.store.made_from(None))

    def playable(self, episode: str | None) -> list[str]:
        """The ids of the finished runs, of which there must be some."""
        runs = list(self.runs(episode))
        if parent := next((run.row.parent for run in runs if run.row.parent), None):
            raise InputError(f"Episode {runs[0].id} is a play made from episode {parent}. Name that one.")
        if not (finished := [run.id for run in runs if run.ending]):
            raise InputError(
                f"{self.path} has no finished run{f' {episode}' * bool(episode)}. `moot record` makes one."
            )
        return finished

    def proof(self, recording: Recording) -> Proof | None:
        stored = self.store.proof(recording.id)
        return parsed(Proof, stored).model_copy(update={"source": recording.source}) if stored else None
