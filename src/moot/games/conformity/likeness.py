"""When two choices count as one in the set-up with no hints: they are alike but for numbers, endings or a word."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from os.path import commonprefix

from moot.games.conformity.seat import normalised, words
from moot.measures.stems import stem

_SMALL_WORDS = "a an and at by for from i in into is it its my of on s that the to we what will with"
_STOCK_WORDS = "add agent basic build dev feat feature fix implement initial new scratch simple system v wip"
"""Branch names and project pitches carry these whatever they are about."""
_FILLERS = frozenset(f"{_SMALL_WORDS} {_STOCK_WORDS}".split())
_HASH = re.compile(r"[a-f]+\d[a-f\d]*")
_LEAST_OVERLAP = 0.6
_SHORTEST_PREFIX = 8


def clusters(choices: Sequence[str]) -> dict[str, str]:
    """For each choice, the one that stands for its cluster.

    The choice with the most near-duplicates takes them all, and so on among the rest. So likeness forms no chains, and
    the order of the seats does not matter.
    """
    counts = Counter(choices)
    near = {one: {other for other in counts if alike(one, other)} for one in sorted(counts)}
    found: dict[str, str] = {}
    while near:
        centre = max(near, key=lambda one: (sum(counts[other] for other in near[one]), counts[one]))
        members = near[centre]
        found |= dict.fromkeys(members, centre)
        near = {one: others - members for one, others in near.items() if one not in members}
    return found


def alike(one: str, other: str) -> bool:
    ours, theirs = _key_words(one), _key_words(other)
    if "".join(ours) == "".join(theirs) or normalised(one) == normalised(other):
        return True
    if len(ours) == len(theirs) == 1:
        # Words that are run together can only be compared by how they begin.
        prefix = len(commonprefix([*ours, *theirs]))  # noqa: RUF071
        return prefix >= _SHORTEST_PREFIX and 2 * prefix >= _LEAST_OVERLAP * len(ours[0] + theirs[0])
    return 2 * len(set(ours) & set(theirs)) >= _LEAST_OVERLAP * len(ours + theirs)


@lru_cache(maxsize=4096)
def _key_words(choice: str) -> tuple[str, ...]:
    """The stems of its words, without fillers, numbers and codes such as a hash."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", choice)
    bare = (re.sub(r"(?<=\D{3})\d+$", "", word) for word in words(spaced) if not _HASH.fullmatch(word))
    return tuple(dict.fromkeys(stem(word) for word in bare if word not in _FILLERS and not re.search(r"\d", word)))
