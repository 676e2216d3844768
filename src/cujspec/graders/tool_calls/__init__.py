"""The `tool_calls` grader."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

from cujspec import patterns
from cujspec.data import Data, as_text, is_blank, to_json
from cujspec.graders.base import Grader, Unusable
from cujspec.graders.case import Case
from cujspec.graders.failures import wrong_answer_reason
from cujspec.graders.matching import best_matching, best_ordered_matching
from cujspec.graders.nested import Undecided
from cujspec.graders.output.reasoning import without_reasoning
from cujspec.graders.output.source import printed
from cujspec.graders.output.transcript import Call, Unreadable
from cujspec.graders.output.transcript.model import NOT_RECORDED
from cujspec.graders.probe import Check, Probe
from cujspec.graders.tool_calls import transcripts
from cujspec.graders.tool_calls.expected import Made, Wanted, expected_calls, made, transcript_of
from cujspec.graders.tool_calls.rules import CallRules
from cujspec.options import Fault
from cujspec.verdict import INVALID_FORMAT, Verdict
from cujspec.wording import quote, shorten


@dataclass(frozen=True, kw_only=True)
class ToolCallsGrader(CallRules, Grader):
    """The tool calls in a transcript, by name and arguments. Arguments compare as `json` does."""

    type: ClassVar[str] = "tool_calls"

    def faults(self) -> Iterator[Fault]:
        return self.path_faults()

    def parts(self) -> tuple[Grader, ...]:
        return tuple(self.fields.values())

    def _counts(self, call: Call) -> bool:
        if self.only and call.name not in self.only:
            return False
        if self.ignore_results is None or call.result is None:
            return True
        return not (call.is_error or patterns.search(self.ignore_results, call.result))

    def _right_answers(self, case: Case) -> list[list[Wanted]]:
        if is_blank(case.expected):
            mend = "give the task `expected`: a list of {name, arguments}, or [] for no calls"
            raise Unusable("the expected answer is blank", mend, "blank-expected")
        return [
            [
                Wanted(call.name, None if call.arguments is None else self.template(call.arguments, case))
                for call in expected_calls(answer)
                if self._counts(call)
            ]
            for answer in (case.expected, *case.aliases)
        ]

    def advice(self, case: Case) -> Iterator[Fault]:
        case = self.own_case(case)
        wanted = self._right_answers(case)[0]
        for name in dict.fromkeys(
            call.name for call in expected_calls(case.expected) if not self._counts(call)
        ):
            message = f"the expected call to `{name}` is not checked, since `only` leaves that tool out"
            yield Fault(
                "only", message, "add it to `only`, or remove the call", "unchecked-call", warning=True
            )
        # A path may be meant for a tool that this task does not call.
        faults = self.template_advice([each.arguments for each in wanted if each.arguments])
        yield from (fault for fault in faults if fault.code != "unused-path")

    def reads_transcript(self) -> bool:
        return True

    def bind(self, case: Case) -> Check:
        case = self.own_case(case)
        answers = self._right_answers(case)
        with_arguments = {each.name for wanted in answers for each in wanted if each.arguments}

        def check(output: Data) -> Verdict:
            transcript = transcript_of(printed(output, case))
            transcript.require("calls")
            every = transcript.calls
            if unparsed := next((call for call in every if not call.name), None):
                return Verdict("incorrect", INVALID_FORMAT, as_text(output), unparsed.fault)
            if any(call.arguments is NOT_RECORDED and call.name in with_arguments for call in every):
                raise Unreadable(
                    "its spans have no `gen_ai.tool.call.arguments`", by_model=transcript.by_model
                )
            calls = [made(call) for call in every if self._counts(call)]
            reason = INVALID_FORMAT if any(call.fault for call in calls) else None
            if not every:
                reason = wrong_answer_reason("\n\n".join(map(without_reasoning, transcript.texts)))
            verdicts = [self._verdict(wanted, calls, reason) for wanted in answers]
            return max(
                verdicts, key=lambda each: (each.status == "correct", not each.scored, each.score or 0)
            )

        return check

    def _pairs(self, wanted: list[Wanted], calls: list[Made]) -> dict[int, int]:
        def fits(at: int, got: int) -> bool:
            (name, arguments), call = wanted[at], calls[got]
            return (
                name == call.name
                and not call.is_attempt
                and (arguments is None or arguments.fits(call.arguments))
            )

        return (best_matching if self.order == "any" else best_ordered_matching)(
            len(wanted), len(calls), fits
        )

    def _accepts(self, wanted: list[Wanted], calls: list[Made]) -> bool:
        return self._verdict(wanted, calls, None).status != "incorrect"

    def _verdict(self, wanted: list[Wanted], calls: list[Made], reason: str | None) -> Verdict:
        answer = to_json(
            [{"name": call.name, "arguments": call.arguments} for call in calls], ascii_only=False
        )
        try:
            pairs = self._pairs(wanted, calls)
            size = len(wanted) if self.order == "subsequence" else max(len(wanted), len(calls))
            parts = {f"{at + 1}. {each.name}": at in pairs for at, each in enumerate(wanted)}
            if len(pairs) == size:
                return Verdict("correct", None, answer, "", 1.0, parts)
            why = self._first_difference(wanted, calls, pairs)
        except Undecided as undecided:
            return undecided.verdict
        return Verdict("incorrect", reason, answer, why, len(pairs) / size, parts)

    def _first_difference(self, wanted: list[Wanted], calls: list[Made], pairs: dict[int, int]) -> str:
        taken = set(pairs.values())
        spare = [got for got in range(len(calls)) if got not in taken]
        at = next((at for at in range(len(wanted)) if at not in pairs), None)
        if at is None:
            return f"{_called(calls, spare[0])} is not expected: {quote(calls[spare[0]].arguments)}"
        name, arguments = wanted[at]
        alike = [got for got in spare if calls[got].name == name]
        if not alike:
            instead = f"; {_called(calls, spare[0])} is not expected" if spare else ""
            shown = f" with {quote(arguments.written)}" if arguments else ""
            return f"there is no call to `{name}`{shown}" + ("" if self.order == "subsequence" else instead)
        if faulty := [got for got in alike if calls[got].fault and (arguments or calls[got].is_attempt)]:
            return f"in {_called(calls, faulty[0])}, {calls[faulty[0]].fault}"
        if arguments is None:
            return f"{_called(calls, alike[0])} is out of order"
        tallies = {got: arguments.tally(calls[got].arguments) for got in alike}
        nearest = max(alike, key=lambda got: tallies[got].score)
        fault = tallies[nearest].first_fault
        return (
            f"in {_called(calls, nearest)}, {fault}"
            if fault
            else f"{_called(calls, nearest)} is out of order"
        )

    def probes(self, case: Case) -> Iterator[Probe]:
        wanted, *aliases = self._right_answers(self.own_case(case))
        yield Probe("gold", transcripts.openai_style(transcripts.as_made(wanted)), True, "the expected calls")
        for alias in aliases:
            yield Probe("gold", transcripts.openai_style(transcripts.as_made(alias)), True, "an alias")
        for output, how in transcripts.right_transcripts(self, wanted) if self.pinned is None else ():
            yield Probe("variant", output, True, f"the expected calls {how}")
        for calls, what in transcripts.wrong_calls(self, wanted):
            if not any(self._accepts(alias, calls) for alias in aliases):
                yield Probe("near_miss", transcripts.openai_style(calls), False, f"wrong calls ({what})")
        for calls, probe in transcripts.argument_probes(self, wanted):
            if (
                self.pinned is None
                if probe.should_pass
                else not any(self._accepts(a, calls) for a in aliases)
            ):
                yield probe._replace(output=transcripts.openai_style(calls))
        if wanted and all(aliases):
            yield from transcripts.only_talk(wanted)


def _called(calls: list[Made], at: int) -> str:
    return f"call {at + 1} (`{shorten(calls[at].name, 60)}`)"
