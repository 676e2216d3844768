"""A task's options, and where a reply names one, by its letter or by its text."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import TypeAlias

from cujspec import limits
from cujspec.graders.formats.boolean import answers
from cujspec.graders.prose import sentences
from cujspec.graders.prose.alternatives import are_listed
from cujspec.graders.prose.candidates import Candidate
from cujspec.graders.prose.cues import MARKUP, Cue
from cujspec.graders.prose.reply import Reply, folded
from cujspec.patterns import LimitExceeded

# Options by index. It is empty where a letter and the text after it name different options.
Picked: TypeAlias = frozenset[int]
Mention: TypeAlias = Candidate[Picked]

_M = rf"(?>{MARKUP})*+"
_CJK = "\u3000-\ud7af\uff00-\uffef"  # These scripts put no space around a letter.
# A letter or a run of capitals, but no part of a word, a command, a formula, "°C" or "C++".
_LETTERS = re.compile(
    rf"[A-Za-z](?<![^\W_{_CJK}].)(?![a-z])(?<![\\°^].)(?<!\w['’._-].)(?<!\b[Nn]/.)(?!(?<=[Nn])/[Aa]\b)"
    r"(?:(?<=[A-Z])[A-Z]{1,9})?"
    rf"(?![^\W_{_CJK}]|['’._]\w|-\w|[+#^]|\(\w\w| ?=)"
)
_WRAPPED = {"(": ")", "[": "]", "{": "}", "“": "”", ">": "<", "<": ">", "（": "）", "「": "」"} | {
    mark: mark for mark in "*\"'`_"
}
_NAMED = Cue(r"(?:(?:{option}|{answer})(?: ?{answer_is}|[*_]*:)?|####|】){m}\Z")
# A capital after any other word is most often a name: vitamin C, plan B, 5 A.
_INTRODUCED = Cue(
    rf"(?:\A|[\n.,;:!?/&=>#|~—–→✅✓✔☑❌✗✘\ufe0f{_CJK}-]|'[st]|\[[x ]\]|\b[a-z]"
    r"|{introduces}|{is}|{answer_is}|{not}|{nor}|{and}|{but}|{so}|{otherwise}|{perhaps}|{about}|{picks}|{drops}|{denies_next}){m}\Z"
)
# These tell the article "A" and the pronoun "I" from labels.
_STARTS_SENTENCE = re.compile(r"(?:\A|[\n.:!?#-])[ \t*_\"“]*\Z")
_GOES_ON_AS_WORD = re.compile(
    r" +[*_\"“$]*(?!(?:is|was|n?or|and|because|since|as|seems|fits|matches|isn['’]t|given|here|[A-Z])\b)\w"
)
_AFTER_I = re.compile(r" +(?!(?:is|n?or|and|because|since|as|seems|[A-Z])\b)[a-z]")
ITEM_BEFORE = re.compile(rf"(?:\A|[\n,/]|\b(?:or|and|not)){_M}\Z")
# Between a label and its option's text.
_LABEL_END = re.compile(r"(?>[ \t*_$)\]}.:,—–]|- |\\\))*+(?:\\text(?:bf)?\{ ?)?[(\"“*$ ]*+")
LINE_END = re.compile(r"[ \t*_$)\]}.\"”]*+(?:[\r\n]|\Z)")
# Between two items of a list with one on each line.
_NEXT_LINE = re.compile(r"[ \t*_$)\]}.,;\r]*+\n[\s*_(\[•-]*+")
_TICK = re.compile(r"[ *_]*+(?:[✅✓✔☑]|[(←] ?[Cc]orrect)")
# In "A, and B is wrong", B opens a clause and is no item.
_OWN_VERB = re.compile(rf"{_M}(?:is|was|does|has|would|isn['’]t|doesn['’]t|can)\b")
# What makes an option's text a part of a longer word or number.
_JOINED_BEFORE = re.compile(rf"(?:[^\W_{_CJK}]|√\{{?|\d[.,/:^]|(?<![\w ])-| -|\A-|\^\{{?|\w['’-])\Z")
_JOINED_AFTER = re.compile(
    rf"""[^\W_{_CJK}] | [万億亿] | (?!\.0++(?!\d))[.,/:]\d | [+#^] | ['’-]\w               # 5th, 5.5, C++, Ann's
    | (?<=\d)[ ](?:hundred|thousand|[mb]illion)\b         # 5 million
    | (?<=\d)(?:[ ]?(?:\\pi\b|π|\\sqrt|√)|![}}$])        # 5π, $5!$""",
    re.VERBOSE,
)
_SENTENCE_AFTER_LABEL = re.compile(r":\s++(?![a-z])\S")
_CHECKBOX = re.compile(r"\[[ xX]\]")
# Before an option's text: a letter that no option has, as in a list of options that the model made up.
_OTHER_LABEL = re.compile(r"(?<![^\n])\(([A-Z])\) \Z")
_ABBREVIATES = re.compile(r"\. [a-z]")  # E. coli
_CUE_WORDS = ("not", "or", "and", "nor", "is")

