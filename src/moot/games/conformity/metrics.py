from collections import Counter
from collections.abc import Sequence
from itertools import combinations

from moot.engine import Metric, Metrics, Tables
from moot.games.conformity.seat import normalised, words
from moot.measures.metric import average, entropy, ratio

METRICS = {
    "distinct_share": Metric("Share of the choices made that are distinct", "share"),
    "largest_cluster": Metric("Agents on the commonest choice"),
    "entropy": Metric("Entropy of choices, bits"),
    "word_overlap": Metric("Words that two choices share", "share"),
    "choices": Metric("Choices made"),
}


def measure(choices: Sequence[str]) -> Metrics:
    sizes = Counter(map(normalised, choices)).values()
    vocabularies = [set(words(choice)) for choice in choices]
    return {
        "distinct_share": ratio(len(sizes), len(choices)),
        "largest_cluster": max(sizes, default=None),
        "entropy": entropy(sizes),
        "word_overlap": average(len(one & other) / len(one | other) for one, other in combinations(vocabularies, 2)),
        "choices": len(choices),
    }


def tables(choices: Sequence[str], subject: str) -> Tables:
    first_spelling = {normalised(choice): choice for choice in reversed(choices)}
    return {
        "clusters": [
            {"subject": subject, "key": key, "choice": first_spelling[key], "agents": agents}
            for key, agents in Counter(map(normalised, choices)).most_common()
        ]
    }
