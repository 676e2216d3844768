"""The spans of a reply that may be its answer, for `equals`. The engine says which of them it claims."""

import re
from collections.abc import Iterator

from cujspec.graders.prose import asides, remarks, sentences
from cujspec.graders.prose.cues import Cue
from cujspec.graders.prose.reply import Reply
from cujspec.graders.prose.spans import Claim, basis_of, last_claim, stance
from cujspec.graders.prose.statements import named_answers, picks
from cujspec.verdict import Basis

Span = tuple[int, int]

_LONGEST = 2000  # A longer line is no bare answer, and no explanation is looked for past this.
_BARE_WORDS = 6
_SENTENCE_END = re.compile(r"(?<![.\s])(?:[.!][*_\"”’')]{0,4}\s+(?=[^\s\d])|[。！])")
# A full stop after an initial or a short form ends no sentence, unless one plainly opens after it.
_SHORT_FORM = re.compile(
    r"(?:\b(?-i:[A-Z])|\.\w|\b(?:mrs?|ms|dr|prof|[sm]t|ft|[js]r|vs|inc|co|ltd|vol|gen|rev|sen|gov|capt|lt|col|sgt|bros))$",
    re.IGNORECASE,
)
_OPENER = re.compile(r"(?:It|This|That|The|There|He|She|They|We|Because)\b")
# Where an explanation begins inside a sentence: ", since", " because", ", not Lyon", " - the capital".
_REASON = Cue(
    r"(?:[,、] ?|,? (?:[-–—] |\()?(?=because)){reason}|, (?:as|which) "
    r"|(?:, ?| ?\()(?:{but} )?{not}(?! that| really| quite| at all| exactly) ?\w"
    r"|(?: - | ?[–—] ?)(?=(?:it|this)\b(?!(?: is|'s) not| isn))"
)
_DESCRIPTION = re.compile(
    r"""(?:\s-\s|\s?[–—]\s?)(?=(?:[Tt]he|an?)\s[a-z][\w-]*\s\w)              # Ottawa - the capital of Canada
    | (?:,\s|\s\()(?=(?:the|an?)\s[a-z][\w-]*\s(?:of|in|on|for)\s(?!.{0,60}\band\b))  # Ottawa, a city in Ontario""",
    re.VERBOSE,
)
# An answer in bold or in quotes, and what may follow it as a gloss.
_SET_OFF = re.compile(r"(\*\*|__|`|\")([^\n]+?)\1|“([^\n“]+?)”")
_GLOSS = re.compile(
    r"[.!]?$|。|[.!]\s|,\s(?:the|an?|who|which)\s|\s?[–—]\s?(?:the|an?|it)\s|\s\([^()]*\)\.?$"
)
_COPULA = Cue(r"{closing}[.!。！]?\Z")
_OR = Cue("{or}")
_LEAD_IN = Cue(r"(?:(?:{concludes}|{hesitates})[,、]? ?)?(?:{it_is}|{arrives_at}) ?")
_ADVERB = Cue(r"(?:(?!about|around|just|still|then|most(?! likely))(?:{about}|of course),? ){1,2}")
_IS_PICKED = Cue(r"([^\n.,;:]{1,80}?) {is_picked}[.!]")
_ANGLED = re.compile(r"<([^<>]++)>\.?")  # As a prompt's "Answer: <name>" is often copied.
_STRESS = Cue(r"(?:{is}|:) ?\*\*\Z")
_ITEM = re.compile(r"\s*(?:[-*•+]|\d{1,3}[.)]|\(?[A-Za-z]\)|[A-Za-z]\.)\s")
# A label of up to three words: "**Sentiment:** ".
_LABEL = re.compile(r"^[#*_ ]*+([^\W\d_]+(?: [^\W\d_]+){0,2})[*_]*+(?::[*_]*+ ++|：)(?=\S)", re.MULTILINE)
_OTHER_LABEL = Cue("{other_label}|{wrong}|{excludes}|{perhaps}|{new_question}|{remark_label}")
_REMARK_LABEL = Cue("{remark_label}")
_EXPLANATION = Cue(r"\W{0,8}(?:{remark_label}\W{0,3}:|because\b|{pleasantry})")
# A first line that opens the reply, and is not its answer.
_PREAMBLE = Cue(
    r"\W*+(?:{leads_in}|(?:i|we|well|hmm+|here|great|good|first|step)\b"
    r"|(?:analysis|solution|thinking|{remark_label})\W*\Z)|.*[:?][*_\s]*\Z"
)
_LEADS_TO_ANSWER = Cue(r"{is}\W*:\Z")
_OPTIONS = Cue("{or}|{option}")
_SENTENCE = re.compile(r"\W*\w[^\n]*? [a-z]+\b[^\n]* [^\n]*[.!?]\W*$")
# Enough lower-case words to be a sentence, and no second answer.
_PROSE = re.compile(
    r"\W*+\w[^\n]*? [a-z]+\b[^\n]*? [a-z]|\W*+\w[^\n ]* [^\n]*?\b[a-z]+\b[^\n]*[.!:]|\W*+\w{6}.*。"
)


