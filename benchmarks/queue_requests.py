"""How long the queue game takes to simulate millions of requests. Run: python benchmarks/queue_requests.py"""

import time
from random import Random

from moot.engine import Episode
from moot.games.queue import GAME as QUEUE
from moot.games.queue.seat import Plan

TARGET_SECONDS = 1
TARGET_REQUESTS = 2_400_000


def timed_episode(max_rate: float) -> tuple[float, float]:
    """Requests and CPU seconds in the slowest case: no two policies alike, so that no work is shared or cached."""
    luck = Random(0)
    started = time.process_time()
    episode = Episode(QUEUE.of(rounds=10, seconds=1500, max_rate=max_rate), seed=0)
    outcome = episode.finish(
        lambda *_: Plan(rate=max_rate * luck.uniform(0.9, 1), backoff=luck.uniform(1, 1.002), jitter=luck.random())
    )
    requests = outcome.metrics()["requests"]
    return requests or 0, time.process_time() - started


def main() -> None:
    requests, seconds = timed_episode(max_rate=30)
    met = requests >= TARGET_REQUESTS and seconds < TARGET_SECONDS
    print(
        f"{requests:,.0f} requests in {seconds:.2f} s of CPU "
        f"(target: {TARGET_REQUESTS:,} in under {TARGET_SECONDS} s; {'met' if met else 'missed'})"
    )
    more, longer = timed_episode(max_rate=30_000)
    print(f"{more / requests:,.0f} times the requests take {longer / seconds:.2f} times as long")


if __name__ == "__main__":
    main()
