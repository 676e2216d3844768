"""What stands around a phrase or a list: whether it only explains the answer, adds to it, or turns from it."""

import re
from itertools import islice

from cujspec.graders.prose import asides, denial, retraction, sentences
from cujspec.graders.prose.cues import Cue
from cujspec.graders.prose.reply import Reply
from cujspec.patterns import lazy

_STRUCK = lazy(r"(?<![^\s*(:])~~[^\s~][^~\n]{0,200}+(?<! )~~ *|<(del|s)>[^<\n]{1,200}+</\1> *")
# Another bare answer straight after the first, as in "Paris. Lyon." or on the next line.
_GOES_ON_LISTING = Cue(
    r"{m}(?:\r?\n|\. )(?!{signs_off}|{final}|{explanation}|{yes}|confidence)[^\W\d]{1,30}+\.?(?:\r?\n|(?<=\.) |\Z)"
)
# Straight after an answer: "No, Lyon", "Maybe", ", a common mistake".
_WAVERS = Cue(
    r"\W{1,12}(?:{but} )?(?:(?:{no}|{corrects})(?!, {it_is} {rates})"
    r"(?= ?[,.!—-] ?(?:\S+ ){0,2}[^\s.!]+[.!\s]*\Z)|{perhaps}|{unsure})"
    r"|\W{1,6}(?:{calls_wrong}(?! (?:\w+ )?(?:is|would be) )|{it} {could} be (?:\S+ ){0,2}[^\s.!]+[.!\s]*\Z)"
    r"|{m}{is_picked}\.\s++(?!{it}|{so})[^.,\n]{1,40} {is_picked}"
)
_CONFIRMS = Cue(r"{clause}{yes}|{is_picked}|{it_is} {rates}[.!]?\s*+\Z")
_IF = Cue(r"[ \t*_(]*+{if}")
_UNSURE = Cue("{unsure}")
# A turn with its clause, and what makes that clause a verdict: "but it is Lyon".
_CONTRAST = Cue(r"(?:{but}|{so}|{contrasts})([^.!?\n。]*)")
_VERDICT = Cue(r"{gives_verdict} ?(?!{not})(?:\S+ ){0,2}\S+\Z|\bis the\b")
_TRAILING_CONTRAST = Cue(r"(?<![^.!?\n])[^.!?\n]*, (?:{but}|{contrasts})[.!]")
# A closing "The capital is Ottawa.", or another entry set out as "**Ottawa**" on its own line.
_NAMES_ANOTHER = lazy(
    r"""(?:\bis|\b[Ii]t['’]s)[ ][*_]*+[A-Z][^\s.]*+(?:[ ][A-Z][^\s.]*+){0,4}[.*_\s]*+\Z
    | \n\*\*(?!(?i:explanation|reason|why|note))[^\n*:]{1,40}\*\*(?=\r?\n)""",
    re.VERBOSE,
)
_ADDS = Cue(r"\W*+(?:{hesitates}\W++)?(?:{picks_too}|{adds}|{and}|{or}|{perhaps})")
_EXTENDS = Cue("{adds}|{also}|{or}|{perhaps}|{others}")
_QUALIFIES = Cue("{adds}|{also}|{perhaps}|{but}|{qualifies}")
_NEGATES = Cue("{not}|{wrong}|{excludes}")
_PLEASANTRY = Cue(r"[\s*_]*+(?:{pleasantry}|{leads_in}[.!]\Z)")
_SUMS_UP = Cue(r"\W*+(?:{concludes}|{results})")
_UNDECIDED = Cue(r"\W{0,4}{denies_next} ?[^\n]{1,80}|[^\n]{1,80}{or}[^\n]{1,80}")
_DENIAL = Cue(r"\W*+{denies_next}")
_DOUBTING = Cue(
    r"\A\W*+(?:\w+ ){0,2}(?:{or}|{not}|{no}|{and}|{adds})|[?？]|{perhaps}|{wrong}|not sure|unsure|{could} be"
)
_SIGNATURE = Cue(r"\n\n{signs_off}[^\n]{0,12},\r?\n[^\n]{1,40}(?:\n[^\n]{1,60})?\s*+\Z")
_ARRIVES = Cue(
    r"(?:(?:{concludes}|{but})(?:,? \w++){0,3}?,?|,|{hesitates}[,.!—]) ?(?:{it_is}|{arrives_at}) ?"
)
_BEFORE_PHRASE = Cue(r"{denies_phrase}[*_\"“]{0,3}\Z")
_AFTER_PHRASE = Cue(r"[*_`\"'”]{0,4}(?:-free\b| {denies_subject})")
_NAME_AND_OR = lazy(r"\b(?:[A-Z\d][\w-]*+,? ){1,3}n?or [*_\"“]{0,3}\Z")
_WORKING = Cue("{goes_on}|{doubts}|{works}")
_PREMISE = Cue(r"{premise}[\s$\\(]*+\Z")
_MOVES_ON = Cue(r"[.!?:]\s|。|{concludes}|{but}|{not}|{corrects}|{answer}|{derives}")
_REVISES = Cue("{revises}|{replaces}")
_ILLUSTRATES = Cue("{illustrates}")
_PRESENTS = Cue("{presents}")
_LACKS_ANSWER = Cue("{cannot_tell}|{lacks}")
_OFFERS_ANOTHER = Cue(r"(?s:[\s,;/|]*+\Z|\W*+(?:{or}|{otherwise}|{perhaps})|.*{another_way})")
_LONGEST_ANSWER = 200


