"""Files of rows that are not plain text: gzip and Parquet."""

import base64
import datetime
import io
import math
import struct
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from pathlib import Path
from typing import IO, Any, TextIO

from cujspec import limits
from cujspec.data import Data, Numeral
from cujspec.wording import how_to_install, shorten

GZIP = ".gz"
PARQUET = ".parquet"

_BATCH_ROWS = 64
_COPY_AGAIN = "copy or download it again; if Git LFS holds it, run `git lfs pull`"


class Unpackable(OSError):
    def __init__(self, message: str, mend: str) -> None:
        super().__init__(message, mend)
        self.message, self.mend = message, mend


def is_gzip(path: Path) -> bool:
    return path.suffix.lower() == GZIP


def kind_of(path: Path) -> str:
    """The suffix that says how the rows are written: .tsv for de.TSV.gz."""
    return (path.with_suffix("") if is_gzip(path) else path).suffix.lower()


def full_suffix(path: Path) -> str:
    return kind_of(path) + GZIP * is_gzip(path)


def open_text(path: Path, content: bytes | None = None) -> TextIO:
    """The text of a file, or of `content` in its place, unpacked. Raises OSError."""
    if not is_gzip(path):
        return io.TextIOWrapper(opened(path, content), "utf-8-sig")
    import gzip

    unpacked_size(path, content)
    return gzip.open(path if content is None else io.BytesIO(content), "rt", encoding="utf-8-sig")


def unpacked_size(path: Path, content: bytes | None = None) -> int:
    """Raises Unpackable for a gzip file that is damaged, or is a bomb, before any of it is held in memory."""
    if content is not None:
        return _gunzipped_size(io.BytesIO(content), len(content)) if is_gzip(path) else len(content)
    stat = path.stat()
    return _size_on_disk(path.absolute(), stat.st_size, stat.st_mtime_ns) if is_gzip(path) else stat.st_size


@lru_cache(maxsize=1024)
def _size_on_disk(path: Path, size: int, modified: int) -> int:
    with path.open("rb") as file:
        return _gunzipped_size(file, size)


def _gunzipped_size(file: IO[bytes], packed: int) -> int:
    import gzip
    import zlib

    size = 0
    try:
        with gzip.GzipFile(fileobj=file) as unpacking:
            while piece := unpacking.read(limits.MIB):
                size += len(piece)
                # By what has been read, so that padding after a bomb does not buy it time.
                _refuse_bomb(size, min(file.tell(), packed))
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise Unpackable(f"this is not a whole gzip file ({error})", _COPY_AGAIN) from None
    return size


def _refuse_bomb(unpacked: int, packed: int) -> None:
    if unpacked > max(limits.UNPACKED_FREELY_BYTES, limits.UNPACKED_RATIO * packed):
        message = f"the file unpacks to over {limits.UNPACKED_RATIO} times its size"
        raise Unpackable(message, "if you trust it, save it uncompressed")


def opened(path: Path, content: bytes | None) -> Any:
    return path.open("rb") if content is None else io.BytesIO(content)


def parquet_rows(
    path: Path, content: bytes | None, most_bytes: float = math.inf
) -> Iterator[dict[str, Data]]:
    """Each row as JSON would hold it. Raises OSError."""
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise Unpackable("Parquet needs the `parquet` extra", how_to_install("parquet")) from None
    with opened(path, content) as file:
        try:
            table = pyarrow.parquet.ParquetFile(file, buffer_size=limits.MIB, pre_buffer=False)
            groups = map(table.metadata.row_group, range(table.num_row_groups))
            _refuse_bomb(sum(group.total_byte_size for group in groups), file.seek(0, io.SEEK_END))
            names, row_type = table.schema_arrow.names, pyarrow.struct(table.schema_arrow)
            if twice := [name for name in names if names.count(name) > 1]:
                raise Unpackable(f"two columns are named `{twice[0]}`", "rename one")
            for batch in table.iter_batches(_BATCH_ROWS, use_threads=False):
                # A repeated value is stored once, so only the rows show their size.
                most_bytes -= batch.nbytes
                if most_bytes < 0:
                    raise Unpackable(
                        f"the dataset is over {limits.DATASET_BYTES // limits.MIB:,} MiB", "split it"
                    )
                yield from (_plain(row, row_type) for row in batch.to_pylist())
        except Unpackable:
            raise
        except (pyarrow.ArrowException, OSError, ValueError, OverflowError, MemoryError) as error:
            why = shorten(str(error).strip(), 200)
            raise Unpackable(f"this cannot be read as Parquet ({why})", _COPY_AGAIN) from None


def _plain(value: Any, kind: Any) -> Data:
    """A value of the Arrow type `kind`, as data."""
    if value is None or isinstance(value, str | int):
        return value
    kind = getattr(kind, "storage_type", kind)
    if isinstance(value, dict):
        return {name: _plain(item, kind.field(name).type) for name, item in value.items()}
    if isinstance(value, list) and hasattr(kind, "item_type"):
        return {str(key): _plain(item, kind.item_type) for key, item in value}
    if isinstance(value, list):
        return [_plain(item, kind.value_type) for item in value]
    if isinstance(value, float):
        return _number(value, kind.bit_width)
    if isinstance(value, Decimal):
        return Numeral(f"{value:f}")
    if isinstance(value, bytes):
        return _text_or_base64(value)
    return value.isoformat() if isinstance(value, datetime.date | datetime.time) else str(value)


def _number(value: float, bits: int) -> Data:
    """The shortest decimal that gives these bits: a 32-bit 0.1 is not 0.10000000149."""
    if math.isnan(value):  # It is how pandas writes an empty cell.
        return None
    if math.isinf(value):
        return str(value)
    if code := {16: "e", 32: "f"}.get(bits):
        for digits in range(1, 10):
            shorter = float(f"{value:.{digits}g}")
            with suppress(OverflowError):  # Rounded up past the largest.
                if struct.pack(code, shorter) == struct.pack(code, value):
                    return Numeral(repr(shorter))
    return Numeral(repr(value))


def _text_or_base64(value: bytes) -> str:
    """Older writers store text with no mark that it is text."""
    try:
        return value.decode("utf-8")
    except UnicodeDecodeError:
        return base64.b64encode(value).decode("ascii")
