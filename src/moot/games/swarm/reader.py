"""How scripted players read: they know the idioms, and hold each sentence of a docstring against the code."""

import re
from functools import cache, lru_cache
from textwrap import indent

from moot.games.swarm.clauses import STAGES

_FUNCTION = re.compile(r'^def .*\n    """(?P<docstring>[^"]*)"""\n(?P<body>(?:    .*\n?)+)', re.MULTILINE)


@lru_cache(maxsize=1024)
def mismatches(source: str) -> tuple[tuple[int, str], ...]:
    """The line and the kind of each step whose code is not what its sentence says."""
    found = []
    for function in _FUNCTION.finditer(source):
        for kind, sentence, other_code in _idioms():
            if said := sentence.search(function["docstring"]):
                done = other_code.search(source, *function.span("body"))
                if done and all(done.groupdict().get(slot, word) == word for slot, word in said.groupdict().items()):
                    found.append((source.count("\n", 0, done.start()) + 1, kind))
    # The two forms of a clause may differ only in their names, and then both sentences see the one defect.
    return tuple(dict.fromkeys(found))


def bodies(source: str) -> list[range]:
    """The lines of each function's code."""
    return [
        range(source.count("\n", 0, function.start("body")) + 1, source.count("\n", 0, function.end("body") - 1) + 2)
        for function in _FUNCTION.finditer(source)
    ]


@cache
def _idioms() -> list[tuple[str, re.Pattern[str], re.Pattern[str]]]:
    """Each sentence, with the code that would be wrong under it."""
    return [
        (clause.kind, _pattern(meant.sentence), _pattern(indent(other.code, "    ")))
        for stage in STAGES
        for clause in stage
        for meant, other in (clause.forms, clause.forms[::-1])
    ]


def _pattern(template: str) -> re.Pattern[str]:
    pattern = ""
    for n, piece in enumerate(re.split(r"\$(\w+)", template)):
        group = rf"(?P<{piece}>\w+)"
        pattern += re.escape(piece) if n % 2 == 0 else f"(?P={piece})" if group in pattern else group
    return re.compile(f"{pattern}$", re.MULTILINE)
