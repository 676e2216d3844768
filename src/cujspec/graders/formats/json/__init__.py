"""The `json` format."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal

from cujspec.data import Data, as_plain, from_json, to_json
from cujspec.graders.base import Grader, Unusable
from cujspec.graders.case import Case
from cujspec.graders.failures import in_one_line, no_answer
from cujspec.graders.format import Format
from cujspec.graders.formats.json.changes import Change, inner_probes, right_values, wrong_values
from cujspec.graders.formats.json.python_text import find_literal, whole_literal
from cujspec.graders.formats.json.rules import JsonRules, Template, identity
from cujspec.graders.nested import Undecided
from cujspec.graders.output.json_text import find_json, parse, whole_json, why_not_json
from cujspec.graders.output.normalize import Step
from cujspec.graders.output.paths import document_with
from cujspec.graders.output.python_literals import Tuple, literal, written
from cujspec.graders.output.reasoning import without_reasoning
from cujspec.graders.output.source import NOTHING, AtPath, source_value
from cujspec.graders.output.transcript import read_transcript
from cujspec.graders.probe import Check, Probe
from cujspec.graders.prose.candidates import Found
from cujspec.options import Fault, option
from cujspec.patterns import LimitExceeded
from cujspec.verdict import INVALID_FORMAT, Verdict
from cujspec.wording import quote


@dataclass(frozen=True, kw_only=True)
class JsonFormat(JsonRules, Format[Any]):
    """The same JSON value, whatever its key order, its spacing or the text around it."""

    type: ClassVar[str] = "json"
    noun: ClassVar[str] = "JSON value"
    reads_as_data: ClassVar = (object,)

    syntax: Literal["json", "python"] = option(
        '`python` reads Python literals, which are never evaluated. A tuple is no list, and "4" is not 4.',
        "json",
    )

    def _written(self, value: Data) -> str:
        return written(value) if self.syntax == "python" else to_json(value, ascii_only=False)

    def _whole(self, text: str) -> Found[Any] | None:
        return whole_literal(text) if self.syntax == "python" else whole_json(text)

    def faults(self) -> Iterator[Fault]:
        if self.syntax == "python" and isinstance(self.source, AtPath):
            yield Fault(
                "syntax", "the value at a path is JSON, and no Python literal", "remove `syntax` or `source`"
            )
        yield from super().faults()
        yield from self.path_faults()

    def parts(self) -> tuple[Grader, ...]:
        return tuple(self.fields.values())

    def text_steps(self) -> tuple[Step, ...]:
        return ()

    def read_expected(self, expected: Data, case: Case) -> Template:
        if self.syntax == "python":
            return replace(self, strict_types=True).template(_literal(expected), case, self.normalize)
        if isinstance(expected, str):
            try:
                expected = parse(expected)
            except (ValueError, LimitExceeded) as error:
                raise Unusable(
                    f"the expected answer {quote(expected)} is not JSON: {error}",
                    "write it as a YAML mapping or list, or as valid JSON; for plain text use `type: text`",
                ) from None
        return self.template(expected, case, self.normalize)

    def find(self, reply: str, case: Case) -> Found[Any] | None:
        if self.syntax == "python":
            return find_literal(reply, case.prompt)
        return find_json(reply, case.prompt)

    def read(self, text: str, case: Case) -> Found[Any] | None:
        return self._whole(text)

    def answer_in(self, reply: str, case: Case) -> Found[Any] | None:
        # In a reply that is all JSON, "<think>" can only be part of a string.
        if self.reads_prose and (found := self._whole(reply)):
            return found._replace(basis="stated")
        return super().answer_in(reply, case)

    def same(self, got: Data, want: Template) -> bool:
        try:
            return want.fits(got)
        except Undecided:
            return False

    def compare(self, found: Found[Any], want: Template, typed: str) -> Verdict:
        try:
            tally = want.tally(found.value)
        except Undecided as undecided:
            return replace(undecided.verdict, answer=found.text)
        if tally.faults:
            return Verdict("incorrect", None, found.text, in_one_line(tally.faults), tally.score, tally.parts)
        return Verdict("correct", None, found.text, "", 1.0, tally.parts, found.text == typed)

    def bind(self, case: Case) -> Check:
        source = self.source
        if isinstance(source, AtPath) and self.extract in ("auto", "stated", "whole"):
            return self._bind_to_value(source, case)
        if source in ("final", "transcript") and any(
            read_transcript(want.written) for want, _ in self.right_answers(self.own_case(case))
        ):  # The answer is itself a list of messages, so a right reply must not be read as a transcript.
            return replace(self, source="raw").bind(case)
        in_text = super().bind(case)

        def check(output: Data) -> Verdict:
            verdict = in_text(output)
            if verdict.reason == INVALID_FORMAT and self.reads_prose and source == "final":
                if self.syntax == "python":
                    return replace(verdict, explanation="the reply commits to no single Python literal")
                return replace(verdict, explanation=why_not_json(without_reasoning(verdict.answer or "")))
            return verdict

        return check

    def _bind_to_value(self, source: AtPath, case: Case) -> Check:
        """At a path the value is data already, and a string is a string unless it holds a document."""
        in_text = replace(self, source="raw").bind(case)
        wants_text = isinstance(self.right_answers(self.own_case(case))[0][0].value, str)

        def check(output: Data) -> Verdict:
            value = source_value(source, output, case)
            if value is NOTHING:
                reply = output if isinstance(output, str) else self._written(output)
                return no_answer(reply, f"the output has nothing at {source.path}")
            if isinstance(value, str) and not wants_text and not self.strict_types:
                inner = whole_json(value)
                if inner and isinstance(inner.value, dict | list):
                    value = inner.value
            return in_text(self._written(value))

        return check

    def reply_saying(self, text: str, case: Case) -> Data:
        if isinstance(self.source, AtPath) and self.extract in ("auto", "stated", "whole"):
            found = whole_json(text)
            return document_with(self.source.path, found.value if found else text)
        return super().reply_saying(text, case)

    def advice(self, case: Case) -> Iterator[Fault]:
        if self.paths():
            yield from self.template_advice([want for want, _ in self.right_answers(self.own_case(case))])

    def spell(self, want: Template, typed: str, case: Case) -> str:
        return self._written(want.written)

    def _in_prose(self) -> bool:
        return self.reads_prose and self.frame is None and not isinstance(self.source, AtPath)

    def _can_spell(self, change: Change) -> bool:
        """A Python float has about 16 digits, so a change beyond them would be lost."""
        if self.syntax == "json":
            return True
        found = whole_literal(written(change[0]))
        return found is not None and identity(found.value) == identity(change[0])

    def variants(self, want: Template, typed: str, case: Case) -> Iterable[tuple[str, str]]:
        for value, how in filter(self._can_spell, right_values(want)):
            yield self._written(value), how
        if self.syntax == "python":
            if self._in_prose() and not set("<`") & set(spelt := written(want.written)):
                yield f"```python\n{spelt}\n```", "in a fence"
            return
        # The standard encoder writes floats, so this is made only if it loses no digit.
        indented = json.dumps(as_plain(want.written), indent=2)
        if self._in_prose() and "<" not in indented and from_json(indented) == want.written:
            yield f"```json\n{indented}\n```", "indented, in a fence"

    def sentences(self, right: str, wrong: str | None) -> Iterable[tuple[str, str]]:
        # Outside a reply that is all JSON, a tag in a string may be taken for a reasoning block.
        return super().sentences(right, wrong) if self._in_prose() and "<" not in right else ()

    def near_misses(self, want: Template, typed: str, case: Case) -> Iterable[tuple[str, str]]:
        for value, what in filter(self._can_spell, wrong_values(want)):
            yield self._written(value), what
        if self.syntax == "python" and isinstance(want.value, list) and () not in want.loose:
            other = list(want.value) if isinstance(want.value, Tuple) else Tuple(want.value)
            yield written(other), "in brackets of another kind"

    def hedges(self, right: str, wrong: str | None, case: Case) -> Iterable[str]:
        return super().hedges(right, wrong, case) if self.reads_prose else ()

    def probes(self, case: Case) -> Iterator[Probe]:
        yield from super().probes(case)
        case = self.own_case(case)
        if self.fields or self.matchers:
            (want, _), *aliases = self.right_answers(case)
            for probe in inner_probes(want):
                output = self.reply_saying(self.framed(self._written(probe.output)), case)
                if probe.should_pass:
                    made = self.pinned is None or probe.kind == "gold"
                else:
                    made = not any(self.same(probe.output, alias) for alias, _ in aliases)
                if made and output is not None:
                    yield probe._replace(output=output)


def _literal(expected: Data) -> Data:
    try:
        return literal(expected) if isinstance(expected, str) else expected
    except ValueError as error:
        message = f"the expected answer {quote(expected)} is not a Python literal: {error}"
        raise Unusable(message, "write it as `repr` prints it; a string needs its quotes") from None
