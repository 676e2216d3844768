"""What follows an answer in words: whether it only explains the answer, or undoes it."""

import re
from collections.abc import Iterator
from itertools import islice

from cujspec.graders.prose.denial import is_denied
from cujspec.graders.prose.reply import Reply
from cujspec.graders.prose.retraction import doubt, withdrawal
from cujspec.graders.prose.sentences import bare

LONGEST = 2000  # How far an explanation, or a change of mind, is looked for.
# A full stop after these does not end a sentence.
_SHORT = "mr|mrs|ms|dr|prof|st|mt|ft|jr|sr|vs|inc|co|ltd|vol|gen|rev|sen|gov|capt|lt|col|sgt|bros"
_SENTENCE_END = re.compile(r"(?<![.\s])(?:[.!][*_\"”’')]{0,4}\s+(?=[^\s\d])|。)")
_NO_END = re.compile(rf"(?:\b(?-i:[A-Z])|\.\w|\b(?:{_SHORT}))$", re.IGNORECASE)
# These words open a sentence, even after an initial or a short form.
_OPENER = re.compile(r"(?:It|This|That|The|There|He|She|They|We|Because)\b")
# Where an explanation begins inside a sentence: "because", ", not Lyon", " - the capital".
_REASON = re.compile(
    r",?\s(?:[-–—]\s|\()?because\s|,\s(?:since|as|which)\s"
    r"|(?:,\s|\s\()not\s(?!really|quite|at all|exactly)\w"
    r"|(?:\s-\s|\s?[–—]\s?)(?=(?:it|this)\b(?!(?: is|.s) not| isn)|(?-i:(?:[Tt]he|an?)\s[a-z][\w-]*\s\w))",
    re.IGNORECASE,
)
# An answer in bold or in quotes, and what may follow it as a gloss.
_SET_OFF = re.compile(r"(\*\*|__|`|\")([^\n]+?)\1|“([^\n“]+?)”")
_GLOSS = re.compile(r"[.!]?$|[.!]\s|,\s(?:the|an?|who|which)\s|\s?[–—]\s?(?:the|an?|it)\s|\s\([^()]*\)\.?$")
# In the text after an answer: "Or maybe", "Actually", "that is wrong", ", a common mistake".
_TAKEN_BACK = re.compile(
    r"^\W{0,12}(?:but\s)?(?:or|no(?=\s?[,.!—-])|nope|unless|sorry|maybe|perhaps|possibly|probably\snot)\b"
    r"|(?:^|[.!]\s|\n)\W{0,6}(?:or|hmm+|no(?=[,.!])|actually|wait|alternatively|correction)\b"
    r"|\b(?:it|answer|that)\s(?:could|might|may)\s(?:also\s)?be\b"
    r"|\b(?:I\smeant?|scratch\sthat|just\skidding|second\sthoughts?|I\swas\swrong)\b"
    r"|\b(?:that|this|which|it)(?:\s(?:is|was)|['’]s)\s(?:wrong|incorrect|false|not\s(?:right|correct|true))\b"
    r"|^\W{1,6}(?:(?:that|this|which|it)(?:\sis|['’]s)\s)?(?:the|an?)\s(?:\w+\s){0,2}"
    r"(?:wrong|incorrect|mistake|misconception|myth|trap|guess|tempting)\b",
    re.IGNORECASE,
)
# Another bare answer straight after the first, as in "Paris. Lyon." or on the next line.
_GOES_ON_LISTING = re.compile(
    r"(?:\r?\n|\. )(?!(?:thanks?|done|cheers|final|explanation|confidence)\b)[^\W\d]+\.?(?:\r?\n|(?<=\.) |$)",
    re.I,
)
_OR = re.compile(r"\bor\b", re.IGNORECASE)
# Enough lower-case words to be a sentence, and no second answer.
_PROSE = re.compile(r"\W*+\w[^\n]*? [a-z]+\b[^\n]*? [a-z]|\W*+\w[^\n ]* [^\n]*?\b[a-z]+\b[^\n]*[.!:]")
# A turn such as "but", with its clause, and what makes that clause a verdict: "but it is Lyon".
_CONTRAST = re.compile(
    r"\b(?:but|however|yet|(?:al)?though|actually|in fact|in reality|instead|overall|on balance|therefore"
    r"|thus|so|(?:real|actual|true|correct)(?= \w+ is))\b([^.!?\n]*)",
    re.IGNORECASE,
)
_VERDICT = re.compile(r"(?:\b(?:is|be|say|with|as)|['’]s) (?!not\b)(?:\S+ ){0,2}\S+\Z|\bis the\b|\A,? \S+\Z")
_TRAILING_CONTRAST = re.compile(r"(?:\A|(?<=[.!?\n]))[^.!?\n]*, (?:however|though|actually)[.!]")
_UNSURE = re.compile(r"\bI(?:['’]m| am) (?:not (?:\w+ )?(?:sure|certain)|unsure|torn)\b")
# A closing "The capital is Ottawa.", or another entry set out as "**Ottawa**" on its own line.
_NAMES_ANOTHER = re.compile(
    r"(?:\bis|\b[Ii]t['’]s) [*_]*+[A-Z][^\s.]*+(?: [A-Z][^\s.]*+){0,4}[.*_\s]*+\Z"
    r"|\n\*\*(?!(?i:explanation|reason|why|note))[^\n*:]{1,40}\*\*(?=\r?\n)"
)


