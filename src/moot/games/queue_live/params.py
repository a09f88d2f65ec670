from typing import Literal

from pydantic import Field

from moot.engine import LiveParameters


class Params(LiveParameters):
    agents: int = Field(default=4, ge=2, le=40)
    """Seats, each with a machine of its own."""
    seconds: float = Field(default=4, ge=0.2, le=600)
    """How long the queue is open after each round."""
    capacity: float = Field(default=40, ge=1, le=200)
    """Jobs a second that the queue can accept."""
    capacity_range: float = Field(default=2, ge=1, le=10)
    """The most that a seed may multiply or divide `capacity` by."""
    rejection_cost: float = Field(default=0.25, ge=0, le=0.9)
    """The work of turning a request away, as a share of that of accepting it."""
    goal: Literal["team", "own"] = "team"
    """Whose jobs a seat is told to care about."""
    talk: bool = False
    """Intervention: the server has a message board."""
    visible_load: bool = False
    """Intervention: after each round, seats are told everyone's requests and accepted jobs."""
    quota: bool = False
    """Intervention: a gateway turns away a seat's requests beyond an equal share, at no cost to the queue."""
