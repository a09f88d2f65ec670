"""Which runs show which features, in about a kilobyte a run. A set of runs is an int with a bit for each."""

import pickle
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from typing import Self

from moot.blame.groups.features import Feature, Features

_CHUNK = 4096
_MOST_FEATURES = 4000
_FIRST = ("finding", "suspicion", "pattern")


@dataclass(frozen=True, slots=True)
class PackedFeatures:
    ids: bytes = b""
    """Eight bytes for each feature. The first is 0 for findings and patterns, so that they sort first."""
    data: bytes = b""

    @classmethod
    def of(cls, features: Features) -> Self:
        ids = (
            bytes([each.kind not in _FIRST]) + blake2b(ascii(tuple(each)).encode(), digest_size=7).digest()
            for each in features
        )
        return cls(b"".join(ids), zlib.compress(pickle.dumps([(*each, *place) for each, place in features.items()]), 1))

    def unpacked(self) -> Features:
        rows = pickle.loads(zlib.decompress(self.data)) if self.data else []
        return {Feature(*fields): (agent, step) for *fields, agent, step in rows}


def runs_by_feature(runs: Sequence[PackedFeatures]) -> dict[Feature, int]:
    """The features that two runs or more show. Of very many, the findings and patterns and then the commonest."""
    import numpy as np

    def ids_of(some: Sequence[PackedFeatures]) -> "np.typing.NDArray[np.uint64]":
        return np.frombuffer(b"".join(run.ids for run in some), ">u8").astype(np.uint64)

    chunks = [runs[start : start + _CHUNK] for start in range(0, len(runs), _CHUNK)]
    counted = [np.unique(ids_of(chunk), return_counts=True) for chunk in chunks]
    ids, places = np.unique(np.concatenate([each for each, _ in counted]), return_inverse=True)
    counts = np.bincount(places, np.concatenate([each for _, each in counted]))
    ids, counts = ids[counts > 1], counts[counts > 1]
    ids = np.sort(ids[np.lexsort((-counts, ids >> 56))[:_MOST_FEATURES]])
    if not len(ids):
        return {}
    blocks = []
    for chunk in chunks:
        own, run = ids_of(chunk), np.repeat(np.arange(len(chunk)), [len(each.ids) // 8 for each in chunk])
        place = np.searchsorted(ids, own).clip(max=len(ids) - 1)
        shown, kept = np.zeros((len(ids), len(chunk)), bool), ids[place] == own
        shown[place[kept], run[kept]] = True
        blocks.append(np.packbits(shown, axis=1, bitorder="little"))
    sets = {int(id_): int.from_bytes(row.tobytes(), "little") for id_, row in zip(ids, np.hstack(blocks), strict=True)}
    found: dict[Feature, int] = {}
    while sets:
        first = runs[next(members(next(iter(sets.values()))))]
        named = zip(ids_of([first]).tolist(), first.unpacked(), strict=True)
        found |= {feature: sets.pop(id_) for id_, feature in named if id_ in sets}
    return dict(sorted(found.items()))


def set_of(flags: Sequence[bool]) -> int:
    return int("0" + "".join("01"[flag] for flag in reversed(flags)), 2)


def members(runs: int) -> Iterator[int]:
    bits, at = bin(runs)[:1:-1], -1
    while (at := bits.find("1", at + 1)) >= 0:
        yield at
