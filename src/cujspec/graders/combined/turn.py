"""The `turn` grader, and the conversations that prove a grader which has such parts."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from cujspec import limits
from cujspec.data import Data, as_text, is_blank
from cujspec.graders.base import Unusable
from cujspec.graders.case import Case
from cujspec.graders.combined.base import Combined, gold_of
from cujspec.graders.combined.merging import merged
from cujspec.graders.failures import run_check
from cujspec.graders.output.source import printed
from cujspec.graders.output.transcript import Unreadable, read_transcript
from cujspec.graders.output.transcript.messages import from_entries
from cujspec.graders.output.transcript.model import Entry
from cujspec.graders.output.transcript.turns import can_be_cut, says, standing_alone, user_texts
from cujspec.graders.probe import Check, Probe
from cujspec.options import Fault, option
from cujspec.verdict import NO_RESPONSE, Verdict
from cujspec.wording import count
from cujspec.workspaces.changes import is_change, said, statements_of

_FILLER = "Go on."


@dataclass(frozen=True, kw_only=True)
class TurnGrader(Combined):
    """Another grader sees one turn of a conversation: what the agent said and did until the user spoke again."""

    type: ClassVar[str] = "turn"
    needs_every_part: ClassVar[bool] = True
    hands_on_verdict: ClassVar[bool] = True

    number: int = option("Which turn, from 1.", minimum=1, maximum=limits.TURNS)

    def faults(self) -> Iterator[Fault]:
        yield from super().faults()
        if len(self.of) > 1:
            yield Fault("of", "`turn` takes one grader", "to require each of several, put them in an `all`")

    @property
    def default_name(self) -> str:
        return f"turn {self.number}"

    def reads_transcript(self) -> bool:
        return True

    def own_case(self, case: Case) -> Case:
        """The turn as a task of its own. The task's expected answer is that of its last turn."""
        own = replace(case, history=(), turns=(), user=None, workspace=None)
        if self.number <= len(case.turns):
            own = replace(own, prompt=case.turns[self.number - 1])
        if self.number < len(case.turns):
            own = replace(own, expected=None, aliases=(), choices=())
        return super().own_case(own)

    def handed(self, output: Data, case: Case) -> Data:
        """None if the conversation did not get that far. Raises Unreadable."""
        output = printed(output, case)
        if isinstance(output, str | None) and is_blank(output):
            return None
        transcript = read_transcript(output)
        entries: Sequence[Entry] = ()
        if transcript is not None:
            transcript.require("text" if can_be_cut(transcript) or transcript.unread_text else "calls")
            if isinstance(output, str):  # Once cut it is data, and who wrote it is no longer known.
                transcript.require("calls")
            if not (transcript.texts or transcript.calls or transcript.unread_calls):
                return None
            entries = transcript.entries
        if spoken := user_texts(entries):
            starts = _turn_starts(_with_opening(spoken, entries, case), case)
            if starts is None:
                shape = f"the user speaks {len(spoken)} times, and not in the words of the task's `turns`"
                raise Unreadable(shape, by_model=transcript is not None and transcript.by_model)
            bounds = [*starts, len(entries)]
            if self.number >= len(bounds):
                return None
            turn = entries[bounds[self.number - 1] + 1 : bounds[self.number]]
            return standing_alone(turn) if turn else None
        if len(case.turns) > 1 or case.user:
            raise Unreadable(
                "a turn is graded, so the output must be the conversation, with the user's messages"
            )
        return output if self.number == 1 else None

    def bind(self, case: Case) -> Check:
        (inner,) = self.of
        most = case.user.max_turns if case.user else max(len(case.turns), 1)
        if self.number > most:
            message = f"turn {self.number} is graded, and the task has at most {count(most, 'turn')}"
            raise Unusable(message, "lower `number`, or add to the task's `turns`", "invalid-value")
        if name := next(filter(None, (part.workspace_file() for part in inner.walk())), None):
            message = f"the grader of turn {self.number} reads `{name}`, and a turn has only its messages"
            mend = "move it to the task's `grader`, which sees the workspace as it was left"
            raise Unusable(message, mend, "invalid-value")
        inner_check = inner.bind(self.own_case(case))

        def check(output: Data) -> Verdict:
            turn = self.handed(output, case)
            if turn is None:
                return Verdict("incorrect", NO_RESPONSE, "", f"there is no reply in turn {self.number}")
            return run_check(inner_check, turn)

        return check

    def reply_saying(self, text: str, case: Case) -> Data:
        reply = self.of[0].reply_saying(text, self.own_case(case))
        if reply is None:
            return None
        return _conversation(case, dict.fromkeys(range(1, max(self.number, len(case.turns)) + 1), reply))

    def gold(self, case: Case) -> Data:
        """A right reply in this turn, if one is known."""
        gold = gold_of(self.part_probes(case)[0])
        return gold and gold.output

    def probes(self, case: Case) -> Iterator[Probe]:
        """The inner grader meets its own probes. A reply that says nothing may be right in one turn of many."""
        if (gold := self.gold(case)) is not None:
            yield Probe("gold", _conversation(case, {self.number: gold}), True, "its answer", tentative=True)
        for probe in self.part_probes(case)[0]:
            if not probe.tentative:
                yield probe._replace(part=(0, *probe.part))


