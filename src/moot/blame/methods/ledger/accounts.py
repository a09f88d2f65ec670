"""The ledger's result."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import fsum

INVALID = "invalid"
"""The part that takes the whole charge of an invalid, truncated or refused move."""
UNSPLIT = "unsplit"
"""The part that takes the charge of a step whose parts were not worth more replays."""

ROUNDING = 1e-9


@dataclass(frozen=True, slots=True)
class Charge:
    """What one step cost. A move that beat the reference's has a negative charge."""

    step: int
    seat: str
    round: int
    by_part: Mapping[str, float]
    pooled: bool = False
    """Whether this is only an equal share of the charge of its round, or of a group of steps in it."""
    by_future: Sequence[float] = ()
    """The charge in each resampled future, if it is their mean."""
    through: int | None = None
    """In a live game, the last of the seat's steps that the charge also covers."""

    @property
    def amount(self) -> float:
        return fsum(self.by_part.values())


@dataclass(frozen=True, slots=True)
class Ledger:
    metric: str
    reference: float
    actual: float
    charges: Sequence[Charge]
    """In order of step. Steps that equal the reference's move are left out."""
    proven: Collection[str] | None = None
    """In a live game, whose charges come from forks: the seats whose harm is beyond chance."""

    @property
    def shortfall(self) -> float:
        return self.reference - self.actual

    @property
    def luck(self) -> float:
        """What the charges leave of the shortfall: nothing, unless they are means over resampled futures."""
        return _tidy(self.shortfall - fsum(charge.amount for charge in self.charges))

    @property
    def by_agent(self) -> dict[str, float]:
        return totals((charge.seat, charge.amount) for charge in self.charges)

    @property
    def by_part(self) -> dict[str, float]:
        return totals(pair for charge in self.charges for pair in charge.by_part.items())

    @property
    def most_charged(self) -> list[str]:
        """The first suspect's seat, and any other that is charged as much."""
        seats, by_agent = list(dict.fromkeys(charge.seat for charge in self.suspects())), self.by_agent
        return [seat for seat in seats if by_agent[seat] >= by_agent[seats[0]] - ROUNDING]

    def suspects(self) -> list[Charge]:
        """The steps that did harm, costliest first, but led by the worst of the seat that cost most in all."""
        harmful = [charge for charge in self.charges if charge.amount > ROUNDING]
        harmful.sort(key=lambda charge: (charge.pooled, -round(charge.amount, 9)))
        by_agent = self.by_agent
        worst = max(harmful, key=lambda charge: round(by_agent[charge.seat], 9), default=None)
        return [worst, *(charge for charge in harmful if charge is not worst)] if worst else []


def totals(amounts: Iterable[tuple[str, float]]) -> dict[str, float]:
    """The sum for each name, largest first."""
    grouped: dict[str, list[float]] = {}
    for name, amount in amounts:
        grouped.setdefault(name, []).append(amount)
    return dict(sorted(((name, _tidy(fsum(each))) for name, each in grouped.items()), key=lambda pair: -pair[1]))


def _tidy(amount: float) -> float:
    return amount if abs(amount) > 1e-12 else 0.0
