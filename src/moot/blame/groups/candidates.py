"""All that is searched: each feature, the lack of some, and a few pairs. Outcomes play no part here."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice, permutations, product
from typing import NamedTuple

from moot.blame.groups.features import Feature
from moot.blame.patterns import PATTERNS, title_of


class _Kind(NamedTuple):
    sort: str
    """Kinds of one sort say much the same, so a group lists only one of them."""
    weight: float
    """Its claim on the error rate. What is more often a fault, and comes in fewer varieties, gets more."""
    wording: str
    is_symptom: bool = False
    """Whether many different faults lead to it."""


# The order is that in which a group lists features that are as good as each other.
_KINDS = {
    "finding": _Kind("finding", 1, "{subject} {deed}{tool}"),
    "finding_anywhere": _Kind("finding", 0.5, "{subject} {deed}", is_symptom=True),
    "pattern": _Kind("pattern", 0.5, "{pattern}"),
    "value": _Kind("value", 0.2, "`{subject}.{name} = {value}`"),
    "flag": _Kind("value", 0.2, "`{subject}` is run with `{name}`"),
    "last_error": _Kind("error", 0.3, "the last call of `{subject}` fails"),
    "error": _Kind("error", 0.3, "`{subject}` fails"),
    "not_given": _Kind("mismatch", 0.3, "`{subject}.{name}` has a value that no user or tool gave"),
    "differs": _Kind("mismatch", 0.3, "`{subject}.{name}` differs from every `{name}` that a tool returned"),
    "not_asked": _Kind("mismatch", 0.3, "`{subject}.{name}` has a value that is not in the user's words"),
    "no_argument": _Kind("value", 0.3, "`{subject}` is called, and never with a value for `{name}`"),
    "no_call": _Kind("order", 0.3, "`{subject}` is never called", is_symptom=True),
    "before": _Kind("order", 0.1, "`{subject}` is first called before `{name}`"),
    "not_after": _Kind("order", 0.1, "`{subject}` is called with no call of `{name}` before it"),
    "same_call": _Kind("repeat", 0.3, "`{subject}` is called again with the same arguments"),
    "calls": _Kind("repeat", 0.2, "`{subject}` is called {value} times or more"),
    "suspicion": _Kind("finding", 0.2, "{subject} {deed}{tool}, or seems to"),
    "empty": _Kind("error", 0.2, "`{subject}` returns nothing"),
    "unanswered": _Kind("error", 0.1, "a call of `{subject}` has no result"),
    "call": _Kind("order", 0.1, "`{subject}` is called"),
    "few_calls": _Kind("order", 0.05, "`{subject}` is called, and fewer than {value} times", is_symptom=True),
    "again_after": _Kind("repeat", 0.05, "`{subject}` is called again after the last call of `{name}`"),
    "form": _Kind("value", 0.05, "`{subject}.{name}` has the form `{value}`"),
    "size": _Kind("value", 0.05, "`{subject}.{name} {value}`"),
    "argument": _Kind("value", 0.05, "`{subject}` is called with `{name}`"),
    "result": _Kind("value", 0.05, "`{subject}` returns `{field}{value}`", is_symptom=True),
    "no_agent": _Kind("agent", 0.1, "{subject} takes no part", is_symptom=True),
    "agent": _Kind("agent", 0.05, "{subject} takes part"),
    "last": _Kind("agent", 0.1, "{subject} has the last word", is_symptom=True),
}
_RANKS = {kind: rank for rank, kind in enumerate(_KINDS)}
_DEEDS = {
    "altered_value": "changes or makes up a value",
    "misread_result": "misreads a result",
    "dropped_constraint": "leaves one of the user's conditions out of its brief",
    "broken_constraint": "breaks one of the user's conditions",
    "ignored_error": "goes on as if a tool had not failed",
    "loop": "repeats itself without progress",
    "repeated_action": "does the same thing twice",
    "early_stop": "stops before the job is done",
}
_PAIR_WEIGHT = 0.005
_MOST_TOOLS, _MOST_PAIRED = 30, 50


@dataclass(frozen=True, slots=True)
class Candidate:
    feature: Feature
    runs: int
    shown_by: Feature | None
    """The feature at whose step a run shows it. None where no step does."""
    expected: Feature | None = None
    """What is lacking, as other runs show it."""
    given: Feature | None = None
    """A result that the runs also show."""

    @property
    def weight(self) -> float:
        return _PAIR_WEIGHT if self.given else _KINDS[self.feature.kind].weight

    @property
    def sort(self) -> str:
        is_shipped = self.feature.kind == "pattern" and self.feature.name in PATTERNS
        return "finding" if is_shipped else _KINDS[self.feature.kind].sort

    @property
    def is_symptom(self) -> bool:
        return _KINDS[self.feature.kind].is_symptom

    @property
    def is_finding(self) -> bool:
        return self.feature.kind in ("finding", "finding_anywhere")

    @property
    def rank(self) -> tuple[bool, int]:
        """Lower for what says more."""
        return bool(self.given), _RANKS[self.feature.kind]

    @property
    def title(self) -> str:
        return ", and ".join(_worded(each) for each in (self.given, self.feature) if each)


def candidates_from(features: Mapping[Feature, int], everyone: int) -> list[Candidate]:
    """Those that say most come first."""
    single = [Candidate(feature, runs, feature) for feature, runs in features.items()]
    single = [
        each for each in (*single, *_lacks(features, everyone)) if each.runs.bit_count() > 1 and each.runs != everyone
    ]
    return sorted([*single, *_pairs(single, everyone)], key=lambda each: each.rank)


def _lacks(features: Mapping[Feature, int], everyone: int) -> Iterator[Candidate]:
    for feature, runs in features.items():
        call = Feature("call", feature.subject)
        if feature.kind in ("call", "agent"):
            yield Candidate(feature._replace(kind=f"no_{feature.kind}"), everyone & ~runs, None, feature)
        elif feature.kind in ("argument", "calls") and call in features:
            kind = "no_argument" if feature.kind == "argument" else "few_calls"
            yield Candidate(feature._replace(kind=kind), features[call] & ~runs, call)
    calls = sorted((each for each in features if each.kind == "call"), key=lambda each: -features[each].bit_count())
    for first, then in permutations(calls[:_MOST_TOOLS], 2):
        if Feature("before", first.subject, then.subject) in features:
            # A long run's orders are not all noted, so only what is noted counts.
            lacking = ~features[first] | features.get(Feature("before", then.subject, first.subject), 0)
            yield Candidate(Feature("not_after", then.subject, first.subject), features[then] & lacking, then)


def _pairs(single: list[Candidate], everyone: int) -> Iterator[Candidate]:
    """A call or a value that is right after one result may be wrong after another."""

    def evenest(*kinds: str) -> Iterator[Candidate]:
        distinct = {each.runs: each for each in reversed(single) if each.feature.kind in kinds}.values()
        by_balance = sorted(distinct, key=lambda each: abs(2 * each.runs.bit_count() - everyone.bit_count()))
        return islice(by_balance, _MOST_PAIRED)

    for result, act in product(evenest("result", "error", "empty"), evenest("call", "no_call", "value")):
        runs = result.runs & act.runs
        if (
            result.feature.subject != act.feature.subject
            and runs.bit_count() > 1
            and runs not in (result.runs, act.runs)
        ):
            yield Candidate(act.feature, runs, act.shown_by, act.expected, result.feature)


def _worded(feature: Feature) -> str:
    kind, subject, name, value = feature
    words = {
        "deed": _DEEDS.get(name, f"shows {name.replace('_', ' ')}"),
        "tool": f" (`{value}`)" if value else " (outside any call)" * name.endswith("_value"),
        "pattern": title_of(name).lower(),
        "field": f"{name} = " if name else "",
    }
    return _KINDS[kind].wording.format(subject=subject, name=name, value=value or '""', **words)
