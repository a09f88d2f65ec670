"""A softmax over a trace's steps, whose weights are a JSON file."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from heapq import nlargest
from math import exp
from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, Field, ValidationError

from moot.blame.evidence import Role
from moot.blame.methods.ranker.features import FEATURES, RETIRED, marks_of
from moot.blame.methods.ranker.inputs import Mark, RankerInput
from moot.blame.methods.ranker.passing import Passing
from moot.blame.methods.ranker.reasons import Explainer, MarkedFeature, step_says
from moot.blame.verdict import Suspect, Verdict
from moot.errors import InputError, explain
from moot.files import write_file
from moot.trace import Trace

FORMAT = 1
"""Rises when a feature is added. Older files give it no weight, so a released feature never changes its meaning."""
SHIPPED = Path(__file__).with_name("weights.json")

_FEWEST_SUSPECTS, _MOST_SUSPECTS = 3, 5
_CITED = 3
_LEAST_CITED = 0.1


class _File(BaseModel):
    format: int
    fitted_on: dict[str, int]
    weights: dict[str, Annotated[float, Field(ge=0, le=1000)]]
    digests: list[str]


@dataclass(frozen=True, slots=True)
class Ranker:
    weights: dict[str, float]
    fitted_on: dict[str, int]
    """How many logs of each system."""
    digests: frozenset[str] = frozenset()

    @classmethod
    def load(cls, path: Path | None = None) -> Self:
        """The weights that `moot fit` wrote to a file, or the shipped ones."""
        path = path or SHIPPED
        try:
            stored = _File.model_validate_json(path.read_text("utf-8-sig", errors="replace"))
        except ValidationError as error:
            raise InputError(
                f"{path}: these are no ranker's weights. {explain(error)} `moot fit` makes them."
            ) from None
        unweighted = {each.name: 0.0 for each in FEATURES}
        if stored.format > FORMAT or stored.weights.keys() - unweighted.keys() - RETIRED:
            raise InputError(
                f"{path}: these weights (format {stored.format}) are for other features than this version of Moot "
                f"has (format {FORMAT}). Upgrade Moot, or run `moot fit` again."
            )
        weights = {name: stored.weights.get(name, 0.0) for name in unweighted}
        return cls(weights, stored.fitted_on, frozenset(stored.digests))

    def save(self, path: Path) -> None:
        stored = _File(format=FORMAT, fitted_on=self.fitted_on, weights=self.weights, digests=sorted(self.digests))
        write_file(path, stored.model_dump_json(indent=2) + "\n")

    def was_trained_on(self, trace: Trace) -> bool:
        return digest(trace) in self.digests

    def rank(self, trace: Trace, *, answer: str | None = None, passing: Passing | None = None) -> Verdict:
        """`answer` is the task's right answer, and `passing` sums up runs of the same system that passed."""
        return self.weigh(RankerInput(trace, answer, passing))

    def weigh(self, run: RankerInput, leading: Sequence[int] = ()) -> Verdict:
        """As `rank`, for a caller with further use for the run's evidence. The `leading` steps come first."""
        trace = run.trace
        if not trace.steps:
            return Verdict(trace.source, "ranker", (), "The log has no steps.")
        marks = marks_of(run)
        chances = self.probabilities(marks, len(trace.steps))
        best = nlargest(_MOST_SUSPECTS, trace.steps, key=lambda step: chances[step.index])
        best = [*(trace.steps[at] for at in leading), *(s for s in best if s.index not in leading)][:_MOST_SUSPECTS]
        best[_FEWEST_SUSPECTS:] = [s for s in best[_FEWEST_SUSPECTS:] if run.roles[s.index] in (Role.AGENT, Role.USER)]

        explainer, suspects = Explainer(trace), []
        for step in best:
            findings = self._findings(marks, step.index)
            evidence, quote = explainer.evidence(findings[:_CITED]), explainer.quote(step, findings)
            suspects.append(Suspect(step.agent, step.index, chances[step.index], evidence, quote))

        first = suspects[0]
        reason = first.evidence + step_says(best[0], first.quote)
        return Verdict(trace.source, "ranker", tuple(suspects), reason, tuple(self._caveats(run)))

    def probabilities(self, marks: dict[str, dict[int, Mark]], steps: int) -> list[float]:
        scores = [0.0] * steps
        for each in FEATURES:
            weight = each.sign * self.weights[each.name]
            for mark in marks[each.name].values():
                scores[mark.step] += weight * mark.strength
        highest = max(scores)
        odds = [exp(score - highest) for score in scores]
        total = sum(odds)
        return [each / total for each in odds]

    def _findings(self, marks: dict[str, dict[int, Mark]], step: int) -> list[MarkedFeature]:
        """The evidence against a step, strongest first."""
        found = [(each, marks[each.name][step]) for each in FEATURES if each.says and step in marks[each.name]]
        return sorted((f for f in found if self._log_odds(f) >= _LEAST_CITED), key=self._log_odds, reverse=True)

    def _log_odds(self, finding: MarkedFeature) -> float:
        feature, mark = finding
        return self.weights[feature.name] * mark.strength

    def _caveats(self, run: RankerInput) -> list[str]:
        caveats = []
        if run.trace.passed:
            caveats.append("The log says that this run passed, so there may be nothing to blame.")
        if run.moves:
            caveats.append("These steps are moves in a game. If Moot played it, blame its store: replay is exact.")
        if run.is_unlike_passing:
            caveats.append("No passing run has an agent of this run, so none was compared with it.")
        return [*caveats, self.scope]

    @property
    def scope(self) -> str:
        return (
            f"The probabilities hold only for the systems that the ranker was fitted on ({', '.join(self.fitted_on)}). "
            "On another, read them as an order, or run `moot fit` on its logs."
        )


def digest(trace: Trace) -> str:
    """Identifies a log under any file name, without keeping any of its text."""
    text = "\n".join("".join(step.text.split()) for step in trace.steps)
    return sha256(text.encode(errors="replace")).hexdigest()[:16]


def holds_weights(path: Path) -> bool:
    """Whether a file is one that `moot fit` wrote, in this version's format or another."""
    with path.open("rb") as file:
        return b'"fitted_on"' in file.read(200)
