"""The code that is searched: where its clean copy is, how defects get into it, and how it is divided."""

import json
from collections.abc import Generator, Mapping, Sequence
from dataclasses import asdict, dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from moot.engine import Chance, Command, Machine
from moot.errors import InputError
from moot.games.swarm_live.params import Params

PROGRAMS = Path(__file__).parent / "programs"
_DEFAULT = "tomlkit"
_SECONDS_TO_PLANT = 3600


@dataclass(frozen=True, slots=True)
class Defect:
    file: str
    line: int
    kind: str
    was: str
    now: str


@dataclass(frozen=True, slots=True)
class Span:
    file: str
    first: int
    last: int

    def __str__(self) -> str:
        return f"{self.file} lines {self.first}-{self.last}"


def packages(params: Params) -> dict[str, Path]:
    """The host's clean folders, by the names that they have on machines."""
    if params.repository:
        return _inside(params, params.packages)
    spec = find_spec(_DEFAULT)
    assert spec and spec.origin
    return {_DEFAULT: Path(spec.origin).parent}


def exercise(params: Params) -> Path:
    return Path(params.repository, params.exercise).expanduser() if params.repository else PROGRAMS / "exercise.py"


def _inside(params: Params, paths: Sequence[str]) -> dict[str, Path]:
    return {Path(path).name: Path(params.repository, path).expanduser() for path in paths}


def machines(params: Params) -> dict[str, Machine]:
    """Only `origin` has the clean code. It has no network, and runs nothing that a seat wrote."""
    code = packages(params) | _inside(params, params.support)
    files: dict[str, str | Path] = {f"/srv/code/{name}": path for name, path in code.items()}
    files |= {f"/srv/{name}.py": PROGRAMS / f"{name}.py" for name in ("plant", "trial")}
    origin = Machine(files=files | {"/srv/exercise.py": exercise(params)}, output_kb=128 << 10)
    seat = Machine(hidden=tuple(packages(params)), memory_mb=512)
    return {"origin": origin, "arbiter": Machine(fresh=True, memory_mb=512), **dict.fromkeys(params.seats, seat)}


def plant(params: Params, chance: Chance) -> Generator[Any, Any, tuple[dict[str, int], list[Defect]]]:
    """Gives each seat its copy, and returns the files' lengths and the defects. Use it with `yield from`."""

    def planter(verb: str, **request: Any) -> Command:
        sent = json.dumps({"packages": list(packages(params)), **request})
        return Command(f"python3 -s /srv/plant.py {verb}", "origin", stdin=sent, seconds=_SECONDS_TO_PLANT)

    (chosen,) = yield [planter("choose", wanted=params.defects, seed=chance.stream("defects").getrandbits(32))]
    if not chosen.ok:
        raise InputError(f"No defects could be planted: {chosen.output.strip() or chosen.ending}.")
    found = json.loads(chosen.output.splitlines()[-1])
    defects = [Defect(**each) for each in found["defects"]]
    # The files' times would tell which were changed.
    copy = Command("tar -cC /srv/planted --sort=name --mtime=2026-01-01 --mode=a=rX,u+w .", "origin")
    results = yield [
        planter("apply", defects=list(map(asdict, defects))),
        *(Command("tar -x", seat, seat, stdin=copy) for seat in params.seats),
    ]
    if failed := [result for result in results if not result.ok]:
        raise InputError(f"The code could not be given to the seats: {failed[0]}")
    return found["files"], defects


def part(files: Mapping[str, int], index: int, parts: int) -> list[Span]:
    """One of some equal runs of lines, which together are all the code."""
    total, spans, before = sum(files.values()), [], 0
    start, end = total * index // parts, total * (index + 1) // parts
    for file, length in files.items():
        if (first := max(start - before, 0) + 1) <= (last := min(end - before, length)):
            spans.append(Span(file, first, last))
        before += length
    return spans
