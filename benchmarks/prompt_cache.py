"""How much of a sharing episode's prompts a provider can cache. Run: python benchmarks/prompt_cache.py"""

from collections.abc import Sequence
from itertools import pairwise
from os.path import commonprefix

from harness import verdict
from harness.script import calls

SEEDS = 3
TARGET_SHARE = 0.55
TOKENISER = "HuggingFaceTB/SmolLM2-135M-Instruct"


def sizes(episodes: Sequence[Sequence[Sequence[object]]]) -> tuple[float, float]:
    """An episode's mean size, and how much of it repeats the start of an earlier prompt of that episode."""
    total = repeated = 0
    for prompts in episodes:
        # In sorted order, each prompt shares most with a neighbour, and each shared start is new only once.
        ordered = sorted(prompts)
        total += sum(map(len, ordered))
        repeated += sum(len(commonprefix(pair)) for pair in pairwise(ordered))  # noqa: RUF071
    return total / len(episodes), repeated / len(episodes)


def tokeniser():
    """The real model's, if `make test-real` has fetched it. Nothing is downloaded here."""
    try:
        from huggingface_hub import try_to_load_from_cache
        from tokenizers import Tokenizer
    except ImportError:
        return None
    path = try_to_load_from_cache(TOKENISER, "tokenizer.json")
    return Tokenizer.from_file(path) if isinstance(path, str) else None


def main() -> None:
    episodes = [
        ["\n".join(message["content"] for message in request.messages()) for request, _ in calls(seed)]
        for seed in range(SEEDS)
    ]
    total, repeated = sizes(episodes)
    share = repeated / total
    met = verdict(share >= TARGET_SHARE)
    print(f"An episode's prompts have {total:,.0f} characters, of which {total - repeated:,.0f} cannot be cached")
    print(f"{share:.0%} repeat the start of an earlier prompt (target: {TARGET_SHARE:.0%}; {met})")
    if splitter := tokeniser():
        total, repeated = sizes([[each.ids for each in splitter.encode_batch(prompts)] for prompts in episodes])
        print(f"In tokens of {TOKENISER}: {total:,.0f}, of which {total - repeated:,.0f} cannot be cached")
    else:
        print(f"Tokens are not counted: {TOKENISER} is not on this machine. `make test-real` fetches it.")


if __name__ == "__main__":
    main()