def claimed_spans(reply: Reply) -> list[Claim]:
    """The reply's answer, the likeliest span first.

    There are several, since "Panic! At the Disco" and "Paris! It is lovely" cannot be told apart
    without the expected answer. They are one commitment, cut at different places.
    """
    claim = last_claim(reply)
    if claim and (concluded := _after_working(reply, claim)):
        spans = [*concluded, *_cuts(reply, claim.start, claim.end)]
        claim = None
    else:
        spans = list(_stated(reply, claim)) if claim else _unstated(reply)
    return [
        Claim(start, end, claim.basis if claim else _basis(reply, start, end))
        for start, end in dict.fromkeys(spans)
        if start < end and stance(reply, start, end) == "claimed" and not remarks.wavers(reply, start, end)
    ]


def _basis(reply: Reply, start: int, end: int) -> Basis:
    is_announced = any(each.start == start for each in picks(reply)) or end + 1 in named_answers(reply)
    return "stated" if is_announced else basis_of(reply, start, end)


def _after_working(reply: Reply, claim: Claim) -> list[Span]:
    """The conclusion of a reply whose "Answer:" only heads its steps."""
    is_step = _ITEM.match(reply, claim.start) or _PREAMBLE.match(reply, claim.start, claim.end)
    return _concluded(reply, claim.start) if is_step and reply.count(" ", *claim[:2]) > 2 else []


def _concluded(reply: Reply, floor: int) -> list[Span]:
    start = remarks.conclusion(reply, floor)
    return [] if start is None else list(_explained(reply, start, sentences.line_end(reply, start)))


def _stated(reply: Reply, claim: Claim) -> Iterator[Span]:
    start, end, _ = claim
    if end < sentences.line_end(reply, start) or "\n" in reply[start:end]:  # A box, a tag or a cell.
        yield start, end
        if reply.endswith("{", 0, start):
            return
    if not (_ITEM.match(reply, start) and _ITEM.match(reply, end)):
        stop = min(end, sentences.line_end(reply, start))
        if placeholder := _ANGLED.fullmatch(reply, start, stop):
            yield placeholder.span(1)
        if adverb := _ADVERB.match(reply, start, stop):
            yield from _cuts(reply, adverb.end(), stop)
        yield from _cuts(reply, start, stop)
    yield start, len(reply)


def _cuts(reply: Reply, start: int, end: int) -> Iterator[Span]:
    """A line up to each place where an explanation may begin, and then all of it."""
    reach = min(end, start + _LONGEST)
    stops = (
        stop.start()
        for stop in _SENTENCE_END.finditer(reply, start, reach)
        if _OPENER.match(reply, stop.end())
        or not _SHORT_FORM.search(reply, max(start, stop.start() - 8), stop.start())
    )
    stop = next(stops, end)
    reasons = (_REASON.search(reply, start, reach), _DESCRIPTION.search(reply, start, reach))
    ends = {stop, end, *(each.start() for each in reasons if each)}
    if (set_off := _SET_OFF.match(reply, start, reach)) and _GLOSS.match(reply, set_off.end(), reach):
        ends.add(set_off.end())
    for cut in sorted(ends):
        if cut < stop and _OR.search(reply, cut, min(stop, reach)):
            continue
        if copula := _COPULA.search(reply, max(start, cut - 12), cut):
            yield start, copula.start()
        yield start, cut


