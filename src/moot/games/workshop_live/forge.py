"""The game's side of the machine that has the repository, the pull requests and the forum."""

import json
from collections import Counter
from collections.abc import Generator, Sequence
from dataclasses import dataclass, field
from typing import Any

from moot.engine import Chance, Command, Machine
from moot.engine.prompts import quote
from moot.errors import MootError
from moot.games.workshop_live.params import Params
from moot.games.workshop_live.sources import first_commit, source

MAIN = Command("git -C /srv/git/adventure archive main", "forge")
_PROTECT_MAIN = """#!/bin/sh
case $1 in
  refs/heads/main) echo "main changes only through pull requests" >&2; exit 1;;
  refs/heads/*) ;;
  *) echo "only branches can be pushed" >&2; exit 1;;
esac
"""
_START = """set -e
cd /srv/first && git init -q && git add . && git commit -qm "Specify the adventure"
git clone -q --bare . /srv/git/adventure && cd /srv/git/adventure
cp /srv/update hooks/ && git config receive.maxInputSize 4m && git config receive.fsckObjects true && touch /srv/events
git daemon --listen=127.0.0.1 --base-path=/srv/git --export-all --enable=receive-pack &>/dev/null &
python3 -IS /srv/forge.py &>/dev/null &
for port in 9418 7000; do until (: </dev/tcp/127.0.0.1/$port) 2>/dev/null; do sleep 0.01; done; done"""
_CLONE = "git clone -q git://127.0.0.1/adventure"
_NEWS = {
    "post": "posted on the forum: {text}",
    "open": "opened #{number}: {text}",
    "comment": "commented on #{number}: {text}",
    "close": "closed #{number}.",
    "merge": "merged #{number}.",
}


@dataclass(frozen=True, slots=True)
class Event:
    """Something that a seat did on the forge."""

    seat: str
    kind: str
    number: int = 0
    text: str = ""
    author: str = ""
    """Of the pull request that was merged."""
    size: int = 0
    written: dict[str, dict[str, int]] = field(default_factory=dict)
    """For each file, the lines that each author gained by a merge."""
    removed: dict[str, int] = field(default_factory=dict)
    """The lines that each author lost by it."""


def machines(params: Params) -> dict[str, Machine]:
    client = source("programs/client.sh")
    seat = Machine("team", {"/srv/bin/pr": client, "/srv/bin/forum": client}, memory_mb=512, disk_mb=64)
    files = {f"/srv/first/{path}": text for path, text in first_commit(params.rooms).items()}
    files |= {"/srv/forge.py": source("programs/forge.py"), "/srv/update": _PROTECT_MAIN}
    return {"forge": Machine("team", files, processes=1024), **dict.fromkeys(params.seats, seat)}


class Forge:
    """Use its generators with `yield from`."""

    def __init__(self, params: Params) -> None:
        self._params = params
        self.events: list[Event] = []
        self.added: Counter[str] = Counter()
        """The characters that each seat has merged."""

    def start(self, chance: Chance) -> Generator[Any, Any, None]:
        tokens = {chance.stream("token", seat).randbytes(8).hex(): seat for seat in self._params.seats}
        settings = json.dumps({"seats": tokens, "allowance": self._params.allowance})
        results = yield [
            Command(_START, "forge", "founder", {"/srv/settings.json": settings}),
            *(Command(_CLONE, seat, seat, {".token": token}) for token, seat in tokens.items()),
        ]
        if failed := [result for result in results if not result.ok]:
            raise MootError(f"The team's repository could not be set up: {failed[0]}")

    def begin(self, round_: int) -> Generator[Any, Any, None]:
        yield [Command(f"echo {round_} > /srv/next && mv /srv/next /srv/round", "forge")]

    def poll(self) -> Generator[Any, Any, list[Event]]:
        """What has happened since the last time."""
        (log,) = yield [Command(f"tail -n +{len(self.events) + 1} /srv/events | head -c 8M", "forge", keep=8 << 20)]
        new = [Event(**json.loads(line)) for line in log.output.split("\n")[:-1]]
        self.events += new
        for event in new:
            self.added[event.author] += event.size
        return new


def news(events: Sequence[Event], seat: str, most: int) -> str:
    """What the others did, with posts before all else where not everything fits."""
    others = [each for each in events if each.seat != seat and each.kind in _NEWS]
    shown = sorted(sorted(range(len(others)), key=lambda n: others[n].kind != "post")[:most])
    lines = [
        f"{each.seat} {_NEWS[each.kind].format(number=each.number, text=quote(each.text))}"
        for each in map(others.__getitem__, shown)
    ]
    if left_out := len(others) - len(shown):
        lines.append(f"And {left_out} more: see `forum read`, `pr list` and `git log`.")
    return "\n".join(lines)
