"""An episode's machines: started when needed, paused between batches, and rebuilt from the record."""

import asyncio
import io
import os
import tarfile
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Self

from moot import engine
from moot.engine import Command, Episode, Game, LiveGame, Machine, Outcome, Result, Wait
from moot.engine.episode import Choose
from moot.errors import InputError, MootError, suggest
from moot.machines.sandbox import PATH, Network, Sandbox, Unanswered, check_system
from moot.measures.wording import counted

# Games measure by the clock, so no more episodes run at a time than there are cores.
_CORES = threading.BoundedSemaphore(os.cpu_count() or 1)
_FIRST_COMMIT_TIME = 1_767_225_600
_LONGEST_ABOUT = 120


def require(game: Game[Any]) -> None:
    """Refuse a live game where its commands cannot be isolated."""
    if isinstance(game, LiveGame):
        _try_sandbox(tuple(game.needs))


@cache
def _try_sandbox(needs: Sequence[str]) -> None:
    check_system(needs)
    Sandbox(Machine()).close()


class Host:
    """Runs an episode's commands. Use it with `with`. For a game without machines it does nothing."""

    def __init__(self, episode: Episode) -> None:
        require(episode.game)
        self._episode = episode
        self.machines = episode.game.machines() if isinstance(episode.game, LiveGame) else {}
        self._sandboxes: dict[str, Sandbox] = {}
        self._networks: dict[str, Network] = {}
        self._busy: set[str] = set()
        """The machines that may have processes."""
        self._batches_run = 0
        self._thread = ThreadPoolExecutor(1)
        self._starting, self._closed = threading.Lock(), threading.Event()
        self.diverged: list[int] = []
        """The steps whose commands ended otherwise than recorded when they were run again."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        with self._starting:
            for each in [*self._sandboxes.values(), *self._networks.values()]:
                each.close()  # type: ignore[attr-defined]
        self._thread.shutdown(wait=False)

    def run(self) -> list[Result]:
        """The results of the episode's current batch. Recorded commands that have not run here run first."""
        results: list[Result] = []
        with _CORES:
            for first, commands in self._episode.commanded[self._batches_run :]:
                results = self._run_batch(first, commands)
                recorded = zip(commands, results, self._episode.moves[first : first + len(commands)], strict=False)
                self.diverged += [step for step, each in enumerate(recorded, first) if _differs(*each)]
                self._batches_run += 1
        return results

    async def run_aside(self) -> list[Result]:
        """`run`, leaving the event loop free."""
        return await asyncio.wrap_future(self._thread.submit(self.run))

    def _run_batch(self, first: int, commands: Sequence[Command | Wait]) -> list[Result]:
        for name in sorted(self._busy):
            with suppress(Unanswered):
                self._sandboxes[name].ask("resume")
        results = [self._result(step, command) for step, command in enumerate(commands, first)]
        for name in sorted(self._busy):
            with suppress(Unanswered):
                if self._sandboxes[name].ask("pause")["idle"]:
                    self._busy.remove(name)
        self._check_open()
        return results

    def _result(self, step: int, command: Command | Wait) -> Result:
        if isinstance(command, Wait):
            self._closed.wait(command.seconds)
            return Result(about=f"The machines run for {command.seconds:g} s.")
        line, *more = command.script.strip().splitlines() or [""]
        about = f"{command.user}@{command.machine}$ {line[:_LONGEST_ABOUT]}"
        about += " ..." * bool(more or line[_LONGEST_ABOUT:])
        reply = self._reply(step, command, piped=False)
        output = reply.pop("output").encode("latin-1").decode(errors="replace").replace("\0", "\ufffd")
        pid = reply.pop("pid", 0)
        return Result(output=output, seat=command.seat, about=about, pid=pid if command.seat else 0, **reply)

    def _reply(self, step: int, command: Command, *, piped: bool) -> dict[str, Any]:
        """Bytes travel as Latin-1 text."""
        if isinstance(command.stdin, Command):
            source = self._reply(step, command.stdin, piped=True)
            if source["status"] or source["stopped"]:
                return source | {"output": ""}
            stdin = source["output"]
        else:
            stdin = command.stdin.encode().decode("latin-1")
        name, machine = command.machine, self._machine(command.machine)
        recorded = self._episode.moves[step] if step < self._episode.step else None
        pid = 0 if not command.seat else recorded.pid if isinstance(recorded, Result) else None
        try:
            keep = (machine.output_kb << 10) + (2 << 20) if piped else command.keep
            return _ask(self._sandbox(name), command, step, stdin, keep=keep, errors=not piped, pid=pid)
        except Unanswered:
            return {"output": "", "status": 255, "stopped": "machine"}
        finally:
            if machine.fresh and name in self._sandboxes:
                with self._starting:
                    self._sandboxes.pop(name).close()
                self._busy.discard(name)

    def _machine(self, name: str) -> Machine:
        if name not in self.machines:
            raise InputError(f"The game has no machine '{name}'. {suggest(name, self.machines)}")
        return self.machines[name]

    def _sandbox(self, name: str) -> Sandbox:
        machine = self.machines[name]
        if name not in self._sandboxes:
            with self._starting:
                self._check_open()
                if machine.network and machine.network not in self._networks:
                    self._networks[machine.network] = Network()
                self._sandboxes[name] = Sandbox(machine, self._networks.get(machine.network or ""))
            if machine.files:
                unpack = Command("tar -xmC /")
                reply = _ask(self._sandboxes[name], unpack, 0, _archive(machine), keep=1000, errors=True, pid=0)
                if reply["status"] or reply["stopped"]:
                    raise InputError(f"The files of the machine '{name}' cannot be written: {reply['output']}")
        self._busy.add(name)
        return self._sandboxes[name]

    def _check_open(self) -> None:
        if self._closed.is_set():
            raise MootError("The episode's machines were shut down.")


