"""Replays stored episodes, and lays each out as the traces that a question is asked of."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from typing import Any

from moot.analysis.labels.choices import answer_field
from moot.analysis.labels.items import Item, LabelTask
from moot.analysis.questions import Answer, inquiries, measure
from moot.analysis.questions.inquiry import RULES
from moot.engine import MACHINE, Episode, Game, Metrics, Move, Recorded, Tables, Templates
from moot.store import EpisodeRow
from moot.study.archive import Archive, result_step
from moot.study.config.plan import StoredQuestion
from moot.trace import Step, Trace


class QuestionTask(LabelTask):
    def __init__(self, archive: Archive, game: str, stored: StoredQuestion, rules: type[Game[Any]]) -> None:
        super().__init__(archive, game, stored.name)
        shipped = {} if stored.own else {each.name: each for each in rules.questions}
        self._stored, self._question = stored, shipped.get(stored.name) or stored.question()
        self._templates: dict[str, Templates] = {}

    def items(self, row: EpisodeRow) -> Iterator[Item]:
        question = self._question
        about = question.items(self.archive.episodes.tables(row.id)) if question.items else ("",)
        choice = answer_field(question)
        asked = (each for trace in self._traces(row) for each in inquiries(question, trace, about))
        for place, inquiry in enumerate(asked):
            yield Item(row.id, place, inquiry.request(), [choice], inquiry.read, inquiry.objection)

    def measure(self, row: EpisodeRow, readings: Sequence[Answer]) -> tuple[Metrics, Tables]:
        rounds: dict[int | None, int] = {each.step: each.round for each in self.archive.episodes.steps(row.id)}
        table = [asdict(each) | {"round": rounds.get(each.step)} for each in readings]
        return measure(self._question, readings), {f"answers.{self.name}": table}

    def _prompt(self) -> dict[str, Any]:
        return {"question": self._stored.wording(), "rules": RULES}

    def _traces(self, row: EpisodeRow) -> Iterator[Trace]:
        """A trace for each step or seat, with what the seat knew, or one of the whole episode, with its rules."""
        archive, question, game = self.archive, self._question, self.archive.game(row)
        if row.setup not in self._templates:
            self._templates[row.setup] = Templates(game, archive.setup(row).prompts)
        everything = archive.episodes.steps(row.id)
        stored, outputs = [each for each in everything if each.seat != MACHINE], _outputs(everything)
        thoughts = {step.index: step.reasoning for step in archive.trace(row).steps} if question.reasoning else {}
        # Where one seat plays alone, its prompt is the only record of what the game did.
        whole = question.over == "episode" and len({each.seat for each in stored}) > 1
        groups = {each.step: None if whole else each.step if question.over == "step" else each.seat for each in stored}
        last = {groups[each.step]: each.step for each in stored if not each.fault}
        steps, worth_reading = defaultdict[int | str | None, list[Step]](list), set()
        played = everything if question.reasoning else list(map(_without_note, everything))
        for recorded, turn, move in Episode(game, row.seed).follow(played):
            if recorded.fault:
                continue
            group = groups[recorded.step]
            private = "\n".join(filter(None, (thoughts.get(recorded.step), move.note)))
            steps[group].append(Step(recorded.step, recorded.seat, "move", _in_lines(move, recorded), private))
            steps[group] += outputs.get(recorded.step, ())
            if question.reads is None or question.reads(move):
                worth_reading.add(group)
            if recorded.step == last[group] and group in worth_reading:
                prompt = self._templates[row.setup].prompt(turn)
                given = (
                    f"These were the rules, as {turn.seat} was told them.\n{prompt.rules}"
                    if whole
                    else f"This is what {turn.seat} was shown before step {recorded.step}.\n{prompt}"
                )
                yield Trace(row.id, tuple(sorted(steps.pop(group), key=lambda step: step.index)), "moot", task=given)


def _outputs(steps: Sequence[Recorded]) -> dict[int, list[Step]]:
    """The result of each move's command. The game's own commands are left out: no seat saw them."""
    latest, outputs = {}, defaultdict(list)
    for each in steps:
        latest[each.seat] = each.step
        if (result := each.result) and result.seat in latest:
            outputs[latest[result.seat]].append(result_step(each.step, result))
    return outputs


def _without_note(recorded: Recorded) -> Recorded:
    """Later prompts repeat a seat's notes, so they are taken out before the replay."""
    return replace(recorded, move=json.dumps(json.loads(recorded.move) | {"note": ""}))


def _in_lines(move: Move, recorded: Recorded) -> str:
    """A move's filled fields, with words as they were written."""
    fields = move.model_dump(mode="json", exclude={"note"})
    lines = [
        f"{name}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for name, value in fields.items()
        if value not in ("", [], None)
    ]
    return "\n".join([f"(round {recorded.round + 1})", *(lines or ["(does nothing)"])])
