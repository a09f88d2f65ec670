"""A study's `[questions]` tables, checked against its games before anything is played."""

import re
from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, StrictBool, field_validator, model_validator

from moot.engine.questions import Over
from moot.errors import InputError, suggest
from moot.masking import mask_secrets
from moot.study.config.plan import GameFacts, StoredQuestion
from moot.study.config.setups import at

MOST_OPTIONS = 50
_COLUMNS = """
    episode game seed repeat parent status condition label team scripted prompts rating group score reference_score
    failed share_of_reference steps invalid_moves truncated_moves refused_moves calls input_tokens output_tokens
    cached_tokens cost error labelled_by mean low high n
"""
"""What results and exports already call their columns."""


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, str_strip_whitespace=True)

    text: str = Field(min_length=1)
    answer: Any = "yes_no"
    over: Over = "episode"
    reasoning: StrictBool = False
    title: str = ""
    min: float | None = None
    max: float | None = None
    game: str | None = None

    @field_validator("over", mode="before")
    @classmethod
    def _in_any_case(cls, over: Any) -> Any:
        return over.strip().casefold() if isinstance(over, str) else over

    @field_validator("answer")
    @classmethod
    def _known_answer(cls, answer: Any) -> Any:
        if isinstance(answer, str) and (word := re.sub(r"[\W_]+(or\W+)?", "_", answer.strip().casefold())) in (
            "yes_no",
            "number",
        ):
            return word
        if not isinstance(answer, list) or not all(isinstance(each, str) and re.search(r"\w", each) for each in answer):
            raise ValueError('must be "yes_no", "number", or the options of a choice, as in ["calm", "angry"]')
        if not 2 <= len(answer) <= MOST_OPTIONS:
            raise ValueError(f"a choice has from 2 to {MOST_OPTIONS} options")
        return tuple(each.strip() for each in answer)

    @model_validator(mode="after")
    def _bounds_fit(self) -> Self:
        if self.answer != "number" and (self.min, self.max) != (None, None):
            raise ValueError('min and max are for answer = "number"')
        if self.min is not None and self.max is not None and self.min >= self.max:
            raise ValueError("min must be below max")
        return self


def with_questions(tables: Mapping[str, Any], games: Mapping[str, GameFacts]) -> dict[str, GameFacts]:
    """The games' facts, with the study's own questions and their metrics."""
    facts = dict(games)
    for name, written in tables.items():
        with at(f"questions.{name}", _Table):
            if not re.fullmatch(r"[^\W\d]\w*", name):
                raise InputError("its name becomes a metric's, so use letters, digits and underscores, a letter first.")
            table = _Table.model_validate(written)
            if table.game is not None and table.game not in games:
                raise InputError(f"the study has no game '{table.game}'. {suggest(table.game, games)}")
            fields: dict[str, Any] = table.model_dump(exclude={"game"}) | {"text": mask_secrets(table.text)}
            stored = StoredQuestion(name=name, own=True, **fields)
            for game in [table.game] if table.game else games:
                _check_names(stored, game, facts[game])
                facts[game] = facts[game].with_question(stored)
    return facts


def _check_names(stored: StoredQuestion, game: str, facts: GameFacts) -> None:
    metrics = stored.question().metrics
    if not isinstance(stored.answer, str) and len(metrics) < len(stored.answer):
        raise InputError("two of its options are spelt alike.")
    taken = {*_COLUMNS.split(), *facts.metrics, *facts.labelled_metrics, *facts.questions}
    if clash := next((name for name in (stored.name, *metrics) if name in taken), None):
        raise InputError(f"the results of {game} already have a '{clash}'. Give the question another name.")
