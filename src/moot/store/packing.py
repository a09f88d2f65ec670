"""Compresses what the store keeps in bulk."""

import sys

from moot.errors import InputError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_LARGEST = 1 << 30
_QUICK_REACH, _USUAL_REACH = 50_000, 800_000
"""Bytes. Further back, the quickest level and then the usual one miss what repeats."""
_WIDEST_WINDOW = 27
"""In bits: the most that a reader accepts by default."""
_OPTION = zstd.CompressionParameter


def pack(data: bytes, like: bytes = b"") -> bytes:
    """A Zstandard frame. Whatever repeats `like` takes no room, and `unpack` needs the same `like`."""
    if len(like) > _USUAL_REACH:
        window = min((len(like) + len(data)).bit_length(), _WIDEST_WINDOW)
        options = {_OPTION.compression_level: 3, _OPTION.window_log: window, _OPTION.enable_long_distance_matching: 1}
        return zstd.compress(data, options=options, zstd_dict=_prefix(like))  # type: ignore[arg-type, unused-ignore]
    # Against `like`, the quickest level takes 4% more room and 40% less time.
    return zstd.compress(data, 1 if 0 < len(like) <= _QUICK_REACH else None, zstd_dict=_prefix(like))


def unpack(frame: bytes, like: bytes = b"") -> bytes:
    reader = zstd.ZstdDecompressor(_prefix(like))
    try:
        data = reader.decompress(frame, _LARGEST)
    except zstd.ZstdError as error:
        raise InputError(f"The store is damaged: {error}.") from error
    if not reader.eof:
        raise InputError("The store is damaged: a record is cut short, or is over 1 GB.")
    return data


def _prefix(like: bytes) -> tuple[zstd.ZstdDict, int] | None:
    return zstd.ZstdDict(like, is_raw=True).as_prefix if len(like) >= 8 else None
