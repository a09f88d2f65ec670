"""Moot's own judge: one reading of the condensed log, and a second only of cut steps that it asks to see."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, Literal

from annotated_types import Len

from moot.blame.methods.judges.asking import Fields, JudgeAsker
from moot.blame.methods.judges.condense import condensed, unescaped
from moot.blame.methods.judges.cutting import Cutter
from moot.blame.methods.judges.excerpt import Excerpt, excerpt, marked_lines
from moot.blame.methods.judges.paper import step_number
from moot.blame.methods.judges.quotation import quotation
from moot.blame.verdict import Suspect, Verdict
from moot.masking import mask_secrets
from moot.safety import clip
from moot.trace import Step

KINDS = (
    "misread the task",
    "broke a rule",
    "bad plan",
    "bad handoff",
    "wrong action",
    "faulty code",
    "misread a result",
    "unsupported claim",
    "wrong reasoning",
    "loop",
    "stopped early",
    "outside cause",
    "other",
)
_NOBODY = {"no agent at fault": "The judge found no agent at fault.", "no error seen": "The judge saw no error."}
# A log is given this many characters, or this share of its length where that is more.
_LEAST_ROOM, _SHARE = 28_000, 0.42
_OUTLINE_ROOM, _MOST_REREAD = 4_000, 3


async def trace_back(asker: JudgeAsker) -> Verdict:
    """The verdict has no source or method yet."""
    steps = asker.steps
    whole = condensed(steps)
    room = max(_LEAST_ROOM, int(_SHARE * sum(len(step.text) for step in steps)))
    answer, shown = await asker.put(
        "trace_back", "trace_back_rules", lambda most: _fitted(steps, whole, min(room, most)), partial(_fields, asker)
    )
    if wanted := sorted(shown.cut.intersection(getattr(answer, "read", ()))):
        answer, _ = await asker.put(
            "read_again",
            "trace_back_rules",
            partial(_with_steps_whole, steps, whole, wanted),
            lambda _: _fields(asker),
            wanted=wanted,
            notes=clip(mask_secrets(answer.reason), 3000),
        )
    asker.shortened = len(shown.cut)
    return _verdict(answer, steps)


def _fitted(steps: Sequence[Step], whole: Sequence[Step], room: int) -> Excerpt:
    if not (shown := excerpt(whole, room, layout=marked_lines)).cut:
        return shown
    trimmed = condensed(steps, trim=True)
    cutter = Cutter(trimmed)
    shown = excerpt(trimmed, room, cutter.weight, marked_lines, cutter.shorten)
    return replace(shown, cut=shown.cut | {a.index for a, b in zip(whole, trimmed, strict=True) if a.text != b.text})


def _with_steps_whole(steps: Sequence[Step], whole: Sequence[Step], wanted: Collection[int], most: int) -> Excerpt:
    """The wanted steps, among their neighbours and the log's two ends. The judge's notes stand for the rest."""
    near = {0, len(steps) - 1} | {index + offset for index in wanted for offset in (-2, -1, 1, 2)}
    share = min(_OUTLINE_ROOM, most // 4) // len(near)
    shown = [
        replace(step, text=unescaped(step) if step.index in wanted else clip(whole[step.index].text, share))
        for step in steps
        if step.index in near or step.index in wanted
    ]
    return excerpt(shown, most, lambda step: 25 if step.index in wanted else 1, marked_lines)


def _fields(asker: JudgeAsker, shown: Excerpt | None = None) -> Fields:
    number, kinds = step_number(asker), Literal[KINDS]
    fields: Fields = (
        ("finding", Literal["agent error", "no agent at fault", "no error seen"], "What you found."),
        ("step", number | None, "The decisive error. With another finding, the step most worth checking, if any."),
        ("quote", str, "A few words in a row, copied from that step, which show the error."),
        ("summary", str, "What went wrong, in a sentence or two."),
        ("certain", bool, "Whether the log itself shows that this step is wrong, and no other step is as likely."),
        ("kind", kinds, "The kind of fault."),
        ("fix", str, "One change to a prompt, a tool or the team that would prevent it."),
        ("others", _up_to(2, number), "The next most likely steps."),
    )
    about = "Cut steps to read whole before you decide. Leave it empty unless they could change your verdict."
    return (*fields, ("read", _up_to(_MOST_REREAD, number), about)) if shown and shown.cut else fields


def _up_to(most: int, item: Any) -> Any:
    return Annotated[list[item], Len(0, most)]


def _verdict(answer: Any, steps: Sequence[Step]) -> Verdict:
    accused = answer.finding not in _NOBODY and answer.step is not None
    summary = answer.summary.strip() or answer.reason
    reason = f"{_NOBODY.get(answer.finding, '')} {summary}".strip()
    places = dict.fromkeys(index for index in (answer.step, *answer.others) if index is not None)
    suspects = [Suspect(steps[at].agent, at, evidence="The judge would also look here.") for at in places]
    quoted = "" if answer.step is None else quotation(answer.quote, steps[answer.step])
    if answer.step is not None:
        suspects[0] = replace(suspects[0], evidence=summary, quote=quoted)
    caveats = ("The judge's quotation is not in that step, so it was dropped.",) * (accused and not quoted)
    kind, fix = ("", "") if answer.finding == "no error seen" else (answer.kind, answer.fix)
    strong = accused and quoted and answer.certain
    return Verdict("", "", tuple(suspects), reason, caveats, kind, fix, "strong" if strong else "weak")
