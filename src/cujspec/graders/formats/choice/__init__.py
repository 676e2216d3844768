"""The `choice` format: the same option, by its letter or by its full text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import ClassVar

from cujspec.data import Data, as_list, as_text
from cujspec.graders.base import Unusable
from cujspec.graders.case import Case
from cujspec.graders.format import Format
from cujspec.graders.formats.boolean import restated_answer
from cujspec.graders.formats.choice.mentions import (
    MentionFinder,
    Menu,
    Picked,
    label,
    menu_of,
    narrow_letters,
    plain,
)
from cujspec.graders.formats.choice.prose import ChoiceProse
from cujspec.graders.output.normalize import normalized
from cujspec.graders.prose.candidates import Found
from cujspec.graders.prose.cues import MARKUP
from cujspec.graders.prose.reply import Reply
from cujspec.graders.prose.sentences import bare
from cujspec.options import Fault
from cujspec.verdict import Verdict
from cujspec.wording import quote

_BEFORE = re.compile(rf"(?>{MARKUP}|\s|option|choice)*+", re.IGNORECASE)
_AFTER = re.compile(rf"(?>{MARKUP}|[\s.!])*+")
_WRITE_THE_LETTER = """write its letter; for an index from 0, expected: "{{ 'ABCDEFGHIJ'[answer | int] }}\""""
_ABOUT_FLOATS = re.compile(r"\b(?:nan|inf|float\w*|numpy|np|pandas|python|print)\b", re.IGNORECASE)
_ASSUMED_OPTIONS = 4  # How many letters the probes try when a task lists no choices.


@dataclass(frozen=True, kw_only=True)
class ChoiceFormat(Format[Picked]):
    """The same option, by its letter or by its full text. A list in `expected` means several."""

    type: ClassVar[str] = "choice"
    noun: ClassVar[str] = "choice"

    def find(self, reply: str, case: Case) -> Found[Picked] | None:
        for menu in self._menus(case):
            found = _whole(reply, menu) or _in_prose(Reply(narrow_letters(reply), case.prompt), menu)
            if found and not found.value:
                return None
            if found:
                unclosed = found.text.count("(") > found.text.count(")") and f"{found.text})" in reply
                return found._replace(text=found.text + ")" * unclosed)
        return None

    def read(self, text: str, case: Case) -> Found[Picked] | None:
        for menu in self._menus(case):
            if found := _whole(text, menu) or _decorated(text, menu):
                return found if found.value else None
        return None

    def _menus(self, case: Case) -> Iterator[Menu]:
        """The options as written, then as `normalize` leaves them, to meet a reply that it has cleaned."""
        yield menu_of(case.choices)
        if self.normalize:
            yield menu_of(tuple(normalized(each, self.normalize) for each in case.choices))

    def read_expected(self, expected: Data, case: Case) -> Picked:
        if len(case.choices) == 1:
            raise Unusable("`choices` has only one option", "give a list with one item for each option")
        if isinstance(expected, list | tuple):
            if not expected:
                raise Unusable("the expected answer picks no option", "list the right options' letters")
            return frozenset().union(*(self.read_expected(as_text(each), case) for each in expected))
        text = as_text(expected)
        if found := self.read(text, case):
            return found.value
        if not case.choices:
            mend = "give the task `choices`, or write the answer as a letter"
        elif text.isdecimal():
            mend = _WRITE_THE_LETTER
        else:
            mend = f"write a letter from A to {label(len(case.choices) - 1)}, or one option's full text"
        raise Unusable(f"the expected answer {quote(expected)} is not one of the choices", mend)

    def is_hedge(self, got: Picked, want: Picked) -> bool:
        return len(got) > 1 == len(want)

    def compare(self, found: Found[Picked], want: Picked, typed: str) -> Verdict:
        verdict = super().compare(found, want, typed)
        if verdict.status == "correct" and not verdict.strict and len(want) == 1:
            # "B" was given as typed, though its option's text came after it.
            return replace(verdict, strict=found.text.startswith((f"{typed})", f"{typed}.")))
        return verdict

    def advice(self, case: Case) -> Iterator[Fault]:
        for index in sorted(self.right_answers(self.own_case(case))[0][0]) if case.choices else ():
            yield from _faults_of_right_option(index, case)
        typed = as_text(self.own_case(case).expected).strip()
        menu = menu_of(case.choices)
        if typed in menu.texts and menu.by_label.get(typed) not in (None, menu.texts.index(typed)):
            yield Fault(
                None,
                f"the expected answer {quote(typed)} is one option's letter and another's text",
                f"it is read as the letter; if the text is meant, write {label(menu.texts.index(typed))}",
                "ambiguous-choice",
                warning=True,
            )
        expected = self.own_case(case).expected
        places = {str(index): index for index in range(len(menu.texts))}
        for each in map(as_text, as_list(expected)):
            if each in menu.texts and each in places and menu.texts[places[each]] != each:
                yield Fault(
                    None,
                    f"the expected answer {quote(each)} is the text of option {label(menu.texts.index(each))},"
                    f" and the index from 0 of option {label(places[each])}",
                    f"it is read as the text; {_WRITE_THE_LETTER}",
                    "ambiguous-choice",
                    warning=True,
                )

    def spell(self, want: Picked, typed: str, case: Case) -> str:
        found = self.read(typed, case)
        return typed if found and found.value == want and not typed.startswith("[") else _letters(want)

    def variants(self, want: Picked, typed: str, case: Case) -> Iterator[tuple[str, str]]:
        menu = menu_of(case.choices)
        if len(want) > 1:
            yield from _unless_options([(_letters(want, reverse=True), "in another order")], menu)
            return
        index = min(want)
        letter = label(index)
        yield from _unless_options([(f"({letter})", "in brackets"), (f"**{letter}**", "in bold")], menu)
        if letter != typed:
            yield letter, "by its letter"
        text = menu.texts[index] if menu.texts else ""
        if text and "\n" not in text:
            yield f"{letter}. {text}", "by its letter and its text"
            if bare(text).upper() not in menu.by_label:
                yield text, "by its text"

    def near_misses(self, want: Picked, typed: str, case: Case) -> Iterator[tuple[str, str]]:
        others = [index for index in _options(want, case) if index not in want]
        if len(want) == 1:
            yield from ((label(index), "another choice") for index in others)
            return
        misses = [(_letters(want - {index}), "a choice dropped") for index in sorted(want)]
        misses += [(_letters(want | {index}), "a choice added") for index in others]
        yield from _unless_options(misses, menu_of(case.choices))

    def denials(self, right: str, want: Picked) -> Iterator[str]:
        yield f"not ({_letters(want)})"

    def hedges(self, right: str, wrong: str | None, case: Case) -> Iterator[str]:
        want = self.right_answers(case)[0][0]
        options = frozenset(_options(want, case))
        if wrong is not None:
            yield f"({_letters(want)}) or ({wrong})"
            yield f"({wrong}) or ({_letters(want)})"
        if options != want:
            yield ", ".join(f"({label(index)})" for index in sorted(options))


