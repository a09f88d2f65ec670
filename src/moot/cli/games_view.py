"""What `moot games` prints."""

import inspect
from collections.abc import Sequence
from typing import Any, Literal, get_args, get_origin

from moot.cli.terminal import say, table
from moot.engine import Game, Metric
from moot.games import shipped_studies
from moot.study.config.file import shipped_names
from moot.study.config.plan import level_text

Rules = type[Game[Any]]
_LONGEST_DEFAULT = 40


def game_record(rules: Rules) -> dict[str, Any]:
    game = rules.of()
    return {
        "name": rules.name,
        "version": rules.version,
        "summary": _summary(rules),
        "seats": list(game.seats()),
        "players": list(rules.players),
        "params": game.params.model_dump(mode="json"),
        "metrics": list(rules.metrics),
        "labelled_metrics": list(_labelled(rules)),
        "studies": _studies(rules),
    }


def print_games(games: Sequence[Rules]) -> None:
    table(("Game", "Question", "Seats"), [(g.name, _summary(g), len(g.of().seats())) for g in games], left=2)
    say(f"Shipped studies: {', '.join(shipped_names())}.")
    say("`moot games GAME` describes one game.")


def print_game(rules: Rules) -> None:
    record = game_record(rules)
    seats = record["seats"]
    say(f"{rules.name}: {record['summary']}", "bold")
    say(rules.basis)
    say(f"Seats: {', '.join(seats if len(seats) <= 6 else [*seats[:2], '...', seats[-1]])}.")
    say(f"Score: {rules.score.title}. Shipped studies: {', '.join(record['studies']) or 'none'}.\n")
    params = []
    for name, field in rules.Params.model_fields.items():
        choices = get_args(field.annotation) if get_origin(field.annotation) is Literal else ()
        meaning = " ".join((field.description or "").split()) + (
            f" One of: {', '.join(map(str, choices))}." * bool(choices)
        )
        default = level_text(record["params"][name])
        params.append((name, default if len(default) <= _LONGEST_DEFAULT else "(see --json)", meaning))
    table(("Parameter", "Default", "Meaning"), params, left=3)
    table(("Scripted player", "Play"), [(name, _summary(policy)) for name, policy in rules.players.items()], left=2)
    metrics = {**rules.metrics, **_labelled(rules)}
    table(("Metric", "Meaning"), [(name, metric.title) for name, metric in metrics.items()], left=2)


def _summary(documented: object) -> str:
    return " ".join((inspect.getdoc(documented) or "").split("\n\n")[0].split())


def _labelled(rules: Rules) -> dict[str, Metric]:
    return {name: metric for labelling in rules.labellings for name, metric in labelling.metrics.items()}


def _studies(rules: Rules) -> list[str]:
    return [name for name, path in shipped_studies().items() if rules.folder() in path.parents]
