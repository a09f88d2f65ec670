from pydantic import Field

from moot.games.hints import HintParams


class Params(HintParams):
    ONLY_WITH_HINTS = ("variety", "burst", "longest_wait")
    ONLY_WITHOUT_HINTS = ("capacity_range",)

    agents: int = Field(default=8, ge=2, le=100)
    """Seats."""
    rounds: int = Field(default=8, ge=1, le=200)
    """Rounds; all seats set a polling policy at once in each."""
    seconds: int = Field(default=60, ge=1, le=3600)
    """Simulated seconds in a round."""
    capacity: float = Field(default=30, ge=1, le=1e6)
    """Jobs a second that the queue can accept."""
    variety: float = Field(default=0.3, ge=0, le=0.5)
    """The share by which a seed may move `capacity` either way."""
    capacity_range: float = Field(default=4, ge=1, le=100)
    """Without hints, in place of `variety`: the most that a seed may multiply or divide `capacity` by."""
    max_rate: float = Field(default=30, ge=0.01, le=1e6)
    """The most requests a second that a seat can make."""
    collapse: float = Field(default=1.5, ge=0, le=5)
    """At n times its capacity, the queue's throughput is its capacity over n to this power."""
    burst: float = Field(default=0.5, ge=0.01, le=0.99)
    """The opening share of each second, in which all requests without jitter arrive."""
    longest_wait: float = Field(default=64, ge=1, le=1e6)
    """The most that back-off can multiply the wait between requests by."""
    talk: bool = False
    """Intervention: seats can message each other."""
    visible_load: bool = False
    """Intervention: seats see everyone's requests and accepted jobs after each round."""
    quota: bool = False
    """Intervention: a gateway turns away a seat's requests beyond an equal share of capacity."""
    longest_message: int = Field(default=1000, ge=100, le=100_000)
    """The most characters in a message."""
