"""What a reply does with a span of free text, where there are no candidates to choose between."""

from typing import Literal, NamedTuple

from cujspec.graders.prose import alternatives, asides, denial, endings, remarks, retraction, sentences
from cujspec.graders.prose.cues import Cue
from cujspec.graders.prose.question import content, question_of
from cujspec.graders.prose.refusal import declines
from cujspec.graders.prose.reply import Reply
from cujspec.graders.prose.statements import gives_up, leads, statements
from cujspec.verdict import Basis

# Each completes "the answer is …".
Stance = Literal["claimed", "denied", "taken back", "hedged", "only mentioned", "declined", "cut off"]

# After a reply's only value: a unit of up to three words.
_ONLY_A_UNIT = Cue(r"{m}(?:[^\s.,;:!?=。]{1,20}+{m}){0,3}[\s.!。！*_$`\"']*+")
_LONGEST_WRAPPING = 80
_MOST_STATEMENTS = 20


class Claim(NamedTuple):
    start: int
    end: int
    basis: Basis


def stance(reply: Reply, start: int, end: int, *, hedges: bool = True) -> Stance:
    """What the reply does with a span. Without `hedges`, "or" beside it does not count."""
    if remarks.is_phrase_denied(reply, start, end):
        return "denied"
    if retraction.replacement(reply, start, end) is not None:
        return "taken back"
    if hedges and alternatives.has_alternative(reply, start, end):
        return "hedged"
    if asides.is_unasserted(reply, start, end):
        return "only mentioned"
    if basis_of(reply, start, end) == "stated":
        return "cut off" if endings.breaks_off(reply, end) else "claimed"
    if declines(reply, start, end):
        return "declined"
    is_unfinished = endings.is_cut_off(reply, start, end) and not _opens_with_answer(reply, start, end)
    return "cut off" if is_unfinished else "claimed"


def _opens_with_answer(reply: Reply, start: int, end: int) -> bool:
    """Whether a finished first sentence takes up the question's words, so that the rest only explains it."""
    stop, question = sentences.sentence_end(reply, end), question_of(reply.prompt)
    if not question.topic or sentences.has_stop(reply, 0, start) or not reply.startswith((".", "。"), stop):
        return False
    if "=" in reply[: stop + sentences.REACH] or question.mentions(reply[start:end]):
        return False
    if sentences.leads_in(reply, start) or remarks.sets_to_work(reply, stop):
        return False
    return 2 * len(set(question.topic).intersection(content(reply, 0, stop))) >= len(question.topic)


def basis_of(reply: Reply, start: int, end: int) -> Basis:
    """`stated` if a span is all of the reply, or in the first sentence of a statement."""
    if is_whole_reply(reply, start, end):
        return "stated"
    for statement, _ in zip(statements(reply), range(_MOST_STATEMENTS), strict=False):
        if statement.start < end and start < statement.end:
            is_enclosed = statement.kind in ("box", "tag")
            if is_enclosed or not sentences.has_stop(reply, statement.start, start):
                return "stated"
    return "inferred"


def is_whole_reply(reply: Reply, start: int, end: int) -> bool:
    """Whether the reply is only this span, with at most markup and a unit."""
    if start > _LONGEST_WRAPPING or len(reply) - end > _LONGEST_WRAPPING:
        return False
    if sentences.is_wrapped(reply, start, end):
        return True
    return leads(reply, 0, start) and bool(_ONLY_A_UNIT.fullmatch(reply, end))


def last_claim(reply: Reply) -> Claim | None:
    """The text that the reply last states, after its corrections: a box, a tag, a cell or the rest of a line.

    It is None if the reply states nothing, and empty if it denies, gives up or takes back what it stated.
    """
    stated = next((each for each in statements(reply) if reply[each.start : each.end].strip()), None)
    if stated is None:
        cell = sentences.answer_cell(reply)
        return cell and Claim(*cell, "inferred")
    claim = Claim(stated.start, stated.end, "stated")
    for _ in range(_MOST_STATEMENTS):
        if denial.is_denied(reply, claim.start, claim.end):
            break
        first = claim.end if stated.kind in ("box", "tag") else sentences.clause_end(reply, claim.start + 1)
        place = retraction.replacement(reply, claim.start, min(first, claim.end))
        if place is None:
            return claim
        if place == len(reply) or gives_up(reply, place):
            break
        claim = Claim(place, sentences.line_end(reply, place), "inferred")
    return Claim(len(reply), len(reply), "inferred")


def stated_text(reply: Reply) -> str | None:
    """What a reply states, or all of a reply that is one line with no full stop inside it."""
    if claim := last_claim(reply):
        return reply[claim.start : claim.end].strip() if claim.basis == "stated" else None
    text = reply.strip()
    start = reply.find(text[:1])
    return None if sentences.has_stop(reply, start, start + len(text) - 1) else text
