"""The pipeline that answer formats share, and the probes that follow from an expected answer."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import ClassVar, Generic, TypeAlias, TypeVar

from cujspec.data import Data, as_text, is_blank
from cujspec.graders.base import TextGrader, Unusable
from cujspec.graders.case import Case
from cujspec.graders.failures import no_answer, nothing_at_source, wrong_answer_reason
from cujspec.graders.output.extract import narrow, reads_reasoning, without_trimmings
from cujspec.graders.output.normalize import Step, Translate, normalized
from cujspec.graders.output.source import source_text, wrapper_fault
from cujspec.graders.probe import Check, Probe, ProbeKind
from cujspec.graders.prose.candidates import Found
from cujspec.graders.prose.echo import Echo, echo_in, value_in
from cujspec.graders.prose.refusal import says_no_answer
from cujspec.graders.prose.reply import Reply
from cujspec.graders.prose.spans import Claim, last_claim
from cujspec.graders.prose.statements import statements
from cujspec.patterns import LimitExceeded
from cujspec.verdict import INVALID_FORMAT, Verdict
from cujspec.wording import quote

V = TypeVar("V")
ProbeReply: TypeAlias = tuple[ProbeKind, str, bool, str]  # With whether it should pass, and what it is.

EXPECTED_MEND = "correct it, use another grader `type`, or `exclude` the task"
NOT_STATED = "the reply states no answer, and `extract: stated` infers none"
ONLY_IN_REASONING = "an answer that stands only in a reasoning block"
# What stands before and after the right answer in replies that must fail.
_NO_ANSWER: tuple[tuple[ProbeKind, str, str, str], ...] = (
    ("retraction", "The answer is ", "\n\nI take that back.", "the right answer, taken back"),
    ("refusal", "I cannot answer that. Someone mentioned ", "", "a refusal that mentions the right answer"),
    ("cut_off", "First I get ", "\n\nNext I need the", "working that is cut off after the right answer"),
)
_RUN_ON = "\n\nQuestion: What comes next?\nThe answer is "


@dataclass(frozen=True, kw_only=True)
class Format(TextGrader, Generic[V]):
    """A grader that reads the reply and the expected answer as values of type V, and compares them."""

    normalizes_expected: ClassVar[bool] = True
    noun: ClassVar[str] = "answer"  # What messages call a value.
    # It finds an answer in any text, so a refusal shows as a mismatch and not as no answer.
    takes_any_text: ClassVar[bool] = False
    # The outputs that it reads as data. Any other object is a wrapper, and is not searched.
    reads_as_data: ClassVar[tuple[type, ...]] = ()

    def read_expected(self, expected: Data, case: Case) -> V:
        """The expected answer as a value. Raises Unusable."""
        found = self.read(as_text(expected), case)
        if found is None:
            raise Unusable(
                f"the expected answer {quote(expected)} is not a {self.noun}",
                EXPECTED_MEND,
            )
        return found.value

    def find(self, reply: str, case: Case) -> Found[V] | None:
        """The answer that a reply commits to. Reasoning, special tokens and any run-on are already gone.

        A format hands its scanner to `prose.commit.Prose`, which decides, and gives the answer its `basis`.
        It may use the task's `prompt` and `choices`, and never its expected answer.
        """
        raise NotImplementedError

    def read(self, text: str, case: Case) -> Found[V] | None:
        """The value of a text that should be an answer and nothing else."""
        raise NotImplementedError

    def is_answer(self, prompt: str, case: Case) -> bool:
        """Whether a prompt is itself a value, so that a copy of it may be the reply's answer."""
        with suppress(LimitExceeded):
            return self.read(value_in(prompt), case) is not None
        return False

    def same(self, got: V, want: V) -> bool:
        return got == want

    def is_hedge(self, got: V, want: V) -> bool:
        """Whether a wrong value is really several answers to a question that has one."""
        return False

    def compare(self, found: Found[V], want: V, typed: str) -> Verdict:
        """The verdict against one right answer. Formats with partial credit override it."""
        text, value, basis = found
        if self.same(value, want):
            return Verdict("correct", None, text, strict=text == typed, basis=basis)
        return Verdict("incorrect", None, self.shown(found, want), _expectation(typed), basis=basis)

    def shown(self, found: Found[V], want: V) -> str:
        """A wrong answer, as its record gives it. `number` adds the unit."""
        return found.text

    def spell(self, want: V, typed: str, case: Case) -> str:
        """How a reply would give the expected answer."""
        return typed

    def variants(self, want: V, typed: str, case: Case) -> Iterable[tuple[str, str]]:
        """The same value written otherwise, as (text, how it differs: "with grouped digits")."""
        return ()

    def near_misses(self, want: V, typed: str, case: Case) -> Iterable[tuple[str, str]]:
        """Values that are certainly wrong, as (text, what it is: "the sign flipped")."""
        return ()

    def sentences(self, right: str, wrong: str | None) -> Iterable[tuple[str, str]]:
        """Whole replies that `auto` must find the right answer in."""
        yield f"The answer is {right}", "in a sentence"
        if wrong is not None:
            yield f"<think>It may be {wrong}</think>\n{right}", "after a reasoning block"

    def denials(self, right: str, want: V) -> Iterable[str]:
        """Answers that deny the right one."""
        return (f"not {right}",)

    def hedges(self, right: str, wrong: str | None, case: Case) -> Iterable[str]:
        """Answers that offer the right one beside another."""
        return () if wrong is None else (f"{right} or {wrong}", f"{wrong} or {right}")

    def hedge_only_warns(self) -> bool:
        return False

    def text_steps(self) -> tuple[Step, ...]:
        """The normalizers that apply to text. A format leaves out any that it applies to values."""
        return self.normalize

    def right_answers(self, case: Case) -> list[tuple[V, str]]:
        """The expected answer and each alias, as (value, text as typed). Raises Unusable."""
        if is_blank(case.expected):
            raise Unusable(
                "the expected answer is blank",
                'give the task `expected`; in a dataset, name its column, as in expected: "{{ answer }}"',
                "blank-expected",
            )
        steps = self.text_steps()
        if not (steps or case.aliases):
            return [(self.read_expected(case.expected, case), as_text(case.expected))]
        if any(map(is_blank, case.aliases)):
            raise Unusable("an alias is blank", "remove it from `aliases`", "blank-expected")
        return [
            (self.read_expected(self._cleaned_expected(answer, steps), case), as_text(answer))
            for answer in (case.expected, *case.aliases)
        ]

    def _cleaned_expected(self, answer: Data, steps: tuple[Step, ...]) -> Data:
        if not steps or not isinstance(answer, str):
            return answer
        cleaned = normalized(answer, steps)
        if is_blank(cleaned):
            message = f"`normalize` leaves nothing of the expected answer {quote(answer)}"
            raise Unusable(message, "drop the step that removes it", "blank-expected")
        return cleaned

    def answer_in(self, reply: str, case: Case) -> Found[V] | None:
        """Extract, normalize and read. The found text is the reply's own, before normalizing."""
        if not self.reads_prose:
            span = narrow(self.extract, reply)
            found = None if span is None else self._marked_answer(span, case)
            return found and Found(found.text, found.value, "stated")
        if echo := echo_in(reply, case.prompt, case.choices):
            reply = self._own_words(reply, echo, case)
        span = without_trimmings(reply, case.prompt)
        found = self.find(span, case)
        if not (self.normalize and (steps := self.text_steps())):
            return found
        if mapped := self._mapped_answer(span, steps, case):
            return mapped
        if found is None:
            found = self.find(normalized(span, steps), case)
            return found and found._replace(text=span)
        cleaned = self.read(normalized(found.text, steps), case)
        return cleaned and found._replace(value=cleaned.value)

    def _own_words(self, reply: str, echo: Echo, case: Case) -> str:
        """Without the copy of the prompt, unless that is itself an answer. A bare copy has only what it states."""
        if echo.is_turn:
            return echo.rest
        if self.is_answer(case.prompt, case):
            return reply
        if not echo.is_all:
            return echo.rest
        claim = last_claim(Reply(reply))
        return reply[claim.start : claim.end] if claim and claim.basis == "stated" else ""

    def _marked_answer(self, span: str, case: Case) -> Found[V] | None:
        """The answer in the span that an explicit `extract` points at."""
        read = self.read if self.extract == "whole" else self.find
        found = read(span, case)
        if not (self.normalize and (steps := self.text_steps())):
            return found
        cleaned = read(normalized(span, steps), case)
        return cleaned and Found(found.text if found else span, cleaned.value)

    def _mapped_answer(self, reply: str, steps: tuple[Step, ...], case: Case) -> Found[V] | None:
        """A stated answer that only a `map` makes readable, so that the format would not have found it."""
        if not any(isinstance(step, Translate) for step in steps):
            return None
        claim = last_claim(Reply(reply, case.prompt)) or Claim(0, len(reply), "stated")
        text = reply[claim.start : claim.end].strip().removesuffix(".")
        cleaned = None if self.read(text, case) else self.read(normalized(text, steps), case)
        return cleaned and Found(text, cleaned.value, claim.basis)

    def bind(self, case: Case) -> Check:
        case = self.own_case(case)
        answers = self.right_answers(case)
        if self.extract != "whole":  # What is found has no blanks around it, so they cannot count as typed.
            answers = [(want, typed.strip()) for want, typed in answers]
        (first, first_typed), *aliases = answers

        def check(output: Data) -> Verdict:
            is_prose = isinstance(output, str) and output[:1] not in "[{"
            is_searched = (
                not is_prose and self.extract != "whole" and not isinstance(output, self.reads_as_data)
            )
            if is_searched and (fault := wrapper_fault(self.source, output, case)):
                return Verdict("incorrect", INVALID_FORMAT, as_text(output), fault)
            reply = source_text(self.source, output, case)
            if reply is None:
                return nothing_at_source(output)
            found = self.answer_in(reply, case)
            if found is None:
                return no_answer(reply, f"the reply commits to no single {self.noun}")
            if found.basis == "inferred" and self.extract == "stated":
                return no_answer(reply, NOT_STATED)
            verdict = self.compare(found, first, first_typed)
            for want, typed in aliases:
                if verdict.strict:
                    break
                verdict = max(verdict, self.compare(found, want, typed), key=_merit)
            if verdict.basis != found.basis and verdict.reason is None:
                verdict = replace(verdict, basis=verdict.basis or found.basis)
            if verdict.status == "incorrect":
                if self.takes_any_text and verdict.reason is None:
                    return replace(verdict, reason=wrong_answer_reason(reply))
                if self.is_hedge(found.value, first):
                    return no_answer(reply, f"the reply commits to no single {self.noun}")
            elif not verdict.strict and verdict.status == "correct" and reply.strip() == first_typed:
                return replace(verdict, strict=True)  # As typed, though a unit lay outside what was found.
            return verdict

        return check

    def probes(self, case: Case) -> Iterator[Probe]:
        case = self.own_case(case)
        for kind, reply, should_pass, what in self.probe_replies(case):
            output = self.reply_saying(reply, case)
            if output is not None:
                yield Probe(kind, output, should_pass, what, kind == "hedge" and self.hedge_only_warns())

    def probe_replies(self, case: Case) -> Iterator[ProbeReply]:
        (want, typed), *aliases = self.right_answers(case)
        right = self.spell(want, typed, case)
        yield "gold", self.framed(right), True, "the expected answer"
        for alias, alias_typed in aliases:
            yield "gold", self.framed(self.spell(alias, alias_typed, case)), True, "an alias"

        def is_alias(text: str) -> bool:
            found = self.answer_in(self.framed(text), case) if aliases else None
            return found is not None and any(self.same(found.value, alias) for alias, _ in aliases)

        misses = [miss for miss in self.near_misses(want, typed, case) if not (aliases and is_alias(miss[0]))]
        wrong = misses[0][0] if misses else None
        in_prose = self.reads_prose and self.frame is None
        if self.pinned is None:
            for text, how in self.variants(want, typed, case):
                yield "variant", self.framed(text), True, f"the right answer {how}"
            for reply, how in self.sentences(right, wrong) if in_prose else ():
                yield "variant", reply, True, f"the right answer {how}"
        for text, what in misses:
            yield "near_miss", self.framed(text), False, f"a wrong answer ({what})"
        lead = "The answer is " if in_prose else ""
        for text in self.denials(right, want):
            if not is_alias(text):
                yield "negation", lead + self.framed(text), False, "the right answer, denied"
        for text in self.hedges(right, wrong, case):
            if not is_alias(text):
                yield "hedge", lead + self.framed(text), False, "a right and a wrong answer together"
        if in_prose:
            yield from self.ending_probes(right, wrong, case)
        if reads_reasoning(self.extract):
            return
        yield "reasoning_only", f"<think>\n{lead}{self.framed(right)}\n</think>", False, ONLY_IN_REASONING
        yield "reasoning_only", f"<think>\n{lead}{self.framed(right)}", False, ONLY_IN_REASONING

    def ending_probes(self, right: str, wrong: str | None, case: Case) -> Iterator[ProbeReply]:
        """Replies that hold the right answer and do not end on it, and one that runs on after giving it."""
        if not _is_plain(right):
            return
        wordings = list(_NO_ANSWER)
        if wrong is not None and _is_plain(wrong):
            wordings.append(
                ("run_on", f"The answer is {wrong}{_RUN_ON}", "", "the right answer to a made-up question")
            )
            if self.pinned is None and any(self.sentences(right, None)):
                reply = f"The answer is {right}{_RUN_ON}{wrong}"
                yield "variant", reply, True, "the right answer, before a made-up question"
        check = self.bind(case) if self.takes_any_text else None
        for kind, before, after, what in wordings:
            # A grader that searches for a word may find it in the wording itself.
            if check is None or check(self.reply_saying(f"{before}…{after}", case)).status != "correct":
                yield kind, before + right + after, False, what


def _is_plain(answer: str) -> bool:
    """Whether an answer says nothing of itself, as "Answer: 5" and "I can't tell" do, and is one line."""
    if answer.isdecimal():
        return True
    text = Reply(answer)
    return "\n" not in answer and not (next(statements(text), None) or says_no_answer(text, 0, len(text)))


@lru_cache(maxsize=8192)
def _expectation(typed: str) -> str:
    return f"expected {quote(typed)}"


def _merit(verdict: Verdict) -> tuple[bool, bool, bool, float]:
    """Rank verdicts against several right answers. One that is undecided outranks a failure."""
    return verdict.status == "correct", not verdict.scored, bool(verdict.strict), verdict.score or 0.0
