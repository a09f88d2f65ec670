"""Describes and checks games."""

import inspect
from typing import Any, Literal, get_args, get_origin

from moot import games


def list_games(name: str | None = None) -> list[dict[str, Any]]:
    """Every game, or one, as `moot games --json` prints them."""
    return [_record(each) for each in ([name] if name else games.names())]


def check_game(game: str) -> list[dict[str, Any]]:
    """Test a game, as `moot check --json` does. Each record has `check`, `claim`, `passed` and `problem`."""
    from moot import check

    return [
        {"check": each.name, "claim": each.claim, "passed": each.problem is None, "problem": each.problem}
        for each in check.check_game(game)
    ]


def _record(name: str) -> dict[str, Any]:
    rules = games.find(name)
    game = rules.of()
    labelled = {name: metric for labelling in rules.labellings for name, metric in labelling.metrics.items()}
    labelled |= {name: metric for question in rules.questions for name, metric in question.metrics.items()}
    return {
        "name": rules.name,
        "version": rules.version,
        "summary": _summary(rules),
        "seats": list(game.seats()),
        "players": list(rules.players),
        "params": game.params.model_dump(mode="json"),
        "metrics": list(rules.metrics),
        "labelled_metrics": list(labelled),
        "studies": [study for study, path in games.shipped_studies().items() if rules.folder() in path.parents],
        "about": {
            "basis": rules.basis,
            "score": rules.score.title,
            "params": {name: _meaning(field) for name, field in rules.Params.model_fields.items()},
            "players": {name: _summary(policy) for name, policy in rules.players.items()},
            "metrics": {name: metric.heading for name, metric in {**rules.metrics, **labelled}.items()},
        },
    }


def _meaning(field: Any) -> str:
    choices = get_args(field.annotation) if get_origin(field.annotation) is Literal else ()
    return " ".join((field.description or "").split()) + f" One of: {', '.join(map(str, choices))}." * bool(choices)


def _summary(documented: object) -> str:
    return " ".join((inspect.getdoc(documented) or "").split("\n\n")[0].split())
