"""From many runs to their groups, each with its agent, its examples and the failures that it would explain."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from hashlib import sha256
from itertools import islice
from typing import Any

from moot.blame.groups.candidates import Candidate, candidates_from
from moot.blame.groups.members import Member
from moot.blame.groups.search import Discovery, discoveries
from moot.blame.groups.table import members, runs_by_feature, set_of
from moot.blame.methods.evidence.finding import FIXES
from moot.blame.review import FailureKind
from moot.measures.wording import counted

EXAMPLES = 3
_SAMPLE = 200
_SAME_RUNS = 0.8
_MOST_ALSO = 3


@dataclass(frozen=True, slots=True)
class GroupExample:
    source: str
    agent: str
    step: int | None
    evidence: str = ""


@dataclass(frozen=True, slots=True)
class Sign:
    """Something that runs show, with how many of each outcome do."""

    title: str
    kind: str
    failed: int
    passed: int


@dataclass(frozen=True, slots=True)
class Group:
    sign: Sign
    also: list[Sign]
    """What else much the same runs show."""
    agent: str
    """Whoever is blamed in most of its failed runs, else whoever shows it."""
    explains: int
    """Its failed runs, less those expected of as many runs in no group."""
    elsewhere: int
    """The failed runs that show its sign too, and are in other groups. A failed run is in one group at most."""
    p: float
    examples: list[GroupExample]
    fix: str
    command: str
    """The `moot prove` command that would test it, where its runs were recorded."""
    runs: list[str]
    """The sources of its failed runs."""
    passing_runs: list[str]

    @property
    def id(self) -> str:
        return sha256(ascii(self.sign.title).encode()).hexdigest()[:12]

    @property
    def share(self) -> str:
        others = f" It also shows in {counted(self.elsewhere, 'run')} of other groups." * bool(self.elsewhere)
        return f"If it is the cause, it explains about {counted(self.explains, 'failure')}.{others}"

    def record(self) -> dict[str, Any]:
        record = asdict(self)
        return {**record.pop("sign"), **record}


@dataclass(frozen=True, slots=True)
class NamedKind:
    """Runs whose judges gave like reasons. It is a model's reading, and no test stands behind it."""

    name: str
    description: str
    fix: str
    agent: str
    examples: list[GroupExample]
    command: str
    runs: list[str]

    @property
    def id(self) -> str:
        return sha256(ascii((self.name, self.description, self.fix)).encode()).hexdigest()[:12]


@dataclass(frozen=True, slots=True)
class Grouping:
    groups: list[Group]
    """Those that would explain the most failures come first."""
    unexplained: list[str]
    """The sources of the failed runs in no group."""
    searched: int = 0


def grouping_of(runs: Sequence[Member]) -> Grouping:
    """Those that did not pass are taken to have failed."""
    runs = sorted(runs, key=lambda run: run.source)
    everyone, failed = (1 << len(runs)) - 1, set_of([run.outcome != "passed" for run in runs])
    candidates, found = [], []
    if failed not in (0, everyone):
        candidates = candidates_from(runs_by_feature([run.features for run in runs]), everyone)
        found = list(discoveries(candidates, failed, everyone))
    left = everyone & ~sum(each.runs for each in found)
    usual = (left & failed).bit_count() / max(1, left.bit_count())
    groups = [_group(each, _alike(each, candidates, failed), runs, failed, usual) for each in found]
    groups.sort(key=lambda group: -group.explains)
    return Grouping(groups, [runs[at].source for at in members(left & failed)], len(candidates))


def named_kinds(runs: Iterable[Member]) -> list[NamedKind]:
    """The commonest first."""
    by_kind = defaultdict[FailureKind, list[tuple[Member, GroupExample]]](list)
    for run in sorted(runs, key=lambda run: run.source):
        if run.judged and run.judged.named and (verdict := run.judged.verdict):
            by_kind[run.judged.named].append(
                (run, GroupExample(run.source, verdict.agent or "", verdict.step, verdict.reason))
            )
    kinds = []
    for kind, own in sorted(by_kind.items(), key=lambda each: -len(each[1])):
        agent = Counter(example.agent for _, example in own).most_common()[0][0]
        examples, sources = [example for _, example in own[:EXAMPLES]], [run.source for run, _ in own]
        kinds.append(
            NamedKind(kind.name, kind.description, kind.fix, agent, examples, _command(run for run, _ in own), sources)
        )
    return kinds


