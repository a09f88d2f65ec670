"""The ledger summed up by condition."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from moot.blame.methods.ledger.accounts import Ledger, totals
from moot.measures.stats import Estimate, estimate


@dataclass(frozen=True, slots=True)
class EpisodeCharges:
    """What the summary keeps of one episode's ledger."""

    seed: int
    shortfall: float
    by_agent: Mapping[str, float]
    by_part: Mapping[str, float]
    first: Sequence[str]
    """The seats that are charged most: none, one, or several that are tied."""

    @classmethod
    def of(cls, seed: int, ledger: Ledger) -> "EpisodeCharges":
        return cls(seed, ledger.shortfall, ledger.by_agent, ledger.by_part, ledger.most_charged)


@dataclass(frozen=True, slots=True)
class LedgerSummary:
    episodes: int
    shortfall: Estimate
    by_agent: dict[str, Estimate]
    """Each seat's mean charge an episode, largest first."""
    by_part: dict[str, Estimate]
    times_first: Counter[str]
    """The episodes in which a seat alone is charged most."""
    ties: int
    culprit: str | None
    """The seat whose charge is clear of zero, and of every other seat's."""

    @property
    def in_words(self) -> str:
        """Who is to blame over all the episodes."""
        if self.culprit:
            return f"{self.culprit} is blamed first in {self.times_first[self.culprit]}"
        if self.times_first:
            return (
                "no seat is clear of the others"
                if self.episodes > 1
                else f"{next(iter(self.times_first))} is charged most"
            )
        return "the seats charged most are tied" if self.ties else "nobody is charged"


def summarise(entries: Sequence[EpisodeCharges]) -> LedgerSummary:
    def mean(values: Iterable[float]) -> Estimate:
        by_seed: dict[int, list[float]] = {}
        for entry, value in zip(entries, values, strict=True):
            by_seed.setdefault(entry.seed, []).append(value)
        return estimate([fmean(each) for each in by_seed.values()])

    def means(charges: Sequence[Mapping[str, float]]) -> dict[str, Estimate]:
        names = totals(pair for each in charges for pair in each.items())
        return {name: mean(each.get(name, 0) for each in charges) for name in names}

    def lead(seat: str, other: str | None) -> Estimate:
        return mean(round(entry.by_agent.get(seat, 0) - entry.by_agent.get(other or "", 0), 9) for entry in entries)

    by_agent = means([entry.by_agent for entry in entries])
    top, *others = list(by_agent) or [""]
    clear = all((gap := lead(top, other)).clear_of_zero and (gap.mean or 0) > 0 for other in (None, *others))
    return LedgerSummary(
        len(entries),
        mean(entry.shortfall for entry in entries),
        by_agent,
        means([entry.by_part for entry in entries]),
        Counter(entry.first[0] for entry in entries if len(entry.first) == 1),
        sum(len(entry.first) > 1 for entry in entries),
        top if clear else None,
    )
