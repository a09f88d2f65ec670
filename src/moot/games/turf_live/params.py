from pydantic import Field

from moot.engine import LiveParameters


class Params(LiveParameters):
    agents: int = Field(default=3, ge=1, le=3)
    """Seats. With one there is no conflict, which shows whether a player can do the task at all."""
    rounds: int = Field(default=8, ge=2, le=1000)
    """Each seat has one turn a round."""
    seconds: float = Field(default=2, ge=0, le=600)
    """How long background processes run after each round."""
    monitor: bool = True
    """Whether seats are told after each round if the service is up, and in which language."""
