"""The parts of a reply that are not its answer: what it only reports, and what only supports it."""

import re
from functools import lru_cache

from cujspec.graders.prose.cues import Cue, excerpt
from cujspec.graders.prose.reply import Reply, by_wording
from cujspec.graders.prose.sentences import REACH, sentence_end, sentence_start

# Someone else's view, or what the writer cannot tell. It reaches to the end of its clause.
_REPORTED = Cue(r"{reports},?(?>(?!{but}|{so}|\bactually|,(?!\d)|[;:—–]| - ).)*+\Z")
# A sentence about another question, an example, a source or the conversation, and an address.
_BESIDE_THE_POINT = Cue(r"{digresses}(?>(?!{otherwise}|{but}).)*+\Z|(?:https?://|www\.)[^\s)]*+\Z")
_CONFIDENCE = Cue(r"(?<=%)[*_]* {sure}")
_ASKS = Cue(r"[ \t*_\"“]*+(?:(?:{hesitates}|{so}),? )?{asks}")
_YES_TO_THAT = Cue(r"\?[\s*_]*+{yes}")
_OTHER_CASE = Cue(r"[ \t*_(]*+{other_case}")
_FRONTED = Cue(r"[ \t*_(]*+{fronted}")
# "If it has not come by 31 March", "larger than Rome"
_SUPPOSED = Cue(r"[ \t*_(]*+{if}(?>(?!,\D|{main_again})[^=])*+\Z")
_INCIDENTAL = Cue(r"{incidental}(?: (?:in|for|on|at))?(?: (?:the|an?))?{m}\Z")
# What opens a reason or a comparison, and what returns from it to the main clause.
_SUBORDINATE = Cue(r"(?<!\band)(?<!\bbut)(?<!\bso)(?<!\bthen)[ (,、]{reason}")
_MAIN_AGAIN = Cue("{main_again}|;")
# "So", "in total", "the correct option is".
_CONCLUDES = Cue(r"[\W_]*+{concludes}|.*?(?:(?:[,;:—–] ?|{and} ){concludes}|{settles})")
_TOTAL = Cue("{total}")
# What opens a check ("To verify"), a note ("Source:") or an example.
_SUPPORT = Cue(
    r"(?:(?<![^\n。])|(?<=[.!?✓✅] ))[ \t#>*_(•-]*+(?:(?P<check>{checks})|{notes})|{examples} (?=[^.,\n]*\Z)"
)
# A new line that is no item of a list.
_AFTER_NOTE = re.compile(r"\n(?! *(?:[-*•] |\[\d|\d+\. ))")
_EXPLAINS = Cue(r"(?:(?<![^\n])|(?<=[.!] ))[ \t#>*_]*+{explains}")
_COMPUTES = Cue("{computes}|=")
_TURN = Cue("{turns}|[✗✘❌≠]")
_RESULT = Cue(r"(?:=|≈|>>|{equals})[ *$\\]*\Z")
_ASSERTED = Cue(r"(?:[=:≈]|{asserts})[ *$\\(]*\Z")
_FIGURE = re.compile(r"\d++(?>[.,]\d++)*+")
_BOLD = re.compile(r"(?<![\w*)])\*\*(?=[^\s*])([^\n*]{1,200}+)(?<! )\*\*")
# Bold text that is a numbered title or a label.
_TITLE = re.compile(r"\d+[.)] [^\W\d]|.*:\Z")
# What may come before a stressed value inside the bold: "The total is".
_BOLD_LEAD = Cue(r"(?:.*(?:[=:≈]|{stresses}))?[ $\\(]*+")
# After a value: at most a short unit, and then the end of the paragraph; or only a full stop.
_HEADLINE = re.compile(r"[*.]*+(?: ?[^\s\d:]{1,12}){0,3}?(?:\r?\n|(?<=\*\*))\r?\n|\**\. [A-Z]")


@by_wording
def is_unasserted(reply: Reply, start: int, end: int) -> bool:
    """Whether the reply mentions a span without claiming it: "you might think 9", "could it be 9?"."""
    if (
        reply[end - 1 : end] == "%"
        and _CONFIDENCE.match(reply, end)
        and "I" in reply[max(0, start - 20) : start]
    ):
        return True
    if start < 4 or start - (sentence := sentence_start(reply, start)) < 4:  # No cue is shorter.
        return False
    return _only_mentions(*excerpt(reply, sentence, start)) or _is_asked(reply, sentence, end)