def _with_opening(spoken: Mapping[int, str], entries: Sequence[Entry], case: Case) -> Mapping[int, str]:
    """A trainer's completion, or an SDK's new messages, begin with the reply to a prompt that they leave out."""
    first = min(spoken)
    if not from_entries(entries[:first]).turns or any(says(text, case.prompt) for text in spoken.values()):
        return spoken
    # What came first may also be a greeting, before a prompt that the harness reworded.
    is_second = says(spoken[first], case.turns[1]) if len(case.turns) > 1 else case.user is not None
    return {-1: case.prompt, **spoken} if is_second else spoken


def _turn_starts(spoken: Mapping[int, str], case: Case) -> list[int] | None:
    """Where each turn opens, if that can be told. A harness may add messages in the user's name, which open none."""
    if not case.turns or len(spoken) == len(case.turns):
        return list(spoken)
    starts: list[int] = []
    for at, text in spoken.items():
        if len(starts) < len(case.turns):
            if says(text, case.turns[len(starts)]):
                starts.append(at)
        elif case.user:
            starts.append(at)
    if len(starts) >= len(case.turns):
        return starts
    if len(spoken) < len(case.turns) or case.user:
        return list(spoken)
    return None


def conversation_probes(whole: Combined, case: Case) -> Iterator[Probe]:
    """For `all` with turns among its parts: right conversations, and each part's probes for that part alone."""
    own = whole.own_case(case)
    turns = [part for part in whole.of if isinstance(part, TurnGrader)]
    golds = {part.number: gold for part in turns if (gold := part.gold(own)) is not None}
    last = max(len(own.turns), *(part.number for part in turns))
    endings: list[Data] = [golds.get(last, _FILLER)]
    if others := tuple(part for part in whole.of if not isinstance(part, TurnGrader)):
        probes = replace(whole, of=others).probes(case)
        endings = [each.output for each in probes if each.tentative and not each.part] or endings
    for ending in endings:
        replies = [said(ending)]
        if last in golds and golds[last] != ending:
            replies.append(merged([golds[last], said(ending)]))
        for reply in replies:
            output: Data = _conversation(own, golds | {last: reply})
            if is_change(ending) or statements_of(ending):
                output = {**ending, "output": output}
            yield Probe("gold", output, True, "the expected answers of all turns", tentative=True)
    for at, (name, of_part) in enumerate(zip(whole.part_names(), whole.part_probes(case), strict=True)):
        for probe in of_part:
            if not probe.tentative:
                yield probe._replace(part=(at, *probe.part), what=f"{probe.what}, for its part `{name}`")


def _conversation(case: Case, replies: Mapping[int, Data]) -> list[Entry]:
    """The task's turns, with these replies by number."""
    script = case.turns or (case.prompt or _FILLER,)
    entries: list[Entry] = []
    for at in range(max(len(script), *replies)):
        entries.append({"role": "user", "content": script[at] if at < len(script) else _FILLER})
        reply = replies.get(at + 1, _FILLER)
        if transcript := None if isinstance(reply, str) else read_transcript(reply):
            spoken = user_texts(transcript.entries)
            entries += (each for place, each in enumerate(transcript.entries) if place not in spoken)
        else:
            entries.append({"role": "assistant", "content": as_text(reply)})
    return entries
