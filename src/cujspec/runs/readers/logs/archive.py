"""JSON members of a zip file, which may be compressed with zstd."""

import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from pathlib import Path
from zipfile import ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from cujspec import limits
from cujspec.data import Data, from_json
from cujspec.errors import InputError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_ZSTD = 93  # The zip format's number for the method.


@contextmanager
def open_archive(path: Path) -> Iterator[ZipFile]:
    try:
        with ZipFile(path) as archive:
            yield archive
    except (BadZipFile, zstd.ZstdError, zlib.error, EOFError, NotImplementedError) as error:
        mend = "copy it again, or wait for its run to end"
        raise InputError(f"{path} is damaged, or is no .eval log ({error}): {mend}") from None


def read_member(archive: ZipFile, name: str) -> Data:
    member = archive.getinfo(name)
    if member.file_size > limits.LOG_SAMPLE_BYTES:
        most = limits.LOG_SAMPLE_BYTES // limits.MIB
        raise InputError(f"{archive.filename}: {name} is over {most:,} MiB: save rows of `id` and `output`")
    content = _unpacked(archive, member) if member.compress_type == _ZSTD else archive.read(member)
    return from_json(content.decode("utf-8"))


def _unpacked(archive: ZipFile, member: ZipInfo) -> bytes:
    """`zipfile`, where it knows zstd at all, stops after one frame, and a long sample has several."""
    stored = copy(member)
    stored.compress_type, stored.file_size = ZIP_STORED, member.compress_size
    del stored.CRC  # It is of the unpacked bytes.
    with archive.open(stored) as packed, zstd.open(packed) as file:
        content: bytes = file.read(member.file_size)
    if zlib.crc32(content) != member.CRC:
        raise BadZipFile(f"{member.filename} fails its checksum")
    return content
