"""The ledger of a game's sampled episodes, summed up by condition."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from moot.blame.methods.ledger.summary import EpisodeCharges, LedgerSummary, summarise
from moot.report.episodes import Work
from moot.report.selection import Picks


@dataclass(frozen=True)
class Audit:
    summaries: dict[str, LedgerSummary]
    """By condition."""
    pooled: bool
    """Whether some rounds were charged whole."""
    problems: list[str]

    @property
    def charged(self) -> dict[str, LedgerSummary]:
        """The conditions in which any step is charged, the greatest shortfall first."""
        charged = [pair for pair in self.summaries.items() if any(each.mean for each in pair[1].by_agent.values())]
        return dict(sorted(charged, key=lambda pair: -(pair[1].shortfall.mean or 0)))

    @cached_property
    def largest(self) -> float:
        """The charge that fills a bar."""
        means = (mean for each in self.summaries.values() for mean in (*each.by_agent.values(), *each.by_part.values()))
        return max(abs(mean.mean or 0) for mean in means)


def audit_of(picks: Sequence[Picks], work: Mapping[str, Work]) -> Audit:
    summaries, pooled, problems = {}, False, []
    for each in picks:
        entries = []
        for row in each.sample:
            if isinstance(ledger := work[row.id].ledger, str):
                problems.append(ledger)
            else:
                entries.append(EpisodeCharges.of(row.seed, ledger))
                pooled |= any(charge.pooled and charge.amount for charge in ledger.charges)
        if entries:
            summaries[each.condition.label] = summarise(entries)
    return Audit(summaries, pooled, list(dict.fromkeys(problems))[:3])
