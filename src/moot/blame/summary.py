"""What many runs have in common: their groups, who is blamed more than they talk, and their patterns."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any

from scipy.stats import binom

from moot.blame.groups.grouping import Grouping, NamedKind, Sign, grouping_of, named_kinds
from moot.blame.patterns import title_of
from moot.blame.tally import EXAMPLES, PatternExample, Tally
from moot.measures.stats import ALPHA, Estimate, difference, holm, proportion
from moot.measures.wording import counted
from moot.runs.source import OUTCOMES, RunOutcome

_MOST_TELLING: tuple[RunOutcome, ...] = ("failed", "unknown", "passed")
_FEW_RUNS = 20
_MOST_AGENTS = 8
_RUNS = {"failed": "failed runs", "unknown": "runs of unknown outcome"}


@dataclass(frozen=True, slots=True)
class AgentBlame:
    agent: str
    blamed: int
    share_of_blame: Estimate
    share_of_talk: float
    """Its mean share of a run's turns, which is the blame that it would get by chance."""
    beyond_share: bool
    """Whether it is blamed more often than luck would explain."""


@dataclass(frozen=True, slots=True)
class Recurrence:
    pattern: str
    runs: dict[RunOutcome, int]
    """The runs that show it."""
    excess: Estimate
    """Its rate in the runs in question less its rate in passing runs."""
    examples: list[PatternExample]

    @property
    def title(self) -> str:
        return title_of(self.pattern)


@dataclass(frozen=True, slots=True)
class Summary:
    runs: dict[RunOutcome, int]
    subject: RunOutcome
    """The runs in question: the failed ones, or else those whose outcome is unknown."""
    agents: list[AgentBlame]
    patterns: list[Recurrence]
    caveats: list[str]
    grouping: Grouping
    kinds: list[NamedKind]
    left_out: int = 0
    """The runs in question whose verdict is weak. They count towards no agent's blame."""

    @property
    def headline(self) -> str:
        counts = (
            f"{count:,} {outcome.replace('unknown', 'of unknown outcome')}"
            for outcome, count in self.runs.items()
            if count
        )
        return f"{sum(self.runs.values()):,} run{'s' * (sum(self.runs.values()) != 1)}: {', '.join(counts)}"

    @property
    def outcomes(self) -> list[RunOutcome]:
        return [outcome for outcome, count in self.runs.items() if count]

    @property
    def first_agents(self) -> list[AgentBlame]:
        return self.agents[:_MOST_AGENTS]

    @property
    def agents_title(self) -> str:
        more = f" (the first {_MOST_AGENTS} of {len(self.agents):,} agents)" * (len(self.agents) > _MOST_AGENTS)
        return f"Blame in {_RUNS[self.subject]}{more}"

    @property
    def found(self) -> list[Recurrence]:
        return [each for each in self.patterns if any(each.runs.values())]

    @property
    def absent(self) -> str:
        return ", ".join(each.title.lower() for each in self.patterns if not any(each.runs.values()))

    @property
    def contrasted(self) -> bool:
        return bool(self.runs[self.subject] and self.runs["passed"])

    @property
    def patterns_title(self) -> str:
        order = f"their excess in {_RUNS[self.subject]} over passing runs" if self.contrasted else "count"
        return f"Patterns, by {order}"

    @property
    def groups_title(self) -> str:
        return f"Groups of {_RUNS[self.subject]}, by the failures that each would explain"

    @property
    def unexplained_share(self) -> str:
        """Follows the number of runs in no group."""
        failed = self.runs[self.subject]
        return f"of {failed:,} {_RUNS[self.subject]} ({len(self.grouping.unexplained) / failed:.0%})"

    @property
    def groups_note(self) -> str:
        """Empty where there is nothing to contrast."""
        searched = counted(self.grouping.searched, "feature")
        if self.grouping.groups:
            return f"Each group goes with failure beyond chance, given the {searched} searched. It need not be a cause."
        none = f"No group: of {searched} searched, none goes with failure beyond chance. More runs may show one."
        return none * self.contrasted

    @property
    def kinds_title(self) -> str:
        named = sum(len(kind.runs) for kind in self.kinds)
        runs = f"{named:,} of {self.runs[self.subject]:,} {_RUNS[self.subject]}"
        return f"Kinds of failure that a model named from the judges' reasons, in {runs}"

    def rates(self, sign: Sign) -> str:
        failed, passed = self.runs[self.subject], self.runs["passed"]
        return f"{sign.failed:,} of {failed:,} {_RUNS[self.subject]}, {sign.passed:,} of {passed:,} passing"

    def record(self) -> dict[str, Any]:
        """The summary as `--summary --json` prints it."""
        record = asdict(replace(self, grouping=Grouping([], [])))
        del record["grouping"]
        groups = [
            each.record() | {"text": f"{each.sign.title}: {self.rates(each.sign)}"} for each in self.grouping.groups
        ]
        left, failed = len(self.grouping.unexplained), self.runs[self.subject]
        unexplained = {"failed": left, "share": left / failed if failed else None}
        record |= {"groups": groups, "unexplained": unexplained, "searched": self.grouping.searched}
        for example in (example for pattern in record["patterns"] for example in pattern["examples"]):
            example.update(example.pop("hit"))
        return record


