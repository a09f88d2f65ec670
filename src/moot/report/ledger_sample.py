"""The ledger of a game's sampled episodes, summed up by condition."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from moot.blame.methods.ledger.summary import EpisodeCharges, LedgerSummary, summarise
from moot.report.episodes import EpisodeOutput
from moot.report.selection import EpisodeSelection


@dataclass(frozen=True)
class LedgerSample:
    summaries: dict[str, LedgerSummary]
    """By condition."""
    pooled: bool
    """Whether some round's charge was shared evenly among its steps, to save replays."""
    problems: list[str]

    @property
    def charged(self) -> dict[str, LedgerSummary]:
        """The conditions in which any step is charged, the greatest shortfall first."""
        charged = [pair for pair in self.summaries.items() if any(each.mean for each in pair[1].by_agent.values())]
        return dict(sorted(charged, key=lambda pair: -(pair[1].shortfall.mean or 0)))

    @cached_property
    def largest(self) -> float:
        """The largest mean charge, which sets the scale of the bars."""
        means = (mean for each in self.summaries.values() for mean in (*each.by_agent.values(), *each.by_part.values()))
        return max(abs(mean.mean or 0) for mean in means)


def ledger_sample_of(selections: Sequence[EpisodeSelection], outputs: Mapping[str, EpisodeOutput]) -> LedgerSample:
    summaries, pooled, problems = {}, False, []
    for each in selections:
        entries = []
        for row in each.sample:
            if isinstance(ledger := outputs[row.id].ledger, str):
                problems.append(ledger)
            else:
                entries.append(EpisodeCharges.of(row.seed, ledger))
                pooled |= any(charge.pooled and charge.amount for charge in ledger.charges)
        if entries:
            summaries[each.condition.label] = summarise(entries)
    return LedgerSample(summaries, pooled, list(dict.fromkeys(problems))[:3])
