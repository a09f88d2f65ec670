"""The samples in a zip archive, such as Inspect's `.eval`."""

import io
import sys
import zlib
from collections.abc import Iterator

from moot.readers.containers import LARGEST_DOCUMENT, LARGEST_FILE, Record, Source, documents, natural

if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile


def archive_records(file: io.BufferedReader, source: Source) -> Iterator[Record]:
    try:
        with zipfile.ZipFile(io.BytesIO(file.read(LARGEST_FILE)) if source.is_stdin else file) as archive:
            # A sample that was run again is written again under the same name, and the last one stands.
            members = {member.filename: member for member in archive.infolist()}
            samples = [name for name in members if name.startswith("samples/") and name.endswith(".json")]
            if not samples:
                raise source.error("this archive holds no Inspect samples. If it holds other logs, unpack it.")
            for name in sorted(samples, key=natural):
                if members[name].file_size > LARGEST_DOCUMENT:
                    raise source.too_large(name, LARGEST_DOCUMENT)
                for record in documents(archive.read(members[name]).decode("utf-8-sig"), source):
                    yield Record(record.value, name)
    except (zipfile.BadZipFile, ZstdError, zlib.error, EOFError, RuntimeError, ValueError, OverflowError) as error:
        raise source.error(f"the archive is damaged ({error}). Copy or write it again.") from error
