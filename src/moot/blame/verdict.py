"""What every method of blame answers."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

Confidence = Literal["proven", "strong", "weak"]


@dataclass(frozen=True, slots=True)
class Suspect:
    agent: str
    step: int
    weight: float | None = None
    """The ranker's probability or the ledger's charge. Judges give none."""
    evidence: str = ""
    """Why this step, in a sentence."""
    quote: str = ""
    """Words that stand in the step's text."""


@dataclass(frozen=True, slots=True)
class Verdict:
    """Who is to blame in one run, and why. `agent` and `step` are those of the first suspect, or None."""

    source: str
    method: str
    suspects: tuple[Suspect, ...]
    """Best first. Empty where nobody is blamed."""
    reason: str
    caveats: tuple[str, ...] = ()
    kind: str = ""
    """The kind of fault, where the method can tell."""
    fix: str = ""
    """A change to try."""
    confidence: Confidence = "weak"
    """`proven` by experiment, `strong` on evidence that can be checked in the log, or `weak`: only places to look."""

    @property
    def accuses(self) -> bool:
        return bool(self.suspects) and self.confidence != "weak"

    @property
    def agent(self) -> str | None:
        return self.suspects[0].agent if self.suspects else None

    @property
    def step(self) -> int | None:
        return self.suspects[0].step if self.suspects else None

    def record(self) -> dict[str, Any]:
        """The verdict as `--json` prints it."""
        return {"source": self.source, "agent": self.agent, "step": self.step, **asdict(self)}
