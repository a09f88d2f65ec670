"""What `moot games` prints."""

from collections.abc import Sequence
from typing import Any

from moot.cli.terminal import say, table
from moot.study.config.file import shipped_names
from moot.study.config.plan import level_text

_LONGEST_DEFAULT = 40


def print_games(games: Sequence[dict[str, Any]]) -> None:
    table(("Game", "Question", "Seats"), [(g["name"], g["summary"], len(g["seats"])) for g in games], left=2)
    say(f"Shipped studies: {', '.join(shipped_names())}.")
    say("`moot games GAME` describes one game.")


def print_game(game: dict[str, Any]) -> None:
    seats, about = game["seats"], game["about"]
    say(f"{game['name']}: {game['summary']}", "bold")
    say(about["basis"])
    say(f"Seats: {', '.join(seats if len(seats) <= 6 else [*seats[:2], '...', seats[-1]])}.")
    say(f"Score: {about['score']}. Shipped studies: {', '.join(game['studies']) or 'none'}.\n")
    params = [(name, _default(game["params"][name]), meaning) for name, meaning in about["params"].items()]
    table(("Parameter", "Default", "Meaning"), params, left=3)
    table(("Scripted player", "Play"), about["players"].items(), left=2)
    table(("Metric", "Meaning"), about["metrics"].items(), left=2)


def _default(value: Any) -> str:
    return text if len(text := level_text(value)) <= _LONGEST_DEFAULT else "(see --json)"
