"""How far a person's labels of a blind sample agree with the model's."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple
from unicodedata import normalize

from moot.analysis.labels.choices import NO, YES, ChoiceField
from moot.analysis.labels.items import LabelTask
from moot.analysis.labels.sample import ITEM, NOT_ASKED, QUESTION, named_items
from moot.analysis.labels.state import labellers_in_use
from moot.errors import InputError, suggest
from moot.measures.stats import Estimate, correlation, proportion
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
    correlation: Estimate | None = None
    """In place of kappa, for a number."""

    def record(self, unit: str) -> dict[str, Any]:
        kappa = {"kappa": self.kappa.mean, "low": self.kappa.low, "high": self.kappa.high}
        about = {"field": self.field, unit: self.kappa.n, "agreement": self.same}
        return about | kappa | {"correlation": self.correlation and asdict(self.correlation)}


class _Item(NamedTuple):
    task: LabelTask
    episode: str
    place: int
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
    in_use = {
        (each.game, each.labelling): each for game in archive.plan.games for each in labellers_in_use(archive, game)
    }
    pairs: dict[Labeller, dict[ChoiceField, list[tuple[str, str]]]] = defaultdict(lambda: defaultdict(list))
    unmatched = 0
    for item, answers in _answers(tasks, path, notify):
        labeller = in_use.get((item.task.game, item.task.name))
        if labeller is None or (label := labels.answer(labeller, item.episode, item.place)) is None:
            unmatched += 1
            continue
        for choice, answer in answers.items():
            pairs[labeller][choice].append((answer, choice.chosen_in(label)))
    if unmatched and not pairs:
        raise InputError(f"No step in {path} has a model's label. Run `moot label {archive.path} --model MODEL`.")
    if not pairs:
        raise InputError(f"{path} has no answers yet. Fill in its empty cells with the values that each heading lists.")
    if unmatched:
        notify(f"{unmatched} of the steps in {path} have no label from the model, and are left out.")
    return {labeller: [agreement_of(*each) for each in fields.items()] for labeller, fields in pairs.items()}


def agreement_of(field: ChoiceField, pairs: Sequence[tuple[str, str]]) -> Agreement:
    if field.options:
        return Agreement(field.name, fmean(one == other for one, other in pairs), kappa(pairs))
    numbers = [(float(one), float(other)) for one, other in pairs]
    same = fmean(one == other for one, other in numbers)
    return Agreement(field.name, same, Estimate(None, None, None, len(pairs)), correlation(numbers))


def _answers(
    tasks: Sequence[LabelTask], path: Path, notify: Callable[[str], None]
) -> Iterator[tuple[_Item, Mapping[ChoiceField, str]]]:
    items: dict[str, _Item] = {}

    def choices(named: set[str]) -> Mapping[str, Sequence[ChoiceField]]:
        for task in tasks:
            found = ((name, item) for name, item in named_items(task) if name in named)
            items.update({name: _Item(task, item.episode, item.place, item.choices) for name, item in found})
        return {name: item.choices for name, item in items.items()}

    unknown = f"no step of the study in {tasks[0].archive.path}"
    return ((items[name], answers) for name, answers in filled_in(path, choices, unknown, notify))


def filled_in(
    path: Path,
    choices: Callable[[set[str]], Mapping[str, Sequence[ChoiceField]]],
    unknown: str,
    notify: Callable[[str], None],
) -> Iterator[tuple[str, Mapping[ChoiceField, str]]]:
    """Each item that a sample answers, once. Given the names in the file, `choices` gives those items' fields.

    `unknown` says what a name is that it does not know.
    """
    rows = list(_rows(path))
    named = {name for _, name, _ in rows}
    known = {name: own for name, own in choices(named).items() if name in named}
    fields = {_column(choice.name) for own in known.values() for choice in own}
    if known and (lost := sorted({name for _, _, cells in rows for name, _ in cells} - fields - {ITEM, QUESTION})):
        notify(
            f"{path}: these columns name no field, and are ignored: {', '.join(name or '(no name)' for name in lost)}."
        )
    seen: dict[str, Mapping[ChoiceField, str]] = {}
    for place, name, cells in rows:
        if name not in known:
            if not known or not fields.isdisjoint(dict(cells)):
                raise InputError(
                    f"{place}: the item '{name[:40]}' is {unknown}. "
                    "Leave that column as it was written, and use what the sample came from."
                )
        elif answers := _chosen(known[name], cells, place):
            if name not in seen:
                yield name, seen.setdefault(name, answers)
            elif seen[name] != answers:
                raise InputError(f"{place}: an earlier row gives the item '{name}' other answers. Keep one.")


def _chosen(choices: Sequence[ChoiceField], cells: Cells, place: str) -> dict[ChoiceField, str]:
    answers: dict[ChoiceField, str] = {}
    for choice in choices:
        options = {_word(option): option for option in choice.options}
        for typed in (text for name, text in cells if name == _column(choice.name)):
            word = _word(typed)
            option = options.get(word) or options.get(_OTHER_SPELLINGS.get(word, "")) if options else _number(word)
            if option is None:
                hint = suggest(word, choice.options) if options else "Write a number, with no separator of thousands."
                raise InputError(f"{place}: '{typed[:40]}' is no answer to {choice.name}. {hint}")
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


def _number(word: str) -> str | None:
    """A comma is a decimal one, unless it could as well separate thousands."""
    is_number = re.fullmatch(r"[+-]?(\d{1,15}|\d{0,15}[.,]\d{1,15})", word) and not re.search(r"[1-9]\d*,\d{3}$", word)
    return str(float(word.replace(",", "."))) if is_number else None


def _word(typed: str) -> str:
    return normalize("NFKC", typed).casefold().removeprefix("'").removesuffix(".")


def _column(heading: str) -> str:
    """A heading without the options that it lists."""
    return column(_word(heading).partition("(")[0])
