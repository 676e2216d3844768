"""The text that a reply commits to as its answer, for `equals`."""

import re

from cujspec.graders.reading.statements import statements

# A full stop after these does not end a sentence.
_SHORT = "mr|mrs|ms|dr|prof|st|mt|ft|jr|sr|vs|inc|co|ltd|vol|gen|rev|sen|gov|capt|lt|col|sgt|bros"
_SENTENCE_END = re.compile(r"(?<![.\s])(?:[.!][*_\"”’')]{0,4}\s+(?=[^\s\d])|。)")
_NO_END = re.compile(rf"(?:\b(?-i:[A-Z])|\.\w|\b(?:{_SHORT}))$", re.IGNORECASE)
_OPENER = re.compile(r"(?:It|This|That|The|There|He|She|They|We|Because)\b")
_REASON = re.compile(
    r",?\s(?:[-–—]\s|\()?because\s|,\s(?:since|as|which)\s"
    r"|(?:,\s|\s\()not\s(?!really|quite|at all|exactly)\w",
    re.IGNORECASE,
)
_SET_OFF = re.compile(r"(\*\*|__|`|\")([^\n]+?)\1|“([^\n“]+?)”")
_TAKEN_BACK = re.compile(
    r"^\W{0,12}(?:but\s)?(?:or|no(?=\s?[,.!—-])|nope|unless|sorry|maybe|perhaps|possibly|probably\snot)\b"
    r"|(?:^|[.!]\s|\n)\W{0,6}(?:or|actually|wait|alternatively|correction)\b"
    r"|\b(?:it|answer|that)\s(?:could|might|may)\s(?:also\s)?be\b"
    r"|\b(?:I\smeant?|scratch\sthat|just\skidding|second\sthoughts?|I\swas\swrong)\b"
    r"|\b(?:that|this|which|it)(?:\s(?:is|was)|['’]s)\s(?:wrong|incorrect|false|not\s(?:right|correct|true))\b",
    re.IGNORECASE,
)
# Another bare answer straight after the first, as in "Paris. Lyon." or on the next line.
_GOES_ON_LISTING = re.compile(
    r"(?:\r?\n|\. )(?!(?:thanks?|done|cheers|final|explanation|confidence)\b)[^\W\d]+\.?(?:\r?\n|(?<=\.) |$)",
    re.I,
)
_GLOSS = re.compile(r"[.!]?$|[.!]\s|,\s(?:the|an?|who|which)\s|\s?[–—]\s?(?:the|an?|it)\s|\s\([^()]*\)\.?$")
_OR = re.compile(r"\bor\b", re.IGNORECASE)
_LEAD_IN = re.compile(
    r"(?:I (?:think|believe) (?:that )?)?(?:it|that)(?: is| was| would be|['’]s) ", re.IGNORECASE
)
_OTHER_MARKER = re.compile(r"(?:答案(?:是|为|為|[:：])|答え(?:は|[:：])|정답(?:은|[:：]))[:：、]?\s?([^\n]+)")
_COPULA = re.compile(r"(?:です|だ|입니다)?[。.]?$")
_LIST_ITEM = re.compile(r"\s*(?:[-*•+]|\d{1,3}[.)]|\(?[A-Za-z]\)|[A-Za-z]\.)\s")
_LEAVES_OPEN = re.compile(
    r"(?:\bnot|n['’]t|\bnever|\bwrong|\bincorrect|\bexcept|\brule[sd]? out|\bor\b|\boptions?\b)[^.!?:]*:\W*$",
    re.IGNORECASE,
)
_EXPLANATION = re.compile(
    r"\W{0,6}(?:(?:explanation|reason(?:ing)?|why|note|sources?)\W{0,3}:|because\b|I hope\b|let me know\b)",
    re.I,
)
_LONGEST = 2000  # How far an explanation, or a change of mind, is looked for.


def readings(reply: str) -> list[str]:
    """The spans that may be the reply's answer, the likeliest first.

    There are several, since "Panic! At the Disco" and "Paris! It is lovely" cannot be told apart
    without the expected answer. They are one commitment, cut at different places.
    """
    reply = reply.strip()
    spans: list[str] = []
    if stated := next(statements(reply), None):
        if not _offers_more(reply, stated.start):
            line, rest = reply[stated.start : stated.end], reply[stated.end : stated.end + _LONGEST]
            if not _TAKEN_BACK.search(rest) and not _GOES_ON_LISTING.match(rest):
                spans += [line] if stated.boxed else _cuts(line)
            if not stated.boxed:
                spans.append(reply[stated.start :])
            if _LIST_ITEM.match(line) and _LIST_ITEM.match(rest.lstrip()):
                spans = spans[-1:]
    elif others := _OTHER_MARKER.findall(reply):
        spans += [_COPULA.sub("", each, count=1) for each in _cuts(others[-1])]
    elif line := _answer_line(reply):
        lead_in = _LEAD_IN.match(line)
        spans += [line[lead_in.end() :], line] if lead_in else [line]
    return list(dict.fromkeys(filter(None, map(str.strip, (*spans, reply)))))


def _offers_more(reply: str, start: int) -> bool:
    """Whether the statement is the last of alternatives, as in "\\boxed{x} or \\boxed{y}"."""
    before = reply[max(0, start - 40) : start]
    return bool(re.search(r"(?:\bor|\bnot)\W{0,6}(?:boxed\{|(?:the )?answer\b\W*(?:is\W*)?)$", before, re.I))


def _cuts(line: str) -> list[str]:
    """A stated line, and its start up to where an explanation follows."""
    stops = (
        stop.start()
        for stop in _SENTENCE_END.finditer(line, 0, _LONGEST)
        if _OPENER.match(line, stop.end()) or not _NO_END.search(line, max(0, stop.start() - 8), stop.start())
    )
    reason = _REASON.search(line, 0, _LONGEST)
    ends = [next(stops, 0), reason.start() if reason else 0]
    if (set_off := _SET_OFF.match(line, 0, _LONGEST)) and _GLOSS.match(line, set_off.end()):
        ends.append(set_off.end())
    kept = [end for end in sorted(ends) if end and not _is_undone(line[end : end + _LONGEST])]
    return [*(line[:end] for end in kept), line]


def _is_undone(rest: str) -> bool:
    first_sentence = _SENTENCE_END.split(rest, maxsplit=1)[0]
    return bool(
        _TAKEN_BACK.search(rest)
        or _GOES_ON_LISTING.match(rest)
        or (not rest.startswith((".", "!")) and _OR.search(first_sentence))
    )


def _answer_line(reply: str) -> str | None:
    """The one line that is the answer: the last after prose, or the first before an explanation."""
    first, _, after = reply.partition("\n")
    if not after or (_EXPLANATION.match(after.lstrip()) and not _TAKEN_BACK.search(after[:_LONGEST])):
        return first
    before, _, last = reply.rpartition("\n")
    if last.strip() == "```" and before.count("```") == 1:
        before, _, fenced = before.partition("```")
        last = fenced.partition("\n")[2]
    previous = before.rstrip().rpartition("\n")[2][-_LONGEST:].rstrip("*_ ")
    is_prose = previous.endswith((".", "!", "?", ":", "。", "：")) and (
        previous.count(" ") >= 2 or previous.endswith((":", "。", "："))
    )
    return (
        last if is_prose and not _LIST_ITEM.match(last) and not _LEAVES_OPEN.search(previous[-200:]) else None
    )
