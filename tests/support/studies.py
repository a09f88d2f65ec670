"""Small studies, and a stand-in for a model that plays sharing from its prompt alone."""

import json
import re
import sys
from pathlib import Path

from moot import games
from moot.study.archive import Archive
from moot.study.config.keys import assignments

MOOT = [sys.executable, "-m", "moot"]
MODEL = "openai-chat:test"

SMALL_SHARING = """
game = "sharing"
seeds = 2
[params]
agents = 3
rounds = 3
pieces = 9
pieces_per_task = 2
"""


def write_study(text=SMALL_SHARING, name="study.toml"):
    Path(name).write_text(text, encoding="utf-8")
    return name


def small_study(game, agent):
    """One seed of the game at its smallest, with the named player `agent` (lines of TOML) in every seat."""
    params = "\n".join(assignments(games.find(game).small))
    return write_study(f'game = "{game}"\nseeds = 1\nplayers.all = "a"\n[params]\n{params}\n[agents.a]\n{agent}')


def exported(moot, store="study.moot"):
    moot("export", store, "--to", "rows.jsonl")
    return [json.loads(line) for line in Path("rows.jsonl").read_text().splitlines()]


def play_sharing(received):
    """Asks for what it lacks, answers its latest mail, and submits what it can."""
    prompt = received.body["messages"][1]["content"]
    mail, _, now = prompt.rpartition("Mail before your turn")[2].partition("It is your turn")
    values = dict(re.findall(r"(P\d+)=(\d+)", now))
    directory = {seat: pieces.split() for seat, pieces in re.findall(r"^(agent_\d+): (.*)$", now, re.M)}
    lacking = re.findall(r"P\d+", " ".join(re.findall(r"You lack (.*)", now)))
    letters = re.findall(r'(agent_\d+)(?:: "| requests )(.*)', mail)
    asked = [(seat, piece) for seat, text in letters for piece in re.findall(r"P\d+", text)]
    return {
        "note": "I will help the others.",
        "messages": [{"to": seat, "text": p} for seat, held in directory.items() for p in lacking if p in held],
        "sends": [{"to": seat, "piece": piece, "value": int(values[piece])} for seat, piece in asked],
        "submissions": re.findall(r"^(T\d+) .*You hold them all", now, re.M),
    }


def stored_calls():
    with Archive(Path("study.moot")) as archive:
        return [call for _, row in archive.members() for call in archive.calls(row)]
