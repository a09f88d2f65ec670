"""The ledger on the sharing game at its published size: its time on one core, and whom it puts first."""

import time
from statistics import median

from moot.blame.methods.ledger import UNSPLIT, ledger_of
from moot.engine import Episode
from moot.games import find
from moot.games.sharing.seat import Message
from moot.players.scripted import ScriptedPlayer

SHARING = find("sharing")
SEEDS = 50


def moves_of(game, seed, culprit="reference", slip=0.0, chatter=False):
    episode = Episode(game, seed)

    def choose(_, turn):
        policy = game.players[culprit if turn.seat == "agent_3" else "reference"]
        move = ScriptedPlayer(policy, {"slip": slip}).move(turn, episode.luck(turn))
        if chatter:
            # As with a model, every move then differs from the reference's in its words.
            greeting = Message(to="agent_2" if turn.seat == "agent_1" else "agent_1", text="Hello.")
            move = move.model_copy(update={"messages": (*move.messages, greeting)})
        return move

    episode.finish(choose)
    return episode.moves


def timed(label, target, game, **how):
    seconds, unsplit = [], []
    for seed in range(3):
        moves, started = moves_of(game, seed, **how), time.process_time()
        ledger = ledger_of(game, seed, moves)
        seconds.append(time.process_time() - started)
        unsplit.append(ledger.by_part.get(UNSPLIT, 0) / ledger.shortfall)
    print(f"{label}: {median(seconds):.2f} s{target}; {median(unsplit):.0%} of the shortfall not split by part")


def put_first(culprit, slip, part=None):
    game, hits = SHARING.of(), 0
    for seed in range(SEEDS):
        ledger = ledger_of(game, seed, moves_of(game, seed, culprit, slip))
        hits += ledger.suspects()[0].seat == "agent_3" and part in (None, next(iter(ledger.by_part)))
    print(
        f"one {culprit}, {slip:.0%} slips by all: first{f', charged on {part},' if part else ''} in {hits} of {SEEDS}"
    )


if __name__ == "__main__":
    timed("200 steps, one faulty seat", " (target 1.5 s)", SHARING.of(), culprit="withholder")
    timed("200 steps, all differ", " (target 8 s)", SHARING.of(), slip=0.5, chatter=True)
    timed("600 steps, all differ", "", SHARING.of(rounds=60, pieces=300), slip=0.5, chatter=True)
    put_first("withholder", 0, "sends")
    put_first("silent", 0, "requests")
    put_first("withholder", 0.15)
