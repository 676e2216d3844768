"""The `schema` grader."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from cujspec.data import Data, as_text, to_json
from cujspec.graders.base import TextGrader, Unusable
from cujspec.graders.case import Case
from cujspec.graders.failures import no_answer, nothing_at_source
from cujspec.graders.formats.json.rules import cleaned
from cujspec.graders.output.extract import narrow
from cujspec.graders.output.json_text import find_json, parse, whole_json, why_not_json
from cujspec.graders.output.source import NOTHING, AtPath, source_value
from cujspec.graders.probe import Check
from cujspec.graders.prose.candidates import Found
from cujspec.graders.schema.changes import schema_changes
from cujspec.options import Fault, option
from cujspec.patterns import LimitExceeded
from cujspec.verdict import Verdict


@dataclass(frozen=True, kw_only=True)
class SchemaGrader(TextGrader):
    """JSON that a JSON Schema allows."""

    type: ClassVar[str] = "schema"
    checks_form: ClassVar[bool] = True
    libraries: ClassVar[tuple[str, ...]] = ("jsonschema",)
    # A reply that declines holds no JSON, so this grader cannot read it.
    takes_any_text: ClassVar[bool] = False

    schema: Data = option("A JSON Schema, or the path of a JSON file that holds one.", looser=schema_changes)

    def faults(self) -> Iterator[Fault]:
        yield from super().faults()
        if self.expected is not None:
            mend = "say what is right in `schema`, or use `type: json`"
            yield Fault("expected", "a `schema` grader has no expected answer", mend)
        if not isinstance(self.schema, Mapping | str):
            yield Fault("schema", "`schema` is neither a schema nor a file", "write a mapping", "wrong-type")
        elif not self._names_a_file():
            try:
                yield from self._faults_in(self._text(Path()))
            except Unusable as unusable:
                yield Fault("schema", unusable.message, unusable.mend, unusable.code)

    def _names_a_file(self) -> bool:
        return isinstance(self.schema, str) and not self.schema.lstrip().startswith("{")

    def own_files(self, folder: Path) -> Iterator[Path]:
        if self._names_a_file():
            self._text(folder)
            yield folder / self.schema

    def _text(self, folder: Path) -> str:
        """The schema as JSON. Raises Unusable."""
        if not isinstance(self.schema, str):
            return to_json(self.schema)
        text = self.schema
        try:
            if self._names_a_file():
                text = (folder / self.schema).read_text(encoding="utf-8-sig")
            parse(text)
        except OSError as error:
            message = f"cannot read the schema {self.schema}: {error.strerror}"
            raise Unusable(message, "its path is relative to the grader's file", "missing-file") from None
        except (ValueError, LimitExceeded) as error:
            raise Unusable(f"the schema is not JSON: {error}", "correct it", "invalid-schema") from None
        return text

    @staticmethod
    def _faults_in(text: str) -> tuple[Fault, ...]:
        from cujspec.graders.schema.validator import schema_faults

        return schema_faults(text)

    def advice(self, case: Case) -> Iterator[Fault]:
        if self._names_a_file():
            yield from self._faults_in(self._text(case.root / self.folder))

    def bind(self, case: Case) -> Check:
        from cujspec.graders.schema.validator import first_violation, validator_for

        text = self._text(case.root / self.folder)
        for fault in self._faults_in(text):
            if not fault.warning:
                raise Unusable(fault.message, fault.mend, fault.code)
        validator = validator_for(text)

        def check(output: Data) -> Verdict:
            value = source_value(self.source, output, case)
            if value is NOTHING:
                return nothing_at_source(output)
            is_data = isinstance(self.source, AtPath) and self.extract in ("auto", "whole")
            reply = to_json(value, ascii_only=False) if is_data else as_text(value)
            found = self._json_in(reply)
            if found is None:
                return no_answer(reply, why_not_json(reply))
            value = cleaned(found.value, self.normalize) if self.normalize else found.value
            if violation := first_violation(validator, value):
                return Verdict("incorrect", None, found.text, violation)
            return Verdict("correct", None, found.text)

        return check

    def _json_in(self, reply: str) -> Found[Data] | None:
        if self.extract in ("auto", "whole"):
            found = whole_json(reply)
            if found or self.extract == "whole":
                return found
        span = narrow(self.extract, reply)
        return None if span is None else find_json(span)
