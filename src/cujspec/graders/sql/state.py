"""Grading the state in which an agent leaves its workspace's database."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from cujspec.data import Data, as_list, from_json
from cujspec.errors import InputError
from cujspec.graders.base import Unusable
from cujspec.graders.case import Case
from cujspec.graders.probe import Probe
from cujspec.graders.sql import engine
from cujspec.graders.sql.engine import BadSql, BadStatement, Cell, Request, Result, Row, Table
from cujspec.graders.sql.results import difference, in_worker, literal, shown
from cujspec.graders.sql.syntax import bare, quoted_name
from cujspec.patterns import LimitExceeded
from cujspec.verdict import INVALID_FORMAT, Verdict
from cujspec.wording import count, listing, quote
from cujspec.workspaces.changes import (
    SQLITE_SIDE_FILES,
    BadChange,
    as_change,
    files_after,
    starting_files,
    statements_of,
)
from cujspec.workspaces.files import bytes_of
from cujspec.workspaces.setup import SetupFailed

_ROWS_MEND = "write a list of rows, as in [[1001, 27.24]], or [] for none"
# select a, b from t where c = 1 order by a
_PLAIN_QUERY = re.compile(
    r"""select \s+ (?P<columns> \* | \w+ (?:\s*,\s*\w+)* ) \s+ from \s+ (?P<table> \w+ )
    (?: \s+ where \s+ (?P<condition> .+? ) )? (?: \s+ order \s+ by \s [\w\s,]+ )?""",
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
_EQUALITY = re.compile(r"(\w+)\s*=\s*(-?[\d.]+|'(?:[^']|'')*')")


@dataclass(frozen=True)
class EndState:
    case: Case
    name: str  # Of the database, inside the workspace.
    request: Request
    others_unchanged: bool

    @cached_property
    def files(self) -> dict[str, bytes]:
        """The database as the agent finds it. Raises Unusable."""
        case, workspace = self.case, self.case.workspace
        assert workspace is not None
        try:
            folder, listed = starting_files(case.root, workspace, sealed=case.sealed)
        except (SetupFailed, InputError) as error:
            raise Unusable(str(error), "mend the workspace", "missing-file") from None
        if self.name in listed:
            found = engine.files_of(folder / self.name)
            return {suffix: content for suffix, content in found.items() if self.name + suffix in listed}
        if (folder / self.name).is_file():
            message = f"`{self.name}` is ignored, so it is neither hashed nor copied"
            raise Unusable(
                message,
                f"add `!{self.name}` to a .gitignore in the workspace, or have `setup` make it",
                "missing-file",
            )
        mend = "correct `database`; for one that the agent creates, put an empty file there"
        raise Unusable(f"the workspace `{workspace.path}` has no `{self.name}`", mend, "missing-file")

    def after(self, statements: Sequence[str], files: engine.Files) -> tuple[Result, dict[str, Table]]:
        return in_worker(engine.query_state, self.request.seconds, files, statements, self.request, True)

    @cached_property
    def tables_before(self) -> dict[str, Table]:
        """Raises Unusable."""
        request = Request("SELECT 1", self.request.seconds)
        try:
            return in_worker(engine.query_state, request.seconds, self.files, (), request, True)[1]
        except (BadSql, LimitExceeded) as error:
            message = f"`{self.name}` cannot be read as a SQLite database: {error}"
            raise Unusable(message, "correct `database`", "invalid-value") from None

    @cached_property
    def untouched(self) -> Result | None:
        """What the query gives at the start. It cannot run then if the agent is to make what it reads."""
        with suppress(BadSql, LimitExceeded):
            return self.after((), self.files)[0]
        return None

    def verdict(self, output: Data) -> Verdict:
        try:
            files = self._left_by(output)
            if "" not in files:
                return Verdict("incorrect", None, None, f"`{self.name}` was deleted")
            result, tables = in_worker(
                engine.query_state,
                self.request.seconds,
                files,
                statements_of(output),
                self.request,
                self.others_unchanged,
            )
        except (BadChange, BadStatement) as error:
            return Verdict("incorrect", INVALID_FORMAT, None, f"the change cannot be applied: {error}")
        except BadSql as error:
            return Verdict("incorrect", None, None, f"the query does not run on `{self.name}`: {error}")
        answer = shown(result.rows)
        if why := self._wrong_rows(result):
            return Verdict("incorrect", None, answer, why)
        if self.others_unchanged and (changed := self._others_changed(result, tables)):
            why = f"{count(len(changed), 'other table')} changed: {listing(changed)}"
            return Verdict("incorrect", None, answer, why)
        return Verdict("correct", None, answer)

    def _left_by(self, output: Data) -> dict[str, bytes]:
        case, files = self.case, dict(self.files)
        changed = files_after(case.root, case.workspace, as_change(output), sealed=case.sealed)
        for suffix in ("", *SQLITE_SIDE_FILES):
            if (text := changed.get(self.name + suffix)) is not None:
                files[suffix] = bytes_of(text)
            elif self.name + suffix in changed:
                files.pop(suffix, None)
        return files

    def _wrong_rows(self, result: Result) -> str | None:
        differences = []
        for answer in (self.case.expected, *self.case.aliases):
            for rows in expected_rows(answer, result.columns):
                wanted = list(dict.fromkeys(rows)) if self.request.distinct else rows
                differences.append(difference(result.rows, wanted, result.cuts))
        return differences[0] if all(differences) else None

    def _others_changed(self, result: Result, tables: Mapping[str, Table]) -> list[str]:
        before = self.tables_before
        # As it read at the start: a view that the agent rewrote must not widen what it may change.
        read = (self.untouched or result).tables
        return sorted(name for name in {*before, *tables} - read if before.get(name) != tables.get(name))

    def check_expected(self, known_good: Sequence[Data]) -> None:
        """Raise Unusable if no state could be right."""
        if self.untouched is not None:
            for answer in (self.case.expected, *self.case.aliases):
                rows = expected_rows(answer, self.untouched.columns)[0]
                if misfit := next((row for row in rows if len(row) != len(self.untouched.columns)), None):
                    columns = listing(self.untouched.columns)
                    raise Unusable(f"the expected row {shown([misfit])} does not fit ({columns})", _ROWS_MEND)
        elif self.tables_before is not None and not known_good:
            try:
                self.after((), self.files)
            except (BadSql, LimitExceeded) as error:
                mend = (
                    "correct it; if the agent is to make what it reads, add a good fixture: {sql: STATEMENT}"
                )
                raise Unusable(
                    f"`query` does not run on `{self.name}`: {error}", mend, "invalid-value"
                ) from None

    def probes(self, known_good: Sequence[Data]) -> Iterator[Probe]:
        """A right state, from a fixture or made from the expected rows, and that state spoilt."""
        self.check_expected(known_good)
        candidates = (*filter(None, map(statements_of, known_good)), [], *self._reaching_expected())
        right = next((each for each in candidates if self._passes(each)), None)
        if right is None:
            return
        yield Probe("gold", _change(right), True, "the expected state")
        result, tables = self.after(right, self.files)
        for name in (name for name in tables if tables[name].size):
            spoilt = [*right, f"DELETE FROM {quoted_name(name)}"]
            with suppress(BadSql, BadStatement):
                if name in result.tables:
                    is_wrong = self._wrong_rows(self.after(spoilt, self.files)[0]) is not None
                else:
                    is_wrong = self.others_unchanged
                if is_wrong:
                    yield Probe("near_miss", _change(spoilt), False, f"a state with `{name}` emptied")
        with suppress(BadSql, BadStatement):
            doubled = self.after(right * 2, self.files)[1]
            if any(
                doubled[name].size > tables[name].size for name in result.tables & set(tables) & set(doubled)
            ):
                yield Probe(
                    "near_miss", _change(right * 2), False, "the right change made twice", warning=True
                )

    def _passes(self, statements: Sequence[str]) -> bool:
        with suppress(LimitExceeded):
            return self.verdict(_change(statements)).status == "correct"
        return False

    def _reaching_expected(self) -> Iterator[list[str]]:
        """Statements that may make a plain query of one table give the expected rows."""
        plain = _PLAIN_QUERY.fullmatch(bare(self.request.sql))
        if plain is None or self.untouched is None:
            return
        columns, table = self.untouched.columns, plain["table"]
        where = f" WHERE {plain['condition']}\n" if plain["condition"] else ""
        described = in_worker(engine.columns_of, self.request.seconds, self.files, table)
        fixed = {name.lower(): value for name, value in _EQUALITY.findall(where)}
        rows = [
            {name.lower(): literal(cell) for name, cell in zip(columns, row, strict=True)}
            for row in expected_rows(self.case.expected, columns)[0]
        ]
        if len(rows) == 1:
            assignments = ", ".join(f"{quoted_name(name)} = {value}" for name, value in rows[0].items())
            yield [f"UPDATE {table} SET {assignments}{where}"]
        inserts = []
        for number, row in enumerate(rows, 1):
            values = {name.lower(): str(number) for name, required in described if required} | fixed | row
            names = ", ".join(map(quoted_name, values))
            inserts.append(f"INSERT INTO {table} ({names}) VALUES ({', '.join(values.values())})")
        yield inserts
        yield [f"DELETE FROM {table}{where}", *inserts]

    def refusal_of(self, output: Data) -> str | None:
        """Why an output's statements do not run, if they do not."""
        try:
            self.after(statements_of(output), self._left_by(output))
        except BadStatement as error:
            return str(error)
        except (BadSql, BadChange, LimitExceeded):
            return None
        return None


