"""The samples in a zip archive, such as Inspect's `.eval`."""

import copy
import io
import sys
import zipfile
import zlib
from collections.abc import Iterator

from moot.readers.containers import LARGEST_DOCUMENT, LARGEST_FILE, RawRecord, Source, documents, natural

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_ZSTANDARD = 93
_DAMAGE = (zipfile.BadZipFile, zstd.ZstdError, zlib.error, EOFError, RuntimeError, ValueError, OverflowError)


def archive_records(file: io.BufferedReader, source: Source) -> Iterator[RawRecord]:
    try:
        with zipfile.ZipFile(file if source.is_file else io.BytesIO(file.read(LARGEST_FILE))) as archive:
            # A sample that was run again is written again under the same name, and the last one stands.
            members = {member.filename: member for member in archive.infolist()}
            samples = [name for name in members if name.startswith("samples/") and name.endswith(".json")]
            if not samples:
                raise source.error("this archive holds no Inspect samples. If it holds other logs, unpack it.")
            for name in sorted(samples, key=natural):
                if members[name].file_size > LARGEST_DOCUMENT:
                    raise source.too_large(name, LARGEST_DOCUMENT)
                for record in documents(_unpacked(archive, members[name]).decode("utf-8-sig"), source):
                    yield RawRecord(record.value, name)
    except _DAMAGE as error:
        raise source.error(f"the archive is damaged ({error}). Copy or write it again.") from error


def _unpacked(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    """Where `zipfile` knows Zstandard at all, it stops after one frame, and Inspect writes several."""
    if member.compress_type != _ZSTANDARD:
        with archive.open(member) as packed:
            return packed.read(member.file_size)
    stored = copy.copy(member)
    stored.compress_type, stored.file_size = zipfile.ZIP_STORED, member.compress_size
    del stored.CRC  # it is of the unpacked bytes
    with archive.open(stored) as frames, zstd.ZstdFile(frames) as unpacking:
        content = unpacking.read(member.file_size)
    if zlib.crc32(content) != member.CRC:
        raise zipfile.BadZipFile(f"bad checksum of {member.filename}")
    return content
