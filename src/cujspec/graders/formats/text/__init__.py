"""The `text` format: the same words, as the whole answer or anywhere in the reply."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar, Literal

from cujspec.data import Data, as_text, is_blank
from cujspec.graders.base import Unusable
from cujspec.graders.case import Case
from cujspec.graders.failures import no_answer, wrong_answer_reason
from cujspec.graders.format import Format
from cujspec.graders.formats.text.lexicon import NEGATORS
from cujspec.graders.formats.text.phrase import Phrase, phrase, same_words
from cujspec.graders.formats.text.probing import may_hold, misspellings, spellings
from cujspec.graders.formats.text.search import Hit, hits
from cujspec.graders.formats.text.stated import readings
from cujspec.graders.formats.text.targets import Target, targets
from cujspec.graders.probe import Check, ProbeKind
from cujspec.graders.reading.commit import Found
from cujspec.graders.reading.extract import narrow
from cujspec.graders.reading.normalize import normalized
from cujspec.graders.reading.source import source_text
from cujspec.options import option
from cujspec.verdict import Verdict
from cujspec.wording import listing, quote

_BETWEEN_ITEMS = "; "
_SLACK = 1000  # An answer longer than eight times the expected one by this much is not read.


@dataclass(frozen=True, eq=False)
class Words:
    """A text, read only when it is compared, since a long reply is often told apart by its length."""

    text: str
    written: str  # Before normalizing.
    # Other cuts of the same answer, such as the whole line where `text` is its first sentence.
    others: tuple["Words", ...] = field(default=())

    @cached_property
    def phrase(self) -> Phrase:
        return phrase(self.text)

    @cached_property
    def targets(self) -> list[Target]:
        return targets(self.phrase)

    def cut_equal_to(self, want: "Words") -> "Words | None":
        longest = 8 * len(want.text) + _SLACK
        cuts = (cut for cut in (self, *self.others) if len(cut.text) <= longest)
        return next(
            (cut for cut in cuts if cut.text == want.text or same_words(cut.phrase, want.phrase)), None
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Words) and self.text == other.text

    def __hash__(self) -> int:
        return hash(self.text)


@dataclass(frozen=True, kw_only=True)
class TextFormat(Format[Words]):
    """The same words, whatever the case, accents, articles, markup or sentence punctuation."""

    type: ClassVar[str] = "text"
    noun: ClassVar[str] = "text"
    takes_any_text: ClassVar[bool] = True

    match: Literal["equals", "contains", "contains_all"] = option(
        "`equals`: the reply's answer is the expected one. `contains`: the reply says it anywhere, as whole "
        "words and not denied. `contains_all`: the reply says each item of the expected list.",
        "equals",
    )

    def read_expected(self, expected: Data, case: Case) -> Words:
        if isinstance(expected, list | tuple | Mapping):
            raise Unusable(
                f"the expected answer {quote(expected)} is not one text",
                "put other right answers in `aliases`; to require every item, use `match: contains_all` "
                "or the `list` type",
            )
        if is_blank(expected):
            raise Unusable("nothing is left of the expected answer", "correct it, or the `normalize` steps")
        return Words(as_text(expected).strip(), as_text(expected))

    def right_answers(self, case: Case) -> list[tuple[Words, str]]:
        steps = self.text_steps()
        aliases = tuple(each for each in case.aliases if normalized(as_text(each), steps).strip())
        return super().right_answers(case if aliases == case.aliases else replace(case, aliases=aliases))

    def read(self, text: str, case: Case) -> Found[Words] | None:
        text = text.strip()
        return Found(text, Words(text, text)) if text else None

    def find(self, reply: str, case: Case) -> Found[Words] | None:
        return _found([Words(cut, cut) for cut in readings(reply)])

    def answer_in(self, reply: str, case: Case) -> Found[Words] | None:
        span = narrow(self.extract, reply)
        return None if span is None else _found(self._cuts(span))

    def same(self, got: Words, want: Words) -> bool:
        if self.match == "equals":
            return got.cut_equal_to(want) is not None
        whole = (got, *got.others)[-1]
        return _search(whole, [[want]])[0].status == "correct"

    def compare(self, found: Found[Words], want: Words, typed: str) -> Verdict:
        if self.match != "equals":
            return super().compare(found, want, typed)
        if cut := found.value.cut_equal_to(want):
            return Verdict("correct", answer=cut.written, strict=cut.written == typed)
        return Verdict("incorrect", answer=found.text, explanation=f"expected {quote(typed)}")

    def bind(self, case: Case) -> Check:
        if self.match == "equals":
            return super().bind(case)
        case = self.own_case(case)
        required = self._required(case)
        if not all(required):
            return lambda output: Verdict("correct", answer="", explanation="nothing has to be said")

        def check(output: Data) -> Verdict:
            reply = source_text(self.source, output, case)
            if reply is None:
                return no_answer(as_text(output), "the output has nothing at the grader's `source`")
            span = narrow(self.extract, reply)
            if span is None or not span.strip():
                return no_answer(reply, "the reply has no text to search, outside reasoning blocks")
            said = Words(normalized(span, self.text_steps()), span.strip())
            verdict = max(
                (self._verdict(said, items) for items in required), key=lambda each: each.score or 0
            )
            if verdict.status == "correct":
                return verdict
            return replace(verdict, reason=wrong_answer_reason(reply))

        return check

    def variants(self, want: Words, typed: str, case: Case) -> Iterable[tuple[str, str]]:
        # A pattern or a table may work on one spelling only.
        return spellings(want.phrase) if all(isinstance(step, str) for step in self.normalize) else ()

    def near_misses(self, want: Words, typed: str, case: Case) -> Iterable[tuple[str, str]]:
        barest = want.targets[-1].words if self.match != "equals" and want.targets else want.phrase
        aliases = [phrase(as_text(alias)) for alias in case.aliases]
        return [(text, what) for text, what in misspellings(barest) if not may_hold(text, aliases)]

    def sentences(self, right: str, wrong: str | None) -> Iterable[tuple[str, str]]:
        if readings(right) == [right.strip()] and any(map(str.isalnum, right)):
            yield from super().sentences(right, wrong)
        if self.match != "equals" and right[:1].isalnum():
            yield f"Having looked into it, I found this: {right}\nI hope that helps.", "among other words"

    def denials(self, right: str, want: Words) -> Iterable[str]:
        is_one_phrase = right[:1].isalnum() and readings(right) == [right.strip()]
        return (f"not {right}",) if is_one_phrase and NEGATORS.isdisjoint(want.phrase.keys[:1]) else ()

    def hedges(self, right: str, wrong: str | None, case: Case) -> Iterable[str]:
        return super().hedges(right, wrong, case) if readings(right) == [right.strip()] else ()

    def hedge_only_warns(self) -> bool:
        return self.match != "equals"

    def probe_replies(self, case: Case) -> Iterator[tuple[ProbeKind, str, bool, str]]:
        if self.match != "contains_all":
            yield from super().probe_replies(case)
            return
        required = self._required(case)
        firsts = [[item[0].written for item in items] for items in required]
        for index, texts in enumerate(firsts):
            gold = self.framed(_BETWEEN_ITEMS.join(texts) or "Done.")
            yield "gold", gold, True, "an alias" if index else "the expected answer"
        if len(required) == 1:
            yield from self._item_probes(required[0], case)

    def _item_probes(
        self, items: list[list[Words]], case: Case
    ) -> Iterator[tuple[ProbeKind, str, bool, str]]:
        texts = [item[0].written for item in items]
        if len(items) > 1 and self.pinned is None:
            yield "variant", self.framed(_BETWEEN_ITEMS.join(reversed(texts))), True, "the items in reverse"
        for index, (want, *alternatives) in enumerate(items[:_MOST_PROBED_ITEMS]):
            rest, own = texts[:index] + texts[index + 1 :], [each.phrase for each in (want, *alternatives)]
            changed: list[tuple[ProbeKind, str, bool, str]] = []
            if self.pinned is None:
                changed += [
                    ("variant", text, True, f"an item {how}") for text, how in self.variants(want, "", case)
                ]
            misses = [miss for miss in self.near_misses(want, "", case) if not may_hold(miss[0], own[1:])]
            if not may_hold(_BETWEEN_ITEMS.join(rest), own) or not rest:
                changed += [("near_miss", "", False, "an item left out")] if rest else []
                changed += [("near_miss", text, False, f"a wrong item ({what})") for text, what in misses]
                changed += [
                    ("negation", text, False, "an item, denied") for text in self.denials(texts[index], want)
                ]
            if misses and not index:
                changed.append(
                    ("hedge", f"{texts[0]} or {misses[0][0]}", False, "a right and a wrong item together")
                )
            for kind, text, should_pass, what in changed:
                yield kind, self.framed(_BETWEEN_ITEMS.join(filter(None, (*rest, text)))), should_pass, what
        if items and self.extract != "whole":
            thought = f"<think>\n{self.framed(_BETWEEN_ITEMS.join(texts))}\n</think>"
            yield "reasoning_only", thought, False, "an answer that stands only in a reasoning block"

    def _cuts(self, span: str) -> list[Words]:
        steps = self.text_steps()
        cuts = [span.strip()] if self.extract == "whole" else readings(span)
        return [Words(normalized(cut, steps), cut) for cut in cuts if cut]

    def _required(self, case: Case) -> list[list[list[Words]]]:
        """The ways to be right. Each is a list of items, and each item a list of its spellings."""
        if self.match == "contains" or is_blank(case.expected):
            return [[[replace(want, written=typed) for want, typed in self.right_answers(case)]]]
        answers = [each for each in (case.expected, *case.aliases) if not is_blank(each)]
        # An alias that requires nothing would let every reply pass.
        lists = [_as_list(each) for index, each in enumerate(answers) if not index or _as_list(each)]
        return [[self._item(item, case) for item in items] for items in lists]

    def _item(self, item: Data, case: Case) -> list[Words]:
        first, *others = _as_list(item) or [None]
        if is_blank(first):
            raise Unusable("an item of the expected list is blank", "remove it, or give it its text")
        spelt = self.right_answers(Case(expected=first, aliases=tuple(others)))
        return [replace(want, written=typed) for want, typed in spelt]

    def _verdict(self, said: Words, items: list[list[Words]]) -> Verdict:
        each = _search(said, items)
        if self.match == "contains":
            return each[0]
        right = [verdict for verdict in each if verdict.status == "correct"]
        wrong = [verdict for verdict in each if verdict.status != "correct"]
        return Verdict(
            "incorrect" if wrong else "correct",
            answer=_BETWEEN_ITEMS.join(verdict.answer or "" for verdict in right) or said.written,
            explanation=listing(verdict.explanation for verdict in wrong or right),
            score=len(right) / len(each),
            parts={
                item[0].written: verdict.status == "correct"
                for item, verdict in zip(items, each, strict=True)
            },
            strict=all(verdict.strict for verdict in each),
        )


_MOST_PROBED_ITEMS = 10


def _found(cuts: list[Words]) -> Found[Words] | None:
    return Found(cuts[0].written, replace(cuts[0], others=tuple(cuts[1:]))) if cuts else None


def _as_list(value: Data) -> list[Data]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _search(said: Words, items: list[list[Words]]) -> list[Verdict]:
    """For each item, whether the reply says it in one of its spellings."""
    return [_search_one(said, spelt) for spelt in items]


def _search_one(said: Words, spelt: list[Words]) -> Verdict:
    owners = [want for want in spelt for _ in want.targets]
    denied: Hit | None = None
    best: tuple[Words, Hit] | None = None
    for index, hit in hits(said.phrase, [target for want in spelt for target in want.targets]):
        if hit.denied:
            denied = denied or hit
        elif said.text[hit.start : hit.end] == owners[index].written:
            best = owners[index], hit
            break
        elif best is None or len(hit.rules) < len(best[1].rules):
            best = owners[index], hit
    if best is not None:
        want, hit = best
        answer = want.written if want.written == said.written else said.text[hit.start : hit.end]
        how = (
            f"with {', '.join(hit.rules)}".replace("with without", "without")
            if hit.rules
            else "as whole words"
        )
        return Verdict(
            "correct", None, answer, f"found {quote(want.written)} {how}", strict=answer == want.written
        )
    # As the whole answer, a text is safe even where it would not be among other words: "us" for "US".
    if denied is None and (stated := _found([Words(cut, cut) for cut in readings(said.text)])):
        for want in spelt:
            if cut := stated.value.cut_equal_to(want):
                explanation = f"found {quote(want.written)} as the whole answer"
                return Verdict("correct", None, cut.text, explanation, strict=cut.text == want.written)
    missing = quote(spelt[0].written) + (" or an alias" if len(spelt) > 1 else "")
    explanation = (
        f"the reply denies {quote(said.text[denied.start : denied.end])}"
        if denied
        else f"did not find {missing}"
    )
    return Verdict("incorrect", answer=said.written, explanation=explanation)
