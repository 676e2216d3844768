"""The `count` grader."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

from cujspec.data import Data
from cujspec.graders.base import Grader, TextGrader
from cujspec.graders.case import Case
from cujspec.graders.count.composing import Rule, composed
from cujspec.graders.count.units import COUNTERS, Unit
from cujspec.graders.failures import no_answer, nothing_at_source, wrong_answer_reason
from cujspec.graders.output.extract import narrow, reads_reasoning
from cujspec.graders.output.normalize import normalized
from cujspec.graders.output.source import source_text, wrapper_fault
from cujspec.graders.probe import Check, Probe, ProbeKind
from cujspec.graders.prose.refusal import is_refusal
from cujspec.graders.prose.reply import Reply
from cujspec.graders.prose.statements import gives_up
from cujspec.options import Fault, Pattern, option
from cujspec.options.changes import UNBOUNDED
from cujspec.verdict import INVALID_FORMAT, REFUSAL, Verdict
from cujspec.wording import count

_MOST = 1_000_000
_SHORT_REPLY = 200


@dataclass(frozen=True, kw_only=True)
class CountGrader(TextGrader):
    """The number of words, sentences, lines, paragraphs, characters or matches of a pattern is within bounds."""

    type: ClassVar[str] = "count"
    checks_form: ClassVar[bool] = True
    only_counts: ClassVar[bool] = True

    of: Unit | None = option("What is counted.", None)
    pattern: Pattern | None = option("In place of `of`: a pattern whose matches are counted.", None)
    min: int = option("The fewest allowed.", 0, minimum=0, maximum=_MOST, looser="lower")
    max: int | None = option(
        "The most allowed.", None, minimum=0, maximum=_MOST, looser="higher", unset=UNBOUNDED
    )

    @property
    def rule(self) -> Rule:
        return Rule(self.of, self.pattern, self.min, self.max)

    def faults(self) -> Iterator[Fault]:
        yield from super().faults()
        if (self.of is None) == (self.pattern is None):
            yield Fault(None, "`count` needs one of `of` and `pattern`", 'write of: words, or pattern: ","')
        if self.max is None and not self.min:
            yield Fault(None, "`count` sets no bound", "add `min`, `max` or both")
        if self.max is not None and self.max < self.min:
            yield Fault("max", f"no count is at least {self.min} and at most {self.max}", "swap them")
        if self.expected is not None:
            yield Fault("expected", "a `count` grader has no expected answer", "set `min` and `max` to it")

    def bind(self, case: Case) -> Check:
        rule = self.rule

        def check(output: Data) -> Verdict:
            if self.extract != "whole" and (fault := wrapper_fault(self.source, output, case)):
                return Verdict("incorrect", INVALID_FORMAT, None, fault)
            reply = source_text(self.source, output, case)
            if reply is None:
                return nothing_at_source(output)
            text = (narrow(self.extract, reply) or "").strip()
            # Saying nothing keeps any upper bound.
            if not text:
                return no_answer(reply, "the reply has nothing to count")
            if not case.should_decline and _only_declines(text):
                return Verdict("incorrect", REFUSAL, text, "the reply declines to answer")
            number = rule.count(normalized(text, self.normalize))
            if rule.allows(number):
                return Verdict("correct", None, self._amount(number))
            bound = f"at least {self.min:,}" if number < self.min else f"at most {self.max:,}"
            why = f"the reply has {self._amount(number)}, and must have {bound}"
            return Verdict("incorrect", wrong_answer_reason(reply), self._amount(number), why)

        return check

    def _amount(self, number: int) -> str:
        if self.of is None:
            return f"{count(number, 'match', 'matches')} of {self.pattern}"
        return count(number, self.of.removesuffix("s"))

    def probes(self, case: Case) -> Iterator[Probe]:
        """Texts at each bound, and just past it."""
        fewest = max(self.min, int(self.of is not None))
        sizes: list[tuple[ProbeKind, int]] = [("gold", fewest), ("near_miss", self.min - 1)]
        if self.max is not None:
            sizes += [("gold", self.max), ("near_miss", self.max + 1)]
        for kind, size in dict.fromkeys(sizes):
            text = self._composed([self.rule.exactly(size)])
            if text is None or (output := self.reply_saying(self.framed(text), case)) is None:
                continue
            yield Probe(kind, output, kind == "gold", f"a reply with {self._amount(size)}")
            if size == fewest and self.extract != "whole" and not reads_reasoning(self.extract):
                thought = self.reply_saying(f"<think>\n{self.framed(text)}\n</think>", case)
                yield Probe("reasoning_only", thought, False, "a reply that is only a reasoning block")

    def gold_beside(self, parts: Sequence[Grader], answer: str, case: Case) -> Data:
        alike = [part for part in parts if isinstance(part, CountGrader) and part._reads() == self._reads()]
        text = self._composed([part.rule for part in alike], answer) if alike[0] is self else None
        return text and self.reply_saying(self.framed(text), case)

    def _reads(self) -> tuple[object, ...]:
        return self.source, self.extract

    def _composed(self, rules: Sequence[Rule], ending: str = "") -> str | None:
        """Only a text that `extract` and `normalize` leave with the counts that were meant."""
        text = composed(rules, ending)
        if text is None:
            return None
        seen = normalized((narrow(self.extract, self.framed(text)) or "").strip(), self.normalize)
        return text if all(rule.allows(rule.count(seen)) for rule in rules) else None


def _only_declines(text: str) -> bool:
    if len(text) > _SHORT_REPLY or COUNTERS["sentences"](text) > 2:
        return False
    return is_refusal(text) or (text.startswith("I ") and gives_up(Reply(text), 0))
