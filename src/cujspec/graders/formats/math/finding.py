"""The answer that a reply commits to. Neighbours joined by commas, "and" or "or" are one answer: a list."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, pairwise, zip_longest

from cujspec import limits
from cujspec.graders.formats.math.reading import read_answer, wording_of
from cujspec.graders.formats.math.scanning import Stretch, stretches, with_unit_as_text
from cujspec.graders.formats.math.tree import Answer, Unreadable, is_equation, label_of, walk
from cujspec.graders.prose import remarks
from cujspec.graders.prose.alternatives import are_alternatives
from cujspec.graders.prose.candidates import Candidate, Found
from cujspec.graders.prose.commit import Scanned
from cujspec.graders.prose.cues import Cue
from cujspec.graders.prose.denial import is_denied
from cujspec.graders.prose.reply import Reply
from cujspec.graders.prose.spans import basis_of, stance
from cujspec.graders.prose.statements import Statement, statements
from cujspec.verdict import Basis

_DRESSING = re.compile(r"\\(?:boxed|fbox|text\w{0,6}|mbox|q?quad|[()\[\],;! ])|[${}*`]")
# Between two items, once undressed: up to three words of a unit, a comma (1), "and" or "or" (2).
_JOINT = Cue(
    r"\s*+(?:(?:[a-z]++ ){0,2}?[a-z]++)??\s*+(?P<comma>[,;、]?)\s*+"
    r"(?:\(?(?:(?P<and>{and})|(?P<or>{or}))(?:,? (?:{about}|equivalently),?)?)?\s*+"
)
_OPENS_WITH_OR = Cue(r"[\s.,(]*+{or}(?! equivalently)")
_CONJUNCTION = Cue("(?P<and>{and})|(?P<or>{or})")
# The "x =" before a box.
_LABEL = re.compile(
    r"(?<![\w+\-^\\])(\\?[A-Za-z]++(?:_\{?\w{1,8}\}?)?(?:\([a-z]\))?)\s*+=[\s$]*+\\boxed\s?\{$"
)
_SENTENCE_END = Cue(
    r"(?<![ap]\.m)(?<!\\right)(?<!approx)\.[*$]*+(?:\s|\Z)|{closing}?(?:。|\.?\Z)|,? (?:because|since|which)\b"
)
_LONE_LETTER = re.compile(r"\s*+(?:[a-z]|\\(?!pi|inf|empty|varno)[a-z]++)\s*+")
_UNFINISHED_BOX = re.compile(r"\\boxed\s*+\{(?!\s*+\})")
_FACTORIAL_EQUALS = re.compile(r"[\w)}]!=\s*+\\boxed\s?\{$")  # In LaTeX, `!=` never means "is not".
_COMMA_LANGUAGES = frozenset(("de", "fr", "es", "pt", "ru"))
_DECIMAL_COMMA = re.compile(r"[-−]?\d{1,20},(?!\d{3}\Z)\d{1,20}")
_AFTER_VALUE = re.compile(r"[\d$})] \w+ \$?\Z")
_ROUGHLY = re.compile(r" \((?:approx\.?|approximately|rounded)\)\.?\Z")
_ANGLED = re.compile(r"\A<([^<>,]++)>\Z")  # As a prompt's "Answer: <number>" is often copied.
_MOST_STATEMENTS = 200
_MOST_WORDS = 4


def find_answer(reply: Reply) -> Found[Answer] | None:
    """Raises LimitExceeded."""
    reply = remarks.without_struck(reply)
    every = islice(statements(reply), _MOST_STATEMENTS)
    stated = [each for each in every if reply[each.start : each.end].strip()]
    boxes = _outermost(
        [Stretch(each.start, each.end, reply[each.start : each.end], True) for each in stated if each.boxed]
    )
    whole = reply.strip()
    is_short = len(whole) <= limits.MATH_CHARACTERS and ("\n" not in whole or whole[0] in "\\$")
    bare = _plain_answer(whole) if is_short and not boxes else None
    if bare is not None and not stated and (basis := _basis_as_whole(reply, bare)):
        return Found(whole, bare, basis)
    if _UNFINISHED_BOX.search(reply, max((each.end for each in stated), default=0)):
        return None
    if not boxes and len(whole.rpartition(" ")[2].rpartition("\n")[2]) > limits.MATH_CHARACTERS:
        read_answer(whole)  # The window below would cut it in two, so it is over the limit.

    sentence = _first_sentence(reply, stated[0]) if stated and not stated[0].boxed else None
    maths = _Maths(reply, stated, _candidates(reply, boxes, sentence, stated))
    if commitment := maths.commitment():
        chosen = maths.found[commitment.candidate.start]
        if answer := _attempt(chosen.source) if chosen.boxed else _plain_answer(chosen.source):
            around = sentence.source if sentence else whole
            if not chosen.boxed and len(around) <= limits.MATH_CHARACTERS:
                answer = answer._replace(wording=wording_of(around))
            return Found(chosen.source.strip(), _with_decimal_comma(reply, chosen, answer), commitment.basis)
    # Words are an answer only to a question whose answer is those words.
    worded = _attempt(sentence.source) if sentence and not boxes else None
    if sentence and worded and worded.tree.op == "text" and stance(reply, *sentence[:2]) == "claimed":
        return Found(sentence.source, worded, "stated")
    return Found(whole, bare, "stated") if bare is not None and bare.tree.op == "text" else None


def _basis_as_whole(reply: Reply, answer: Answer) -> Basis | None:
    """How a reply that parses whole gives its answer. None if it is a sentence to be read as one.

    The parser takes any words for a name or a unit, as in "Rejected: 5" and "5 can be ruled out".
    """
    if answer.tree.op == "text":
        return None
    ops = {each.op for each in walk(answer.tree)}
    if reply.isascii() and ops.isdisjoint(("name", "unit", "given")):
        return "stated"
    values = stretches(reply, 0, [])
    if not values:
        return "stated"
    if "name" in ops and (
        reply.rstrip().endswith("!") or any(remarks.is_premise(reply, v.start) for v in values)
    ):
        return None
    if any(each.is_reworded or stance(reply, *each[:2], hedges=False) != "claimed" for each in values):
        return None
    return basis_of(reply, values[0].start, values[-1].end) if "name" in ops else "stated"


def _plain_answer(text: str) -> Answer | None:
    """Outside LaTeX, the letters of "35.8 m" and "5.93 MiB" may be a unit as well as a product."""
    text = _ANGLED.sub(r"\1", _ROUGHLY.sub("", text))
    answer, measured = _attempt(text), with_unit_as_text(text.strip().removesuffix("."))
    quantity = _attempt(measured) if measured else None
    if answer is None or quantity is None or answer.tree.op == "text":
        return quantity or answer
    return answer._replace(other=quantity.tree) if quantity.tree.op != "text" else answer


def _with_decimal_comma(reply: Reply, stretch: Stretch, answer: Answer) -> Answer:
    """In a language that writes 1,5 for 1.5, that is a reading too."""
    if _COMMA_LANGUAGES.isdisjoint(reply.languages) or not _DECIMAL_COMMA.fullmatch(stretch.source.strip()):
        return answer
    return answer._replace(other=read_answer(stretch.source.replace(",", ".")).tree)


def _attempt(text: str) -> Answer | None:
    with suppress(Unreadable):
        return read_answer(text)
    return None


def _outermost(boxes: list[Stretch]) -> list[Stretch]:
    kept: list[Stretch] = []
    for box in sorted(boxes):
        if not kept or box.start >= kept[-1].end:
            kept.append(box)
    return kept


def _first_sentence(reply: Reply, statement: Statement) -> Stretch:
    stop = _SENTENCE_END.search(reply, statement.start, statement.end)
    text = reply[statement.start : stop.start() if stop else statement.end]
    if text.startswith("}"):  # The label was in \text{}.
        text = " " + text[1:]
    if text.count("**") == 1:
        text = text.replace("**", "  ")
    return Stretch(statement.start, statement.start + len(text), text.rstrip().removesuffix("!"))


def _candidates(
    reply: Reply, boxes: list[Stretch], sentence: Stretch | None, stated: list[Statement]
) -> list[Stretch]:
    # Only the end is scanned, or the place of the last statement: an answer stands nowhere else.
    first = end = len(reply)
    if stated:
        first, end = stated[0].start, min(end, stated[0].end + limits.MATH_CHARACTERS)
    start = max(0, min(first, end - limits.MATH_CHARACTERS) - 500)
    if stated and stated[0].boxed:
        start = max(start, stated[0].start - 500)
    inside = [box for box in boxes if box.start >= start and box.end <= end]
    found = stretches(reply, start, inside, end)
    if sentence is not None and (
        stated[0].kind == "tag" or any(each.start < first < each.end for each in found)
    ):
        # The maths around a statement, its brackets and its bars are no part of what it states.
        parts = pairwise((start, first, stated[0].end, end))
        found = [
            each
            for low, high in parts
            for each in stretches(reply, low, [box for box in inside if low <= box.start < high], high)
        ]
    found = [box for box in boxes if box.end <= start] + [
        each for each in found if not _is_given_letter(reply, each)
    ]
    if sentence is not None and not any(sentence.start <= box.start < sentence.end + 2 for box in boxes):
        within = [each for each in found if each.start < sentence.end and each.end > sentence.start]
        answer = _plain_answer(sentence.source)
        is_words = not within and not boxes and len(sentence.source.split()) <= _MOST_WORDS
        fits = all(each.end <= sentence.end + 1 and not each.is_reworded for each in within)
        fits = fits and not any(is_denied(reply, each.start, each.end) for each in within[-1:])
        if answer and stated[0].kind == "label" and any(each.op == "name" for each in walk(answer.tree)):
            fits = fits and found[-1:] == within[-1:]  # "Answer: Let x = 5" may only begin the working.
        if answer and fits and (answer.tree.op != "text" or is_words) and not sentence.source.endswith(":"):
            found = sorted([sentence, *(each for each in found if each not in within)])
    found = [each for each, after in zip_longest(found, found[1:]) if not _is_working(reply, each, after)]
    return _joined(reply, _joined_boxes(reply, found))


def _is_given_letter(reply: Reply, stretch: Stretch) -> bool:
    """As the n of "5 if n is even"."""
    if not _AFTER_VALUE.search(reply, max(0, stretch.start - 12), stretch.start):
        return False
    return (
        not stretch.boxed
        and bool(_LONE_LETTER.fullmatch(stretch.source))
        and remarks.is_premise(reply, stretch.start)
    )


def _is_working(reply: str, stretch: Stretch, after: Stretch | None) -> bool:
    """Whether it is an equation that the box after it solves, and so no rival: "2x = 10, or x = [5]"."""
    if stretch.boxed or after is None or not after.boxed:
        return False
    gap = reply[stretch.end : after.start]
    if "=" not in gap or _repeats_left_side(stretch.source, gap):
        return False
    answer = _attempt(stretch.source)
    return answer is not None and is_equation(answer.tree) and not label_of(answer.tree)


def _repeats_left_side(equation: str, text: str) -> bool:
    left, sign, _ = "".join(equation.split()).partition("=")
    return bool(sign) and left + sign in "".join(text.split())


def _gap(reply: Reply, first: Stretch, second: Stretch) -> str | None:
    is_near = second.start - first.end < 200
    return _DRESSING.sub(" ", reply.folded[first.end : second.start]) if is_near else None


def _joined_boxes(reply: Reply, found: list[Stretch]) -> list[Stretch]:
    """Boxes side by side, or in one clause with "and" or "or", as one list. One that is repeated counts once."""
    kept: list[Stretch] = []
    run: list[Stretch] = []
    place = 0
    for each in found:
        joiner = _box_joiner(reply, run[-1], each) if each.boxed and run else None
        if joiner is None or each.source == run[-1].source:
            if each.boxed:
                run, place = [each], len(kept)
            kept.append(each)
            continue
        before = kept[place].source if len(run) > 1 else _labelled(reply, run[0])
        run.append(each)
        kept[place:] = [Stretch(run[0].start, each.end, f"{before} {joiner} {_labelled(reply, each)}", True)]
    return kept


def _box_joiner(reply: Reply, first: Stretch, second: Stretch) -> str | None:
    if (gap := _gap(reply, first, second)) is None:
        return None
    if _OPENS_WITH_OR[reply.languages].match(gap):
        return "or"
    if remarks.moves_on(reply, first.end, second.start):
        return None
    if word := _CONJUNCTION[reply.languages].search(gap):
        return word.lastgroup
    return "," if re.fullmatch(r"[\s,;&\\-]*+(?:[\w()\\ ]{1,12}=\s*+)?", gap) else None


def _labelled(reply: str, box: Stretch) -> str:
    label = _LABEL.search(reply[max(0, box.start - 40) : box.start])
    return f"{label[1]} = {box.source}" if label and "=" not in box.source else box.source


def _joined(reply: Reply, found: list[Stretch]) -> list[Stretch]:
    runs: list[list[tuple[str, Stretch]]] = []
    for each in found:
        if runs and (joiner := _joiner(reply, runs[-1], each)):
            runs[-1].append((f" {joiner} ", each))
        else:
            runs.append([("", each)])

    return [_as_one(run) for run in runs]


def _joiner(reply: Reply, run: list[tuple[str, Stretch]], following: Stretch) -> str | None:
    """The comma, "and" or "or" that makes a stretch the next item of the run before it."""
    opening, last = run[0][1].start, run[-1][1]
    gap = _gap(reply, last, following)
    if gap is None or "\n" in gap.strip() or not (joint := _JOINT[reply.languages].fullmatch(gap)):
        return None
    stands_alone = last.boxed or following.boxed or remarks.is_premise(reply, opening)
    if joint["or"]:
        return "or"
    if stands_alone:
        return None
    return "and" if joint["and"] else "," * bool(joint["comma"])


def _as_one(run: list[tuple[str, Stretch]]) -> Stretch:
    boxed = [each for _, each in run if each.boxed]
    source = "".join(joiner + each.source for joiner, each in run)
    return Stretch((boxed or [run[0][1]])[0].start, run[-1][1].end, source, bool(boxed))


class _Maths(Scanned[str]):
    """The shared rules on statements, denials and second thoughts, over stretches of maths."""

    def __init__(self, reply: Reply, stated: list[Statement], found: list[Stretch]) -> None:
        super().__init__(reply, [Candidate(each.start, each.end, each.source.strip()) for each in found])
        self.stated = stated
        self.found = {each.start: each for each in found}

    def statements(self) -> Iterator[Statement]:
        return iter(self.stated) if self.stated else super().statements()

    def is_denied(self, candidate: Candidate[str]) -> bool:
        before = self.reply[max(0, candidate.start - 20) : candidate.start]
        return not _FACTORIAL_EQUALS.search(before) and super().is_denied(candidate)

    def are_joined(self, first: Candidate[str], second: Candidate[str]) -> bool:
        before, word, after = self.reply[first.end : second.start].partition(" or")
        if word and self.found[second.start].boxed:
            if "=" in before:
                return False  # The "or" belongs to an equation in between.
            if len(before) < 4 and _repeats_left_side(first.value, after):
                return True
        return are_alternatives(self.reply, first.end, second.start)

    def conclusion(self, sentence: Sequence[Candidate[str]]) -> Candidate[str]:
        """In "5 is the value of $x$ when $y = 2$", neither the letter nor the premise is the answer."""
        values = [
            each
            for each in sentence
            if not _LONE_LETTER.fullmatch(each.value) and not remarks.is_premise(self.reply, each.start)
        ]
        return (values or sentence)[-1]
