"""The parts of a reply that are not its answer: what it only reports, and what only supports it."""

import re

_REACH = 200
# Everything up to the last end of a sentence or a line.
_SENTENCE_START = re.compile(r"(?s:.*)(?:(?<!\bapprox)(?<!\be\.g)(?<!\bi\.e)[.!?。][*_\"”)]*+\s|\n)")
# The start of a sentence or a line, with its markup.
_OPENER = r"(?:\A|(?<=\n)|(?<=[.!?✓✅] ))[ \t#>*_(•-]*+"
_RESUMES = r"so|therefore|thus|hence"
_THINK = r"(?:think|say|answer|assume|guess|expect|believe|pick|choose|claim)"

# Someone else's view, or what the writer cannot tell. It reaches to the end of its clause.
_REPORTED = re.compile(
    rf"\b(?=[acimnopsty])(?:(?<!\bas )you (?:said|wrote|claimed|suggested|guessed)"
    rf"|(?:you|one|some|many|people) (?:might|may|would) (?:\w+ly )?(?:be tempted|{_THINK})"
    rf"|(?:many|most|some) (?:(?:people|students) )?(?:often |\w+ly )?{_THINK}"
    r"|(?:common|classic|typical) (?:mistake|error|misconception|trap)|tempting to"
    r"|(?:intuitive|tempting|naive) (?:answer|guess|choice)|at first (?:glance|sight)"
    r"|(?:confused with|mistaken for)|torn between"
    r"|(?:not enough|insufficient) (?:information|data) to"
    r"|i(?: can(?:not|['’]t)|(?:['’]m| am) (?:unable|not able) to) (?:determine|tell|say|give|confirm|know)"
    rf"),?(?:(?!\b(?:but|however|yet|actually|{_RESUMES})\b|, |[;:—–]| - ).)*+\Z",
    re.IGNORECASE,
)
# A sentence about another question, an example, a source or the conversation, and an address.
_BESIDE_THE_POINT = re.compile(
    r"\b(?=[cdfilw])(?:if you (?:\w+ )?(?:meant?|intended|were asking)|for (?:example|instance),? if"
    r"|let me know|feel free|would you like|do you want|if you(?:['’]d)? (?:like|want|wish),"
    r"|confidence(?: level| score)?[*_]*:"
    r")(?:(?!\b(?:otherwise|but)\b).)*+\Z|(?=[hw])(?:https?://|www\.)[^\s)]*+\Z",
    re.IGNORECASE,
)
_CONFIDENCE = re.compile(r"(?<=%)[*_]* (?:sure|certain|confident)\b")
_OTHER_CASE = re.compile(r"[ \t*_(]*+(?:if|had|otherwise)\b", re.IGNORECASE)
_FRONTED = re.compile(r"[ \t*_(]*+(?:for|with|in|under)\b", re.IGNORECASE)
# What opens a reason or a comparison, and what returns from it to the main clause.
_SUBORDINATE = re.compile(
    r"(?<!\band)(?<!\bbut)(?<!\bso)(?<!\bthen)[ (](?:because|since|given that|assuming|as of|such as|unlike"
    r"|(?:al)?though|of which|including|followed by"
    r"|ahead of|compared (?:to|with)|(?:after|before) (?:[a-z]{2,}ing|it|he|she|they))\b",
    re.IGNORECASE,
)
_MAIN_AGAIN = re.compile(
    rf"\b(?:{_RESUMES}|then|now|but|means?|meaning|giv(?:es|ing)|leav(?:es|ing)|making|total)\b|;"
    r"|, (?:and )?(?:it|he|she|they|we|you|there|the|that)\b",
    re.IGNORECASE,
)
# "So", "in total", "the correct option is".
_CONCLUDES = re.compile(
    rf"(?:\A[\W_]*+|[,;:—–] ?|\band )(?:{_RESUMES}|overall|finally|in (?:total|all|conclusion|summary)"
    r"|altogether|that (?:makes|leaves|gives))\b|(?-i:\A[A-Z]: \Z)"
    r"|\b(?:(?:correct|final|right) \w+ is|i(?:['’]ll| will)? (?:change|switch)(?: \w+){0,2} to)\b",
    re.IGNORECASE,
)
# What opens a check ("To verify"), a note ("Source:") or an example.
_SUPPORT = re.compile(
    rf"{_OPENER}(?:(?P<check>(?:(?:to|let['’]s|let (?:me|us)|we can|you can|quick|as a|sanity|double)[ -]){{0,3}}"
    r"(?:check(?:ing)?|verif(?:y|ying|ication)|confirm)\b"
    r"(?! (?:how|what|the (?!answer|result|solution|work|math|calculation)))|(?:plugg|substitut)ing [^\n.]{0,20}back\b)"
    r"|(?:note|sources?|references?|breakdown|why)[*_]*[:?]"
    r"|(?:this|that)(?: (?:assumes|comes from|is because|is based on)|['’]s because)\b)"
    r"|\b(?:such as|unlike) (?=[^.,\n]*\Z)",
    re.IGNORECASE,
)
# Support needs one of these before it, and they are far quicker to search for.
_BREAK = re.compile(r"[\n.!?*✓✅]|such as|unlike")
# A new line that is no item of a list.
_AFTER_NOTE = re.compile(r"\n(?! *(?:[-*•] |\[\d|\d+\. ))")
_TURN = re.compile(
    r"\b(?:but|however|wait|actually|instead|wrong|too \w+|next|now|then|step \d)\b|[✗✘❌≠]", re.IGNORECASE
)
_RESULT = re.compile(r"(?:=|≈|>>|\bequals)[ *$\\]*\Z")
_ASSERTED = re.compile(r"(?:[=:≈]|\b(?:is|are|was|were|be|we (?:get|have|find)|gives|yields))[ *$\\(]*\Z")
_FIGURE = re.compile(r"\d++(?:[.,]\d++)*+")
_BOLD = re.compile(r"(?<![\w*)])\*\*(?=[^\s*])([^\n*]{1,200}+)(?<! )\*\*")
# Bold text that is a numbered title or a label.
_TITLE = re.compile(r"\d+[.)] [^\W\d]|.*:\Z")
# What may come before a stressed value inside the bold: "The total is".
_BOLD_LEAD = re.compile(r"(?:.*(?:[=:≈]|\b(?:is|are|was|on|in|about|option)))?[ $\\(]*+", re.IGNORECASE)
# After a value: at most a short unit, and then the end of the paragraph.
_HEADLINE = re.compile(r"[*.]*+(?: ?[^\s\d:]{1,12})?(?:\r?\n|(?<=\*\*))\r?\n")
_UNANSWERABLE = re.compile(
    r"(?:not enough|insufficient) (?:information|data)|(?:can(?:not|['’]t)(?: be)?|impossible to) determine",
    re.IGNORECASE,
)


