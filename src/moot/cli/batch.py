"""Goes through the logs that a command was given."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from moot.cli.terminal import complain
from moot.errors import InputError
from moot.readers import log_files

Run = TypeVar("Run")


@dataclass
class Batch:
    """A broken file among several is named and counted, and the rest are done. A lone one is bad input."""

    paths: Sequence[Path]
    broken: int = 0

    @property
    def is_one_file(self) -> bool:
        return len(self.paths) == 1 and not self.paths[0].is_dir()

    def runs(self, read: Callable[[Path], Iterable[Run]]) -> Iterator[Run]:
        found = False
        for file in log_files(self.paths):
            try:
                for run in read(file):
                    found = True
                    yield run
            except InputError as error:
                if self.is_one_file and not found:
                    raise
                self.broken += 1
                complain(str(error))
        if not (found or self.broken):
            raise InputError(f"{', '.join(map(str, self.paths))} holds no logs.")
