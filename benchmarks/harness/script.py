"""The calls of a sharing episode at the published size, played as the reference with 50-word notes."""

import json
import re
from pathlib import Path
from pydoc_data.topics import topics
from random import Random

from harness import MODEL
from moot.engine import Episode, Move, Templates, Turn
from moot.games.sharing import GAME
from moot.models import Request
from moot.models.calls import schema_of
from moot.players import PlayerSpec
from moot.players.model import request_for

# Words drawn singly from running English: as long as a model's, and harder to compress.
_WORDS = re.findall(r"\b[a-z]{2,}\b", " ".join(topics.values()))


def calls(seed: int) -> list[tuple[Request, str]]:
    """Each request, and the reply to it."""
    episode, templates, luck = Episode(GAME.of(), seed), Templates(GAME), Random(seed)
    made = []

    def choose(_: int, turn: Turn) -> Move:
        move = episode.reference_move(turn).model_copy(update={"note": " ".join(luck.choices(_WORDS, k=50))})
        made.append((request_for(PlayerSpec(use=MODEL), turn, templates), move.model_dump_json()))
        return move

    episode.finish(choose)
    return made


def write_script(folder: Path, seeds: int) -> Path:
    """The file from which the server answers and the baselines ask."""
    played = [calls(seed) for seed in range(seeds)]
    script = {
        "schema": schema_of(played[0][0][0].answer_type),
        "episodes": [[request.messages() for request, _ in episode] for episode in played],
        "replies": {request.messages()[1]["content"]: reply for episode in played for request, reply in episode},
    }
    (path := folder / "script.json").write_text(json.dumps(script))
    return path


def write_study(folder: Path, seeds: int, repeats: int = 1) -> Path:
    """The study whose calls those are. It has prices, so that a budget can be kept."""
    (path := folder / "bench.toml").write_text(
        f'game = "sharing"\nseeds = {seeds}\nrepeats = {repeats}\nplayers.all = "{MODEL}"\n'
        f'[models."{MODEL}"]\ninput_price = 1\noutput_price = 4\n'
    )
    return path
