"""Luck, keyed by purpose."""

from random import Random


class Chance:
    """The only source of randomness in an episode.

    Each purpose has a stream of its own, so two conditions on one seed meet the same world, and a changed
    move does not reshuffle the luck that follows. Open a stream when its luck falls, and do not keep it.
    """

    def __init__(self, seed: int) -> None:
        self.seed = seed
        self._future = 0

    def stream(self, *purpose: str | int) -> Random:
        """The stream for one purpose, such as `("task", seat, n)`."""
        # Random hashes a string with SHA-512, so the hash seed of the process plays no part.
        return Random(repr((self.seed, self._future, purpose)))

    def resample(self, future: int) -> None:
        """Give other luck to every stream opened from now on. Future 0 is the seed's own."""
        self._future = future
