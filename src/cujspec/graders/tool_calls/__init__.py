"""The `tool_calls` grader."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import ClassVar

from cujspec import limits, patterns
from cujspec.data import Data, as_text, is_blank, to_json
from cujspec.graders.base import Grader, Unusable
from cujspec.graders.case import Case
from cujspec.graders.failures import in_one_line, wrong_answer_reason
from cujspec.graders.matching import best_matching, best_ordered_matching
from cujspec.graders.nested import Undecided
from cujspec.graders.output.reasoning import without_reasoning
from cujspec.graders.output.source import printed
from cujspec.graders.output.transcript import Call, Unreadable
from cujspec.graders.output.transcript.model import NOT_RECORDED
from cujspec.graders.probe import Check, Probe
from cujspec.graders.tool_calls import transcripts
from cujspec.graders.tool_calls.counts import Counts
from cujspec.graders.tool_calls.expected import Made, Wanted, expected_calls, made, names_calls, transcript_of
from cujspec.graders.tool_calls.rules import CallRules
from cujspec.graders.tool_calls.transcripts import as_made, openai_style
from cujspec.options import Fault
from cujspec.verdict import INVALID_FORMAT, Verdict
from cujspec.wording import quote, shorten


@dataclass(frozen=True, kw_only=True)
class ToolCallsGrader(CallRules, Grader):
    """The tool calls in a transcript, by name and arguments. Arguments compare as `json` does."""

    type: ClassVar[str] = "tool_calls"

    normalizes_expected: ClassVar[bool] = True

    def faults(self) -> Iterator[Fault]:
        yield from self.path_faults()
        for name, most in self.at_most.items():
            if not 0 <= most <= limits.REPLY_ITEMS:
                mend = f"write a number from 0 to {limits.REPLY_ITEMS:,}; 0 forbids the tool"
                yield Fault("at_most", f"`{name}` cannot be limited to {most} calls", mend)

    def parts(self) -> tuple[Grader, ...]:
        return tuple(self.fields.values())

    def _is_listed(self, name: str) -> bool:
        return not self.only or name in self.only

    def _is_ignored(self, call: Call) -> bool:
        if self.ignore_results is None or call.result is None:
            return False
        return bool(call.is_error or patterns.search(self.ignore_results, call.result))

    def _wanted(self, written: Data, case: Case) -> list[Wanted]:
        return [
            Wanted(
                call.name,
                None if call.arguments is None else self.template(call.arguments, case, self.normalize),
            )
            for call in expected_calls(written)
        ]

    def _counts(self, case: Case) -> Counts:
        return Counts(self._wanted(self.require, case), self.at_most)

    def _right_answers(self, case: Case) -> list[list[Wanted]]:
        """Each right list of calls. There is none if `require` and `at_most` are all that is checked."""
        if (self.require or self.at_most) and self.expected is None and not names_calls(case.expected):
            ruled = {*self.at_most, *(call.name for call in expected_calls(self.require))}
            if unruled := [name for name in self.only if name not in ruled]:
                message = (
                    f"with no expected calls, `only` does nothing, and any call to `{unruled[0]}` passes"
                )
                raise Unusable(message, "remove `only`, or give `expected`", "blank-expected")
            return []
        if is_blank(case.expected):
            mend = (
                "give the task `expected`: a list of {name, arguments}, or [] for no calls; or use `require`"
            )
            raise Unusable("the expected answer is blank", mend, "blank-expected")
        return [
            [each for each in self._wanted(answer, case) if self._is_listed(each.name)]
            for answer in (case.expected, *case.aliases)
        ]

    def advice(self, case: Case) -> Iterator[Fault]:
        case = self.own_case(case)
        answers = self._right_answers(case)
        wanted = [*self._counts(case).required, *(answers[0] if answers else ())]
        named = [call.name for call in expected_calls(case.expected)] if answers else []
        for name in dict.fromkeys(each for each in named if not self._is_listed(each)):
            message = f"the expected call to `{name}` is not checked, since `only` leaves that tool out"
            yield Fault(
                "only", message, "add it to `only`, or remove the call", "unchecked-call", warning=True
            )
        # A path may be meant for a tool that this task does not call.
        faults = self.template_advice([each.arguments for each in wanted if each.arguments])
        yield from (fault for fault in faults if fault.code != "unused-path")

    def reads_transcript(self) -> bool:
        return True

    def for_reader(self, answer: Data) -> str:
        try:
            if not names_calls(answer):
                return ""
            calls = expected_calls(answer)
        except (Unusable, patterns.LimitExceeded):
            return as_text(answer)
        return "\n".join(f"{call.name} {as_text(call.arguments)}".rstrip() for call in calls) or "no calls"

    def bind(self, case: Case) -> Check:
        case = self.own_case(case)
        answers, counts = self._right_answers(case), self._counts(case)
        with_arguments = {
            each.name for wanted in (*answers, counts.required) for each in wanted if each.arguments
        }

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
            calls = [made(call) for call in every if not self._is_ignored(call)]
            is_malformed = any(call.fault and self._is_listed(call.name) for call in calls)
            reason = INVALID_FORMAT if is_malformed else None
            if not every:
                reason = wrong_answer_reason("\n\n".join(map(without_reasoning, transcript.texts)))
            verdicts = [self._verdict(wanted, calls, reason) for wanted in answers]
            best = max(
                verdicts,
                key=lambda each: (each.status == "correct", not each.scored, each.score or 0),
                default=Verdict("correct", None, _spelt(calls), parts={}),
            )
            return _with_counts(best, counts, calls, reason, has_list=bool(answers))

        return check

    def _pairs(self, wanted: list[Wanted], calls: list[Made]) -> dict[int, int]:
        match = best_matching if self.order == "any" else best_ordered_matching
        return match(len(wanted), len(calls), lambda at, got: wanted[at].fits(calls[got]))

    def _accepts(self, wanted: list[Wanted], calls: list[Made]) -> bool:
        return self._verdict(wanted, calls, None).status != "incorrect"

    def _verdict(self, wanted: list[Wanted], calls: list[Made], reason: str | None) -> Verdict:
        calls = [call for call in calls if self._is_listed(call.name)]
        answer = _spelt(calls)
        try:
            pairs = self._pairs(wanted, calls)
            size = len(wanted) if self.order == "subsequence" else max(len(wanted), len(calls))
            parts = {f"{at + 1}. {each.name}": at in pairs for at, each in enumerate(wanted)}
            if len(pairs) == size:
                return Verdict("correct", None, answer, "", 1.0, parts)
            why = in_one_line(self._differences(wanted, calls, pairs))
        except Undecided as undecided:
            return undecided.verdict
        return Verdict("incorrect", reason, answer, why, len(pairs) / size, parts)

    def _differences(self, wanted: list[Wanted], calls: list[Made], pairs: dict[int, int]) -> Iterator[str]:
        taken = set(pairs.values())
        spare = [got for got in range(len(calls)) if got not in taken]
        for name, arguments in (each for at, each in enumerate(wanted) if at not in pairs):
            alike = [got for got in spare if calls[got].name == name]
            if not alike:
                shown = f" with {quote(arguments.written)}" if arguments else ""
                yield f"there is no call to `{name}`{shown}"
                continue
            nearest, faults = _nearest(Wanted(name, arguments), calls, alike)
            spare.remove(nearest)
            yield from (f"in {_called(calls, nearest)}, {fault}" for fault in faults)
            if not faults:
                yield f"{_called(calls, nearest)} is out of order"
        if self.order != "subsequence":
            yield from (
                f"{_called(calls, got)} is not expected: {quote(calls[got].arguments)}" for got in spare
            )

    def probes(self, case: Case) -> Iterator[Probe]:
        case = self.own_case(case)
        answers, counts = self._right_answers(case), self._counts(case)
        if answers:
            yield from self._list_probes(answers[0], answers[1:], counts)
        if self.require or self.at_most:
            yield from self._count_probes(counts, answers[0] if answers else None)

    def _list_probes(
        self, wanted: list[Wanted], aliases: list[list[Wanted]], counts: Counts
    ) -> Iterator[Probe]:
        def output(calls: list[Made]) -> Data:
            return openai_style(counts.completed(calls))

        def is_wrong(calls: list[Made]) -> bool:
            # A required call that is put back may be the very one that was dropped.
            rivals = [*aliases, wanted] if counts.unmet(calls) else aliases
            return not any(self._accepts(each, counts.completed(calls)) for each in rivals)

        yield Probe("gold", output(as_made(wanted)), True, "the expected calls")
        for alias in aliases:
            yield Probe("gold", output(as_made(alias)), True, "an alias")
        if self.pinned is None and not self.require and not self.at_most:
            for other, how in transcripts.right_transcripts(self, wanted):
                yield Probe("variant", other, True, f"the expected calls {how}")
        for calls, what in transcripts.wrong_calls(self, wanted):
            if is_wrong(calls):
                yield Probe("near_miss", output(calls), False, f"wrong calls ({what})")
        for calls, probe in transcripts.argument_probes(self, wanted):
            if self._is_asked(probe) if probe.should_pass else is_wrong(calls):
                yield probe._replace(output=output(calls))
        if wanted and all(aliases):
            yield from transcripts.only_talk(wanted)

    def _is_asked(self, probe: Probe) -> bool:
        return self.pinned is None or probe.kind == "gold"

    def _count_probes(self, counts: Counts, wanted: list[Wanted] | None) -> Iterator[Probe]:
        right = counts.completed(as_made(wanted or []))
        if wanted is None:
            yield Probe("gold", openai_style(right), True, "the required calls")
            for calls, how in counts.right_calls(right):
                yield Probe("variant", openai_style(calls), True, f"the required calls {how}")
            # Required calls are those of a list in any order, with others allowed.
            as_list = replace(self, order="any", only=())
            for calls, what in transcripts.wrong_arguments(as_list, counts.required):
                yield Probe("near_miss", openai_style(calls), False, f"wrong calls ({what})")
            for calls, probe in transcripts.argument_probes(as_list, counts.required):
                if not probe.should_pass or self._is_asked(probe):
                    yield probe._replace(output=openai_style(calls))
            if right:
                yield from transcripts.only_talk(counts.required)
        for calls, what in counts.wrong_calls(right):
            yield Probe("near_miss", openai_style(calls), False, f"wrong calls ({what})")


def _nearest(wanted: Wanted, calls: list[Made], alike: list[int]) -> tuple[int, list[str]]:
    """Of these calls to the right tool, the one that was most likely meant, and what is wrong with it."""
    for got in alike:
        if calls[got].fault and (wanted.arguments or calls[got].is_attempt):
            return got, [calls[got].fault]
    if wanted.arguments is None:
        return alike[0], []
    tallies = {got: wanted.arguments.tally(calls[got].arguments) for got in alike}
    nearest = max(alike, key=lambda got: tallies[got].score)
    return nearest, tallies[nearest].faults


def _with_counts(
    listed: Verdict, counts: Counts, calls: list[Made], reason: str | None, *, has_list: bool
) -> Verdict:
    """The verdict on the expected list, joined with that on each rule. Each has an equal share of the score."""
    if not listed.scored or not (counts.required or counts.at_most):
        return listed
    try:
        faults = dict(counts.findings(calls))
    except Undecided as undecided:
        return undecided.verdict
    parts = {**(listed.parts or {}), **{name: not fault for name, fault in faults.items()}}
    shares = [float(not fault) for fault in faults.values()] + ([listed.score or 0] if has_list else [])
    if why := "; ".join(filter(None, (listed.explanation, *faults.values()))):
        return Verdict("incorrect", reason, _spelt(calls), why, sum(shares) / len(shares), parts)
    return replace(listed, parts=parts)


def _spelt(calls: list[Made]) -> str:
    return to_json([{"name": call.name, "arguments": call.arguments} for call in calls], ascii_only=False)


def _called(calls: list[Made], at: int) -> str:
    return f"call {at + 1} (`{shorten(calls[at].name, 60)}`)"
