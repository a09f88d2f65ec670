"""What differs between two runs of one program though nothing has changed: clocks and random ids."""

import re
from collections.abc import Mapping

_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}"
_VARYING = re.compile(
    rf"""(?<![A-Za-z0-9])(?:
        [0-9a-fA-F]{{8}}(?:-[0-9a-fA-F]{{4}}){{3}}-[0-9a-fA-F]{{12}}
      | \d{{4}}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?:Z|[+-]\d\d:?\d\d)?)?
      | (?:[MTWFS][a-z]{{2,8}},?\ )?(?:{_MONTH}\ +\d\d?|\d\d?\ {_MONTH})(?:,?\ \d{{4}})?
      | \d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?:\ ?[AP]M)?
      | \d{{1,9}}\.\d{{5,}} | \d{{9,20}}\.\d+ | \d{{1,9}}(?:\.\d+)?\ ?ms | \d{{1,9}}\.\d+\ ?s
      | [A-Za-z]{{1,12}}[-_\#](?:\d{{3,}}|[0-9a-f]{{6,}})(?!-[0-9a-f]{{4}}-)
      | [0-9a-f]{{6,}} | (?=[A-Za-z]{{0,63}}\d)[A-Za-z0-9]{{6,}}
    )(?![A-Za-z0-9])""",
    re.VERBOSE,
)
_WORD = re.compile(r"\w+")


def varying_in(text: str) -> list[str]:
    return _VARYING.findall(text)


def without_varying(text: str) -> str:
    return _VARYING.sub("#", text)


def with_values(text: str, new: Mapping[str, str]) -> str:
    """The text with each clock or id that has a new value replaced."""
    return _VARYING.sub(lambda found: new.get(found[0], found[0]), text) if new else text


def likeness(first: str, second: str) -> float:
    """The share of their words that two texts have in common."""
    ours, theirs = set(_WORD.findall(first)), set(_WORD.findall(second))
    return len(ours & theirs) / len(ours | theirs) if ours or theirs else 1
