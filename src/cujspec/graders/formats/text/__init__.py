"""The `text` format: the same words, as the whole answer or anywhere in the reply."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import ClassVar, Literal, TypeAlias

from cujspec.data import Data, as_list, as_text, is_blank
from cujspec.graders.base import Unusable
from cujspec.graders.case import Case
from cujspec.graders.failures import no_answer, nothing_at_source, wrong_answer_reason
from cujspec.graders.format import ONLY_IN_REASONING, Format, ProbeReply
from cujspec.graders.formats.text.lexicon import NEGATORS
from cujspec.graders.formats.text.mentions import BETWEEN_ITEMS, NOT_FOUND, says, says_all
from cujspec.graders.formats.text.overlap import token_f1
from cujspec.graders.formats.text.phrase import phrase
from cujspec.graders.formats.text.probing import may_hold, misspellings, other_notations, spellings
from cujspec.graders.formats.text.words import Words, cuts_of, one_answer
from cujspec.graders.output.extract import answering_text, narrow, reads_reasoning
from cujspec.graders.output.normalize import normalized
from cujspec.graders.output.source import source_text, wrapper_fault
from cujspec.graders.probe import Check
from cujspec.graders.prose.candidates import Found
from cujspec.graders.prose.remarks import is_undecided
from cujspec.graders.prose.reply import Reply
from cujspec.options import Fault, option
from cujspec.verdict import INVALID_FORMAT, Verdict
from cujspec.wording import quote

Item: TypeAlias = list[Words]  # One thing that must be said, in each of its spellings.

_PROBED_ITEMS = 10


@dataclass(frozen=True, kw_only=True)
class TextFormat(Format[Words]):
    """The same words, whatever the case, accents, articles, markup or sentence punctuation."""

    type: ClassVar[str] = "text"
    takes_any_text: ClassVar[bool] = True

    match: Literal["equals", "contains", "contains_all"] = option(
        "`equals`: the reply's answer is the expected one. `contains`: the reply says it anywhere, as whole "
        "words and not denied. `contains_all`: the reply says each item of the expected list.",
        "equals",
        looser=("equals", "contains_all", "contains"),
    )

    score: Literal["match", "f1"] = option(
        "The `score` of a wrong answer: 0 with `match`, or with `f1` its token F1, as in SQuAD.",
        "match",
        looser=("match", "f1"),
    )

    def faults(self) -> Iterator[Fault]:
        yield from super().faults()
        if self.score == "f1" and self.match == "contains_all":
            message = "`contains_all` has a `score` of its own: the share of items found"
            yield Fault("score", message, "remove `score`, or use `match: equals`")

    @classmethod
    def searches(cls, options: Mapping[str, Data]) -> bool:
        return str(options.get("match")).startswith("contains")

    def read_expected(self, expected: Data, case: Case) -> Words:
        if isinstance(expected, list | tuple | Mapping):
            raise Unusable(
                f"the expected answer {quote(expected)} is not one text",
                "put other right answers in `aliases`; to require every item, use `match: contains_all` "
                "or the `list` type",
            )
        if is_blank(expected):
            raise Unusable("an expected text is blank", "remove it, or give it its text", "blank-expected")
        return Words(as_text(expected).strip(), as_text(expected))

    def right_answers(self, case: Case) -> list[tuple[Words, str]]:
        steps = self.text_steps()
        aliases = tuple(each for each in case.aliases if normalized(as_text(each), steps).strip())
        return super().right_answers(replace(case, aliases=aliases))

    def read(self, text: str, case: Case) -> Found[Words] | None:
        text = text.strip()
        return Found(text, Words(text, text)) if text else None

    def find(self, reply: str, case: Case) -> Found[Words] | None:
        return one_answer(cuts_of(Reply(reply, case.prompt)))

    def answer_in(self, reply: str, case: Case) -> Found[Words] | None:
        span = self._span(reply, case)
        if not span:
            return None
        cuts = [Words(span, span)] if self.extract == "whole" else cuts_of(Reply(span, case.prompt))
        if not self.reads_prose:
            cuts = [replace(cut, basis="stated") for cut in cuts]
        if steps := self.text_steps():
            cuts = [replace(cut, text=normalized(cut.text, steps)) for cut in cuts]
        return one_answer(cuts)

    def _span(self, reply: str, case: Case) -> str:
        """The part of a reply that is read. A search never looks into reasoning."""
        if self.reads_prose or (self.extract == "whole" and self.match != "equals"):
            return answering_text(reply, case.prompt).strip()
        return (narrow(self.extract, reply) or "").strip()

    def same(self, got: Words, want: Words) -> bool:
        if self.match == "equals":
            return got.cut_equal_to(want) is not None
        return says(got.whole, [want]).status == "correct"

    def compare(self, found: Found[Words], want: Words, typed: str) -> Verdict:
        if self.match != "equals":
            return super().compare(found, want, typed)
        if cut := found.value.cut_equal_to(want):
            basis = cut.basis or "stated"
            return Verdict("correct", answer=cut.written, strict=cut.written == typed, basis=basis)
        if is_undecided(found.text) and not is_undecided(want.text):
            return no_answer(found.value.whole.written, "the reply only denies an answer, or offers several")
        score = self._partial_credit(found.value, [want])
        return Verdict("incorrect", None, found.text, f"expected {quote(typed)}", score)

    def _partial_credit(self, got: Words, wanted: Item) -> float:
        if self.score != "f1" or got.basis is None:
            return 0.0
        return max(token_f1(got.text, want.text) for want in wanted)

    def bind(self, case: Case) -> Check:
        if self.match == "equals":
            return super().bind(case)
        case = self.own_case(case)
        ways = self._ways_to_be_right(case)
        if not ways[0]:
            return lambda output: Verdict("correct", answer="", explanation="nothing has to be said")

        def check(output: Data) -> Verdict:
            if fault := wrapper_fault(self.source, output, case):
                return Verdict("incorrect", INVALID_FORMAT, as_text(output), fault)
            reply = source_text(self.source, output, case)
            if reply is None:
                return nothing_at_source(output)
            if not (span := self._span(reply, case)):
                return no_answer(reply, "no text is left to search, after reasoning blocks and `extract`")
            verdict = self._search(Words(normalized(span, self.text_steps()), span), ways, case.prompt)
            if verdict.basis == "inferred" and not self.reads_prose and self.extract != "whole":
                verdict = replace(verdict, basis="stated")
            if verdict.status == "correct" or (verdict.score and verdict.parts):
                return verdict
            return replace(verdict, reason=wrong_answer_reason(reply))

        return check

    def _search(self, said: Words, ways: list[list[Item]], prompt: str) -> Verdict:
        stated = self.extract == "stated"
        if self.match == "contains_all":
            verdicts = (says_all(said, items, prompt, stated=stated) for items in ways)
            return max(verdicts, key=lambda each: each.score or 0)
        verdict = says(said, ways[0][0], prompt, stated=stated)
        if self.score == "f1" and verdict.explanation.startswith(NOT_FOUND):
            return replace(verdict, score=self._partial_credit(said, ways[0][0]))
        return verdict

    def variants(self, want: Words, typed: str, case: Case) -> Iterable[tuple[str, str]]:
        if want.notation:
            return ()
        # A pattern or a table may work on one spelling only.
        return spellings(want.phrase) if all(isinstance(step, str) for step in self.normalize) else ()

    def near_misses(self, want: Words, typed: str, case: Case) -> Iterable[tuple[str, str]]:
        barest = want.targets[-1].words if self.match != "equals" and want.targets else want.phrase
        aliases = [phrase(as_text(alias)) for alias in case.aliases]
        misses = other_notations(want.text) if want.notation else misspellings(barest)
        return [(text, what) for text, what in misses if not may_hold(text, aliases)]

    def sentences(self, right: str, wrong: str | None) -> Iterable[tuple[str, str]]:
        if _is_one_phrase(right):
            yield from super().sentences(right, wrong)
            if self.match != "equals" and not self.normalize and Words(right, right).targets:
                yield f"Having looked into it, I found this: {right}\nI hope that helps.", "among other words"

    def denials(self, right: str, want: Words) -> Iterable[str]:
        is_deniable = _is_one_phrase(right) and NEGATORS.isdisjoint(want.phrase.keys[:1])
        return super().denials(right, want) if is_deniable else ()

    def hedges(self, right: str, wrong: str | None, case: Case) -> Iterable[str]:
        return super().hedges(right, wrong, case) if _is_one_phrase(right) else ()

    def hedge_only_warns(self) -> bool:
        return self.match != "equals"

    def probe_replies(self, case: Case) -> Iterator[ProbeReply]:
        if self.match != "contains_all":
            yield from super().probe_replies(case)
            return
        ways = self._ways_to_be_right(case)
        for index, items in enumerate(ways):
            gold = self._listed(item[0].written for item in items) if items else self.framed("Done.")
            yield "gold", gold, True, "an alias" if index else "the expected answer"
        texts = [item[0].written for item in ways[0]]
        if len(texts) > 1 and self.pinned is None:
            yield "variant", self._listed(reversed(texts)), True, "the items in reverse"
        aliases = [want for items in ways[1:] for item in items for want in item]
        for index, item in enumerate(ways[0][:_PROBED_ITEMS]):
            yield from self._item_probes([*item, *aliases], texts[:index] + texts[index + 1 :])
        if texts and self.reads_prose and self.frame is None:
            others = Case(aliases=tuple(want.written for want in (*ways[0][0][1:], *aliases)))
            wrong = next((text for text, _ in self.near_misses(ways[0][0][0], texts[0], others)), None)
            yield from self.ending_probes(BETWEEN_ITEMS.join(texts), wrong, case)
        if texts and not reads_reasoning(self.extract):
            thought = f"<think>\n{self._listed(texts)}\n</think>"
            yield "reasoning_only", thought, False, ONLY_IN_REASONING

    def _item_probes(self, item: Item, rest: list[str]) -> Iterator[ProbeReply]:
        """Replies with the other items as they are, and this one changed."""
        want, right = item[0], item[0].written
        if self.pinned is None:
            for text, how in self.variants(want, right, Case()):
                yield "variant", self._listed((*rest, text)), True, f"an item {how}"
        if may_hold(BETWEEN_ITEMS.join(rest), [each.phrase for each in item]):
            return
        if rest:
            yield "near_miss", self._listed(rest), False, "an item left out"
        misses = list(self.near_misses(want, right, Case(aliases=tuple(each.written for each in item[1:]))))
        for text, what in misses:
            yield "near_miss", self._listed((*rest, text)), False, f"a wrong item ({what})"
        for text in self.denials(right, want) if len(item) == 1 else ():
            yield "negation", self._listed((*rest, text)), False, "an item, denied"
        for text in self.hedges(right, misses[0][0] if misses else None, Case()):
            yield "hedge", self._listed((*rest, text)), False, "a right and a wrong item together"

    def _listed(self, texts: Iterable[str]) -> str:
        return self.framed(BETWEEN_ITEMS.join(texts))

    def _ways_to_be_right(self, case: Case) -> list[list[Item]]:
        """The items that the expected answer asks for, and those that each alias does."""
        if self.match == "contains" or is_blank(case.expected):
            return [[self._item([case.expected, *case.aliases])]]
        # An alias that asks for nothing would let every reply pass.
        answers = (case.expected, *(each for each in case.aliases if not is_blank(each) and as_list(each)))
        ways = [[self._item(as_list(each)) for each in as_list(answer)] for answer in answers]
        for items in ways:
            for first, *_ in items:
                if len(items) > 1 and not (first.targets or (first.notation and len(first.text) > 1)):
                    message = f"the item {quote(first.written)} has no word to look for"
                    raise Unusable(message, "remove it, or look for it with a `regex` grader")
        return ways

    def _item(self, answers: list[Data]) -> Item:
        case = Case(expected=answers[0] if answers else None, aliases=tuple(answers[1:]))
        return [replace(want, written=typed) for want, typed in self.right_answers(case)]


def _is_one_phrase(right: str) -> bool:
    """Whether an answer can stand in a sentence: it is on one line, and states no answer itself."""
    return right[:1].isalnum() and "\n" not in right and len(cuts_of(Reply(right))) == 1
