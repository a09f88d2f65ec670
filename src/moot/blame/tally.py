"""Counts runs as they go by. Of each it keeps only what grouping needs."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from copy import deepcopy
from dataclasses import dataclass, replace

from moot.blame.groups.members import Member
from moot.blame.patterns import PATTERNS, Hit
from moot.blame.review import Judged, Review
from moot.runs.source import RunOutcome

EXAMPLES = 3
_ROUNDING = 1e-7


@dataclass(frozen=True, slots=True)
class PatternExample:
    source: str
    outcome: RunOutcome
    hit: Hit


class Tally:
    def __init__(self, rules: Iterable[str] = ()) -> None:
        self.patterns = [*PATTERNS, *rules]
        """The names of all that were sought."""
        self.members: dict[str, list[Member]] = defaultdict(list)
        """By source. Traces in memory may share one."""
        self.runs = Counter[RunOutcome]()
        self.showing: dict[str, Counter[RunOutcome]] = defaultdict(Counter)
        """By pattern, the runs that show it."""
        self.examples: dict[tuple[str, RunOutcome], dict[str, PatternExample]] = defaultdict(dict)
        """By pattern and outcome, the first few that differ in their quotes."""
        self.blamed: dict[RunOutcome, Counter[str]] = defaultdict(Counter)
        self.weak = Counter[RunOutcome]()
        """The runs whose verdict is too weak to count."""
        self.talk: dict[RunOutcome, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        """The sum of each agent's shares of the turns, in the runs where someone is blamed."""

    def add(self, review: Review) -> None:
        outcome = review.outcome
        self.runs[outcome] += 1
        self.members[review.source].append(Member.of(review))
        for pattern, hit in {hit.pattern: hit for hit in reversed(review.hits)}.items():
            self.showing[pattern][outcome] += 1
            if len(examples := self.examples[pattern, outcome]) < EXAMPLES:
                examples.setdefault(hit.quote, PatternExample(review.source, outcome, hit))
        if not review.verdict.accuses:
            self.weak[outcome] += bool(review.verdict.suspects)
        else:
            self.blamed[outcome][review.verdict.suspects[0].agent] += 1
            for agent, share in review.talk.items():
                self.talk[outcome][agent] += share

    def copy(self) -> "Tally":
        """Quick, since members never change and are shared."""
        members = defaultdict(list, {source: list(same) for source, same in self.members.items()})
        return deepcopy(self, {id(self.members): members})

    def name_kind(self, source: str, judged: Judged) -> None:
        """Kinds are named only when all runs have been added."""
        self.members[source] = [
            replace(each, judged=judged) if each.judged == replace(judged, named=None) else each
            for each in self.members[source]
        ]

    def remove(self, review: Review) -> None:
        """Undoes `add`, for a run that has changed or gone. No other run takes its place as an example."""
        outcome = review.outcome
        self.runs[outcome] -= 1
        self.members.pop(review.source, None)
        for pattern in {hit.pattern for hit in review.hits}:
            self.showing[pattern][outcome] -= 1
            examples = self.examples[pattern, outcome].items()
            self.examples[pattern, outcome] = {quote: each for quote, each in examples if each.source != review.source}
        if not review.verdict.accuses:
            self.weak[outcome] -= bool(review.verdict.suspects)
        else:
            self.blamed[outcome] -= Counter([review.verdict.suspects[0].agent])
            for agent, share in review.talk.items():
                if (left := self.talk[outcome].pop(agent) - share) > _ROUNDING:
                    self.talk[outcome][agent] = left
