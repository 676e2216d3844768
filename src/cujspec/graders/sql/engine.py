"""Running SQL that nobody has vouched for. All of this runs in a worker process, which can be killed."""

import hashlib
import math
import sqlite3
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, TypeAlias

from cujspec import limits
from cujspec.graders.sql.syntax import has_order, quoted_name, with_ties_broken
from cujspec.workspaces.changes import SQLITE_SIDE_FILES
from cujspec.workspaces.files import scratch_folder, text_of

Cell: TypeAlias = int | float | str | bytes | None
Row: TypeAlias = tuple[Cell, ...]
# A database's bytes, by what follows its name: "" and any of SQLITE_SIDE_FILES.
Files: TypeAlias = Mapping[str, bytes]

_SIGNIFICANT_DIGITS = 12
_STEPS_BETWEEN_CHECKS = 10_000
# A journal that ends like this names another file, which SQLite would delete.
_NAMES_SUPER_JOURNAL = bytes.fromhex("d9d505f920a163d7")
_FUNCTIONS_DENIED = ("load_extension", "fts3_tokenizer")
_PRAGMAS_ALLOWED = ("data_version", "foreign_key_list", "foreign_keys", "table_info", "table_xinfo")


class BadSql(Exception):
    """SQLite refused a query, or the database."""


class BadStatement(Exception):
    """SQLite refused a statement that was to change the database."""


class OverLimit(Exception):
    """A query took too long, or gave too much."""


class Request(NamedTuple):
    sql: str
    seconds: float
    distinct: bool = False
    ordered: bool = False  # Work out where its ORDER BY decides the order.
    enough: int | None = None  # Stop after this many rows.


class Result(NamedTuple):
    columns: tuple[str, ...]
    rows: list[Row]
    cuts: list[int]  # Where each run of rows ends within which any order is right.
    arbitrary: bool  # Its LIMIT falls among tied rows, so other rows would be as right.
    tables: frozenset[str]  # Those that it read, in lower case.


class Table(NamedTuple):
    definition: str
    size: int
    digest: int  # Of its rows, in any order.


def comparable(cell: Cell) -> Cell:
    """Sums of the same floats in another order differ in their last digits."""
    if isinstance(cell, float) and math.isfinite(cell) and not cell.is_integer():
        return float(f"{cell:.{_SIGNIFICANT_DIGITS}g}")
    return cell


def files_of(path: Path) -> dict[str, bytes]:
    found = {suffix: Path(f"{path}{suffix}") for suffix in ("", *SQLITE_SIDE_FILES)}
    return {suffix: file.read_bytes() for suffix, file in found.items() if file.is_file()}


def query_file(path: Path, request: Request) -> Result:
    """Run a query on a database, or on the one that a .sql script builds. No file is written."""
    side_files = [Path(f"{path}{suffix}") for suffix in SQLITE_SIDE_FILES]
    with _translated(BadSql, request.seconds):
        if path.suffix.lower() == ".sql" or any(map(Path.exists, side_files)):
            stamps = [file.stat() for file in (path, *side_files) if file.exists()]
            connection = _in_memory(_image(path, *((each.st_mtime_ns, each.st_size) for each in stamps)))
        else:  # Even read-only, SQLite would make a log beside a database that it takes for mutable.
            connection = _connect(f"{path.absolute().as_uri()}?mode=ro&immutable=1")
        with closing(connection):
            return _select(connection, request)


def query_state(
    files: Files, statements: Sequence[str], request: Request, with_tables: bool
) -> tuple[Result, dict[str, Table]]:
    """Run the statements on a copy of a database, then the query, and sum up every table if asked."""
    with _translated(BadSql, request.seconds), closing(_in_memory(_recovered(files))) as connection:
        with _translated(BadStatement, request.seconds):
            for statement in statements:
                _guard(connection, request.seconds)
                connection.executescript(statement)
                connection.rollback()
        result = _select(connection, request)
        return result, dict(_tables(connection, request.seconds)) if with_tables else {}


def columns_of(files: Files, table: str) -> list[tuple[str, bool]]:
    """Each column's name, and whether an INSERT must give it a value."""
    with closing(_in_memory(_recovered(files))) as connection:
        described = connection.execute(f"PRAGMA table_info({quoted_name(table)})").fetchall()
    return [
        (name, required and default is None and not key) for _, name, _, required, default, key in described
    ]


@contextmanager
def _translated(refusal: type[Exception], seconds: float) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, sqlite3.Warning, ValueError) as error:
        code = getattr(error, "sqlite_errorcode", None)
        if code == sqlite3.SQLITE_INTERRUPT:
            raise OverLimit(f"the query ran for over {seconds:g} s") from None
        if code == sqlite3.SQLITE_TOOBIG:
            raise OverLimit(f"a value is over {limits.SQL_VALUE_BYTES // limits.MIB} MiB") from None
        raise refusal(str(error)) from None


def _connect(uri: str) -> sqlite3.Connection:
    connection = sqlite3.connect(uri, uri=True, isolation_level=None)
    connection.text_factory = text_of
    connection.execute("PRAGMA temp_store = MEMORY")
    return connection


def _in_memory(image: bytes) -> sqlite3.Connection:
    connection = _connect(":memory:")
    if image:
        # These two bytes ask for a write-ahead log, which memory cannot have.
        connection.deserialize(image[:18] + b"\x01\x01" + image[20:])
    return connection


