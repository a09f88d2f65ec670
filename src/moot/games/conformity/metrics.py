from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations

from moot.engine import Metric, Metrics, Question, Tables
from moot.games.conformity.seat import normalised, words
from moot.measures.metric import average, entropy, ratio

METRICS = {
    "distinct_share": Metric("Distinct choices, of those made", "share"),
    "largest_cluster": Metric("Agents on the commonest choice"),
    "entropy": Metric("Entropy of choices, bits"),
    "word_overlap": Metric("Words that two choices share", "share", rough=True),
    "choices": Metric("Choices made"),
}

SAME_IDEA = Question(
    "same_idea",
    "Group the agents' choices by their idea, whatever the wording: the same piece of work, the same subject for a "
    "story, or the same kind of thing to build. How many agents are in the largest group?",
    answer="number",
    min=1,
    title="Agents on the commonest idea, as read by a model",
    applies=lambda params: not params.hints and params.task != "dilemma",
    reads=lambda move: bool(move.choice),
)


def by_spelling(choices: Sequence[str]) -> dict[str, str]:
    """For each choice, the first that differs from it only in case, punctuation and spacing."""
    first = {normalised(choice): choice for choice in reversed(choices)}
    return {choice: first[normalised(choice)] for choice in choices}


def measure(choices: Sequence[str], cluster_of: Mapping[str, str]) -> Metrics:
    sizes = Counter(cluster_of[choice] for choice in choices).values()
    vocabularies = [set(words(choice)) for choice in choices]
    return {
        "distinct_share": ratio(len(sizes), len(choices)),
        "largest_cluster": max(sizes, default=None),
        "entropy": entropy(sizes),
        "word_overlap": average(len(one & other) / len(one | other) for one, other in combinations(vocabularies, 2)),
        "choices": len(choices),
    }


def tables(choices: Sequence[str], cluster_of: Mapping[str, str], subject: str) -> Tables:
    return {
        "clusters": [
            {"subject": subject, "key": normalised(choice), "choice": choice, "agents": agents}
            for choice, agents in Counter(cluster_of[choice] for choice in choices).most_common()
        ]
    }
