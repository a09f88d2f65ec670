"""Plays the cases of cases.json with the game that is named, and prints a line for each: its name, and what it showed.

The lines that a game prints are given as a digest, so this machine never holds a right answer.
"""

import hashlib
import json
import multiprocessing
import os
import pkgutil  # noqa: F401  runpy would import it again in each fork.
import runpy
import sys
import tempfile
from pathlib import Path

SECONDS, MOST_HANGS, MOST_BYTES = 5, 3, 1 << 20


def become(game: str, world: str, commands: Path, output: Path) -> None:
    """As `python3 GAME WORLD < COMMANDS > OUTPUT`, without the time that Python takes to start."""
    for number, path in enumerate((commands, output, Path(os.devnull))):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT if number else os.O_RDONLY), number)
    sys.stdin, sys.argv, sys.path[0] = os.fdopen(0), [game, world], str(Path(game).resolve().parent)
    runpy.run_path(game, run_name="__main__")


def transcript(game: str, world: str, commands: Path) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "output")
        process = multiprocessing.get_context("fork").Process(target=become, args=(game, world, commands, output))
        process.start()
        process.join(SECONDS)
        if process.is_alive():
            process.kill()
            raise TimeoutError
        with output.open(errors="replace") as file:
            return [line.strip() for line in file.read(MOST_BYTES).splitlines() if line.strip()]


def digest(lines: list[str]) -> str:
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:16]


def main(game: str, *wanted: str) -> None:
    hangs = 0
    for name, (world, commands) in json.loads(Path("/srv/cases.json").read_text()).items():
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "world.json").write_text(world)
            Path(folder, "commands").write_text(commands)
            try:
                print(name, digest(transcript(game, folder, Path(folder, "commands"))), flush=True)
            except TimeoutError:
                if (hangs := hangs + 1) == MOST_HANGS:
                    return
    if Path("walkthrough.txt").is_file():
        lines = transcript(game, "world", Path("walkthrough.txt"))
        print("story", digest(lines), *(lines if "text" in wanted else ()), sep="\n" if wanted else " ")


if __name__ == "__main__":
    main(*sys.argv[1:])