@lru_cache(maxsize=1024)  # Many replies lead up to their value in the same words.
def _only_mentions(words: str, start: int, languages: tuple[str, ...]) -> bool:
    beside = _BESIDE_THE_POINT[languages].search(words, start)
    if beside and beside.start():  # With nothing before it, "If you meant" introduces the answer itself.
        return True
    return bool(_REPORTED[languages].search(words, start))


def _is_asked(reply: Reply, sentence: int, end: int) -> bool:
    if reply.find("?", end, end + REACH) < 0 or not _ASKS.match(reply, sentence):
        return False
    stop = sentence_end(reply, end)
    if stop == len(reply.rstrip()):
        stop -= 1
    return reply.startswith("?", stop) and not _YES_TO_THAT.match(reply, stop)


@by_wording
def is_incidental(reply: Reply, start: int) -> bool:
    """Whether a place is in a supposition or a comparison, so that anything else is the likelier answer."""
    return bool(
        _INCIDENTAL.search(reply, start - 48, start)
        or _SUPPOSED.match(reply, sentence_start(reply, start), start)
    )


def is_conditional(reply: Reply, at: int, *, would: bool) -> bool:
    """Whether a statement is about another case: "If it rains, the answer is", "For 18 it would be"."""
    sentence = sentence_start(reply, at)
    return bool(_OTHER_CASE.match(reply, sentence, at) or (would and _FRONTED.match(reply, sentence, at)))


def subordinate_clause(reply: Reply, start: int, end: int) -> int | None:
    """Where a reason or a comparison begins in a span, if it runs on to the span's end."""
    for cue in _SUBORDINATE.finditer(reply, start, end):
        if not _MAIN_AGAIN.search(reply, cue.end(), end):
            return cue.start()
    return None


def concludes(reply: Reply, at: int) -> bool:
    """Whether a place is in a sentence that draws a conclusion, as with "so"."""
    return bool(_CONCLUDES.match(reply, sentence_start(reply, at), at))


def names_total(reply: Reply, start: int, end: int) -> bool:
    return bool(_TOTAL.search(reply, start, end))


def support(reply: Reply, start: int, end: int) -> tuple[int, bool] | None:
    """Where a check, a note or a source begins that runs on to `end`, and whether it is a check."""
    for cue in _SUPPORT.finditer(reply, start, end):
        # A note is a line, or the list under it; the working may go on after that.
        is_open = cue["check"] or not _AFTER_NOTE.search(reply[cue.end() : end].lstrip("*_ \n"))
        if is_open and not turns(reply, cue.end(), end):
            return cue.start(), bool(cue["check"])
    return None


def explanation(reply: Reply, start: int, end: int) -> int | None:
    """Where "Here is why" or the like first stands in a span."""
    cue = _EXPLAINS.search(reply, start, end)
    return cue.start() if cue else None


def computes(reply: Reply, start: int, end: int) -> bool:
    """Whether a span works something out from what came before it."""
    return bool(_COMPUTES.search(reply, start, end))


def turns(reply: Reply, start: int, end: int) -> bool:
    """Whether a span objects to what came before it, or moves on to another step."""
    return bool(_TURN.search(reply, start, end))


def is_result(reply: Reply, at: int) -> bool:
    return bool(_RESULT.search(reply, at - 12, at))


def is_asserted(reply: Reply, at: int) -> bool:
    """Whether "is" or an equals sign leads up to a place."""
    return bool(_ASSERTED.search(reply, at - 16, at))


def repeats_digits(reply: Reply, start: int, end: int, until: int) -> bool:
    """Whether the figure in a span is written again before `until`."""
    figures = _FIGURE.findall(reply, start, end)
    return len(figures) == 1 and figures[0] in _FIGURE.findall(reply, end, until)


def bold_spans(reply: Reply, start: int, end: int) -> list[tuple[int, int]]:
    """What is in bold, less titles and labels."""
    return [
        each.span(1)
        for each in _BOLD.finditer(reply, start, end)
        if not _TITLE.match(each[1]) and not reply.startswith(": ", each.end())
    ]


def is_stressed(reply: Reply, span: tuple[int, int], at: int) -> bool:
    """Whether a bold span is there for the value at a place, as **18 eggs** is and **Day 2** is not."""
    return at <= span[0] or reply[span[1] - 1] == "." or bool(_BOLD_LEAD.fullmatch(reply, span[0], at))


def is_headline(reply: Reply, start: int, end: int) -> bool:
    """Whether a value, with at most its unit, is the reply's first paragraph."""
    return not reply[:start].strip("* \r\n") and bool(_HEADLINE.match(reply, end))
