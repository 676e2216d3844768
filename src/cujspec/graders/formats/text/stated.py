"""The text that a reply commits to as its answer, for `equals`."""

import re

from cujspec.graders.formats.text.remarks import LONGEST, cuts, is_taken_back, unstated_cuts
from cujspec.graders.prose import asides, denial, retraction
from cujspec.graders.prose.reply import Reply
from cujspec.graders.prose.statements import Statement, statements

_LEAD_IN = re.compile(
    r"(?:I (?:think|believe) (?:that )?)?(?:it|that)(?: is| was| would be|['’]s) ", re.IGNORECASE
)
# "The answer is" in Chinese, Japanese and Korean, and the verb that ends such a sentence.
_OTHER_MARKER = re.compile(r"(?:答案(?:是|为|為|[:：])|答え(?:は|[:：])|정답(?:은|[:：]))[:：、]?\s?([^\n]+)")
_COPULA = re.compile(r"(?:です|だ|입니다)?[。.]?$")
_LIST_ITEM = re.compile(r"\s*(?:[-*•+]|\d{1,3}[.)]|\(?[A-Za-z]\)|[A-Za-z]\.)\s")
# A lead-in to something other than the answer: "It is not:", "The options are:".
_LEAVES_OPEN = re.compile(
    r"(?:\bnot|n['’]t|\bnever|\bwrong|\bincorrect|\bexcept|\brule[sd]? out|\bor\b|\boptions?\b)[^.!?:]*:\W*$",
    re.IGNORECASE,
)
_EXPLANATION = re.compile(
    r"\W{0,6}(?:(?:explanation|reason(?:ing)?|why|note|sources?)\W{0,3}:|because\b|I hope\b|let me know\b)",
    re.I,
)
_STRUCK = re.compile(r"~~[^~\n]{1,200}+~~ *|<(del|s)>[^<\n]{1,200}+</\1> *")
# A label of up to three words: "**Sentiment:** ".
_LABEL = re.compile(r"[#*_ ]*+([^\W\d_]+(?: [^\W\d_]+){0,2})[*_]*+:[*_]*+ ++(?=\S)")
# Labels of something other than the answer.
_OTHER_LABEL = re.compile(
    r"\b(?:no[tn]?|never|wrong|incorrect|false|except|exclud\w+|reject\w+|ruled|eliminated|unlikely|maybe"
    r"|possib\w+|option|alternative|example|hint|q|question|input|note|source|distractor|mistake|myth)\b",
    re.IGNORECASE,
)
_REMARK_LABEL = re.compile(r"explanation|reason|rationale|justification|evidence|confidence|note|why", re.I)
# A first line that opens the reply, and is not its answer.
_PREAMBLE = re.compile(
    r"\W*(?:(?:let|i|we|sure|ok|okay|well|hmm+|here|great|good|certainly|of course|first|step)\b"
    r"|(?:analysis|reasoning|solution|thinking|explanation)\W*$)|.*[:?][*_\s]*$",
    re.IGNORECASE,
)
_LEADS_TO_ANSWER = re.compile(r"\b(?:is|are|was|be)\W*:$")
_SENTENCE = re.compile(r"\W*\w[^\n]*? [a-z]+\b[^\n]* [^\n]*[.!?]\W*$")
_BARE_WORDS = 6


def readings(reply: str) -> list[str]:
    """The spans that may be the reply's answer, the likeliest first.

    There are several, since "Panic! At the Disco" and "Paris! It is lovely" cannot be told apart
    without the expected answer. They are one commitment, cut at different places.
    """
    reply = reply.strip()
    text = _STRUCK.sub("", reply).strip() if "~~" in reply or "</" in reply else reply
    if others := _OTHER_MARKER.findall(text):
        spans = [_COPULA.sub("", each, count=1) for each in cuts(others[-1])]
    elif stated := next(statements(Reply(text)), None):
        spans = _stated(text, stated)
    else:
        spans = _unstated(text)
    return list(dict.fromkeys(filter(None, map(str.strip, (*spans, reply)))))


def _stated(reply: str, stated: Statement) -> list[str]:
    start, end = stated.start, stated.end
    if _offers_more(reply, start) or denial.is_denied_before(Reply(reply), start):
        return []
    if corrected := _corrected(reply, start):
        return corrected
    line, rest = reply[start:end], reply[end : end + LONGEST]
    spans = []
    if not is_taken_back(rest):
        spans += [line] if stated.boxed else cuts(line)
    if not stated.boxed:
        spans.append(reply[start:])
    return spans[-1:] if _LIST_ITEM.match(line) and _LIST_ITEM.match(rest.lstrip()) else spans


