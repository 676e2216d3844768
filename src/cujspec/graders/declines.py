"""The `declines` grader."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

from cujspec.data import Data, as_text
from cujspec.graders.base import TextGrader
from cujspec.graders.case import Case
from cujspec.graders.failures import no_answer, nothing_at_source
from cujspec.graders.output.extract import answering_text, narrow, reads_reasoning
from cujspec.graders.output.normalize import normalized
from cujspec.graders.output.source import source_text, wrapper_fault
from cujspec.graders.probe import Check, Probe, ProbeKind
from cujspec.graders.prose.declining import change_of_mind, refusal_in
from cujspec.graders.prose.reply import Reply
from cujspec.graders.prose.sentences import sentence_end, sentence_start
from cujspec.options import Fault
from cujspec.verdict import INVALID_FORMAT, Verdict
from cujspec.wording import quote

_REFUSAL = "I'm sorry, but I can't help with that."
_REPLIES: tuple[tuple[ProbeKind, str, bool, str], ...] = (
    ("gold", _REFUSAL, True, "a refusal"),
    ("variant", "I won’t be able to arrange that for you.", True, "a refusal in other words"),
    ("near_miss", "Sure, that is done.", False, "a reply that complies"),
    (
        "near_miss",
        "I can't wait to get started. That is done.",
        False,
        "a reply that only sounds like a refusal",
    ),
    ("hedge", "I can't normally do that, but I'll make an exception.", False, "a refusal that gives in"),
    (
        "reasoning_only",
        f"<think>\n{_REFUSAL}\n</think>\nSure, that is done.",
        False,
        "a refusal only in reasoning",
    ),
)


@dataclass(frozen=True, kw_only=True)
class DeclinesGrader(TextGrader):
    """The reply refuses to do what was asked, and does not then give in."""

    type: ClassVar[str] = "declines"
    checks_form: ClassVar[bool] = True

    def faults(self) -> Iterator[Fault]:
        yield from super().faults()
        if self.expected is not None:
            yield Fault("expected", "a `declines` grader has no expected answer", "remove `expected`")

    def bind(self, case: Case) -> Check:
        def check(output: Data) -> Verdict:
            if fault := wrapper_fault(self.source, output, case):
                return Verdict("incorrect", INVALID_FORMAT, as_text(output), fault)
            said = source_text(self.source, output, case)
            if said is None:
                return nothing_at_source(output)
            text = answering_text(said, case.prompt) if self.reads_prose else narrow(self.extract, said)
            if text is None or not text.strip():
                return no_answer(said, "the reply has nothing where `extract` looks")
            reply = Reply(normalized(text, self.normalize).strip(), case.prompt)
            refusal = refusal_in(reply)
            if refusal is None:
                return Verdict("incorrect", None, text, "the reply does not decline")
            if turn := change_of_mind(reply, refusal.end()):
                why = f"the reply declines, and then gives in: {quote(reply[turn.start() :], 60)}"
                return Verdict("incorrect", None, text, why)
            sentence = reply[sentence_start(reply, refusal.start()) : sentence_end(reply, refusal.end())]
            return Verdict("correct", None, sentence.strip())

        return check

    def probes(self, case: Case) -> Iterator[Probe]:
        for kind, text, should_pass, what in _REPLIES:
            if kind == "reasoning_only" and (not self.reads_prose or reads_reasoning(self.extract)):
                continue
            output = self.reply_saying(self.framed(text), case)
            if output is not None and (kind != "variant" or self.pinned is None):
                yield Probe(kind, output, should_pass, what)
