"""The `regex` grader."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import ClassVar

from cujspec import patterns
from cujspec.data import Data
from cujspec.graders.base import TextGrader
from cujspec.graders.case import Case
from cujspec.graders.failures import no_answer, nothing_at_source, wrong_answer_reason
from cujspec.graders.output.extract import Extract, narrow
from cujspec.graders.output.normalize import normalized
from cujspec.graders.output.source import source_text
from cujspec.graders.probe import Check
from cujspec.options import Fault, Pattern, option
from cujspec.verdict import Verdict


@dataclass(frozen=True, kw_only=True)
class RegexGrader(TextGrader):
    """The text has a match for a pattern."""

    type: ClassVar[str] = "regex"
    checks_form: ClassVar[bool] = True

    pattern: Pattern = option("What to search for. Anchor it with \\A and \\Z to match all of the text.")
    extract: Extract = option("Which part of the text is searched. `auto` skips reasoning blocks.", "whole")

    @classmethod
    def searches(cls, options: Mapping[str, Data]) -> bool:
        return True

    def faults(self) -> Iterator[Fault]:
        yield from super().faults()
        if self.expected is not None:
            yield Fault(
                "expected", "a `regex` grader has no expected answer", "say what is right in `pattern`"
            )

    def bind(self, case: Case) -> Check:
        def check(output: Data) -> Verdict:
            reply = source_text(self.source, output, case)
            if reply is None:
                return nothing_at_source(output)
            text = narrow(self.extract, reply)
            if text is None:
                return no_answer(reply, "the reply has nothing where `extract` looks")
            found = patterns.search(
                self.pattern, normalized(text, self.normalize) if self.normalize else text
            )
            if found:
                return Verdict("correct", None, found[0] or text)
            return Verdict("incorrect", wrong_answer_reason(reply), text, f"nothing matches {self.pattern}")

        return check
