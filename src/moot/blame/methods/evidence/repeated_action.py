"""A change that went through is made a second time, as when a customer is charged twice."""

import re
from collections.abc import Iterator

from moot.blame.evidence import Evidence
from moot.blame.evidence.claims import admits_trouble
from moot.blame.evidence.exchanges import Exchange
from moot.blame.evidence.terms import akin, pieces, stem, stems
from moot.blame.methods.evidence.finding import Finding, Passage, place

_ADDS_UP = stems("pay charge refund transfer send book reserve buy place purchase create submit issue post schedule")
_UNDOES = stems("cancel delete remove void revert undo reverse")
_SEVERAL = stems("twice double again another")


def repeated_actions(run: Evidence) -> Iterator[Finding]:
    done: dict[str, Exchange] = {}
    turns = {step.index for step in run.dialogue.requests}
    worked = [each for each in run.exchanges if each.acts and each.result and not each.failure]
    last_undoing = max((each.step.index for each in worked if each.terms & _UNDOES), default=-1)
    for call in (each for each in worked if each.terms & _ADDS_UP and each.arguments and not each.command):
        first = done.setdefault(call.signature, call)
        if first.step is call.step or last_undoing > first.step.index or not first.result:
            continue
        if _form(first) != _form(call) or admits_trouble(first.answer):
            continue  # The first may have failed, in words that are not known for that.
        if not any(first.step.index < at < call.step.index for at in turns):
            text = (
                f"{first.call.name} went through {place(first.result)}; "
                f"{call.step.agent} made the same call again {place(call.step)}."
            )
            both = Passage.of(first.result), Passage.of(call.step, f"{call.call.name}(")
            counted = any(
                1 < each.value.number < 10 and akin(each.value.unit, call.terms) for each in run.mentions.asked
            )
            strong = (
                not counted
                and not _SEVERAL & {*map(stem, pieces(run.trace.task))}
                and "idempot" not in call.signature.lower()
            )
            yield Finding.at(call.step, "repeated_action", text, *both, call, strong=strong)


def _form(call: Exchange) -> str:
    """The result without its numbers and identifiers."""
    return re.sub(r"\b(?=[a-z_]{0,40}\d)\w+", "", call.answer)
