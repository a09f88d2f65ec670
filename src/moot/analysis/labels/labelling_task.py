"""Replays stored episodes to put a game's labelling to their steps."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from jinja2 import Environment, meta

from moot.analysis.labels.choices import choices_of
from moot.analysis.labels.items import Item, LabelTask
from moot.engine import Episode, Game, Labelling, Metrics, Said, StepLabel, Tables, Templates
from moot.masking import mask_secrets
from moot.models import Request
from moot.models.calls import schema_of
from moot.store import EpisodeRow
from moot.study.archive import Archive


class LabellingTask(LabelTask):
    def __init__(self, archive: Archive, game: str, labelling: Labelling, rules: type[Game[Any]]) -> None:
        super().__init__(archive, game, labelling.name)
        self._labelling, self._template = labelling, f"label_{labelling.name}"
        self._sources = Templates(rules).sources
        self._templates: dict[str | None, Templates] = {}

    def items(self, row: EpisodeRow) -> Iterator[Item]:
        archive, labelling = self.archive, self._labelling
        reasoning = {step.index: step.reasoning for step in archive.trace(row).steps}
        game = archive.game(row)
        if game.prompt_set() not in self._templates:
            # The game's own, not a study's rewording, so that every condition is labelled alike.
            self._templates[game.prompt_set()] = Templates(game)
        templates = self._templates[game.prompt_set()]
        for recorded, turn, move in Episode(game, row.seed).follow(archive.episodes.steps(row.id)):
            said = Said(turn.seat, turn.view(), move, reasoning[recorded.step])
            if not recorded.fault and labelling.applies(said):
                answer_type = labelling.answer_for(said) if labelling.answer_for else labelling.answer
                request = Request.of("", "", mask_secrets(templates.render(self._template, said=said)), answer_type)
                read = partial(StepLabel, recorded.step, recorded.seat, recorded.round)
                yield Item(row.id, recorded.step, request, choices_of(answer_type), read)

    def measure(self, row: EpisodeRow, readings: Sequence[StepLabel]) -> tuple[Metrics, Tables]:
        labelling = self._labelling
        found, tables = labelling.measure(readings, self.archive.episodes.tables(row.id)) if readings else ({}, {})
        return {
            name: None if (value := found.get(name)) is None else float(value) for name in labelling.metrics
        }, tables

    def _prompt(self) -> dict[str, Any]:
        sources = _with_includes(self._template, self._sources)
        return {"templates": sources, "schema": schema_of(self._labelling.answer)}


def _with_includes(name: str, sources: Mapping[str, str]) -> dict[str, str]:
    found, waiting = {}, [name]
    while waiting:
        if (name := waiting.pop()) in sources and name not in found:
            found[name] = sources[name]
            waiting += filter(None, meta.find_referenced_templates(Environment().parse(sources[name])))
    return found