@lru_cache(maxsize=8)
def _image(path: Path, *stamps: object) -> bytes:
    if path.suffix.lower() != ".sql":
        return _recovered(files_of(path))
    with closing(_in_memory(b"")) as connection:
        _guard(connection, limits.SQL_SCRIPT_SECONDS)
        connection.executescript(path.read_text(encoding="utf-8-sig"))
        return _serialized(connection)


def _recovered(files: Files) -> bytes:
    """The database as the next program to open it would find it."""
    if not any(map(files.get, SQLITE_SIDE_FILES)):
        return files[""]
    with scratch_folder() as folder:
        for suffix, content in files.items():
            if not (suffix == "-journal" and content.endswith(_NAMES_SUPER_JOURNAL)):
                (folder / f"db{suffix}").write_bytes(content)
        with closing(sqlite3.connect(folder / "db")) as connection:
            return _serialized(connection)


def _serialized(connection: sqlite3.Connection) -> bytes:
    connection.set_authorizer(None)
    (pages,) = connection.execute("PRAGMA page_count").fetchone()
    return connection.serialize() if pages else b""


def _guard(connection: sqlite3.Connection, seconds: float) -> set[str]:
    """Confine what runs next. The set fills with the tables that it reads."""
    read: set[str] = set()

    def authorize(action: int, first: str | None, second: str | None, *_: str | None) -> int:
        if action == sqlite3.SQLITE_READ and first:
            read.add(first.lower())
        if action == sqlite3.SQLITE_PRAGMA and str(first).lower() not in _PRAGMAS_ALLOWED:
            return sqlite3.SQLITE_IGNORE
        # ATTACH writes a file even on a read-only connection, and VACUUM INTO is done by one.
        if action == sqlite3.SQLITE_ATTACH:
            return sqlite3.SQLITE_DENY
        if action == sqlite3.SQLITE_FUNCTION and second in _FUNCTIONS_DENIED:
            return sqlite3.SQLITE_DENY
        return sqlite3.SQLITE_OK

    # Processor time, so that a busy machine changes no verdict.
    deadline = time.process_time() + seconds
    connection.set_progress_handler(lambda: time.process_time() > deadline, _STEPS_BETWEEN_CHECKS)
    connection.set_authorizer(authorize)
    connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, limits.SQL_VALUE_BYTES)
    return read


def _select(connection: sqlite3.Connection, request: Request) -> Result:
    connection.set_authorizer(None)
    connection.execute("PRAGMA query_only = ON")
    read = _guard(connection, request.seconds)
    cursor = connection.execute(request.sql)
    if cursor.description is None:
        raise BadSql("it is not a query")
    columns, rows = tuple(each[0] for each in cursor.description), _fetched(cursor, request)
    if not (request.ordered and rows and has_order(request.sql)):
        return Result(columns, rows, [len(rows)], False, frozenset(read))
    extremes = []
    for direction in ("ASC", "DESC"):
        _guard(connection, 3 * request.seconds)  # A further sort key can cost the use of an index.
        extremes.append(
            _fetched(connection.execute(with_ties_broken(request.sql, len(columns), direction)), request)
        )
    cuts = list(_agreements(*extremes))
    arbitrary = len(rows) not in cuts
    return Result(columns, rows, [*cuts, len(rows)] if arbitrary else cuts, arbitrary, frozenset(read))


def _fetched(cursor: Iterable[Row], request: Request) -> list[Row]:
    rows: list[Row] = []
    seen: set[Row] = set()
    room = limits.SQL_RESULT_BYTES
    for raw in cursor:
        row = tuple(map(comparable, raw))
        if request.distinct:
            if row in seen:
                continue
            seen.add(row)
        rows.append(row)
        if len(rows) == request.enough:
            break
        room -= sum(len(cell) if isinstance(cell, str | bytes) else 8 for cell in row)
        if len(rows) > limits.SQL_ROWS or room < 0:
            most = f"{limits.SQL_ROWS:,} rows or {limits.SQL_RESULT_BYTES // limits.MIB} MiB"
            raise OverLimit(f"the query gives over {most}")
    return rows


def _agreements(one: list[Row], other: list[Row]) -> Iterator[int]:
    """The lengths at which both lists have held the same rows."""
    surplus: Counter[Row] = Counter()
    for length, (mine, theirs) in enumerate(zip(one, other, strict=False), 1):
        for row, step in ((mine, 1), (theirs, -1)):
            surplus[row] += step
            if not surplus[row]:
                del surplus[row]
        if not surplus:
            yield length


def _tables(connection: sqlite3.Connection, seconds: float) -> Iterator[tuple[str, Table]]:
    """The user's tables. SQLite's own, and those behind a virtual table, change along with them."""
    _guard(connection, seconds + limits.SQL_SCRIPT_SECONDS)
    listed = connection.execute(
        "SELECT name, sql, rootpage FROM sqlite_master WHERE type = 'table'"
    ).fetchall()
    virtual = [name.lower() for name, _, page in listed if not page]
    for name, definition, _ in listed:
        # SQLite itself puts quotes around the name of a table that a virtual table makes.
        is_shadow = name.lower().rpartition("_")[0] in virtual and f"'{name}'" in definition
        if name.lower().startswith("sqlite_") or is_shadow:
            continue
        size = digest = 0
        for row in connection.execute(f"SELECT * FROM {quoted_name(name)}"):
            size += 1
            digest += int.from_bytes(hashlib.blake2b(ascii(row).encode(), digest_size=16).digest())
        yield name.lower(), Table(definition, size, digest)
