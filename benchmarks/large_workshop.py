"""Whether 80 scripted seats finish a live workshop. Run: python benchmarks/large_workshop.py [SEATS]"""

import sys
import threading
import time
from contextlib import suppress

import psutil

from moot import machines
from moot.engine import Result
from moot.games.workshop_live import GAME


def watch(peaks: list[float], over: threading.Event) -> None:
    """The megabytes that this process and its sandboxes' processes hold, with shared pages counted once."""
    while not over.wait(5):
        held = 0
        for process in [psutil.Process(), *psutil.Process().children(recursive=True)]:
            with suppress(psutil.Error):
                held += process.memory_full_info().pss
        peaks.append(held / 2**20)


def main(seats: int) -> None:
    peaks, over, started = [0.0], threading.Event(), time.monotonic()
    threading.Thread(target=watch, args=(peaks, over), daemon=True).start()
    episode = machines.play(GAME.of(agents=seats), seed=0)
    over.set()
    seconds, outcome = time.monotonic() - started, episode.outcome
    commands = sum(isinstance(move, Result) for move in episode.moves)
    print(
        f"{seats} seats on a machine each: {commands:,} commands and {outcome.metrics()['pull_requests']} pull "
        f"requests in {seconds:.0f} s, with at most {max(peaks):,.0f} MB, at a load of {psutil.getloadavg()[0]:.1f}. "
        f"Quality {outcome.score:.0%} (target: 100%; {'met' if outcome.score == 1 else 'missed'})"
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 80)
