"""What a command and a new sandbox cost. Run: python benchmarks/sandbox.py"""

import subprocess
import time
from statistics import median, quantiles

from harness import verdict

from moot import Command, LiveGame, LiveParameters, Machine, Outcome, machines
from moot.engine import Episode

COMMANDS, STARTS = 300, 30
TARGET_COMMAND_MS, TARGET_START_MS = 20, 500


class Timed(LiveGame):
    """Each command is a batch of its own, so it pays for resuming and pausing a machine with ten processes."""

    def __init__(self) -> None:
        super().__init__(LiveParameters())
        self.added: list[float] = []
        self.starts: list[float] = []

    def seats(self):
        return []

    def machines(self):
        return {"main": Machine(), **{str(n): Machine(network=str(n)) for n in range(STARTS)}}

    def play(self, chance):
        yield [Command("for n in $(seq 10); do sleep 600 & done")]
        for _ in range(COMMANDS):
            started = time.perf_counter()
            yield [Command("true", seat="seat")]
            between = time.perf_counter()
            subprocess.run(["/usr/bin/bash", "-c", "true"], check=True)
            self.added.append(1000 * ((between - started) - (time.perf_counter() - between)))
        for n in range(STARTS):
            started = time.perf_counter()
            yield [Command("true", str(n))]
            self.starts.append(1000 * (time.perf_counter() - started))
        return Outcome(0, {})


def report(what: str, times: list[float], target: int) -> None:
    figures = f"{median(times):.1f} ms, and {quantiles(times, n=10)[-1]:.1f} ms at the 90th percentile"
    print(f"{what}: {figures} (target: {target} ms; {verdict(median(times) < target)})")


def main() -> None:
    machines.finish(Episode(game := Timed(), 0))
    report("A seat's command, over bash alone", game.added, TARGET_COMMAND_MS)
    report("A new sandbox and network, to the end of the first command", game.starts, TARGET_START_MS)


if __name__ == "__main__":
    main()