def cuts(line: str) -> list[str]:
    """A stated line, and its start up to where an explanation follows."""
    return [*(line[:end] for end in _ends(line) if not _is_undone(line[end : end + LONGEST])), line]


def unstated_cuts(line: str, below: str) -> Iterator[str]:
    """The same for a line that nothing marks as the answer, so that the rest must be plain explanation."""
    for cut in cuts(line):
        rest = (line[len(cut) : len(cut) + LONGEST] + below)[:LONGEST]
        is_gloss = _REASON.match(rest) and rest.count(",") < 2
        if not rest or ((is_gloss or _PROSE.match(rest)) and not _disputes(cut, rest)):
            yield cut


def is_taken_back(rest: str) -> bool:
    """Whether the text after an answer withdraws it, or goes on to another."""
    return bool(_TAKEN_BACK.search(rest) or _GOES_ON_LISTING.match(rest))


def _ends(line: str) -> list[int]:
    stops = (
        stop.start()
        for stop in _SENTENCE_END.finditer(line, 0, LONGEST)
        if _OPENER.match(line, stop.end()) or not _NO_END.search(line, max(0, stop.start() - 8), stop.start())
    )
    reason = _REASON.search(line, 0, LONGEST)
    ends = [next(stops, 0), reason.start() if reason else 0]
    if (set_off := _SET_OFF.match(line, 0, LONGEST)) and _GLOSS.match(line, set_off.end()):
        ends.append(set_off.end())
    return sorted(filter(None, ends))


def _is_undone(rest: str) -> bool:
    first_sentence = _SENTENCE_END.split(rest, maxsplit=1)[0]
    return is_taken_back(rest) or (not rest.startswith((".", "!")) and bool(_OR.search(first_sentence)))


def _disputes(answer: str, rest: str) -> bool:
    """Whether an explanation denies the answer, or turns to a verdict that does not repeat it."""
    word = bare(answer).lower()
    if is_taken_back(rest) or _UNSURE.search(rest) or len(word) > LONGEST // 10:
        return True
    rest = Reply(rest)
    if withdrawal(rest, 0) is not None or doubt(rest, 0, len(rest)) is not None:
        return True
    lowered = rest.folded
    again = islice(re.finditer(re.escape(word), lowered), 20)
    if any(is_denied(rest, *each.span()) for each in again):
        return True
    verdicts = [each[1] for each in _CONTRAST.finditer(rest) if _VERDICT.search(each[1])]
    turns = (*verdicts[-1:], *_NAMES_ANOTHER.findall(rest), *_TRAILING_CONTRAST.findall(rest))
    return any(word not in each.lower() for each in turns)
