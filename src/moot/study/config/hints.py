"""Says what a study's prompts give away, before it is paid for and beside its results."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from moot.engine import Game
from moot.study.config.plan import Condition, StudyPlan, conditions_named


def hint_caveats(
    plan: StudyPlan, game: str, rules: type[Game[Any]] | None, *, models_only: bool = False
) -> Iterator[str]:
    if rules is None:
        return
    conditions = [each for each in plan.conditions if each.game == game]
    given: dict[tuple[str, ...], list[Condition]] = defaultdict(list)
    for condition in conditions:
        setup = plan.setups[condition.setup]
        with suppress(ValidationError):
            if (setup.models or not models_only) and (hints := rules.of(**setup.params).hints()):
                given[tuple(hints)].append(condition)
    for hints, own in given.items():
        where = (
            "This set-up has hints" if len(own) == len(conditions) else f"There are hints in {conditions_named(own)}"
        )
        key = "params.hints" if len(plan.games) == 1 else f"games.{plan.games[game].source}.params.hints"
        way_out = f" `{key} = false` leaves them out." if plan.setups[own[0].setup].params.get("hints") is True else ""
        yield f"{where}: the game's prompts give away {'; '.join(hints)}.{way_out}"