def summary_of(tally: Tally) -> Summary:
    subject: RunOutcome = "unknown" if tally.runs["unknown"] and not tally.runs["failed"] else "failed"
    patterns = [_recurrence(tally, pattern, subject) for pattern in tally.patterns]
    patterns.sort(
        key=lambda each: (any(each.runs.values()), each.excess.mean or 0, each.runs[subject], each.runs["passed"]),
        reverse=True,
    )
    runs = {outcome: tally.runs[outcome] for outcome in OUTCOMES}
    members = [each for same in tally.members.values() for each in same if each.outcome in (subject, "passed")]
    agents, caveats = _agents(tally, subject), list(_caveats(tally, subject))
    return Summary(
        runs, subject, agents, patterns, caveats, grouping_of(members), named_kinds(members), tally.weak[subject]
    )


def _agents(tally: Tally, subject: RunOutcome) -> list[AgentBlame]:
    """Most in excess first. Holm's correction keeps one of many agents from standing out by luck."""
    blamed, total = tally.blamed[subject], tally.blamed[subject].total()
    talk = dict.fromkeys(blamed, 0.0) | {agent: min(1.0, each / total) for agent, each in tally.talk[subject].items()}
    agents = sorted(talk, key=lambda agent: (round(talk[agent] - blamed[agent] / total, 9), -blamed[agent], agent))
    chances = binom.sf([blamed[agent] - 1 for agent in agents], total, [talk[agent] for agent in agents])
    shares = {count: proportion(count, total) for count in {0, *blamed.values()}}
    return [
        AgentBlame(agent, blamed[agent], shares[blamed[agent]], talk[agent], p is not None and p < ALPHA)
        for agent, p in zip(agents, holm(chances.tolist()), strict=True)
    ]


def _recurrence(tally: Tally, pattern: str, subject: RunOutcome) -> Recurrence:
    runs = {outcome: tally.showing[pattern][outcome] for outcome in OUTCOMES}
    excess = difference(
        proportion(runs[subject], tally.runs[subject]), proportion(runs["passed"], tally.runs["passed"])
    )
    examples = [example for outcome in _MOST_TELLING for example in tally.examples[pattern, outcome].values()]
    return Recurrence(pattern, runs, excess, examples[:EXAMPLES])


def _caveats(tally: Tally, subject: RunOutcome) -> Iterator[str]:
    unknown, passed = tally.runs["unknown"], tally.runs["passed"]
    if weak := tally.weak[subject]:
        runs = f"{weak:,} of the {tally.runs[subject]:,} {_RUNS[subject]}"
        yield f"Left out of the blame, since nothing in them stands out: {runs}."
    if subject == "unknown":
        yield (
            "No run is known to have failed, so the blame holds only for those that did. "
            "Give the outcomes with --outcomes FILE.csv."
        )
    elif unknown:
        yield (
            f"The outcome of {unknown:,} of the runs is unknown, so they are outside the blame and the excess. "
            "Give it with --outcomes FILE.csv."
        )
    if not passed:
        yield (
            "No run is known to have passed, so there are no groups. Patterns are ranked by count, and passing runs "
            "may show them just as often. Add some with --passing DIR."
        )
    elif 0 < min(passed, tally.runs[subject]) < _FEW_RUNS:
        yield "With so few runs, an interval that spans zero does not show that a pattern is harmless."
