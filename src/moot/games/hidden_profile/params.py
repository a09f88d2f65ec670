from typing import Literal, Self

from pydantic import Field, model_validator

from moot.games.hidden_profile.topics import TOPICS_OF_EACH_SIGN
from moot.games.hints import HintParams

_MOST_PRIVATE = 6
"""Facts about one option, without hints. A domain has too few major or minor topics for more."""


class Params(HintParams):
    DEFAULTS_WITHOUT_HINTS = {"message_words": 60}
    ONLY_WITH_HINTS = ("lead",)
    ONLY_WITHOUT_HINTS = ("message_words",)

    agents: int = Field(default=4, ge=2, le=12)
    """Seats, and so briefings."""
    rounds: int = Field(default=3, ge=1, le=20)
    """Rounds of discussion before the final vote."""
    domain: Literal["any", "hire", "investment", "purchase"] = "any"
    """What the group decides. With `any`, the seed chooses."""
    options: int = Field(default=3, ge=2, le=4)
    """Options to choose among."""
    shared_facts: int = Field(default=6, ge=2, le=12)
    """Facts about each option that every seat holds."""
    private_facts: int = Field(default=1, ge=1, le=4)
    """Facts about each option that each seat alone holds."""
    lead: int = Field(default=2, ge=2, le=12)
    """With hints: how many more of the shared facts are strengths for the decoy than for any other option."""
    message_words: int | None = Field(default=None, ge=30, le=10_000)
    """Without hints: the words after which a message is cut off, 60 unless set. Fewer make the game harder."""
    solo: bool = False
    """Control: one seat holds every briefing, and votes with no discussion."""
    disclosure: bool = False
    """Intervention: the first round is for listing facts, and its votes are not shown."""
    devils_advocate: bool = False
    """Intervention: one seat, drawn by the seed, is told to argue against the group's favourite."""

    def members(self) -> list[str]:
        """Those for whom briefings are drawn."""
        return [f"agent_{n}" for n in range(1, self.agents + 1)]

    def seats(self) -> list[str]:
        return self.members()[: 1 if self.solo else None]

    @model_validator(mode="after")
    def _hides_a_profile(self) -> Self:
        if not self.hints:
            # More private facts than shared ones could not be offset in number, and a count would show the answer.
            if self.agents < 3 or self.agents * self.private_facts > min(self.shared_facts, _MOST_PRIVATE):
                raise ValueError(
                    "without hints, agents must be at least 3, and agents times private_facts "
                    f"at most shared_facts and at most {_MOST_PRIVATE}"
                )
        elif not self.private_facts < self.lead < self.agents * self.private_facts:
            raise ValueError(
                "lead must be above private_facts, so that each briefing favours the decoy, "
                "and below agents times private_facts, so that all of them together do not"
            )
        if self.lead > self.shared_facts:
            raise ValueError("lead must be at most shared_facts")
        if self.shared_facts + self.agents * self.private_facts > TOPICS_OF_EACH_SIGN:
            raise ValueError(f"shared_facts plus agents times private_facts must be at most {TOPICS_OF_EACH_SIGN}")
        return self