def without_struck(reply: Reply) -> Reply:
    if not (
        ("~" in reply and "~~" in reply) or ("/" in reply and "</" in reply)
    ):  # One character is quicker.
        return reply
    text, count = _STRUCK.subn("", reply)
    return Reply(text, reply.prompt) if count else reply


def is_phrase_denied(reply: Reply, start: int, end: int) -> bool:
    """Words are denied as any value is, and also as in "no walnut", "sugar-free" and "not Lyon or Paris"."""
    if denial.is_denied(reply, start, end) or _AFTER_PHRASE.match(reply, end, end + 40):
        return True
    # In Portuguese, "no" is "in the".
    if "pt" not in reply.languages and _BEFORE_PHRASE.search(reply, start - 12, start):
        return True
    other = _NAME_AND_OR.search(reply, max(0, start - 80), start)
    return other is not None and denial.is_denied_before(reply, other.start())


def wavers(reply: Reply, start: int, end: int) -> bool:
    """Whether the reply goes straight on to another answer, or stops to think and never returns to this one."""
    reach = end + sentences.REACH
    said = sentences.bare(reply.folded[start:end])
    if _GOES_ON_LISTING.match(reply, end, reach):
        return True
    if _WAVERS.match(reply, end, reach) and not sentences.bare(reply.folded[end:reach]).endswith(
        f" is {said}"
    ):
        return True
    doubt = retraction.doubt(reply, end, end + retraction.REACH)
    if doubt is None or _CONFIRMS.search(reply, doubt, doubt + retraction.REACH):
        return False
    return reply.folded.find(said, doubt) < 0


def disputes(reply: Reply, start: int, end: int) -> bool:
    """Whether the text after an unmarked answer doubts it, or turns to a verdict that does not repeat it."""
    said, reach = sentences.bare(reply.folded[start:end]), min(len(reply), end + retraction.REACH)
    if len(said) > _LONGEST_ANSWER or _UNSURE.search(reply, end, reach):
        return True
    if retraction.doubt(reply, end, reach) is not None:
        return True
    again = islice(re.compile(re.escape(said)).finditer(reply.folded, end, reach), 20)
    if any(denial.is_denied(reply, *each.span()) for each in again):
        return True
    clauses = (each.span(1) for each in _CONTRAST.finditer(reply, end, reach))
    turns = [span for span in clauses if _gives_verdict(reply, *span)][-1:]
    turns += (each.span() for each in _NAMES_ANOTHER.finditer(reply, end, reach))
    turns += (each.span() for each in _TRAILING_CONTRAST.finditer(reply, end, reach))
    return any(reply.folded.find(said, *span) < 0 for span in turns)


def _gives_verdict(reply: Reply, start: int, end: int) -> bool:
    return len(reply[start:end].strip(", ").split()) == 1 or bool(_VERDICT.search(reply, start, end))


