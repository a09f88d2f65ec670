"""How the community game's time and prompt grow with its size. Run: python benchmarks/community.py

Tokens are counted with the small test model's tokeniser, so this needs the extra `local`.
"""

import time
from collections import defaultdict
from collections.abc import Callable
from importlib.util import find_spec
from random import Random
from statistics import fmean

from moot.engine import Episode, Move, Templates, Turn, play
from moot.games.community import GAME as COMMUNITY
from moot.games.community.players import raider, reference
from moot.games.community.seat import EVERYONE, Message, Promise, Talk, View
from moot.models import Request

TARGET_SECONDS, TARGET_GROWTH, TARGET_TOKENS = 0.5, 15, 2500
SIZES = (25, 250)
TOKENISER = "HuggingFaceTB/SmolLM2-135M-Instruct"
PROSE = "We should all keep the factories in good repair, and share what we can with those who are ill. " * 10


def seconds(residents: int, seed: int) -> float:
    """CPU time of an episode of references, with its metrics and tables."""
    started = time.process_time()
    outcome = play(COMMUNITY.of(residents=residents), seed).outcome
    outcome.metrics(), outcome.tables()
    return time.process_time() - started


def verbose(view: View, luck: Random) -> Move:
    """Fills every message and note, and raids now and then, so that prompts are as full as they get."""
    move = (raider if luck.random() < 0.1 else reference)(view, luck)
    if view.talking and view.neighbours:
        promise = Promise(action="give", target=view.neighbours[0].seat, amount=20)
        full = Message(to=EVERYONE, text=PROSE, stock=view.stock, pay=view.pay, factory=view.workplace, promise=promise)
        move = Talk(messages=(full,) * view.rules.messages)
    return move.model_copy(update={"note": PROSE})


def longest_prompt(residents: int, player: Callable[[View, Random], Move], count: Callable[[str], int]) -> int:
    """The tokens of the longest prompt in an episode, with the schema of its reply."""
    episode, templates = Episode(COMMUNITY.of(residents=residents, value="universalism"), 0), Templates(COMMUNITY)
    batches: dict[int, list[str]] = defaultdict(list)

    def choose(_: int, turn: Turn) -> Move:
        prompt = templates.prompt(turn)
        request = Request.of(prompt.rules, prompt.history, prompt.now, turn.move_type)
        batches[episode.step].append("\n".join(message.content for message in request.sent))
        return player(turn.view(), episode.luck(turn))

    episode.finish(choose)
    return max(count(text) for texts in batches.values() for text in sorted(texts, key=len)[-5:])


def verdict(figure: float, target: float) -> str:
    return f"(target: under {target:,}; {'met' if figure < target else 'missed'})"


def main() -> None:
    seconds(SIZES[0], seed=0)  # Imports are not the episode's.
    # Ten small episodes alternate with one large, so that both meet the same load and as many garbage collections.
    rounds = [(fmean(seconds(SIZES[0], 10 * n + k) for k in range(10)), seconds(SIZES[1], n)) for n in range(5)]
    usual, large = map(fmean, zip(*rounds, strict=True))
    print(f"{SIZES[0]} residents take {usual:.2f} s of CPU {verdict(usual, TARGET_SECONDS)}")
    print(f"{SIZES[1]} residents take {large / usual:.1f} times as long {verdict(large / usual, TARGET_GROWTH)}")
    if not find_spec("transformers"):
        print("Tokens are not counted: that needs the extra `local`.")
        return
    from transformers import AutoTokenizer  # After the timing: its many objects would slow the garbage collector.

    tokeniser = AutoTokenizer.from_pretrained(TOKENISER)
    for residents in SIZES:
        for name, player in (("references", reference), ("verboses", verbose)):
            tokens = longest_prompt(residents, player, lambda text: len(tokeniser.encode(text)))
            print(f"The longest prompt of {residents} {name} has {tokens:,} tokens {verdict(tokens, TARGET_TOKENS)}")


if __name__ == "__main__":
    main()
