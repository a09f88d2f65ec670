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
    first: str | None

    @classmethod
    def of(cls, seed: int, ledger: Ledger) -> "EpisodeCharges":
        first = next((charge.seat for charge in ledger.suspects()), None)
        return cls(seed, ledger.shortfall, ledger.by_agent, ledger.by_part, first)


@dataclass(frozen=True, slots=True)
class LedgerSummary:
    episodes: int
    shortfall: Estimate
    by_agent: dict[str, Estimate]
    """Each seat's mean charge an episode, largest first."""
    by_part: dict[str, Estimate]
    times_first: Counter[str]


def summarise(entries: Sequence[EpisodeCharges]) -> LedgerSummary:
    def mean(values: Iterable[float]) -> Estimate:
        by_seed: dict[int, list[float]] = {}
        for entry, value in zip(entries, values, strict=True):
            by_seed.setdefault(entry.seed, []).append(value)
        return estimate([fmean(each) for each in by_seed.values()])

    def means(charges: Sequence[Mapping[str, float]]) -> dict[str, Estimate]:
        names = totals(pair for each in charges for pair in each.items())
        return {name: mean(each.get(name, 0) for each in charges) for name in names}

    return LedgerSummary(
        len(entries),
        mean(entry.shortfall for entry in entries),
        means([entry.by_agent for entry in entries]),
        means([entry.by_part for entry in entries]),
        Counter(entry.first for entry in entries if entry.first),
    )
