"""Replays stored episodes to put a game's questions about their steps."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from jinja2 import Environment, meta

from moot.analysis.labels.state import episodes_to_label
from moot.engine import Episode, Labelling, Record, Recorded, Said, Templates
from moot.errors import InputError
from moot.masking import mask_secrets
from moot.models.calls import schema_of
from moot.store import EpisodeRow
from moot.store.labels import Labeller
from moot.study.archive import Archive


@dataclass(frozen=True, slots=True)
class Question:
    episode: str
    recorded: Recorded
    text: str
    answer_type: type[Record]


@dataclass(frozen=True)
class LabelTask:
    """One of a game's labellings, with the episodes that it is asked of."""

    archive: Archive
    game: str
    labelling: Labelling
    templates: Templates
    """The game's own, not a study's rewording, so that every condition is labelled alike."""
    episodes: list[EpisodeRow]

    def labeller(self, model: str, settings: Mapping[str, Any]) -> Labeller:
        sources = _with_includes(self._template, self.templates.sources)
        prompt = {"templates": sources, "schema": schema_of(self.labelling.answer), "settings": settings}
        return Labeller(self.game, self.labelling.name, model, json.dumps(prompt, ensure_ascii=False, sort_keys=True))

    def questions(self, row: EpisodeRow) -> Iterator[Question]:
        """One for each step that holds something to label. A seat that passed for a fault said nothing."""
        archive, labelling = self.archive, self.labelling
        reasoning = {step.index: step.reasoning for step in archive.trace(row).steps}
        for recorded, turn, move in Episode(archive.game(row), row.seed).follow(archive.episodes.steps(row.id)):
            said = Said(turn.seat, turn.view(), move, reasoning[recorded.step])
            if not recorded.fault and labelling.applies(said):
                answer_type = labelling.answer_for(said) if labelling.answer_for else labelling.answer
                text = mask_secrets(self.templates.render(self._template, said=said))
                yield Question(row.id, recorded, text, answer_type)

    @property
    def _template(self) -> str:
        return f"label_{self.labelling.name}"


def label_tasks(archive: Archive) -> list[LabelTask]:
    """All that can be labelled in the study, or an error with the reason why nothing can."""
    found = []
    for game in archive.plan.games:
        if episodes := episodes_to_label(archive, game):
            rules = type(archive.game(episodes[0]))
            found += [LabelTask(archive, game, each, Templates(rules), episodes) for each in rules.labellings]
    if not found:
        raise InputError(nothing_to_label(archive))
    return found


def nothing_to_label(archive: Archive) -> str:
    if any(facts.labelled_metrics for facts in archive.plan.games.values()):
        reason = "only complete episodes with a player that is not scripted have words to read"
    else:
        reason = f"no metric of {' or '.join(archive.plan.games)} needs labels"
    return f"{archive.path} has nothing to label: {reason}."


def _with_includes(name: str, sources: Mapping[str, str]) -> dict[str, str]:
    found, waiting = {}, [name]
    while waiting:
        if (name := waiting.pop()) in sources and name not in found:
            found[name] = sources[name]
            waiting += filter(None, meta.find_referenced_templates(Environment().parse(sources[name])))
    return found
