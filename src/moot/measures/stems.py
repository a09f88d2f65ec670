from functools import lru_cache

import snowballstemmer


@lru_cache(maxsize=16384)
def stem(word: str) -> str:
    """An English word without its ending."""
    # A stemmer holds state while it works, so threads cannot share one.
    return str(snowballstemmer.stemmer("english").stemWord(word))
