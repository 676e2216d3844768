"""The words around a candidate that deny it, offer another beside it, or take it back."""

import re

# Markup, brackets and quotes, which may stand between a cue and its candidate.
MARKUP = (
    r"(?-i:[ \t\u00a0*_`$\"'“”‘’()\[\]{}]|</?\w{1,12}>"
    r"|\\(?:boxed|fbox|text(?:bf)?|math(?:bf|rm)|displaystyle|q?quad|[()\[\],;! $]))"
)
_M = rf"{MARKUP}*+"
_SPACE = rf"(?:{MARKUP}|[\r\n])*+"
_SUBJECT = r"(?:it|that|this|the (?:\w+ )?(?:answer|result|total))"
_LABEL = r"(?:(?:option|choice|answer|letter) )?"
_NOT = r"(?:\bnot|n['’]t)"
_CANNOT = r"can(?:not|['’]t)"
_RIGHT = r"(?:right|correct|it\b(?! \w)|the (?:\w+ )?(?:answer|result|total|solution|one|choice|option))"
_PERHAPS = r"(?:maybe|perhaps|possibly|alternatively)"
_COULD = rf"(?:{_SUBJECT} )?(?:could|might|may|can)"
_SO = r"(?:(?:but|hmm+|oh|no|wait|actually|sorry|however|on reflection|on second thoughts?)\b[\s,.!…—–-]*+)"
_REACH = 80