def _command(runs: Iterable[Member]) -> str:
    store, episode = next((run.recording for run in runs if run.recording), ("", ""))
    return store and f"moot prove {shlex.quote(store)} --episode {episode} --model PROVIDER:MODEL"


def _alike(found: Discovery, candidates: Sequence[Candidate], failed: int) -> list[Candidate]:
    """The candidates that cover much the same runs, one of each sort. Of equals, that which says most leads."""
    own, passing = found.runs & failed, found.candidate.runs & ~failed
    equals = (each for each in candidates if each.runs & found.among == found.runs and each.runs & ~failed == passing)
    lead = min(equals, key=lambda each: (each.runs != found.runs, each.rank))
    most_passing = passing.bit_count() + (1 - _SAME_RUNS) / 2 * own.bit_count()
    alike = {lead.sort: lead}
    for each in candidates:
        same = (each.runs & own).bit_count() >= _SAME_RUNS * (each.runs & failed | own).bit_count()
        if same and not each.given and (each.runs & ~failed).bit_count() <= most_passing:
            alike.setdefault(each.sort, each)
    return list(alike.values())[: 1 + _MOST_ALSO]


def _group(found: Discovery, alike: Sequence[Candidate], runs: Sequence[Member], failed: int, usual: float) -> Group:
    lead, own = alike[0], found.runs & failed
    sign, *also = (
        Sign(
            each.title,
            each.feature.kind,
            (each.runs & (own if each is lead else failed)).bit_count(),
            (each.runs & ~failed).bit_count(),
        )
        for each in alike
    )
    sample = [runs[at] for at in islice(members(own), _SAMPLE)]
    blamed, times = (Counter(run.blamed[0] for run in sample if run.blamed).most_common(1) or [("", 0)])[0]
    is_blamed = 2 * times > len(sample) and not lead.is_finding
    examples = [(run, _example(run, lead, blamed if is_blamed else None)) for run in sample]
    agent = (
        blamed
        if is_blamed
        else _expected_of(lead, runs, sample[0]) or Counter(e.agent for _, e in examples).most_common()[0][0]
    )
    examples.sort(key=lambda each: each[1].agent != agent)
    finding = next((each.feature for each in alike if each.is_finding), None)
    return Group(
        sign,
        also,
        agent,
        explains=max(0, round(own.bit_count() - usual * found.runs.bit_count())),
        elsewhere=(lead.runs & failed & ~own).bit_count(),
        p=found.p,
        examples=[example for _, example in examples[:EXAMPLES]],
        fix=FIXES.get(finding.name, "").format(agent=finding.subject) if finding else "",
        command=_command(run for run, _ in examples),
        runs=[runs[at].source for at in members(own)],
        passing_runs=[runs[at].source for at in members(lead.runs & ~failed)],
    )


def _example(run: Member, lead: Candidate, blamed: str | None) -> GroupExample:
    """At the blamed step if it is the group's agent's, else where the run shows the feature, else at its end."""
    features = run.features.unpacked()
    last = next((place for feature, place in features.items() if feature.kind == "last"), ("", None))
    agent, step = features[lead.shown_by] if lead.shown_by else last
    if run.blamed and (run.blamed[0] == blamed or run.blamed[1] == step):
        return GroupExample(run.source, *run.blamed)
    return GroupExample(run.source, agent, step)


def _expected_of(lead: Candidate, runs: Sequence[Member], lacking: Member) -> str:
    """Who makes a missing call in the runs that have it, where that agent is there to make it."""
    if not lead.expected or lead.expected.kind != "call":
        return ""
    others = (runs[at].features.unpacked() for at in islice(members((1 << len(runs)) - 1 & ~lead.runs), _SAMPLE))
    agents = Counter(features[lead.expected][0] for features in others if lead.expected in features)
    present = {f.subject for f in lacking.features.unpacked() if f.kind == "agent"}
    return next((agent for agent, _ in agents.most_common(1) if agent in present), "")
