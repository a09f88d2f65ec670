"""The `checkup` study, which is written from what each game declares."""

import tomlkit

from moot import games

NAME = "checkup"

_OPENING = """\
# A small set-up of every game, to profile a model or to compare several on each failure.
# Run it with: --set players.all=MODEL, or --vary players.all=OLD,NEW
checkup = true
seeds = 10
"""


def checkup_text() -> str:
    tables = {}
    for name in games.names():
        if probes := games.find(name).checkup:
            setup = {"params": probes[0].params, "players": probes[0].players}
            tables[name] = {key: dict(values) for key, values in setup.items() if values}
    return f"{_OPENING}\n{tomlkit.dumps({'games': tables})}"