def _cue(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


# A lookahead at the start of a pattern lists its first letters, so that a search skips ahead quickly.
_DENIED_BEFORE = _cue(
    rf"(?=[ncdriaeowf≠!<\\])(?:(?:{_NOT}|\bcannot|\bnever|\bno longer)[*_]*+(?:, (?:as|in|of) [\w ]{{1,30}},)?"
    r"(?: (?:be|been|equals?|to|exactly|actually|really|quite|possibly|even|choose|pick|select|say)){0,3}"
    rf"|(?:{_NOT} (?:think|believe|say|true|the case|(?:tell|know|sure) (?:if|whether))|\bdoubt"
    rf"|\b(?:wrong|incorrect|false) (?:to say|that))(?: that)?(?: (?!so\b|but\b|and\b)\w+){{1,5}}?"
    r"(?: is| was| are| were|['’]s| (?:[wc]ould|can) be)"
    r"|\b(?:neither|nor|(?:rather|other) than|instead of|(?:anything|everything|all) (?:but|except)"
    r"|rul(?:es?|ed|ing) out|eliminate(?= option| choice)|(?:can|we|i) eliminate"
    r"|(?:wrong|incorrect) answer(?: is| would be|:))"
    rf"|≠|!=|\\neq?|\\[bx]?cancel|<(?:s|del|strike)>){_M}{_LABEL}{_M}\Z"
)
# "5 is wrong", "B can be ruled out", "5? No."
_DENIED_AFTER = _cue(
    rf"{_M}(?:(?:is|was|are|would be) (?:(?:also|both|all|clearly|definitely|certainly|simply) )?[*_]*+"
    rf"(?:(?:wrong|incorrect|a mistake|ruled out|eliminated|unlikely(?! to)|the wrong)\b|not[*_]*(?: {_RIGHT}|\.))"
    rf"|(?:(?:is|was|are)n['’]t|{_CANNOT} be)(?: {_RIGHT}|\.)"
    r"|can be (?:eliminated|excluded|ruled out)|\? *no[.,!]|[-–—:] *+[*_]*+(?:wrong|incorrect)\b)"
)
# All that stands between two candidates, in "5, or maybe 6" and "5, but it could be 6".
_ALTERNATIVE = _cue(
    rf"(?:[^\n.!?]{{0,40}}?[.?]?[\s*_$)\]}}]*+(?<![a-z])"
    rf"(?:or\b|vs\b\.?|versus|unless(?= it)|{_PERHAPS}\b|{_COULD} (?:also|equally|instead|just as well) be\b"
    rf"|(?:but|though|although) {_COULD} be\b|another possib\w+ (?:answer )?is\b))"
    rf"(?:{_SPACE}(?:[,:~≈]|(?:{_PERHAPS}|else|even|also|about|around|approximately|roughly|just|option"
    rf"|choice|answer|{_SUBJECT}(?:['’]s)?|is|could|might|may|be)\b|[a-z] ?=)){{0,8}}+{_SPACE}"
)
# The same for "5 if it rains, and 6 otherwise".
_BY_CASE = _cue(rf"[^\n.!?,;]{{0,20}}?\bif\b[^\n.!?]{{1,80}}?(?:[,;]| and| but)(?P<else> otherwise,?)?{_M}")
_IN_OTHER_CASE = _cue(r"(?:\S+ ){1,3}(?:otherwise|if)\b")
_STRUCK = re.compile(r"(?<!~)~~[^\s~][^~\n]*+~~")
# The start of a line that goes on from the one before: "- or maybe".
_CONTINUATION = _cue(rf"(?: *[-•] )?{_M}(?:\Z|or\b|{_PERHAPS}|another|but|(?:al)?though|{_COULD})")
# "5? 6?"
_GUESSES = re.compile(r"\? [^\s?]++\?")
_OPENING = re.compile(_SPACE)
# All that stands between two items: "5, 6", "A and option B".
_LISTED = _cue(rf"{_M}(?:(?:[,;/&|]|\r?\n *[-*•] ){_M})?(?:and(?: also)?\b{_M})?{_LABEL}{_M}")
_NOR = _cue(rf"{_M},?{_M}n?or\b{_M}{_LABEL}{_M}")
_CLAUSE_END = _cue(rf"{_M}(?:[.,;/&|!?\r\n。]|\Z|(?:or|and)\b|[-−]?\d)")
# What may come between "the answer is" and its value: "about", "x =", markup.
_LEAD_IN = _cue(
    rf"(?:{MARKUP}|[,:~≈=+\r\n•]|- |\\approx|[a-z]\w{{0,20}} ?=|(?:about|approximately|approx\.|around"
    r"|roughly|exactly|therefore|thus|then|clearly|simply|just|indeed|actually|definitely|probably|most"
    r"|likely|still|equal to|a total of|either|between|option|choice|letter)(?![a-z]))*+"
)
_GIVES_UP = _cue(
    rf"{_M}(?:unknown|unclear|undefined|undetermined|indeterminate|impossible|insufficient|n/a|none of"
    rf"|no (?:solution|answer)|none[*_ ]*(?:[.}}\n]|\Z)|(?:it )?(?:depends|{_CANNOT} be)"
    r"|i (?:do not|don['’]t) know|not (?:known|enough|possible|determin|among|listed|given|available))"
)
# Straight after an answer: "5 apples. No, that is wrong".
_THAT_IS_WRONG = _cue(
    rf"[^\n.!?,;]{{0,30}}+[\s.!?,;…*_—–-]++{_SO}{{0,4}}(?:that|this)(?: answer)?"
    r"(?:(?:['’]s| is| was) (?:wrong|incorrect|a mistake|not (?:right|correct))"
    rf"| (?:isn['’]t|{_CANNOT} be) (?:right|correct))"
)
# Anywhere after an answer: "scratch that", "I made a mistake".
_WITHDRAWN = _cue(
    r"\b(?=[nwsio])(?:no[,.!—– -]{1,3}wait|wait[,.!—– -]{1,3}no(?=[,.!:—–-]| it)|(?:scratch|strike) that"
    r"|i take (?:that|it) back|i(?: have|['’]ve)? made an? (?:\w+ )?(?:mistake|error)|i was wrong"
    r"|(?:wait|sorry|oops)[,.!—– -]{1,3}that(?:['’]s| is| was) (?:the|only|just)(?! same| answer| right| correct)"
    r"|i mis(?:counted|calculated|read|spoke))\b"
)
# Up to where a new answer would stand: "Actually, it is".
_AMENDED = _cue(
    r"\b(?=[waoscimnr])(?:wait|actually|oops|sorry|correction|i meant?|make (?:that|it)|no(?=[,.!—–])"
    rf"|rather(?=,)|on (?:reflection|second thoughts?))\b[\s,.:!…*—–-]*+{_SO}{{0,3}}"
    rf"(?P<verb>(?:i think )?{_SUBJECT}(?:['’]s| is| should be| must be)(?: actually| really)?)?{_M}{_LABEL}"
)
# A clause that opens with "wait" or the like, which may lead to a new answer or only to a check.
_DOUBT = _cue(
    r"(?=[waohl])(?:(?<=[\n.!?…(—–])|(?<=[.!?…,—–] )|(?<=\bbut ))(?:wait|actually|oops|hmm+|hold on"
    r"|on (?:reflection|second thoughts?)|let me re(?:consider|think|do|calculate|count))\b"
)
_IT_IS_NOT = _cue(rf"\b(?=[it]){_SUBJECT}(?:(?:['’]s| is) not| isn['’]t| {_CANNOT} be){_M}")


def is_denied_before(reply: str, start: int) -> bool:
    reach = start - _REACH if start > _REACH else 0
    line = reply.rfind("\n", reach, start)
    return bool(_DENIED_BEFORE.search(reply, reach if line < 0 else line + 1, start))


def is_denied(reply: str, start: int, end: int) -> bool:
    """Whether the words right beside `reply[start:end]` deny it."""
    return is_denied_before(reply, start) or (
        end < len(reply)
        and (bool(_DENIED_AFTER.match(reply, end, end + _REACH)) or _is_struck(reply, start, end))
    )


def _is_struck(reply: str, start: int, end: int) -> bool:
    return reply.find("~~", end, end + _REACH) >= 0 and any(
        each.start() < start < each.end()
        for each in _STRUCK.finditer(reply, max(0, start - _REACH), end + _REACH)
    )


def are_alternatives(reply: str, first_end: int, second_start: int) -> bool:
    """Whether the text between two candidates offers them as alternatives."""
    if second_start - first_end == 2 and _GUESSES.match(reply, first_end, second_start + _REACH):
        return True
    if second_start - first_end >= 2 * _REACH:
        return False
    if _ALTERNATIVE.fullmatch(reply, first_end, second_start):
        return True
    by_case = _BY_CASE.fullmatch(reply, first_end, second_start)  # "42 if it rains, and 41 otherwise"
    return bool(by_case and (by_case["else"] or _IN_OTHER_CASE.match(reply, second_start)))


def are_listed(reply: str, first_end: int, second_start: int) -> bool:
    """Whether only a comma, a slash, a space or "and" stands between two candidates."""
    return bool(_LISTED.fullmatch(reply, first_end, second_start))


def shares_denial(reply: str, first_end: int, second_start: int) -> bool:
    """Whether a denial of the first runs on to the second, as in "not 41 or 42"."""
    return bool(_NOR.fullmatch(reply, first_end, second_start))


def ends_clause(reply: str, end: int) -> bool:
    """Whether a candidate stands as an item, and does not begin a remark such as "6 more than before"."""
    return bool(_CLAUSE_END.match(reply, end, end + _REACH))


def leads(reply: str, statement_start: int, start: int) -> bool:
    """Whether a candidate is the first thing of substance in a statement."""
    return statement_start >= start or bool(_LEAD_IN.fullmatch(reply, statement_start, start))


def gives_up(reply: str, start: int) -> bool:
    """Whether a statement says that there is no answer."""
    return bool(_GIVES_UP.match(reply, start, start + _REACH))


def withdrawal(reply: str, end: int) -> int | None:
    """Where the reply goes on, if it takes back the answer that ends at `end`."""
    at_once = _THAT_IS_WRONG.match(reply, end, end + 2 * _REACH)
    return max((cue.end() for cue in _WITHDRAWN.finditer(reply, end)), default=at_once and at_once.end())


def amendments(reply: str, start: int, end: int) -> list[tuple[int, bool]]:
    """Where a new answer would stand after "actually" and the like, and whether "it is" leads up to it."""
    return [(cue.end(), bool(cue["verb"])) for cue in _AMENDED.finditer(reply, start, end)]


def doubt(reply: str, start: int, end: int) -> int | None:
    """Where the reply goes on, if it stops to think again."""
    cue = _DOUBT.search(reply, start, end)
    return cue.end() if cue else None


def later_denials(reply: str, start: int, end: int) -> list[int]:
    """Where a candidate would stand after "it is not"."""
    return [cue.end() for cue in _IT_IS_NOT.finditer(reply, start, end)]


def continues(reply: str, line_break: int, start: int) -> bool:
    """Whether a candidate's line may carry on an "or" from the lines before it."""
    return follows_or(reply, line_break) or bool(_CONTINUATION.match(reply, line_break + 1, start))


def follows_or(reply: str, start: int) -> bool:
    return reply[start - 8 if start > 8 else 0 : start].rstrip().endswith(("or", "Or", "OR"))


def bare(text: str) -> str:
    """A short text without the markup around it, or its full stop."""
    opening = _OPENING.match(text)
    return text[opening.end() if opening else 0 :].removesuffix("\\)").rstrip(" \t\r\n*_`$\"'”’)]}.!")
