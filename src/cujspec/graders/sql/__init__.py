"""The `sql` grader: the end state of a SQLite database, or a model's query."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import ClassVar

from cujspec.data import Data, is_blank
from cujspec.graders.base import TextGrader, Unusable
from cujspec.graders.case import Case
from cujspec.graders.failures import no_answer, nothing_at_source
from cujspec.graders.output.extract import answering_text, narrow, reads_reasoning
from cujspec.graders.output.normalize import normalized
from cujspec.graders.output.source import source_text, wrapper_fault
from cujspec.graders.probe import Check, Probe, ProbeKind
from cujspec.graders.sql.engine import Request
from cujspec.graders.sql.finding import queries_in
from cujspec.graders.sql.queries import References
from cujspec.graders.sql.state import EndState
from cujspec.graders.sql.syntax import bare, has_order, is_query
from cujspec.options import Fault, option
from cujspec.verdict import INVALID_FORMAT, Verdict, machinery_error
from cujspec.wording import quote
from cujspec.workspaces.changes import SQLITE_SIDE_FILES, statements_of
from cujspec.workspaces.options import inner_name


@dataclass(frozen=True, kw_only=True)
class SqlGrader(TextGrader):
    """With `query`, the workspace's SQLite database ends with the expected rows. Without it, the reply is
    a query that gives the same rows as the expected one."""

    type: ClassVar[str] = "sql"

    database: str = option(
        "With `query`, a SQLite file inside the workspace. "
        "Without it, a SQLite file or a .sql script that builds one, relative to this file."
    )
    query: str | None = option("A query to run on the database as the agent left it.", None)
    others_unchanged: bool = option(
        "Every table that `query` does not read must be as it was.", False, looser=(True, False)
    )
    ordered: bool = option(
        "The order of rows counts if `query`, or the expected query, has an ORDER BY.",
        True,
        looser=(True, False),
    )
    distinct: bool = option("Repeated rows count once.", False, looser=(False, True))
    timeout: Decimal = option(
        "Seconds of processor time for one query.", Decimal(10), minimum=0, exclusive=True, looser="higher"
    )

    def faults(self) -> Iterator[Fault]:
        yield from super().faults()
        if self.query is None:
            if self.others_unchanged:
                yield Fault("others_unchanged", "`others_unchanged` needs `query`", "add one, or remove it")
            return
        if not is_query(self.query):
            yield Fault("query", "`query` is not a SELECT", "write it as in: select amount from refunds")
        if inner_name(self.database) is None:
            message = f"{quote(self.database)} is not a file inside the workspace"
            yield Fault("database", message, "write its path from the top of the workspace, as in shop.db")
        for key, default in (("source", "final"), ("extract", "auto"), ("frame", None), ("normalize", ())):
            if getattr(self, key) != default:
                yield Fault(key, f"with `query`, no reply is read, so `{key}` does nothing", "remove it")

    def workspace_file(self) -> str | None:
        if self.query is None:
            return super().workspace_file()
        return inner_name(self.database)

    def runs_setup(self) -> bool:
        return self.query is not None

    def own_files(self, folder: Path) -> Iterator[Path]:
        if self.query is not None:
            return
        path = folder / self.database
        if not path.is_file():
            mend = (
                "check the path, which is relative to this file; to grade a workspace's database, add `query`"
            )
            raise Unusable(f"there is no database {self.database}", mend, "missing-file")
        yield path
        yield from filter(Path.is_file, (Path(f"{path}{suffix}") for suffix in SQLITE_SIDE_FILES))

    def reply_saying(self, text: str, case: Case) -> Data:
        return super().reply_saying(text, case) if self.query is None else None

    def bind(self, case: Case) -> Check:
        case = self.own_case(case)
        grade = self._query_check(case) if self.query is None else self._end_state(case).verdict

        def check(output: Data) -> Verdict:
            try:
                return grade(output)
            except Unusable as fault:
                return machinery_error("sql grader cannot run", "" if case.sealed else fault.message)

        return check

    def probes(self, case: Case) -> Iterator[Probe]:
        case = self.own_case(case)
        if self.query is not None:
            known_good = [*case.fixtures.good, *(reply for each in self.fixtures for reply in each.good)]
            yield from self._end_state(case).probes(known_good)
            return
        for kind, reply, should_pass, what in self._probe_replies(self._references(case)):
            if (output := self.reply_saying(reply, case)) is not None:
                yield Probe(kind, output, should_pass, what)

    def advice(self, case: Case) -> Iterator[Fault]:
        case = self.own_case(case)
        if self.query is None:
            yield from self._references(case).doubts()
            return
        state = self._end_state(case)
        # A bad fixture with a slip in it would fail as it must, and prove nothing.
        for output in (reply for each in (case.fixtures, *self.fixtures) for reply in each.bad):
            if statements_of(output) and (why := state.refusal_of(output)):
                message = f"the bad fixture {quote(output['sql'])} does not run: {why}"
                yield Fault("fixtures", message, "correct its SQL")

    def _request(self, sql: str) -> Request:
        return Request(sql, float(self.timeout), self.distinct, self.ordered)

    def _end_state(self, case: Case) -> EndState:
        if case.workspace is None:
            mend = "give the task a `workspace` that holds the database"
            raise Unusable("`query` reads a workspace's database, and the task has none", mend, "missing-key")
        if is_blank(case.expected):
            mend = "give the rows that `query` must find, as in expected: [[1001, 27.24]], or [] for none"
            raise Unusable("the expected answer is blank", mend, "blank-expected")
        return EndState(
            case, str(self.workspace_file()), self._request(str(self.query)), self.others_unchanged
        )

    def _references(self, case: Case) -> References:
        answers = (case.expected, *case.aliases)
        for answer in answers:
            if is_blank(answer):
                raise Unusable("the expected answer is blank", "give the right query", "blank-expected")
            if not (isinstance(answer, str) and is_query(answer)):
                mend = "give the right SELECT; to compare a workspace's database with rows, add `query`"
                raise Unusable(f"the expected answer {quote(answer)} is not a query", mend)
        key = ((case.root / self.folder / self.database).absolute(), tuple(map(self._request, answers)))
        # The proof asks for one task's references several times running, and they may be slow.
        if (known := self._latest.get(key)) is None:
            self._latest.clear()
            known = self._latest[key] = References(*key)
        return known

    @cached_property
    def _latest(self) -> dict[object, References]:
        return {}

    def _query_check(self, case: Case) -> Check:
        references = self._references(case)

        def check(output: Data) -> Verdict:
            if fault := wrapper_fault(self.source, output, case):
                return Verdict("incorrect", INVALID_FORMAT, None, fault)
            reply = source_text(self.source, output, case)
            if reply is None:
                return nothing_at_source(output)
            narrowed = answering_text(reply, case.prompt) if self.reads_prose else narrow(self.extract, reply)
            span = normalized(narrowed or "", self.normalize).strip()
            offered = [span] if self.extract == "whole" and span else queries_in(span)
            if not offered:
                return no_answer(reply, "the reply commits to no query")
            verdicts = [references.verdict(sql) for sql in offered]
            return next((each for each in verdicts if each.status != "correct"), verdicts[-1])

        return check

    def _probe_replies(self, references: References) -> Iterator[tuple[ProbeKind, str, bool, str]]:
        for at, request in enumerate(references.requests):
            yield "gold", self.framed(request.sql), True, "an alias" if at else "the expected query"
        right, wrongs = bare(references.requests[0].sql), list(references.wrong_queries())
        in_prose = self.reads_prose and self.frame is None
        if self.pinned is None:
            yield "variant", self.framed(f"{right};"), True, "the right query with a semicolon"
            if not has_order(right):
                names = ", ".join(f"c{at}" for at in range(len(references.results[0].columns)))
                renamed = f"WITH renamed_columns({names}) AS ({right}) SELECT * FROM renamed_columns"
                yield "variant", self.framed(renamed), True, "the right query with its columns renamed"
            if in_prose:
                fenced = f"Here it is:\n```sql\n{right}\n```\nThis gives the rows."
                yield "variant", fenced, True, "the right query in a fence"
        for sql, what in wrongs:
            yield "near_miss", self.framed(sql), False, f"a wrong query ({what})"
        if in_prose:
            yield "negation", f"The answer is not:\n```sql\n{right}\n```", False, "the right query, denied"
        if in_prose and wrongs:
            for first, second in ((right, wrongs[0][0]), (wrongs[0][0], right)):
                both = f"```sql\n{first}\n```\nor\n```sql\n{second}\n```"
                yield "hedge", both, False, "a right and a wrong query together"
        if self.extract != "whole" and not reads_reasoning(self.extract):
            thought = f"<think>\n{self.framed(right)}\n</think>"
            yield "reasoning_only", thought, False, "a query that stands only in a reasoning block"
