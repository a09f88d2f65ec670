"""How far a person's labels of a blind sample agree with the model's."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from moot.analysis.labels.questions import LabelTask
from moot.analysis.labels.sample import ITEM, NO, NOT_ASKED, QUESTION, YES, ChoiceField, choices_of, items
from moot.errors import InputError, suggest
from moot.measures.stats import Estimate, proportion
from moot.readers.containers import Source, lines_of, opened, opening
from moot.readers.formats.table import column
from moot.readers.sheets import find_header, sheet_records
from moot.store.labels import Labeller, Labels

_OTHER_SPELLINGS = dict.fromkeys(("y", "true", "1"), YES) | dict.fromkeys(("n", "false", "0"), NO)

Cells = Sequence[tuple[str, str]]
"""A row's filled cells, each with its column's name."""


@dataclass(frozen=True)
class Agreement:
    field: str
    same: float
    """The share of steps with the same answer."""
    kappa: Estimate


class _Item(NamedTuple):
    task: LabelTask
    episode: str
    step: int
    choices: Sequence[ChoiceField]


def kappa(pairs: Sequence[tuple[str, str]]) -> Estimate:
    """Cohen's kappa. It is undefined where both labellers only ever give one and the same answer.

    The interval is Wilson's on the observed agreement, put on kappa's scale. Unlike the bootstrap's or the
    large-sample one, it does not shrink to a point when a small sample happens to agree throughout.
    """
    first, second = (Counter(side) for side in zip(*pairs, strict=True))
    by_chance = sum(first[answer] * second[answer] for answer in first) / len(pairs) ** 2
    if by_chance == 1:
        return Estimate(None, None, None, len(pairs))
    same = proportion(sum(one == other for one, other in pairs), len(pairs))
    mean, low, high = (
        max(-1, ((share or 0) - by_chance) / (1 - by_chance)) for share in (same.mean, same.low, same.high)
    )
    return Estimate(mean, low, high, len(pairs))


def agreements(
    tasks: Sequence[LabelTask], path: Path, notify: Callable[[str], None]
) -> dict[Labeller, list[Agreement]]:
    """For each labeller in use, the agreement on each field that the file fills in."""
    archive = tasks[0].archive
    labels = Labels(archive.database)
    in_use = {(each.game, each.labelling): each for game in archive.plan.games for each in labels.in_use(game)}
    pairs: dict[Labeller, dict[str, list[tuple[str, str]]]] = defaultdict(lambda: defaultdict(list))
    unmatched = 0
    for item, answers in _answers(tasks, path, notify):
        labeller = in_use.get((item.task.game, item.task.labelling.name))
        if labeller is None or (label := labels.answer(labeller, item.episode, item.step)) is None:
            unmatched += 1
            continue
        for choice, answer in answers.items():
            pairs[labeller][choice.name].append((answer, choice.chosen_in(label)))
    if unmatched and not pairs:
        raise InputError(f"No step in {path} has a model's label. Run `moot label {archive.path} --model MODEL`.")
    if not pairs:
        raise InputError(f"{path} has no answers yet. Fill in its empty cells with the values that each heading lists.")
    if unmatched:
        notify(f"{unmatched} of the steps in {path} have no label from the model, and are left out.")
    return {
        labeller: [
            Agreement(field, sum(one == other for one, other in each) / len(each), kappa(each))
            for field, each in fields.items()
        ]
        for labeller, fields in pairs.items()
    }


def _answers(
    tasks: Sequence[LabelTask], path: Path, notify: Callable[[str], None]
) -> Iterator[tuple[_Item, Mapping[ChoiceField, str]]]:
    """Each step that the file answers, once."""
    rows = list(_rows(path))
    named = {name for _, name, _ in rows}
    known = {
        name: _Item(task, question.episode, question.recorded.step, choices_of(question.answer_type))
        for task in tasks
        for name, question in items(task)
        if name in named
    }
    fields = {_column(choice.name) for item in known.values() for choice in item.choices}
    if known and (lost := sorted({name for _, _, cells in rows for name, _ in cells} - fields - {ITEM, QUESTION})):
        notify(
            f"{path}: these columns name no field, and are ignored: {', '.join(name or '(no name)' for name in lost)}."
        )
    seen: dict[str, Mapping[ChoiceField, str]] = {}
    for place, name, cells in rows:
        if name not in known:
            if not known or not fields.isdisjoint(dict(cells)):
                raise InputError(
                    f"{place}: the item '{name[:40]}' is no step of the study in {tasks[0].archive.path}. "
                    "Leave that column as it was written, and use the store that the sample came from."
                )
        elif answers := _chosen(known[name].choices, cells, place):
            if name not in seen:
                yield known[name], seen.setdefault(name, answers)
            elif seen[name] != answers:
                raise InputError(f"{place}: an earlier row gives the item '{name}' other answers. Keep one.")


def _chosen(choices: Sequence[ChoiceField], cells: Cells, place: str) -> dict[ChoiceField, str]:
    answers: dict[ChoiceField, str] = {}
    for choice in choices:
        options = {_word(option): option for option in choice.options}
        for typed in (text for name, text in cells if name == _column(choice.name)):
            word = _word(typed)
            if (option := options.get(word) or options.get(_OTHER_SPELLINGS.get(word, ""))) is None:
                raise InputError(
                    f"{place}: '{typed[:40]}' is no answer to {choice.name}. {suggest(word, choice.options)}"
                )
            if answers.setdefault(choice, option) != option:
                raise InputError(f"{place}: two columns give {choice.name} different answers. Keep one.")
    return answers


def _rows(path: Path) -> Iterator[tuple[str, str, Cells]]:
    """Each row's place, item and filled cells."""
    source = Source(path)
    with opened(source) as file:
        head, lines = opening(lines_of(file, source))
        if not (header := find_header(head, lambda names: ITEM in map(_column, names))):
            raise source.error(f"no header has the column '{ITEM}'. Fill in a file from --sample, and save it as CSV.")
        for record, line in sheet_records(lines, header, source):
            cells = [(_column(name), text) for name, text in record.items() if text.casefold() not in ("", NOT_ASKED)]
            yield f"{path}, {line}", dict(cells).get(ITEM, "").casefold(), cells


def _word(typed: str) -> str:
    return normalize("NFKC", typed).casefold().removeprefix("'").removesuffix(".")


def _column(heading: str) -> str:
    """A heading without the options that it lists."""
    return column(_word(heading).partition("(")[0])
