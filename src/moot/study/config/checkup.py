"""The `checkup` study, which is written from what each game declares."""

from moot import games
from moot.study.config.keys import assignments

NAME = "checkup"

_OPENING = """\
# A small set-up of every game, to profile a model or to compare several on each failure.
# Run it with: --set players.all=MODEL, or --vary players.all=OLD,NEW
checkup = true
seeds = 10
"""


def checkup_text() -> str:
    tables = [_OPENING]
    for name in games.names():
        if probes := games.find(name).checkup:
            settings = {f"params.{key}": value for key, value in probes[0].params.items()}
            settings |= {f"players.{seat}": player for seat, player in probes[0].players.items()}
            tables.append("".join(f"{line}\n" for line in [f"[games.{name}]", *assignments(settings, " = ")]))
    return "\n".join(tables)
