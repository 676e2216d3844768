"""The `math` format: the same value, expression, equation, set, tuple or interval."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from importlib.util import find_spec
from typing import ClassVar, Literal

from cujspec.data import Data, as_text
from cujspec.graders.base import Unusable
from cujspec.graders.case import Case
from cujspec.graders.format import EXPECTED_MEND, Format
from cujspec.graders.formats.math import probing
from cujspec.graders.formats.math.equality import same_answer
from cujspec.graders.formats.math.exact import Arithmetic, Rules, Undecided
from cujspec.graders.formats.math.finding import find_answer
from cujspec.graders.formats.math.lexer import with_backslashes
from cujspec.graders.formats.math.reading import read_answer
from cujspec.graders.formats.math.regions import looks_like_region
from cujspec.graders.formats.math.tree import Answer, Unreadable, walk
from cujspec.graders.numerals.quantities import currencies_differ
from cujspec.graders.numerals.tolerance import PRECISION_MEND, Tolerance
from cujspec.graders.output.extract import narrow
from cujspec.graders.output.normalize import Step, rounding, without_rounding
from cujspec.graders.probe import Check
from cujspec.graders.prose.candidates import Found
from cujspec.graders.prose.reply import Reply
from cujspec.options import Fault, option
from cujspec.patterns import LimitExceeded, lazy
from cujspec.verdict import Verdict
from cujspec.wording import how_to_install, quote

_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
_WORD = lazy(r"(?<![\\{\w])[^\W\d_]{3}")  # And no LaTeX command.


@dataclass(frozen=True, kw_only=True)
class MathFormat(Format[Answer]):
    """The same value, expression, equation, set, tuple or interval, in LaTeX or plain text."""

    type: ClassVar[str] = "math"
    libraries: ClassVar[tuple[str, ...]] = ("mpmath",)
    noun: ClassVar[str] = "mathematical answer"

    tolerance: Tolerance | None = option(
        "How far each number in a right answer may be from the expected one. Left out, not at all.", None
    )
    percent: Literal["either", "ignore", "ratio"] = option(
        "What 25% equals where the other side has no percent sign: 25 with `ignore`, 0.25 with `ratio`,"
        " and both with `either`.",
        "either",
    )
    timeout: Decimal = option(
        "The seconds that one comparison may take.",
        Decimal(10),
        minimum=0,
        maximum=3600,
        exclusive=True,
        looser="higher",
    )

    @cached_property
    def _rules(self) -> Rules:
        bounds = self.tolerance or Tolerance()
        absolute, relative = Fraction(bounds.abs or 0), Fraction(bounds.rel or 0)
        return Rules(absolute, relative, rounding(self.normalize), self.percent)

    @cached_property
    def _has_extra(self) -> bool:
        try:
            return find_spec("mpmath") is not None
        except ImportError:
            return False

    def text_steps(self) -> tuple[Step, ...]:
        return without_rounding(self.normalize)

    def bind(self, case: Case) -> Check:
        if not self._has_extra:
            raise Unusable(
                "the `math` grader needs the extra `math`, which is not installed",
                how_to_install("math"),
                "missing-extra",
            )
        return super().bind(case)

    def read_expected(self, expected: Data, case: Case) -> Answer:
        text = _as_written(expected)
        try:
            return read_answer(text)
        except (Unreadable, LimitExceeded) as fault:
            mend = EXPECTED_MEND
            if _CONTROL.search(text):
                mend = "a backslash was read as an escape: in YAML use single quotes, and in JSON double it"
            raise Unusable(
                f"the expected answer {quote(expected)} is not readable maths: {fault}", mend
            ) from None

    def read(self, text: str, case: Case) -> Found[Answer] | None:
        try:
            return Found(text.strip(), read_answer(text))
        except Unreadable:
            return None

    def is_answer(self, prompt: str, case: Case) -> bool:
        return not _WORD.search(prompt)  # `read` takes any words for an answer in text.

    def find(self, reply: str, case: Case) -> Found[Answer] | None:
        return find_answer(Reply(reply, case.prompt))

    def answer_in(self, reply: str, case: Case) -> Found[Answer] | None:
        if self.extract == "boxed" and not self.text_steps():  # All that a box holds is the answer.
            span = narrow(self.extract, reply)
            found = None if span is None else self.read(span, case)
            return found and found._replace(basis="stated")
        return super().answer_in(reply, case)

    def compare(self, found: Found[Answer], want: Answer, typed: str) -> Verdict:
        verdict = super().compare(found, want, typed)
        if verdict.status == "correct" and currencies_differ(
            found.text, typed
        ):  # The parser skips their signs.
            explanation = f"expected {quote(typed)}"
            return Verdict("incorrect", None, found.text, explanation, basis=found.basis)
        return verdict

    def same(self, got: Answer, want: Answer) -> bool:
        try:
            return same_answer(got, want, Arithmetic(self._rules))
        except Undecided:
            return self._same_in_worker(got, want)

    def _same_in_worker(self, got: Answer, want: Answer) -> bool:
        from cujspec.processes.worker import WorkerDied, WorkerRaised, WorkerTimeout, call_in_worker

        target, seconds = f"{__package__}.numeric:decide", float(self.timeout)
        try:
            verdict: bool | None = call_in_worker(
                target, (got, want, self._rules), timeout=seconds, pool="math"
            )
        except WorkerTimeout:
            raise LimitExceeded(f"the answer could not be worked out in {seconds:g} s") from None
        except (WorkerDied, WorkerRaised) as failure:
            raise LimitExceeded(f"the answer could not be worked out: {failure}") from None
        if verdict is None:
            raise LimitExceeded("the answer holds a number too large to work out")
        return verdict

    def is_hedge(self, got: Answer, want: Answer) -> bool:
        """Alternatives where one value is wanted, and prose where maths is, are no answer."""
        if got.tree.op == "text":
            is_letter = len("".join(got.tree.tag)) == 1 or got.why_text is None
            return not is_letter and (want.tree.op != "text" or len(got.tree.tag) > len(want.tree.tag) + 3)
        several = want.tree.op in ("list", "set", "given") or looks_like_region(want.tree)
        return got.tree.op == "list" and got.tree.tag == "or" and not several

    def advice(self, case: Case) -> Iterator[Fault]:
        if self.tolerance is not None:
            yield from self.tolerance.advice(as_text(self.own_case(case).expected), case.prompt)
        for want, typed in self.right_answers(self.own_case(case)):
            if want.why_text is not None and not all(part.isalpha() for part in want.wording):
                yield Fault(
                    None,
                    f"the expected answer {quote(typed)} is compared as text, since {want.why_text}",
                    "write the value alone, or list its other spellings in `aliases`",
                    "compared-as-text",
                    warning=True,
                )
            parts = {part.op for part in walk(want.tree)}
            stated = self.tolerance is not None or not self._rules.exact or self.pinned is not None
            if "decimal" in parts and "approx" not in parts and not stated:
                yield Fault(
                    None,
                    f"the expected answer {quote(typed)} has decimals, and nothing says how close a reply must be",
                    PRECISION_MEND,
                    "precision-unstated",
                    warning=True,
                )

    def spell(self, want: Answer, typed: str, case: Case) -> str:
        # Only a list is spelt otherwise than it is typed, and the search is slow among many aliases.
        answers = (case.expected, *case.aliases) if typed.startswith("[") else ()
        expected = next((each for each in answers if as_text(each) == typed), typed)
        text = " ".join(filter(None, (line.strip(" \r") for line in _as_written(expected).split("\n"))))
        # Bare, "5!" would be an exclamation.
        return f"${text}$" if text.endswith("!") and self.extract != "boxed" else text

    def variants(self, want: Answer, typed: str, case: Case) -> Iterator[tuple[str, str]]:
        if self.text_steps():  # A step such as `replace` may change what a spelling means.
            return
        if self.reads_prose and self.frame is None:
            yield rf"So we get $\boxed{{{self.spell(want, typed, case)}}}$.", "in a box"
        yield from probing.variants(want.tree)

    def near_misses(self, want: Answer, typed: str, case: Case) -> Iterator[tuple[str, str]]:
        return probing.near_misses(want.tree, self._rules)

    def sentences(self, right: str, wrong: str | None) -> Iterator[tuple[str, str]]:
        # Where a worded answer ends is certain only if it is a single sentence.
        if not re.search(r"\.\s|\b(?:because|since|which|answer)\b", right):
            yield from super().sentences(right, wrong)

    def hedges(self, right: str, wrong: str | None, case: Case) -> Iterator[str]:
        if wrong is not None:
            first, second = right.rstrip(". "), wrong
            yield from (f"{first} or {second}", f"{second} or {first}")
            if self.reads_prose:
                yield rf"\boxed{{{first}}} or \boxed{{{second}}}"


def _as_written(expected: Data, *, nested: bool = False) -> str:
    """A list in the spec is its items in any order, and a list inside it is a tuple."""
    if not isinstance(expected, list | tuple):
        return with_backslashes(as_text(expected))
    items = ", ".join(_as_written(item, nested=True) for item in expected)
    return f"({items})" if nested else items or r"\emptyset"
