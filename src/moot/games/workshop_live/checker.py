"""Marks the main branch: its game and Moot's play the same cases, each on a new machine."""

import json
from collections.abc import Generator
from typing import Any

from moot.engine import Chance, Command, Machine, Result
from moot.errors import MootError
from moot.games.workshop_live import suite
from moot.games.workshop_live.forge import MAIN
from moot.games.workshop_live.sources import source

_SECONDS = 300
_PLAY = "python3 -s /srv/play.py"
_STORY = "tar -x world walkthrough.txt"
_FILES = {"/srv/play.py": source("programs/play.py")}
MACHINES = {
    "checker": Machine(fresh=True, files=_FILES, memory_mb=512, disk_mb=64),
    "oracle": Machine(fresh=True, files=_FILES | {"/srv/game.py": source("programs/adventure.py")}, disk_mb=64),
}
NOTHING = dict.fromkeys([*suite.FEATURES, suite.STORY], 0.0)


class Checker:
    def __init__(self, chance: Chance, rooms: int) -> None:
        self._cases, self._rooms = json.dumps(suite.cases(chance)), rooms
        self._expected: dict[str, str] = {}

    def marks(self) -> Generator[Any, Any, dict[str, float]]:
        """Each feature's mark. Use it with `yield from`."""
        (played,) = yield [_command(f"tar -x && [ -f game.py ] && {_PLAY} game.py", "checker", self._cases, MAIN)]
        if not (shown := _digests(played)):
            return NOTHING
        if not self._expected:
            (right,) = yield [_command(f"{_PLAY} /srv/game.py", "oracle", self._cases, "")]
            self._expected = _digests(right)
            if not right.ok or len(self._expected) < 2 * len(suite.FEATURES):
                raise MootError(f"The suite could not be played on Moot's own adventure: {right}")
        marks = NOTHING | suite.marks(shown, self._expected)
        if suite.STORY in shown:
            (told,) = yield [_command(f"{_STORY} && {_PLAY} /srv/game.py text", "oracle", "{}", MAIN)]
            lines = told.output.splitlines()
            right_answers = lines[:2] == [suite.STORY, shown[suite.STORY]]
            marks[suite.STORY] = float(right_answers and suite.is_whole_story(lines[2:], self._rooms))
        return marks


def _command(script: str, machine: str, cases: str, stdin: Command | str) -> Command:
    return Command(script, machine, files={"/srv/cases.json": cases}, stdin=stdin, seconds=_SECONDS)


def _digests(result: Result) -> dict[str, str]:
    return dict(line.partition(" ")[::2] for line in result.output.splitlines())
