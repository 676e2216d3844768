"""The `list` format."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from typing import Any, ClassVar, NamedTuple

from cujspec.data import Data, as_text, is_blank, to_json
from cujspec.graders.base import Grader, TextGrader, Unusable
from cujspec.graders.case import Case
from cujspec.graders.differences import item_changes
from cujspec.graders.format import Format
from cujspec.graders.formats.list.items import Item, Readings
from cujspec.graders.formats.list.scanning import find_list, read_list
from cujspec.graders.matching import best_matching, best_ordered_matching
from cujspec.graders.nested import Undecided, as_reply, item_case, item_verdict, unwaived_probes
from cujspec.graders.output.normalize import Step
from cujspec.graders.probe import Check, Probe
from cujspec.graders.prose.candidates import Found
from cujspec.graders.prose.refusal import is_refusal
from cujspec.graders.prose.reply import Reply
from cujspec.graders.registry import grader_class
from cujspec.options import Fault, option
from cujspec.verdict import INVALID_FORMAT, REFUSAL, Verdict
from cujspec.wording import quote

# An item that reads back the same from a sentence or a bullet: it holds no separator or lead-in.
_PLAIN_ITEM = re.compile(r"[-$]?[^\W_]+(?:[./][0-9]+|[ -][^\W_]+){0,5}")
_LIST_WORDS = re.compile(
    r"\b(?:and|or|not|no|none|neither|nothing|empty|are|is|was|were|includes?|be|answer|also|plus|maybe"
    r"|perhaps|possibly|additionally|alternatively|hope|let me|feel free|would you)\b",
    re.IGNORECASE,
)


class Wanted(NamedTuple):
    """One expected item."""

    text: str
    case: Case
    check: Check


@dataclass(frozen=True, kw_only=True)
class ListFormat(Format[Any]):
    """The same items, with nothing missing and nothing extra."""

    type: ClassVar[str] = "list"
    noun: ClassVar[str] = "list"
    reads_as_data: ClassVar = (list, tuple)

    of: Grader | None = option(
        "The grader of each item, such as `number`. By default, `text`.", None, looser=item_changes
    )
    ordered: bool = option("The items must come in the expected order.", False, looser=(True, False))

    def faults(self) -> Iterator[Fault]:
        yield from super().faults()
        if self.of is not None and self.of.expected is not None:
            message = "the grader of each item cannot have an `expected` of its own"
            yield Fault("of", message, "put the expected list on the task, or on the `list` grader")
        if self._item_steps() and not isinstance(self.of, TextGrader | None):
            message = f"`normalize` cannot be handed on to a `{self.of.type}` grader"
            yield Fault("normalize", message, "move it to the graders inside `of`")

    def parts(self) -> tuple[Grader, ...]:
        return () if self.of is None else (self.of,)

    def text_steps(self) -> tuple[Step, ...]:
        return ()

    def _item_steps(self) -> tuple[Step, ...]:
        return tuple(step for step in self.normalize if step != "as_set")

    def _item_grader(self) -> Grader:
        grader = self.of or grader_class("text")()
        if isinstance(grader, TextGrader):
            grader = replace(grader, normalize=self._item_steps() + grader.normalize)
        # An item is an answer and nothing else: searched for one, "64 729" would pass for 729.
        if isinstance(grader, Format) and grader.reads_prose and grader.frame is None:
            grader = replace(grader, extract="whole")
        return grader

    def read_expected(self, expected: Data, case: Case) -> tuple[Wanted, ...]:
        if not isinstance(expected, list | tuple):
            found = read_list(expected) if isinstance(expected, str) else None
            if found is None:
                raise Unusable(f"the expected answer {quote(expected)} is not a list", "write it as [a, b]")
            expected = [item[0] for item in found.value[0]]
        if "as_set" in self.normalize:
            expected = list({as_reply(item): item for item in expected}.values())
        grader, wanted = self._item_grader(), []
        for at, item in enumerate(expected, 1):
            if is_blank(item):
                raise Unusable(f"item {at} of the expected list is blank", "remove it", "blank-expected")
            own = item_case(case, item)
            try:
                wanted.append(Wanted(as_text(item), own, grader.bind(own)))
            except Unusable as fault:
                raise Unusable(f"item {at} of the list: {fault.message}", fault.mend, fault.code) from None
        return tuple(wanted)

    def advice(self, case: Case) -> Iterator[Fault]:
        case = self.own_case(case)
        found = read_list(case.expected) if isinstance(case.expected, str) else None
        if found and len(found.value) > 1 and re.search(r" (?:and|&) |[0-9],[0-9]{3}", found.text):
            message = "the expected list is a text that can be cut into items in more than one way"
            mend = 'write it as a list, such as ["Peru", "Trinidad and Tobago"]'
            yield Fault("expected", message, mend, "ambiguous-expected", warning=True)
        if self.pinned is None:
            grader = self._item_grader()
            items = self.right_answers(case)[0][0]
            yield from {fault.code: fault for item in items for fault in grader.advice(item.case)}.values()

    def find(self, reply: str, case: Case) -> Found[Any] | None:
        return find_list(Reply(reply, case.prompt))

    def read(self, text: str, case: Case) -> Found[Any] | None:
        return read_list(text)

    def same(self, got: Readings, want: tuple[Wanted, ...]) -> bool:
        return self.compare(Found("", got), want, "").status == "correct"

    def compare(self, found: Found[Any], want: tuple[Wanted, ...], typed: str) -> Verdict:
        @cache
        def verdict_on(at: int, text: str) -> Verdict:
            return item_verdict(want[at].check, text)

        def fits(at: int, item: Item) -> bool:
            return any(verdict_on(at, text).status == "correct" for text in item)

        # Only a format is sure to reject two items left in one piece.
        readings: Readings = found.value if isinstance(self.of, Format | None) else found.value[:1]
        verdicts = []
        try:
            for items in readings:
                verdicts.append(self._verdict(found.text, items, want, fits))
                if verdicts[-1].status == "correct":
                    return replace(verdicts[-1], strict=found.text == typed)
            best = max(verdicts, key=lambda verdict: verdict.score or 0)
            if not best.score and is_refusal(found.text):
                return replace(best, reason=REFUSAL)
            texts = [text for item in readings[0] for text in item]
            if want and texts and all(verdict_on(0, text).reason == INVALID_FORMAT for text in texts):
                return replace(best, reason=INVALID_FORMAT)
        except Undecided as undecided:
            return replace(undecided.verdict, answer=found.text)
        return best

    def _verdict(self, text: str, items: tuple[Item, ...], want: tuple[Wanted, ...], fits: Any) -> Verdict:
        match = best_ordered_matching if self.ordered else best_matching
        pairs = match(len(want), len(items), lambda at, got: fits(at, items[got]))
        taken = set(pairs.values())
        extras = [item for got, item in enumerate(items) if got not in taken]
        if "as_set" in self.normalize:
            extras = [item for item in extras if not any(fits(at, item) for at in pairs)]
        parts = {f"$[{at}]": at in pairs for at in range(len(want))}
        missing = [at for at in range(len(want)) if at not in pairs]
        if not missing and not extras:
            return Verdict("correct", None, text, "", 1.0, parts)
        faults = [f"{quote(want[at].text, 60)} is missing" for at in missing[:1]]
        faults += [f"{quote(item[0], 60)} is extra" for item in extras[:1]]
        if missing and any(fits(missing[0], item) for item in extras):
            faults = [f"{quote(want[missing[0]].text, 60)} is out of order"]
        score = len(pairs) / max(len(want), len(pairs) + len(extras))
        return Verdict("incorrect", None, text, ", and ".join(faults), score, parts)

    def spell(self, want: tuple[Wanted, ...], typed: str, case: Case) -> str:
        return _written(self._golds(want))

    def _golds(self, want: tuple[Wanted, ...]) -> list[str]:
        grader = self._item_grader()
        golds = [next(grader.probes(item.case), None) for item in want]
        return [
            gold.output if gold and gold.should_pass and isinstance(gold.output, str) else item.text
            for item, gold in zip(want, golds, strict=True)
        ]

    def _item_probes(self, item: Wanted, kind: str) -> Iterator[Probe]:
        for probe in unwaived_probes(self._item_grader(), item.case):
            usable = isinstance(probe.output, str) and not (probe.part or probe.tentative or probe.warning)
            if probe.kind == kind and usable:
                yield probe

    def variants(self, want: tuple[Wanted, ...], typed: str, case: Case) -> Iterable[tuple[str, str]]:
        items = self._golds(want)
        yield _as_json(items), "as a JSON array"
        if len(items) > 1 and not self.ordered:
            yield _written(items[::-1]), "in another order"
        if len(items) > 1 and _are_plain(items):
            yield f"{', '.join(items[:-1])} and {items[-1]}", 'joined by "and"'
            if (self.reads_prose or self.extract == "whole") and self.frame is None:
                yield "\n".join(f"- {item}" for item in items), "as bullets"
                yield "\n".join(f"{at}. {item}" for at, item in enumerate(items, 1)), "as numbered lines"
        for probe in islice(self._item_probes(want[0], "variant"), 3) if want else ():
            yield _as_json([probe.output, *items[1:]]), f"with an item that is {probe.what}"

    def near_misses(self, want: tuple[Wanted, ...], typed: str, case: Case) -> Iterable[tuple[str, str]]:
        items, grader = self._golds(want), self._item_grader()
        if not want:
            yield "1", "an item added"
            return
        every = list(islice(self._item_probes(want[-1], "near_miss"), 4))
        # A changed item may be right for another one, which only a format can tell without running code.
        can_tell = isinstance(grader, Format) and not grader.parts()
        misses = [each for each in every if len(want) == 1 or (can_tell and not _fit(want[:-1], each.output))]
        for probe in misses[:1]:
            yield _written([*items, probe.output]), "an item added"
        if "as_set" not in self.normalize:
            yield _written([*items, items[0]]), "an item repeated"
        yield _written(items[:-1]), "an item dropped"
        for probe in every:
            # Where it might trade places with another item, leave it none to trade with.
            others = items[:-1] if self.ordered or probe in misses else [probe.output] * (len(items) - 1)
            yield _written([*others, probe.output]), f"an item that is {probe.what}"
        if self.ordered and can_tell and len(want) > 1 and not _fit(want[:1], items[-1]):
            yield _written([items[-1], *items[1:-1], items[0]]), "two items swapped"

    def denials(self, right: str, want: tuple[Wanted, ...]) -> Iterable[str]:
        knows_denial = want and any(True for _ in self._item_probes(want[0], "negation"))
        return (f"not {right}",) if knows_denial else ()

    def hedges(self, right: str, wrong: str | None, case: Case) -> Iterable[str]:
        if wrong is None or right.startswith("[") != wrong.startswith("[") or not self.reads_prose:
            return ()
        return super().hedges(right, wrong, case)


def _fit(wanted: tuple[Wanted, ...], text: str) -> bool:
    return any(item.check(text).status != "incorrect" for item in wanted)


def _are_plain(items: list[str]) -> bool:
    return all(_PLAIN_ITEM.fullmatch(item) and not _LIST_WORDS.search(item) for item in items)


def _as_json(items: list[str]) -> str:
    return to_json(items, ascii_only=False)


def _written(items: list[str]) -> str:
    return ", ".join(items) if items and _are_plain(items) else _as_json(items)