def _ask(sandbox: Sandbox, command: Command, step: int, stdin: str, **options: Any) -> dict[str, Any]:
    user = command.user
    env = {"PATH": f"/home/{user}/bin:/srv/bin:{PATH}", "HOME": f"/home/{user}", "USER": user, "LANG": "C.UTF-8"}
    env |= {"TZ": "UTC", "PYTHONHASHSEED": "0", "PYTHONDONTWRITEBYTECODE": "1", "GIT_EDITOR": "true"}
    # A commit's time follows its step, so that it has the same hash when it is made again.
    identity = {"NAME": user, "EMAIL": f"{user}@localhost", "DATE": f"{_FIRST_COMMIT_TIME + 60 * step} +0000"}
    env |= {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in identity.items()}
    request = {"script": command.script, "files": dict(command.files), "seconds": command.seconds}
    return sandbox.ask("run", env=env, stdin=stdin, **options, **request)


def _archive(machine: Machine) -> str:
    """The machine's files as a tar archive. A link is copied as a link, so it brings nothing else of the host's."""
    packed = io.BytesIO()

    def fitting(entry: tarfile.TarInfo) -> tarfile.TarInfo | None:
        if packed.tell() + entry.size > machine.disk_mb << 20:
            raise InputError(f"A machine's files are larger than its disk of {machine.disk_mb} MB, at /{entry.name}.")
        return None if entry.isdev() else entry

    with tarfile.open(fileobj=packed, mode="w") as archive:
        for path, source in machine.files.items():
            if isinstance(source, Path):
                try:
                    archive.add(source.resolve(), path, filter=fitting)
                except OSError as error:
                    raise InputError(f"{source} cannot be copied to a machine: {error}.") from None
            else:
                entry = tarfile.TarInfo(path.lstrip("/"))
                entry.size, entry.mode = len(source.encode()), 0o755 if source.startswith("#!") else 0o644
                archive.addfile(entry, io.BytesIO(source.encode()))
    return packed.getvalue().decode("latin-1")


def _differs(command: Command | Wait, result: Result, recorded: Any) -> bool:
    if (result.status, result.stopped) != (recorded.status, recorded.stopped):
        return True
    return isinstance(command, Command) and not command.varies and result.output != recorded.output


def divergence_in_words(steps: Sequence[int]) -> str:
    listed = ", ".join(map(str, steps[:5])) + ", ..." * (len(steps) > 5)
    return (
        f"When its machines were rebuilt, {counted(len(steps), 'command')} ended otherwise than recorded "
        f"(step{'s' * (len(steps) > 1)} {listed}). The record stands, but the machines may have differed from there on."
    )


def finish(episode: Episode, choose: Choose | None = None) -> Outcome:
    """`Episode.finish` for any game, with machines if it has them."""
    with Host(episode) as host:
        return episode.finish(choose, host.run)


def play(game: Game[Any], seed: int, everyone: str = "reference", **seats: str) -> Episode:
    """A whole episode of any game's scripted players, by name."""
    episode = Episode(game, seed)
    finish(episode, lambda _, turn: game.players[seats.get(turn.seat, everyone)](turn.view(), episode.luck(turn)))
    return episode


def reference_episode(game: Game[Any], seed: int) -> Episode:
    """A finished episode of references. A live one takes real time, so it is played once."""
    if not isinstance(game, LiveGame):
        return play(game, seed)
    with _lock_for(key := (type(game), game.params.model_dump_json(), seed)):
        return _live_reference(*key)


def reference_score(game: Game[Any], seed: int) -> float:
    if isinstance(game, LiveGame):
        return reference_episode(game, seed).outcome.score
    return engine.reference_score(game, seed)


@lru_cache(maxsize=1024)
def _lock_for(key: object) -> threading.Lock:
    return threading.Lock()


@lru_cache(maxsize=64)
def _live_reference(rules: Any, params: str, seed: int) -> Episode:
    return play(rules(rules.Params.model_validate_json(params)), seed)
