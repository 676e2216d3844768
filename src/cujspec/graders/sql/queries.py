"""Grading a model's query by running it beside the reference."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from cujspec.graders.base import Unusable
from cujspec.graders.sql.engine import BadSql, Request, Result, query_file
from cujspec.graders.sql.results import in_worker, result_difference
from cujspec.graders.sql.syntax import bare, mutants
from cujspec.options import Fault
from cujspec.patterns import LimitExceeded
from cujspec.verdict import Verdict
from cujspec.wording import quote

_MUTANTS_TRIED = 12
_MUTANTS_KEPT = 3


@dataclass(frozen=True)
class References:
    """A task's right queries, which are run when first needed."""

    path: Path
    requests: tuple[Request, ...]  # The expected query, then its aliases.

    @cached_property
    def results(self) -> list[Result]:
        """Raises Unusable."""
        return [self._reference(request) for request in self.requests]

    def _reference(self, request: Request) -> Result:
        try:
            return self._run(request)
        except BadSql as error:
            message = f"the expected query {quote(request.sql)} does not run on {self.path.name}: {error}"
            raise Unusable(message, "correct the query or `database`, or `exclude` the task") from None
        except LimitExceeded as limit:
            message = f"the expected query {quote(request.sql)} is too costly: {limit}"
            raise Unusable(message, "raise `timeout`, or `exclude` the task") from None

    def _run(self, request: Request) -> Result:
        return in_worker(query_file, request.seconds, self.path, request)

    def result_of(self, sql: str) -> Result:
        """No more rows than it takes to tell that there are too many. Raises BadSql and LimitExceeded."""
        enough = max(len(each.rows) for each in self.results) + 1
        return self._run(self.requests[0]._replace(sql=sql, ordered=False, enough=enough))

    def verdict(self, sql: str) -> Verdict:
        try:
            got = self.result_of(sql)
        except BadSql as error:
            return Verdict("incorrect", None, sql, f"the query does not run: {error}")
        differences = [result_difference(got, want) for want in self.results]
        if all(differences):
            return Verdict("incorrect", None, sql, str(differences[0]))
        return Verdict("correct", None, sql)

    def wrong_queries(self) -> Iterator[tuple[str, str]]:
        """Queries that run, and give a set of rows that no right query gives."""
        sql = bare(self.requests[0].sql)
        tried = [
            *islice(mutants(sql), _MUTANTS_TRIED),
            (f"SELECT * FROM ({sql}) LIMIT {max(len(set(self.results[0].rows)) - 1, 0)}", "a row missing"),
        ]
        yield from islice((each for each in tried if self._differs(each[0])), _MUTANTS_KEPT)
        if self._differs("SELECT 1"):
            yield "SELECT 1", "a constant"

    def _differs(self, sql: str) -> bool:
        enough = max(len(each.rows) for each in self.results) + 1
        # A mutant can be a cross join, and one that is slow is not worth the wait.
        request = Request(sql, min(self.requests[0].seconds, 1.0), distinct=True, enough=enough)
        try:
            rows = set(self._run(request).rows)
        except (BadSql, LimitExceeded):
            return False
        return all(rows != set(each.rows) for each in self.results)

    def doubts(self) -> Iterator[Fault]:
        result = self.results[0]
        if all(cell is None for row in result.rows for cell in row):
            message = "the expected query finds nothing, so any other query that finds nothing passes"
            mend = "add rows that it finds to the database, or `exclude` the task"
            yield Fault("expected", message, mend, "weak-reference", warning=True)
        if result.arbitrary and len(self.requests) == 1:
            message = "the expected query's LIMIT falls among tied rows, so a right query may give others"
            mend = "break the tie in the question and the query, or list the other queries in `aliases`"
            yield Fault("expected", message, mend, "ambiguous-reference", warning=True)
