"""What graders share whose rule lies in someone else's code: probes borrowed from an answer format."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import ROUND_UP, Context
from typing import Any, Literal

from cujspec.data import Data, as_plain, as_text, is_blank
from cujspec.graders.base import Grader, TextGrader, Unusable
from cujspec.graders.case import Case
from cujspec.graders.format import Format
from cujspec.graders.output.extract import narrow
from cujspec.graders.output.normalize import normalized
from cujspec.graders.output.source import InFile
from cujspec.graders.probe import Mutant, Probe
from cujspec.graders.programs.blame import expected_outputs
from cujspec.graders.programs.mutants import is_one_liner, is_query, mutated_outputs
from cujspec.graders.registry import grader_class
from cujspec.options import Fault, option
from cujspec.options.changes import loosest_is, of_proof
from cujspec.workspaces.changes import is_change

_NUMBER = re.compile(
    r"""[-+−]? [$€£]?
    (?: (?: 0 | [1-9][0-9]* | [1-9][0-9]{0,2} (?:,[0-9]{3})+ ) (?:\.[0-9]+)?   # 0, 1250, 1,250.5; not 007
      | \.[0-9]+                                                               # .5
    ) %?""",
    re.VERBOSE,
)
_LOOKS = (
    ("number", _NUMBER),
    ("boolean", re.compile(r"yes|no|true|false", re.IGNORECASE)),
    ("date", re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")),
    ("json", re.compile(r"\{.*\}|\[.*\]", re.DOTALL)),
    ("math", re.compile(r".*\\(?:[dt]?frac|sqrt|pi|infty|cdot)(?![a-z]).*")),
    # Code and long passages have no spellings or near misses whose verdict is certain.
    ("text", re.compile(r"[^\n;={}]{1,200}")),
)


def inferred_format(case: Case) -> Format[Any] | None:
    """The format that the expected answer looks like, if any can read it."""
    if is_blank(case.expected) or is_change(case.expected):
        return None
    if isinstance(case.expected, Mapping | list | tuple):
        names = ["json"]
    else:
        text = as_text(case.expected).strip()
        names = [name for name, look in _LOOKS if look.fullmatch(text)]
    if case.choices:
        names.insert(0, "choice")
    for name in names:
        candidate = grader_class(name)()
        with suppress(Unusable):
            if isinstance(candidate, Format) and candidate.right_answers(case):
                return candidate
    return None


def is_code(inferred: Grader, case: Case) -> bool:
    """Whether an answer that was taken for text is a query, a command, a pattern or an expression."""
    text = as_text(case.expected).strip()
    return inferred.type == "text" and (is_query(text) or is_one_liner(text))


def _either_way(stated: Format[Any]) -> Format[Any] | None:
    """A format with a relative tolerance, widened for code that measures from the larger number, as isclose does."""
    tolerance = getattr(stated, "tolerance", None)
    if not (tolerance and tolerance.rel and 2 * tolerance.rel < 1):
        return None
    rel = Context(prec=3, rounding=ROUND_UP).divide(tolerance.rel, 1 - tolerance.rel)
    options: dict[str, Data] = {"tolerance": replace(tolerance, rel=rel)}
    return replace(stated, **options)


def task_data(case: Case) -> dict[str, Data]:
    """The task's keys as plain data, for code that is not ours."""
    keys = ("id", "prompt", "lane", "split", "expected", "aliases", "choices", "vars", "should_decline")
    return {key: as_plain(getattr(case, key)) for key in keys}


@dataclass(frozen=True, kw_only=True)
class ForeignGrader(TextGrader):
    """A grader whose rule cujspec cannot see."""

    answer_format: Literal["none"] | Grader | None = option(
        "The format whose probes apply, by name or with its options. By default, what the expected "
        "answer looks like. `none` if `expected` is data for the grader, and not a right reply.",
        None,
        looser=of_proof(loosest_is("none")),
    )

    def faults(self) -> Iterator[Fault]:
        yield from super().faults()
        if isinstance(self.answer_format, Grader) and not isinstance(self.answer_format, Format):
            yield Fault(
                "answer_format",
                f"`{self.answer_format.type}` is not an answer format",
                "use number, text, exact, choice, boolean, list, json, date, math or none",
            )

    def infers_format(self, case: Case) -> bool:
        """Whether the foreign code can be taken to compare replies with the expected answer."""
        return True

    def borrowed_format(self, case: Case) -> Format[Any] | None:
        """The answer format, set to read replies where this grader does."""
        chosen: object = self.answer_format
        if chosen is None and self.infers_format(case):
            chosen = inferred_format(case)
        if not isinstance(chosen, Format):
            return None
        return replace(
            chosen,
            source=self.source,
            extract=self.extract,
            frame=self.frame or chosen.frame,
            pinned=self.pinned or chosen.pinned,
        )

    def gold_outputs(self, case: Case) -> Iterator[Data]:
        """Outputs that give the expected answer, then each alias."""
        if self.answer_format == "none" or is_blank(case.expected):
            return iter(())
        if borrowed := self.borrowed_format(case):
            return (probe.output for probe in borrowed.probes(case) if probe.kind == "gold")
        return expected_outputs(self, case)

    def probes(self, case: Case) -> Iterator[Probe]:
        case = self.own_case(case)
        if is_blank(case.expected):
            return
        if known := self.known_format(case):
            wider = _either_way(known)
            yield from (each for each in known.probes(case) if not (wider and each.kind == "near_miss"))
            if wider:
                yield from (each for each in wider.probes(case) if each.kind == "near_miss")
            return
        for output in self.gold_outputs(case):
            yield Probe("gold", output, True, "the expected answer")
        borrowed = self.borrowed_format(case)
        # Whatever a command or an expression means, `not` before it means something else.
        if borrowed and not is_query(as_text(case.expected)):
            yield from (probe for probe in borrowed.probes(case) if probe.kind == "negation")

    def known_format(self, case: Case) -> Format[Any] | None:
        """Code is found in a reply as text is, but its spellings and near misses are not those of text."""
        borrowed = self.borrowed_format(case)
        if borrowed and self.answer_format is None and is_code(borrowed, case):
            return None
        return borrowed

    def mutants(self, case: Case) -> Iterator[Mutant]:
        case = self.own_case(case)
        if (
            self.answer_format == "none"
            or is_blank(case.expected)
            or is_change(case.expected)
            or case.choices
        ):
            return iter(())
        return mutated_outputs(self, as_text(case.expected), case)


def answer_text(
    grader: TextGrader, reply: str, case: Case, borrowed: Format[Any] | None = None
) -> str | None:
    """The text that the code is handed. With a format, `auto` finds the answer as that format would."""
    reply, source = reply.replace("\r\n", "\n"), grader.source
    if grader.reads_prose and borrowed:
        found = borrowed.answer_in(reply, case)
        span = found.text if found and (found.basis != "inferred" or grader.extract == "auto") else None
    elif grader.extract == "code" and isinstance(source, InFile) and not source.file.endswith(".md"):
        span = reply  # A file is code from end to end, whatever fences its strings hold.
    else:
        span = narrow(grader.extract, reply)
    if span is None or not grader.normalize:
        return span
    return normalized(span, grader.normalize)
