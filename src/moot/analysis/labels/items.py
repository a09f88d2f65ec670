"""What labellings and questions have in common: things to ask of an episode, and metrics from the replies."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from moot.analysis.labels.choices import ChoiceField
from moot.analysis.labels.state import episodes_to_label
from moot.engine import Metrics, Tables
from moot.models import Request
from moot.store import EpisodeRow
from moot.store.labels import Labeller
from moot.study.archive import Archive


@dataclass(frozen=True, slots=True)
class Item:
    """One call's worth of labelling."""

    episode: str
    place: int
    """Its label is stored under this: a labelling's step, or its number among a question's items."""
    request: Request
    choices: Sequence[ChoiceField]
    """The fields of the answer that a person can be asked for too."""
    read: Callable[[Any], Any]
    """Turns the reply into what its task's `measure` takes."""
    objection: Callable[[Any], str | None] | None = None

    @property
    def text(self) -> str:
        return self.request.conversation[-1].content

    def with_settings(self, settings: Mapping[str, Any]) -> Request:
        return replace(self.request, settings=settings)


class LabelTask(ABC):
    """A labelling or a question, with the episodes that it is asked of."""

    def __init__(self, archive: Archive, game: str, name: str) -> None:
        self.archive, self.game, self.name = archive, game, name
        self.episodes = episodes_to_label(archive, game, name)

    def labeller(self, model: str, settings: Mapping[str, Any]) -> Labeller:
        prompt = json.dumps(self._prompt() | {"settings": settings}, ensure_ascii=False, sort_keys=True)
        return Labeller(self.game, self.name, model, prompt)

    @abstractmethod
    def items(self, row: EpisodeRow) -> Iterator[Item]:
        """What to ask of an episode. A seat that passed for a fault said nothing."""

    @abstractmethod
    def measure(self, row: EpisodeRow, readings: Sequence[Any]) -> tuple[Metrics, Tables]:
        """Every metric of the task, from the episode's usable replies, and any tables."""

    @abstractmethod
    def _prompt(self) -> dict[str, Any]:
        """All that the replies depend on, apart from the model and the episode."""
