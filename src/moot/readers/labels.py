"""Who was to blame, according to the file. A label travels beside its trace, never in it."""

from dataclasses import dataclass

from moot.errors import InputError
from moot.readers.messages import speaker_in
from moot.readers.transcript import folded
from moot.readers.values import Json, text, whole, word
from moot.trace import Trace

LABEL_KEYS = ("mistake_agent", "mistake_step", "mistake_reason", "ground_truth", "labels")


@dataclass(frozen=True, slots=True)
class Label:
    agent: str
    step: int
    reason: str = ""
    answer: str = ""
    """The task's right answer, where the file gives it."""
    computed: bool = False
    """Whether Moot worked the label out by replay, rather than someone judging the log."""


def label_of(fields: Json, trace: Trace) -> Label | None:
    if fields.get("mistake_step") in (None, ""):
        return None
    step = whole(fields["mistake_step"])
    if step is None or not 0 <= step < len(trace.steps):
        raise InputError(f"{trace.source}: mistake_step must be a whole number from 0 to {len(trace.steps) - 1}.")
    agent = speaker_in(word(fields.get("mistake_agent")))[0] or trace.steps[step].agent
    if agent not in trace.agents:
        agent = next((known for known in trace.agents if folded(known) == folded(agent)), agent)
    reason, answer = text(fields.get("mistake_reason")), text(fields.get("ground_truth"))
    return Label(agent, step, reason, answer, computed=fields.get("labels") == "computed")