def _faults_of_right_option(index: int, case: Case) -> Iterator[Fault]:
    texts = menu_of(case.choices).texts
    mend = "correct the option, or `exclude` the task; if it is meant, waive: {data: REASON}"
    if not case.choices[index].strip():
        yield Fault("choices", f"the right option, {label(index)}, is blank", mend, "bad-choice")
    elif texts[index] in ("nan", "NaN", "<NA>"):
        message = f"the right option, {label(index)}, is {texts[index]}, as tables mark a missing value"
        others = " ".join(text for text in texts if text != texts[index])
        may_be_meant = texts[index] == "NaN" or bool(_ABOUT_FLOATS.search(f"{case.prompt} {others}"))
        yield Fault("choices", message, mend, "bad-choice", warning=may_be_meant)
    elif twins := [label(at) for at, text in enumerate(texts) if text == texts[index]][1:]:
        message = f"the right option, {label(index)}, stands again as {', '.join(twins)}, which passes too"
        yield Fault("choices", message, mend, "bad-choice", warning=True)


def _whole(text: str, menu: Menu) -> Found[Picked] | None:
    """The option that a text is, whole: its label, or else its own text, whatever that holds."""
    text = text.strip()
    if (index := menu.by_label.get(text.upper())) is not None and text.isascii():
        return Found(text, frozenset((index,)), "stated")
    picked = menu.named(plain(text))
    return None if picked is None else Found(text, picked, "stated")


def _in_prose(reply: Reply, menu: Menu) -> Found[Picked] | None:
    """The options that prose picks. Between yes and no, it may only say the question over."""
    prose = ChoiceProse(reply, menu)
    if found := prose.answer():
        return found
    yes, no = menu.named("yes"), menu.named("no")
    if yes and no and (said := restated_answer(prose)):
        return Found(said.text, yes if said.value else no, said.basis)
    return None


def _decorated(text: str, menu: Menu) -> Found[Picked] | None:
    """The options that a text names, if it holds nothing else but markup."""
    if len(text) < 1000 + 2 * sum(map(len, menu.texts)):
        for start, end, picked in MentionFinder(Reply(text), menu).scan(0, len(text))[:1]:
            if _BEFORE.fullmatch(text, 0, start) and _AFTER.fullmatch(text, end):
                return Found(text[start:end], picked)
    return None


def _options(want: Picked, case: Case) -> list[int]:
    if not case.choices:
        return list(range(max(_ASSUMED_OPTIONS, max(want) + 1)))
    return sorted(set(menu_of(case.choices).by_label.values()))


def _letters(picked: Picked, *, reverse: bool = False) -> str:
    return ", ".join(map(label, sorted(picked, reverse=reverse)))


def _unless_options(spellings: list[tuple[str, str]], menu: Menu) -> Iterator[tuple[str, str]]:
    """Leave out any that is itself an option's text, such as "A, C"."""
    return (each for each in spellings if menu.named(each[0]) is None)