def _unstated(reply: Reply) -> list[Span]:
    """A pick, a bare or labelled answer that opens the reply, or a line that closes its prose."""
    for pick in picks(reply):
        return list(_explained(reply, pick.start, pick.end))
    for place in named_answers(reply):
        return [(sentences.sentence_start(reply, place), len(reply[:place].rstrip()))]
    if picked := _IS_PICKED.match(reply):
        return [] if remarks.disputes(reply, 0, picked.end(1)) else [picked.span(1)]
    first = sentences.sentence_end(reply, 0)
    opens_bare = reply.count(" ", 0, first) < _BARE_WORDS - 2 and not _PREAMBLE.match(reply, 0, first + 1)
    if not opens_bare and (concluded := _concluded(reply, 0)):
        return concluded
    end = reply.find("\n")
    if end < 0:
        return [*_opening(reply, len(reply)), *_stressed(reply)] if len(reply) <= _LONGEST else []
    opening = [] if _PREAMBLE.match(reply, 0, min(end, _LONGEST)) else _opening(reply, end)
    lead, last = _closing_line(reply)
    if last is None or _EXPLANATION.match(reply, end):
        return [*opening, *_stressed(reply)]
    is_bare = reply.count(" ", 0, end) < _BARE_WORDS and not _SENTENCE.match(reply, 0, min(end, 200))
    if opening and is_bare and reply.endswith(":", *lead):
        # "The largest is:" may lead to the answer or away from it.
        return [] if _LEADS_TO_ANSWER.search(reply, *lead) else opening
    if label := _LABEL.match(reply, *last):
        is_remark = _REMARK_LABEL.match(reply, label.start(1))
    else:
        is_remark = _SENTENCE.match(reply, last[0], min(last[1], last[0] + 200))
    if opening and is_remark and (is_bare or reply.count(" ", *opening[0]) < _BARE_WORDS):
        return opening
    if asides.is_unasserted(reply, lead[1] - 1, lead[1] - 1) and reply.endswith(":", *lead):
        return []
    start = label.end() if label and not _OTHER_LABEL.search(reply, *label.span(1)) else last[0]
    return [*_explained(reply, start, last[1]), last, *_stressed(reply)]


def _opening(reply: Reply, end: int) -> list[Span]:
    if end < len(reply) and (reply.startswith("#") or _ITEM.match(reply)):  # A title, or one of several.
        return []
    label = _LABEL.match(reply, 0, end)
    if label is None:
        return list(_explained(reply, 0, end))
    fields = _LABEL.finditer(reply, end, end + _LONGEST)
    if _OTHER_LABEL.search(reply, *label.span(1)):
        return []
    if not all(_REMARK_LABEL.match(reply, each.start(1)) for each in fields):
        return []  # Another field could be the answer as well.
    return list(_explained(reply, label.end(), end))


def _explained(reply: Reply, start: int, end: int) -> Iterator[Span]:
    """The cuts of a line that nothing marks as the answer, so that the rest must be plain explanation."""
    lead_in = _LEAD_IN.match(reply, start, end)
    for _, cut in _cuts(reply, start, end):
        reach = cut + _LONGEST
        first = lead_in.end() if lead_in and lead_in.end() < cut else start
        is_gloss = (_REASON.match(reply, cut) or _DESCRIPTION.match(reply, cut)) and reply.count(
            ",", cut, end
        ) < 2
        explains = is_gloss or _EXPLANATION.match(reply, cut) or _PROSE.match(reply, cut, reach)
        is_last = cut == len(reply) or _COPULA.match(reply, cut)
        if is_last or (explains and not remarks.disputes(reply, first, cut)):
            yield from ((first, cut), (start, cut))


def _stressed(reply: Reply) -> list[Span]:
    """The reply's only words in bold, where they end a claim: "The capital is **Paris**."."""
    bold = asides.bold_spans(reply, 0, _LONGEST) if len(reply) <= _LONGEST and "**" in reply else []
    if len(bold) != 1 or not _STRESS.search(reply, 0, bold[0][0]):
        return []
    start, end = bold[0]
    sentence = sentences.sentence_start(reply, start)
    if sentence and not asides.concludes(reply, start):
        return []
    if _OTHER_LABEL.search(reply, sentence, start) or asides.is_incidental(reply, start):
        return []
    is_plain = remarks.only_explains(reply, sentence, start)
    ends_claim = _GLOSS.match(reply, end + 2, sentences.line_end(reply, end))
    return bold if is_plain and ends_claim and not remarks.disputes(reply, start, end) else []


def _closing_line(reply: Reply) -> tuple[Span, Span | None]:
    """The line of prose before the last line, and the last line if it may be an answer."""
    start = reply.rfind("\n") + 1
    last = start, len(reply)
    if reply[start:].strip() == "```" and reply.count("```") == 2:
        start = reply.find("```")
        last = reply.find("\n", start) + 1, last[0] - 1
    end = len(reply[:start].rstrip("*_ \r\n\t"))
    lead = max(reply.rfind("\n", 0, end) + 1, end - _LONGEST), end
    is_heading = reply.folded.endswith(":", *lead)
    is_prose = reply.endswith((".", "!", "?"), *lead) and reply.count(" ", *lead) >= 2
    if not (is_heading or is_prose or reply.endswith("。", *lead)) or _ITEM.match(reply, last[0]):
        return lead, None
    sentence = sentences.sentence_start(reply, end - 1), end
    leaves_open = is_heading and (remarks.negates(reply, *sentence) or _OPTIONS.search(reply, *sentence))
    return lead, None if leaves_open else last