def _change(statements: Sequence[str]) -> Data:
    return {"files": {}, "sql": list(statements)}


def expected_rows(answer: Data, columns: Sequence[str]) -> list[list[Row]]:
    """The ways to read an expected answer as rows. Raises Unusable."""
    if isinstance(answer, str):
        # A lone value reaches here as the text that was typed, and a CSV cell's list as JSON.
        with suppress(ValueError):
            value = from_json(answer)
            if isinstance(value, list | dict):
                return expected_rows(value, columns)
            return [[(_cell(value),)], [(answer,)]]
        return [[(answer,)]]
    rows = as_list(answer)
    if len(columns) > 1 and rows and not any(isinstance(row, list | tuple | Mapping) for row in rows):
        rows = [rows]
    return [[_row(row, columns) for row in rows]]


def _row(row: Data, columns: Sequence[str]) -> Row:
    if not isinstance(row, Mapping):
        return tuple(map(_cell, as_list(row)))
    by_name = {name.lower(): cell for name, cell in row.items()}
    if sorted(by_name) != sorted(map(str.lower, columns)):
        raise Unusable(f"the expected row {quote(row)} does not fit ({listing(columns)})", _ROWS_MEND)
    return tuple(_cell(by_name[name.lower()]) for name in columns)


def _cell(value: Data) -> Cell:
    if isinstance(value, list | tuple | Mapping):
        raise Unusable(f"a cell cannot hold {quote(value)}", _ROWS_MEND)
    if isinstance(value, bool):
        return int(value)
    return engine.comparable(float(value) if isinstance(value, Decimal) else value)