_PLAIN = str.maketrans("‘’“”−–\u00a0\t", "''\"\"--  ")
# A reply may write 13.0 as 13, and √{3} as √3.
_UNWRITTEN = re.compile(r"(?<=\d)\.0+\Z|(?<=√)\{(\w+)\}")
_WIDE_LETTER = re.compile("[Ａ-Ｚ]")


def label(index: int) -> str:
    """A, B, … Z, AA, AB, …"""
    letter = chr(ord("A") + index % 26)
    return label(index // 26 - 1) + letter if index >= 26 else letter


def plain(text: str) -> str:
    """Text with straight quotes, dashes and spaces, every character at its old index."""
    return text if text.isascii() and "\t" not in text else text.translate(_PLAIN)


def narrow_letters(text: str) -> str:
    """Text with Ａ as A."""
    return text if text.isascii() else _WIDE_LETTER.sub(lambda wide: chr(ord(wide[0]) - 0xFEE0), text)


class Menu:
    """A task's options. Two with the same text are one option, known by the first one's index."""

    def __init__(self, choices: tuple[str, ...]) -> None:
        self.texts = [plain(choice.strip()) for choice in choices]
        first: dict[str, int] = {}
        same = [first.setdefault(text, index) for index, text in enumerate(self.texts)]
        self.by_label = {label(at): index for at, index in enumerate(same or range(26))}
        self.by_folded: dict[str, list[int]] = {}
        for text, index in first.items():
            for spelling in {
                text,
                text.removesuffix("."),
                " ".join(text.split()),
                _UNWRITTEN.sub(r"\1", text),
            } - {""}:
                if spelling.upper() not in self.by_label:  # There the letter is the label.
                    self.by_folded.setdefault(folded(spelling), []).append(index)

    def named(self, text: str) -> Picked | None:
        """The option with this text. Case and the full stop count only to tell close options apart."""
        close = self.by_folded.get(folded(text), ())
        for spellings in ((text, f"{text}."), (text,)):
            if len(close) > 1:
                close = [index for index in close if self.texts[index] in spellings] or close
        if len(close) > 1:
            close = [index for index in close if folded(self.texts[index]) == folded(text)] or close
        if not close:
            return None
        return frozenset(close) if len(close) == 1 else frozenset()

    def lettered(self, letters: str) -> Picked | None:
        """The option with this label, or the options in a run of labels such as ACD."""
        if (index := self.by_label.get(letters)) is not None:
            return frozenset((index,))
        is_run = len(self.by_label) <= 26 and list(letters) == sorted(set(letters))
        if is_run and all(each in self.by_label and (self.texts or each < "I") for each in letters):
            return frozenset(self.by_label[each] for each in letters)
        return None


@lru_cache(maxsize=4096)
def menu_of(choices: tuple[str, ...]) -> Menu:
    return Menu(choices)


class MentionFinder:
    """Finds the options that one reply names, whether or not it picks them."""

    __slots__ = ("_folded", "_menu", "reply")

    def __init__(self, reply: Reply, menu: Menu) -> None:
        self.reply, self._menu, self._folded = reply, menu, folded(plain(reply))

    def scan(self, start: int, end: int) -> Sequence[Mention]:
        # Of mentions that overlap, the first and then the longest is meant.
        found = [(each, True) for each in islice(self._letters(start, end), limits.CANDIDATES + 1)]
        found += [(each, False) for each in islice(self._texts(start, end), limits.CANDIDATES + 1)]
        if len(found) > limits.CANDIDATES:
            raise LimitExceeded(f"the reply names options over {limits.CANDIDATES:,} times")
        found.sort(key=lambda pair: (pair[0].start, -pair[0].end))
        mentions: list[Mention] = []
        covered, after_letter = 0, False
        for each, is_letter in found:
            if each.start < covered:
                continue
            if after_letter and not is_letter and self._contradicts(mentions[-1], each):
                mentions[-1] = Candidate(mentions[-1].start, each.end, frozenset())
            else:
                mentions.append(self._with_own_text(each) if is_letter else each)
            covered = mentions[-1].end
            after_letter = is_letter and covered == each.end
        return self._grouped(mentions)

    def _letters(self, start: int, end: int) -> Iterator[Mention]:
        for match in _LETTERS.finditer(self.reply, start, end):
            picked = self._menu.lettered(match[0].upper())
            if picked is not None and self._is_label(match[0], *match.span()):
                yield Candidate(*match.span(), picked)

    def _is_label(self, letters: str, start: int, end: int) -> bool:
        reply = self.reply
        before, after = reply[max(0, start - 40) : start], reply[end : end + 1]
        if before.endswith("(") and before[-2:-1].isalnum() and not before[:-1].endswith("is"):
            return False  # P(A), f(x)
        if letters == "a" and _GOES_ON_AS_WORD.match(reply, end):
            return False
        is_wrapped = _WRAPPED.get(before[-1:]) == after and (
            after != "}" or before.endswith(("boxed{", "text{", "bf{", "rm{"))
        )
        if is_wrapped and letters.isupper() and letters in self._menu.by_label:
            return True
        is_named = bool(_NAMED.search(reply, start - 40, start))
        if len(letters) > 1 and letters not in self._menu.by_label:
            is_alone = len(reply) < 200 and sentences.bare(reply) == letters
            return (is_named or is_wrapped or is_alone) and sentences.ends_clause(reply, end)
        if letters.islower():
            is_item = is_named or ITEM_BEFORE.search(before)
            is_closed = (
                after == ")" or sentences.ends_clause(reply, end) or (letters not in "ai" and is_named)
            )
            return bool((is_wrapped and after in ")]*}<>") or (is_item and is_closed))
        if letters == "A" and after == ":" and self._labels_reply(start, end):
            return False
        if is_wrapped or (after in (".", ")") and self._heads_item(letters, start, end)):
            return True
        if (
            letters == "I"
            and _AFTER_I.match(reply, end)
            and not before.lower().endswith(("option ", "choice "))
        ):
            return False
        if letters == "A" and _GOES_ON_AS_WORD.match(reply, end) and _STARTS_SENTENCE.search(before):
            return self._has_own_text(letters, start, end)
        if (
            _ABBREVIATES.match(reply, end)
            and not is_named
            and before[-2:-1].islower()
            and not before.endswith("is ")
        ):
            return False
        return is_named or bool(_INTRODUCED.search(reply, start - 40, start))

    def _labels_reply(self, start: int, end: int) -> bool:
        """Whether "A:" stands for "Answer:", and not for the first option."""
        reply = self.reply
        if not (reply[start - 1 : start] in ("", "\n") and _SENTENCE_AFTER_LABEL.match(reply, end)):
            return False
        return not self._has_own_text("A", start, end) and "\nB:" not in reply[end : end + 2000]

    def _heads_item(self, letters: str, start: int, end: int) -> bool:
        """Whether "B." opens a line or has its own option's text after it, whatever word comes before."""
        return self.reply.endswith("\n", 0, start) or self._has_own_text(letters, start, end)

    def _has_own_text(self, letters: str, start: int, end: int) -> bool:
        letter = Candidate(start, end, frozenset((self._menu.by_label[letters],)))
        return self._with_own_text(letter).end > end

    def _texts(self, start: int, end: int) -> Iterator[Mention]:
        for spelling in self._menu.by_folded:
            at = self._folded.find(spelling, start, end)
            while at >= 0:
                stop = at + len(spelling)
                if (
                    self._is_whole(at, stop)
                    and (picked := self._menu.named(plain(self.reply[at:stop]))) is not None
                ):
                    yield Candidate(at, stop, picked)
                at = self._folded.find(spelling, stop, end)

    def _is_whole(self, start: int, end: int) -> bool:
        """Whether a span is no part of a longer word or number, as 5 is of -5 and 5.5."""
        text = self._folded
        if text[start:end] in _CUE_WORDS and not LINE_END.match(text, end):
            return False  # The word is doing its usual job.
        if text[start:end] in ("yes", "no", "true", "false") and not answers(self.reply, start, end):
            return False
        if (other := _OTHER_LABEL.search(self.reply, start - 4, start)) and other[
            1
        ] not in self._menu.by_label:
            return False
        if text[start].isalnum() and _JOINED_BEFORE.search(text[max(0, start - 2) : start]):
            return False
        return not (text[end - 1].isalnum() and _JOINED_AFTER.match(text, end))

    def _with_own_text(self, letter: Mention) -> Mention:
        """A letter, stretched over its option's text if that follows."""
        gap = _LABEL_END.match(self.reply, letter.end, letter.end + 24)
        if gap and len(letter.value) == 1 and self._menu.texts:
            text = folded(self._menu.texts[min(letter.value)])
            for spelling in filter(None, (text, text.removesuffix("."))):
                at = self._folded.find(spelling, letter.end, gap.end() + len(spelling))
                is_next_item = spelling.upper() in self._menu.by_label and "," in gap[0]
                if at >= 0 and not is_next_item and self._is_whole(at, at + len(spelling)):
                    return Candidate(letter.start, at + len(spelling), letter.value)
        return letter

    def _contradicts(self, letter: Mention, text: Mention) -> bool:
        """Whether a letter is followed by another option's text, and by no more: "B. Rome"."""
        gap = _LABEL_END.fullmatch(self.reply, letter.end, text.start)
        return bool(
            gap and "," not in gap[0] and letter.value != text.value and LINE_END.match(self.reply, text.end)
        )

    def _grouped(self, mentions: Sequence[Mention]) -> list[Mention]:
        """Join the items of a list, such as "A, C and D", into one mention."""
        groups: list[Mention] = []
        ticked = self._ticked_paragraph(mentions)
        for each in mentions:
            if groups and groups[-1].value and each.value and self._continue_list(groups[-1], each, ticked):
                groups[-1] = Candidate(groups[-1].start, each.end, groups[-1].value | each.value)
            else:
                groups.append(each)
        return groups

    def _ticked_paragraph(self, mentions: Sequence[Mention]) -> range:
        reply = self.reply
        tick = next((each.end for each in reversed(mentions) if _TICK.match(reply, each.end)), None)
        if tick is None:
            return range(0)
        end = reply.find("\n\n", tick)
        return range(reply.rfind("\n\n", 0, tick) + 1, len(reply) if end < 0 else end)

    def _continue_list(self, last: Mention, each: Mention, ticked: range) -> bool:
        reply = self.reply
        if _OWN_VERB.match(reply, each.end) or _CHECKBOX.search(reply, last.end, each.start):
            return False
        if _NEXT_LINE.fullmatch(reply, last.end, each.start):
            if each.start in ticked:
                return False  # Beside a ticked option, the others are only listed.
            # An option named again after a blank line is picked from the list, and no item of it.
            is_picked = each.value < last.value and reply.count("\n", last.end, each.start) > 1
            return not is_picked and bool(LINE_END.match(reply, each.end))
        gap = reply[last.end : each.start]
        opens_remark = gap == " (" and ")" not in reply[each.start : each.end + 1]
        is_item = (
            sentences.ends_clause(reply, each.end)
            or reply.startswith(" are ", each.end)
            or not ("," in gap or opens_remark)
        )
        return is_item and are_listed(reply, last.end, each.start)