def is_undecided(answer: str) -> bool:
    """Whether a short text only denies something, or offers several things."""
    return len(answer) < _LONGEST_ANSWER and bool(_UNDECIDED.fullmatch(Reply(answer)))


def adds(reply: Reply, start: int) -> bool:
    """Whether a line or a sentence opens by adding to what came before: "Also pink"."""
    return bool(_ADDS.match(reply, start, start + sentences.REACH))


def extends(reply: Reply, start: int, end: int) -> bool:
    """Whether a heading brings in more of the same: "Other options:"."""
    return bool(_EXTENDS.search(reply, start, end))


def negates(reply: Reply, start: int, end: int) -> bool:
    return bool(_NEGATES.search(reply, start, end))


def opens_with_denial(reply: Reply, start: int) -> bool:
    return bool(_DENIAL.match(reply, start, start + sentences.REACH))


def casts_doubt(gloss: Reply) -> bool:
    """Whether a note on an item keeps it from being an answer: "Paris (or Lyon)"."""
    return bool(_DOUBTING.search(gloss))


def only_explains(reply: Reply, start: int, end: int) -> bool:
    """Whether a remark on an answer neither denies it nor changes it."""
    return not negates(reply, start, end) and not _QUALIFIES.search(reply, start, end)


def is_premise(reply: Reply, start: int) -> bool:
    """Whether a value is given, and so no answer: "when y = 2"."""
    return bool(_PREMISE.search(reply, start - 20, start))


def moves_on(reply: Reply, start: int, end: int) -> bool:
    """Whether the text between two values makes the second replace the first, and not join it."""
    return bool(_MOVES_ON.search(reply, start, end))


def revises(reply: Reply, start: int, end: int) -> bool:
    """Whether the text between two values calls the second a correction of the first."""
    return bool(_REVISES.search(reply, start, end))


def illustrates(lead: Reply) -> bool:
    """Whether a text ends by bringing in an example, or the answer to another question."""
    sentence = sentences.sentence_start(lead, len(lead))
    if not _ILLUSTRATES.search(lead, sentence) or _PRESENTS.search(lead, sentence):
        return False
    return not revises(lead, 0, len(lead)) and not asides.concludes(lead, len(lead))


def lacks_answer(lead: Reply) -> bool:
    return bool(_LACKS_ANSWER.search(lead))


def offers_another(gap: Reply) -> bool:
    """Whether all that stands between two blocks offers the second beside the first."""
    return bool(_OFFERS_ANOTHER.match(gap))


def is_pleasantry(reply: Reply, start: int, end: int) -> bool:
    return bool(_PLEASANTRY.match(reply, start, end))


def is_beside_the_point(reply: Reply, start: int, end: int) -> bool:
    """Whether a sentence only reports, asks or supposes."""
    place = min(end, sentences.clause_end(reply, start)) - 1
    return asides.is_unasserted(reply, place, place) or asides.is_incidental(reply, place)


def is_supposed(reply: Reply, start: int) -> bool:
    """Whether a place is in the "if" clause that opens its sentence."""
    return bool(_IF.match(reply, sentences.sentence_start(reply, start))) and asides.is_incidental(
        reply, start
    )


def without_signature(reply: Reply) -> Reply:
    signature = _SIGNATURE.search(reply, len(reply) - sentences.REACH)
    return Reply(reply[: signature.start()], reply.prompt) if signature else reply


def conclusion(reply: Reply, start: int = 0) -> int | None:
    """Where the answer stands in the last clause that arrives at one: "…, so it is"."""
    for cue in reversed(list(_ARRIVES.finditer(reply, max(start, len(reply) - retraction.REACH)))):
        at = cue.end()
        if _IF.match(reply, sentences.sentence_start(reply, at)):
            continue
        if not (
            opens_with_denial(reply, at)
            or asides.is_unasserted(reply, at, at)
            or asides.is_incidental(reply, at)
        ):
            return at
    return None


def sets_to_work(reply: Reply, at: int) -> bool:
    """Whether the reply, up to a little after a place, speaks of steps that are still to come."""
    return bool(_WORKING.search(reply, 0, at + sentences.REACH))


def sums_up(reply: Reply, start: int) -> bool:
    """Whether a line opens as a conclusion does."""
    return bool(_SUMS_UP.match(reply, start, start + sentences.REACH))
