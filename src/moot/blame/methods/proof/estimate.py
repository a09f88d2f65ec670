"""What a proof is likely to cost, from the size of the recorded run."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from moot.blame.methods.proof.menders import request_for
from moot.measures.wording import counted, dollars
from moot.models import ModelConfig
from moot.models.prices import Price
from moot.recording.meter import Prices
from moot.recording.recording import Recording

RUNS_WORTH = (8, 30)
"""The live calls of most proofs, in runs: from a steady model to a noisy one."""
_MENDER_OUTPUT_TOKENS, _CHARACTERS_A_TOKEN = 400, 4


@dataclass(frozen=True)
class ProofEstimate:
    source: str
    episode: str
    calls: tuple[int, int]
    """The program's live calls, from few to many."""
    cost: tuple[float, float] | None
    mender_calls: int = 0
    mender_cost: float | None = 0

    def __str__(self) -> str:
        cost = " to ".join(map(dollars, self.cost)) if self.cost else "at an unknown price"
        program = f"{self.source}: about {self.calls[0]:,} to {self.calls[1]:,} live calls of the program's, {cost}"
        price = "at an unknown price" if self.mender_cost is None else f"about {dollars(self.mender_cost)}"
        mender = f"; {counted(self.mender_calls, 'call')} to the mender, {price}"
        return f"{program}{mender * bool(self.mender_calls)}."

    def record(self) -> dict[str, Any]:
        return asdict(self)


def estimate(
    recording: Recording, configs: Mapping[str, ModelConfig], runs: tuple[int, int], model: str | None, most: int
) -> ProofEstimate:
    """`runs` is how many runs' worth are played, and `most` how many steps a mender `model` is asked about."""
    calls, prices = list(recording.transcript.replies.values()), Prices(dict(configs))
    costs = [each for each in map(prices.cost, calls) if each is not None]
    cost = (sum(costs) * runs[0], sum(costs) * runs[1]) if len(costs) == len(calls) else None
    sizes = (len(calls) * runs[0], len(calls) * runs[1])
    if not model:
        return ProofEstimate(recording.source, recording.id, sizes, cost)
    failure = recording.ending.account if recording.ending else ""
    requests = [request_for(call, failure, {}) for call in calls[:most]]
    tokens = sum(len(message.content) for request in requests for message in request.sent) // _CHARACTERS_A_TOKEN
    price = Price(model, configs.get(model, ModelConfig()))
    each = price.of(tokens // max(1, len(requests)), _MENDER_OUTPUT_TOKENS)
    return ProofEstimate(recording.source, recording.id, sizes, cost, len(requests), each and each * len(requests))
