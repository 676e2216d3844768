"""Where a reply names an option, by its letter or by its text."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TypeAlias

from cujspec import limits
from cujspec.graders.formats.choice_menu import Menu, Picked, plain
from cujspec.graders.formats.choice_review import Review, review
from cujspec.graders.reading import asides, cues
from cujspec.graders.reading.commit import Candidate, Found, Prose
from cujspec.graders.reading.cues import MARKUP
from cujspec.graders.reading.statements import Statement, folded, stated_line
from cujspec.patterns import LimitExceeded

Mention: TypeAlias = Candidate[Picked]

_M = rf"{MARKUP}*+"
_CJK = "\u3000-\u9fff\uff00-\uffef"  # These scripts put no space around a letter.
_LETTERS = re.compile(
    rf"(?=[A-Za-z])(?<![^\W_{_CJK}])(?<![\\°^])(?<!\w['’._-])(?:[A-Z]{{1,10}}|[a-z])"
    rf"(?![^\W_{_CJK}]|['’._]\w|-\w|[+#^]|\(\w\w| ?=)"
)
_WRAPPED = {
    "(": ")",
    "[": "]",
    "*": "*",
    "{": "}",
    '"': '"',
    "'": "'",
    "`": "`",
    "_": "_",
    "“": "”",
    ">": "<",
}
_NAMED = re.compile(
    rf"(?:\b(?:options?|choices?|letter|answers?(?: is| are|[*_]*:))|####){_M}\Z", re.IGNORECASE
)
# A capital after any other word is most often a name: vitamin C, plan B, 5 A.
_INTRODUCED = re.compile(
    rf"(?:\A|[\n.,;:!?/&=>#|~—–→✅✓✔☑❌✗✘\ufe0f{_CJK}-]|['’][st]|\b(?:is|are|be|was|not|n?or|and|but|so|thus|hence|therefore"
    r"|then|choose|chose|pick|select|with|for|say|think|guess|both|either|neither|only|than|of|out|maybe|vs"
    r"|perhaps|possibly|probably|likely|clearly|definitely|actually|meant?|also|leaves|matches|to|that|[A-Z]))"
    rf"{_M}\Z",
    re.IGNORECASE,
)
_STARTS_SENTENCE = re.compile(r"(?:\A|[\n.:!?#-])[ \t*_\"“]*\Z")
_GOES_ON_AS_WORD = re.compile(
    r" +[*_\"“$]*(?!(?:is|was|n?or|and|because|since|as|seems|fits|matches|isn['’]t|given|here|[A-Z])\b)\w"
)
_AFTER_I = re.compile(r" +(?!(?:is|n?or|and|because|since|as|seems|[A-Z])\b)[a-z]")
_ITEM_BEFORE = re.compile(rf"(?:\A|[\n,/]|\b(?:or|and|not)){_M}\Z")
_LABEL_END = re.compile(r"(?:[ \t*_$)\]}.:,—–]|- |\\\))*+(?:\\text(?:bf)?\{ ?)?[(\"“*$ ]*+")
_LINE_END = re.compile(r"[ \t*_$)\]}.\"”]*+(?:[\r\n]|\Z)")
_NEXT_LINE = re.compile(r"[ \t*_$)\]}.,;\r]*+\n[\s*_(\[•-]*+")
_OWN_VERB = re.compile(rf"{_M}(?:is|was|does|has|would|isn['’]t|doesn['’]t|can)\b")
_JOINED_BEFORE = re.compile(r"(?:[^\W_]|\d[.,/:^]|(?<![\w ])-| -|\A-|\^\{?|\w['’-])\Z")
_JOINED_AFTER = re.compile(
    r"[^\W_]|[.,/:]\d|[+#^]|['’-]\w|(?<=\d) (?:hundred|thousand|[mb]illion)\b"
    r"|(?<=\d)(?: ?(?:\\pi\b|π|\\sqrt|√)|![}$])"
)
_ABBREVIATES = re.compile(r"\. [a-z]")  # E. coli
_CUE_WORDS = ("not", "or", "and", "nor", "is")
_CHOSEN = re.compile(
    r"\b(?=[cbrfim])(?:(?:correct|best|right|final|closest|my) (?:option|choice|one|statement)s?[*_]*"
    r"(?: is| are| would be|:)|i(?: would| will|['’]d|['’]ll)? (?:choose|pick|select|go with))[*_:]*",
    re.IGNORECASE,
)
_APPROVED = re.compile(
    rf"{_M}(?:is|are) (?:the |my )?(?:correct|right|best|answer|most (?:accurate|appropriate|likely))\b"
    r"(?! (?:that|in|about|but|wrong|incorrect)\b)",
    re.IGNORECASE,
)
_ALSO = re.compile(
    rf"{_M}(?:(?:is|are) also (?:correct|right)|(?:is|are) (?:correct|right),? too)[*_]*(?:[.!\n]|\Z)"
)
_OPENS = re.compile(r"[ \t*_$)\]}]*+(?:[.,:\r\n—–]|- |because\b|since\b)")
_REACH = 2000


class ChoiceProse(Prose[Picked]):
    """A reply being read for the options that it picks."""

    __slots__ = ("_folded", "_menu", "_review")

    def __init__(self, reply: str, menu: Menu) -> None:
        super().__init__(reply)
        self._menu, self._folded = menu, folded(plain(reply))
        self._review: Review | None = None

    def between(self, start: int, end: int) -> Sequence[Mention]:
        """An option's text and a list of options may span lines, so a margin is scanned too."""
        if not self._scanned[0] <= start <= end <= self._scanned[1]:
            first, last = max(0, start - _REACH), min(len(self.reply), end + _REACH)
            margin = _REACH + sum(map(len, self._menu.texts))
            self._scanned = first, last, self.scan(max(0, first - margin), last + margin)
        return super().between(start, end)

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

    def statements(self) -> Iterator[Statement]:
        """After the explicit statements: "I choose B", "B is correct", and a reply that opens with B."""
        yield from super().statements()
        reply = self.reply
        tail = max(0, len(reply) - 10 * _REACH)
        for cue in reversed(list(_CHOSEN.finditer(reply, tail))):
            if (line := stated_line(reply, cue.end())) and not asides.is_unasserted(reply, *cue.span()):
                yield line
        for each in reversed(self.between(tail, len(reply))):
            if _APPROVED.match(reply, each.end) and not super().is_aside(each):
                yield Statement(each.start, each.end, False)
        opening = self.between(0, _REACH)
        if opening and cues.leads(reply, 0, opening[0].start) and _OPENS.match(reply, opening[0].end):
            reviews_each = any(
                _ITEM_BEFORE.search(reply[: each.start].rpartition("\n")[2])
                and reply[each.end : each.end + 1] in ".):"
                for each in opening[1:2]
            )
            if not (reviews_each or self.is_aside(opening[0])) or _LINE_END.match(reply, opening[0].end):
                yield Statement(opening[0].start, opening[0].end, False)

    def answer(self) -> Found[Picked] | None:
        chosen = self.commitment()
        if chosen is None:
            return None
        for each in self.between(chosen.end, chosen.end + _REACH) if chosen.value else ():
            if _ALSO.match(self.reply, each.end):  # "D is also correct" adds to the answer.
                chosen = Candidate(chosen.start, each.end, chosen.value | each.value)
        return Found(self.reply[chosen.start : chosen.end], chosen.value)

    def unstated(self, floor: int) -> Mention | None:
        """What a walk through the options approves, unless a conclusion follows it."""
        last, approved = super().unstated(floor), self._reviewed().approved
        if approved is None or approved.start < floor:
            return last
        is_conclusion = last and last.start > approved.end and asides.concludes(self.reply, last.start)
        return last if is_conclusion else approved

    def is_aside(self, candidate: Mention) -> bool:
        is_reviewed = any(candidate.start in line for line in self._reviewed().lines)
        return (is_reviewed and not asides.concludes(self.reply, candidate.start)) or super().is_aside(
            candidate
        )

    def _reviewed(self) -> Review:
        if self._review is None:
            reply = self.reply
            self._review = review(reply, self.between(max(0, len(reply) - 10 * _REACH), len(reply)))
        return self._review

    def are_joined(self, first: Mention, second: Mention) -> bool:
        return cues.are_alternatives(self.reply, first.end, second.start)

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
        is_named = bool(_NAMED.search(before))
        is_wrapped = _WRAPPED.get(before[-1:]) == after and (
            after != "}" or before.endswith(("boxed{", "text{", "bf{", "rm{"))
        )
        if len(letters) > 1 and letters not in self._menu.by_label:
            is_alone = len(reply) < 200 and cues.bare(reply) == letters
            return (is_named or is_wrapped or is_alone) and cues.ends_clause(reply, end)
        if letters.islower():
            is_item = is_named or _ITEM_BEFORE.search(before)
            is_closed = after == ")" or cues.ends_clause(reply, end) or (letters not in "ai" and is_named)
            return bool((is_wrapped and after in ")]*}<") or (is_item and is_closed))
        if is_wrapped or (after in (".", ")") and self._heads_item(letters, start, end)):
            return True
        if (
            letters == "I"
            and _AFTER_I.match(reply, end)
            and not before.lower().endswith(("option ", "choice "))
        ):
            return False
        if letters == "A" and _GOES_ON_AS_WORD.match(reply, end) and _STARTS_SENTENCE.search(before):
            own = self._with_own_text(Candidate(start, end, frozenset((0,))))
            return own.end > end
        if (
            _ABBREVIATES.match(reply, end)
            and not is_named
            and before[-2:-1].islower()
            and not before.endswith("is ")
        ):
            return False
        return is_named or bool(_INTRODUCED.search(before))

    def _heads_item(self, letters: str, start: int, end: int) -> bool:
        """Whether "B." opens a line or has its own option's text after it, whatever word comes before."""
        if self.reply.endswith("\n", 0, start):
            return True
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
        if text[start:end] in _CUE_WORDS and not _LINE_END.match(text, end):
            return False  # The word is doing its usual job.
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
            gap and "," not in gap[0] and letter.value != text.value and _LINE_END.match(self.reply, text.end)
        )

    def _grouped(self, mentions: Sequence[Mention]) -> list[Mention]:
        """Join the items of a list, such as "A, C and D", into one mention."""
        reply = self.reply
        groups: list[Mention] = []
        for each in mentions:
            last = groups[-1] if groups else None
            if (
                last
                and last.value
                and each.value
                and self._continue_list(last, each)
                and not _OWN_VERB.match(reply, each.end)
            ):
                groups[-1] = Candidate(last.start, each.end, last.value | each.value)
            else:
                groups.append(each)
        return groups

    def _continue_list(self, last: Mention, each: Mention) -> bool:
        reply = self.reply
        if _NEXT_LINE.fullmatch(reply, last.end, each.start):
            # An option named again after a blank line is picked from the list, and no item of it.
            is_picked = each.value < last.value and reply.count("\n", last.end, each.start) > 1
            return not is_picked and bool(_LINE_END.match(reply, each.end))
        gap = reply[last.end : each.start]
        opens_remark = gap == " (" and ")" not in reply[each.start : each.end + 1]
        is_item = cues.ends_clause(reply, each.end) or not ("," in gap or opens_remark)
        return is_item and cues.are_listed(reply, last.end, each.start)