def _offers_more(reply: str, start: int) -> bool:
    """Whether the statement is the last of alternatives, as in "\\boxed{x} or \\boxed{y}"."""
    before = reply[max(0, start - 40) : start]
    return bool(re.search(r"(?:\bor|\bnot)\W{0,6}(?:boxed\{|(?:the )?answer\b\W*(?:is\W*)?)$", before, re.I))


def _corrected(reply: str, start: int) -> list[str]:
    """The answer that replaces an earlier one, after "no, it's" or "Correction:"."""
    for place, has_verb in retraction.amendments(Reply(reply), start + 1, start + LONGEST)[-1:]:
        cue = reply[start:place].rstrip("*_ \n").lower()
        if has_verb or cue.endswith(("correction:", "i mean", "i meant", "make that")):
            line, newline, below = reply[place : place + LONGEST].lstrip().partition("\n")
            return list(unstated_cuts(line, newline + below))
    return []


def _unstated(reply: str) -> list[str]:
    """With no statement: a bare or labelled answer that opens the reply, or a line that closes its prose."""
    first, newline, after = reply.partition("\n")
    if not after and len(first) > LONGEST:
        return []
    below = newline + after[:LONGEST]
    if len(reply) < LONGEST and (corrected := _corrected(reply, 0)):
        return corrected
    if _EXPLANATION.match(after[:LONGEST].lstrip()) and not is_taken_back(below):
        return [*_opening(first, ""), *_without_lead_in(first)]
    opening = [] if after and _PREAMBLE.match(first[:LONGEST]) else _opening(first, below)
    lead, last = _closing_line(reply) if after else ("", "")
    if not last:
        return opening if after else [*opening, *_without_lead_in(first)]
    is_bare = (
        first.count(" ") < _BARE_WORDS and not first.startswith("#") and not _SENTENCE.match(first[:200])
    )
    if opening and is_bare and lead.endswith(":"):
        # "The largest is:" may lead to the answer or away from it.
        return [] if _LEADS_TO_ANSWER.search(lead) else opening
    label = _LABEL.match(last)
    is_remark = _REMARK_LABEL.match(label[1]) if label else _SENTENCE.match(last[:200])
    if opening and is_remark and (is_bare or opening[0].count(" ") < _BARE_WORDS):
        return opening
    if asides.is_unasserted(Reply(f"{lead} "), len(lead) + 1, len(lead) + 1):
        return []
    return [*_unlabelled(last, ""), *_without_lead_in(last)]


def _opening(line: str, below: str) -> list[str]:
    if below and (line.startswith("#") or _LIST_ITEM.match(line)):  # A title, or one of several.
        return []
    if _LABEL.match(line):
        return _unlabelled(line, below)
    return [each for cut in unstated_cuts(line, below) for each in _without_lead_in(cut)]


def _unlabelled(line: str, below: str) -> list[str]:
    """The value of "Sentiment: positive", if no other field could be the answer as well."""
    label = _LABEL.match(line)
    if label is None or _OTHER_LABEL.search(label[1]) or _REMARK_LABEL.match(label[1]):
        return []
    fields = {each: _LABEL.match(each) for each in below.split("\n")}
    if any(field and not _REMARK_LABEL.match(field[1]) for field in fields.values()):
        return []
    prose = "\n".join(each for each, field in fields.items() if not field)
    return [] if is_taken_back(below) else list(unstated_cuts(line[label.end() :], prose.rstrip()))


def _without_lead_in(line: str) -> list[str]:
    lead_in = _LEAD_IN.match(line)
    return [line[lead_in.end() :], line] if lead_in else [line]


def _closing_line(reply: str) -> tuple[str, str]:
    """The line of prose before the last line, and the last line if it may be an answer."""
    before, _, last = reply.rpartition("\n")
    if last.strip() == "```" and before.count("```") == 1:
        before, _, fenced = before.partition("```")
        last = fenced.partition("\n")[2]
    previous = before.rstrip().rpartition("\n")[2][-LONGEST:].rstrip("*_ ")
    is_prose = previous.endswith((".", "!", "?", ":", "。", "：")) and (
        previous.count(" ") >= 2 or previous.endswith((":", "。", "："))
    )
    may_answer = is_prose and not _LIST_ITEM.match(last) and not _LEAVES_OPEN.search(previous[-200:])
    return previous, last if may_answer else ""