def lead_up(reply: str, at: int) -> str:
    """The sentence that holds a place, up to that place."""
    start = at - _REACH if at > _REACH else 0
    earlier = _SENTENCE_START.match(reply, start, at)
    return reply[earlier.end() if earlier else start : at]


def is_unasserted(reply: str, start: int, end: int) -> bool:
    """Whether the reply mentions a span without claiming it: "you might think 9", "I'm 95% sure"."""
    if (
        reply[end - 1 : end] == "%"
        and _CONFIDENCE.match(reply, end)
        and "I" in reply[max(0, start - 20) : start]
    ):
        return True
    if start < 8 or len(before := lead_up(reply, start)) < 8:  # No cue is shorter.
        return False
    beside = _BESIDE_THE_POINT.search(before)
    # With nothing before it, "If you meant" introduces the answer itself.
    return bool(_REPORTED.search(before) or (beside and len(beside[0]) < start))


def is_conditional(reply: str, at: int, *, would: bool) -> bool:
    """Whether a statement is about another case: "If it rains, the answer is", "For 18 it would be"."""
    before = lead_up(reply, at)
    return bool(_OTHER_CASE.match(before) or (would and _FRONTED.match(before)))


def subordinate_clause(reply: str, start: int, end: int) -> int | None:
    """Where a reason or a comparison begins in a span, if it runs on to the span's end."""
    for cue in _SUBORDINATE.finditer(reply, start, end):
        if not _MAIN_AGAIN.search(reply, cue.end(), end):
            return cue.start()
    return None


def concludes(reply: str, at: int) -> bool:
    """Whether a place is in a sentence that draws a conclusion, as with "so"."""
    return bool(_CONCLUDES.search(lead_up(reply, at)))


def may_support(reply: str, at: int) -> bool:
    """Whether a place could be support for something earlier. A conclusion or an opening clause cannot."""
    return bool(_BREAK.search(reply, 0, at)) and not concludes(reply, at)


def support(reply: str, start: int, end: int) -> tuple[int, bool] | None:
    """Where a check, a note or a source begins that runs on to `end`, and whether it is a check."""
    for cue in _SUPPORT.finditer(reply, start, end):
        # A note is a line, or the list under it; the working may go on after that.
        is_open = cue["check"] or not _AFTER_NOTE.search(reply[cue.end() : end].lstrip("*_ \n"))
        if is_open and not turns(reply, cue.end(), end):
            return cue.start(), bool(cue["check"])
    return None


def turns(reply: str, start: int, end: int) -> bool:
    """Whether a span objects to what came before it, or moves on to another step."""
    return bool(_TURN.search(reply, start, end))


def is_result(reply: str, at: int) -> bool:
    return bool(_RESULT.search(reply, max(0, at - 12), at))


def is_asserted(reply: str, at: int) -> bool:
    """Whether "is" or an equals sign leads up to a place."""
    return bool(_ASSERTED.search(reply, max(0, at - 12), at))


def repeats_digits(reply: str, start: int, end: int, until: int) -> bool:
    """Whether the figure in a span is written again before `until`."""
    figures = _FIGURE.findall(reply, start, end)
    return len(figures) == 1 and figures[0] in _FIGURE.findall(reply, end, until)


def bold_spans(reply: str, start: int, end: int) -> list[tuple[int, int]]:
    """What is in bold, less titles and labels."""
    return [
        each.span(1)
        for each in _BOLD.finditer(reply, start, end)
        if not _TITLE.match(each[1]) and not reply.startswith(": ", each.end())
    ]


def is_stressed(reply: str, span: tuple[int, int], at: int) -> bool:
    """Whether a bold span is there for the value at a place, as **18 eggs** is and **Day 2** is not."""
    return at <= span[0] or reply[span[1] - 1] == "." or bool(_BOLD_LEAD.fullmatch(reply, span[0], at))


def is_headline(reply: str, start: int, end: int) -> bool:
    """Whether a value, with at most its unit, is the reply's first paragraph."""
    return not reply[:start].strip("* \r\n") and bool(_HEADLINE.match(reply, end))


def ends_unanswered(reply: str, start: int) -> bool:
    """Whether the reply goes on to say that the question cannot be answered."""
    return bool(_UNANSWERABLE.search(reply, start, start + 2 * _REACH))
