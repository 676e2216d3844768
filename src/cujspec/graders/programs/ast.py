"""The `ast` grader: Python that parses, and keeps to rules. The code is never run."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

from cujspec import limits
from cujspec.data import Data
from cujspec.graders.base import TextGrader
from cujspec.graders.case import Case
from cujspec.graders.failures import no_answer, nothing_at_source
from cujspec.graders.output.extract import Extract
from cujspec.graders.output.source import source_text
from cujspec.graders.probe import Check
from cujspec.graders.programs.foreign import answer_text
from cujspec.graders.programs.rules import Rule, Survey
from cujspec.graders.programs.scripts import parse_python
from cujspec.options import Fault, option
from cujspec.patterns import LimitExceeded
from cujspec.verdict import Verdict


@dataclass(frozen=True, kw_only=True)
class AstGrader(TextGrader):
    """Python code that parses, has what is required, and has nothing that is forbidden."""

    type: ClassVar[str] = "ast"
    checks_form: ClassVar[bool] = True

    extract: Extract = option("How the answer is found in that text.", "code")
    prefix: str = option("Text put before the answer, such as the start of a function.", "")
    require: tuple[Rule, ...] = option("What the code must have.", (), lone=True, looser="fewer")
    forbid: tuple[Rule, ...] = option("What the code must not have.", (), lone=True, looser="fewer")

    def faults(self) -> Iterator[Fault]:
        yield from super().faults()
        for rule in self.require:
            if rule in self.forbid:
                yield Fault("forbid", f"`{rule}` is both required and forbidden", "remove one")

    def bind(self, case: Case) -> Check:
        def check(output: Data) -> Verdict:
            reply = source_text(self.source, output, case)
            if reply is None:
                return nothing_at_source(output)
            code = answer_text(self, reply, case)
            if code is None or not code.strip():
                return no_answer(reply, "the reply holds no code")
            if len(code) > limits.PARSED_CODE_CHARACTERS:
                raise LimitExceeded(f"the code is over {limits.PARSED_CODE_CHARACTERS:,} characters long")
            try:
                tree = parse_python(self.prefix + code)
            except SyntaxError as error:
                return no_answer(reply, f"it is not Python: {error.msg} (line {error.lineno})")
            if all(map(_is_inert, tree.body)):
                return no_answer(reply, "the reply holds no code")
            return self._verdict(Survey(tree), code)

        return check

    def _verdict(self, survey: Survey, code: str) -> Verdict:
        parts, faults = {}, []
        for rule in self.require:
            parts[f"require {rule}"] = survey.line_of(rule, surely=True) is not None
            if not parts[f"require {rule}"]:
                faults.append(f"it has no `{rule}`")
        for rule in self.forbid:
            line = survey.line_of(rule, surely=False)
            parts[f"forbid {rule}"] = line is None
            if line is not None:
                faults.append(f"it has the forbidden `{rule}` on line {line}")
        score = sum(parts.values()) / len(parts) if parts else None
        if faults:
            return Verdict("incorrect", None, code, "; ".join(faults), score, parts)
        return Verdict("correct", None, code, "", score, parts or None)


def _is_inert(statement: ast.stmt) -> bool:
    """Prose such as "Sorry", "42" or "Answer: no" happens to parse."""
    if isinstance(statement, ast.AnnAssign):
        return statement.value is None
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Name | ast.Constant)
