"""The answer that a reply commits to. Neighbours joined by commas, "and" or "or" are one answer: a list."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, zip_longest

from cujspec import limits
from cujspec.graders.formats.math.equality import label_of
from cujspec.graders.formats.math.reading import Answer, read_answer, wording_of
from cujspec.graders.formats.math.scanning import Stretch, stretches
from cujspec.graders.formats.math.tree import Unreadable, is_equation, walk
from cujspec.graders.prose.alternatives import are_alternatives
from cujspec.graders.prose.candidates import Candidate, Found
from cujspec.graders.prose.commit import Scanned
from cujspec.graders.prose.reply import Reply
from cujspec.graders.prose.statements import Statement, statements

_DRESSING = re.compile(r"\\(?:boxed|fbox|text\w{0,6}|mbox|q?quad|[()\[\],;! ])|[${}*`]")
# Between two items, once undressed: up to three words of a unit, a comma (1), "and" or "or" (2).
_JOINT = re.compile(
    r"\s*+(?:(?:[a-z]++ ){0,2}?[a-z]++)??\s*+([,;]?)\s*+"
    r"(?:\(?\b(and|or)\b(?:,? (?:about|approximately|roughly|equivalently),?)?)?\s*+"
)
# The "x =" before a box.
_LABEL = re.compile(
    r"(?<![\w+\-^\\])(\\?[A-Za-z]++(?:_\{?\w{1,8}\}?)?(?:\([a-z]\))?)\s*+=[\s$]*+\\boxed\s?\{$"
)
# Between two boxes, what makes the second replace the first and not join it.
_CORRECTION = re.compile(
    r"(?i)[.!?:]\s|\b(?:so|thus|hence|therefore|then|but|not|instead|actually|wait|answer|finally|giv\w+|get)\b"
)
# Before maths that is given, and so no answer: "when $y = 2$".
_PREMISE = re.compile(
    r"(?i)\b(?:when|if|since|for(?: all| any| some| every)?|at|with|given|because|where|as|from|using)[\s$\\(]*+$"
)
_SENTENCE_END = re.compile(
    r"(?<![ap]\.m)(?<!\\right)(?<!approx)\.[*$]*+(?:\s|$)|,? (?:because|since|which)\b|$"
)
_LONE_LETTER = re.compile(r"\s*+(?:[a-z]|\\(?!pi|inf|empty|varno)[a-z]++)\s*+")
_UNFINISHED_BOX = re.compile(r"\\boxed\s*+\{(?!\s*+\})")
_FACTORIAL_EQUALS = re.compile(r"[\w)}]!=\s*+\\boxed\s?\{$")  # In LaTeX, `!=` never means "is not".
_CHECK = re.compile(r"(?i)\b(?:check|verify|test|confirm)(?:ing)? (?:the|our|my|this) answer[*:\s]*+$")
_MOST_STATEMENTS = 200
_MOST_WORDS = 4


def find_answer(reply: str) -> Found[Answer] | None:
    """Raises LimitExceeded."""
    reply = Reply(reply)
    stated = [each for each in islice(statements(reply), _MOST_STATEMENTS) if _states(reply, each)]
    boxes = _outermost(
        [Stretch(each.start, each.end, reply[each.start : each.end], True) for each in stated if each.boxed]
    )
    whole = reply.strip()
    is_short = len(whole) <= limits.MATH_CHARACTERS and ("\n" not in whole or whole[0] in "\\$")
    bare = _attempt(whole) if is_short and not boxes else None
    if bare is not None and not stated and not _is_prose(whole, bare):
        return Found(whole, bare)
    if _UNFINISHED_BOX.search(reply, max((each.end for each in stated), default=0)):
        return None
    if not boxes and len(whole.rpartition(" ")[2].rpartition("\n")[2]) > limits.MATH_CHARACTERS:
        read_answer(whole)  # The window below would cut it in two, so it is over the limit.

    sentence = _first_sentence(reply, stated[0]) if stated and not stated[0].boxed else None
    chosen = _Reply(reply, stated, _candidates(reply, boxes, sentence, stated)).chosen()
    if chosen is not None and (answer := _attempt(chosen.source)) is not None:
        around = sentence.source if sentence else whole
        if not chosen.boxed and len(around) <= limits.MATH_CHARACTERS:
            answer = answer._replace(wording=wording_of(around))
        return Found(chosen.source.strip(), answer)
    # Words are an answer only to a question whose answer is those words.
    if sentence and not boxes and (worded := _attempt(sentence.source)) and worded.tree.op == "text":
        return Found(sentence.source, worded)
    return Found(whole, bare) if bare is not None and bare.tree.op == "text" else None


def _states(reply: str, statement: Statement) -> bool:
    """An empty box states nothing, nor does "Let us check the answer: …"."""
    is_check = not statement.boxed and _CHECK.search(reply[max(0, statement.start - 48) : statement.start])
    return not is_check and bool(reply[statement.start : statement.end].strip())


def _is_prose(text: str, answer: Answer) -> bool:
    """Whether a reply that parses whole is still a sentence, as "It is 5!" and "It is 5, at x = 2" are."""
    names = [" ".join(each.tag[:-1]) for each in walk(answer.tree) if each.op == "name"]
    return answer.tree.op == "text" or any(text.endswith("!") or _PREMISE.search(name) for name in names)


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


def _first_sentence(reply: str, statement: Statement) -> Stretch:
    line = reply[statement.start : statement.end]
    text = _SENTENCE_END.split(line, maxsplit=1)[0]
    if text.count("**") == 1:
        text = text.replace("**", "  ")
    return Stretch(statement.start, statement.start + len(text), text.rstrip().removesuffix("!"))


def _candidates(
    reply: str, boxes: list[Stretch], sentence: Stretch | None, stated: list[Statement]
) -> list[Stretch]:
    # Only the end is scanned, or the place of the last statement: an answer stands nowhere else.
    first = end = len(reply)
    if stated:
        first, end = stated[0].start, min(end, stated[0].end + limits.MATH_CHARACTERS)
    start = max(0, min(first, end - limits.MATH_CHARACTERS) - 500)
    if stated and stated[0].boxed:
        start = max(start, stated[0].start - 500)
    inside = [box for box in boxes if box.start >= start and box.end <= end]
    found = [box for box in boxes if box.end <= start] + stretches(reply[:end], start, inside)
    if sentence is not None and not any(sentence.start <= box.start < sentence.end + 2 for box in boxes):
        within = [each for each in found if each.start < sentence.end and each.end > sentence.start]
        answer = _attempt(sentence.source)
        is_words = not within and not boxes and len(sentence.source.split()) <= _MOST_WORDS
        fits = all(each.end <= sentence.end + 1 for each in within)
        if answer and fits and (answer.tree.op != "text" or is_words) and not sentence.source.endswith(":"):
            found = sorted([sentence, *(each for each in found if each not in within)])
    found = [each for each, after in zip_longest(found, found[1:]) if not _is_working(reply, each, after)]
    return _joined(reply, _joined_boxes(reply, found))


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


def _gap(reply: str, first: Stretch, second: Stretch) -> str | None:
    is_near = second.start - first.end < 200
    return _DRESSING.sub(" ", reply[first.end : second.start]) if is_near else None


def _joined_boxes(reply: str, found: list[Stretch]) -> list[Stretch]:
    """Boxes side by side, or in one clause with "and" or "or", as one list. One that is repeated counts once."""
    kept: list[Stretch] = []
    run: list[Stretch] = []
    place = 0
    for each in found:
        joiner = _box_joiner(_gap(reply, run[-1], each)) if each.boxed and run else None
        if joiner is None or each.source == run[-1].source:
            if each.boxed:
                run, place = [each], len(kept)
            kept.append(each)
            continue
        before = kept[place].source if len(run) > 1 else _labelled(reply, run[0])
        run.append(each)
        kept[place:] = [Stretch(run[0].start, each.end, f"{before} {joiner} {_labelled(reply, each)}", True)]
    return kept


def _box_joiner(gap: str | None) -> str | None:
    if gap is None:
        return None
    if re.match(r"(?i)[\s.,(]*+or\b(?! equivalently)", gap):
        return "or"
    if _CORRECTION.search(gap):
        return None
    if word := re.search(r"\b(and|or)\b", gap):
        return word[1]
    return "," if re.fullmatch(r"[\s,;&\\-]*+(?:[\w()\\ ]{1,12}=\s*+)?", gap) else None


def _labelled(reply: str, box: Stretch) -> str:
    label = _LABEL.search(reply[max(0, box.start - 40) : box.start])
    return f"{label[1]} = {box.source}" if label and "=" not in box.source else box.source


def _joined(reply: str, found: list[Stretch]) -> list[Stretch]:
    runs: list[list[tuple[str, Stretch]]] = []
    for each in found:
        if runs and (joiner := _joiner(reply, runs[-1], each)):
            runs[-1].append((f" {joiner} ", each))
        else:
            runs.append([("", each)])

    return [_as_one(run) for run in runs]


def _joiner(reply: str, run: list[tuple[str, Stretch]], following: Stretch) -> str | None:
    """The comma, "and" or "or" that makes a stretch the next item of the run before it."""
    opening, last = run[0][1].start, run[-1][1]
    gap = _gap(reply, last, following)
    if gap is None or "\n" in gap.strip() or not (joint := _JOINT.fullmatch(gap)):
        return None
    stands_alone = last.boxed or following.boxed or _PREMISE.search(reply[max(0, opening - 20) : opening])
    if stands_alone and joint[2] != "or":
        return None
    return joint[2] or joint[1]


def _as_one(run: list[tuple[str, Stretch]]) -> Stretch:
    boxed = [each for _, each in run if each.boxed]
    source = "".join(joiner + each.source for joiner, each in run)
    return Stretch((boxed or [run[0][1]])[0].start, run[-1][1].end, source, bool(boxed))


class _Reply(Scanned[str]):
    """The shared rules on statements, denials and second thoughts, over stretches of maths."""

    def __init__(self, reply: Reply, stated: list[Statement], found: list[Stretch]) -> None:
        super().__init__(reply, [Candidate(each.start, each.end, each.source.strip()) for each in found])
        self.stated = stated
        self.found = {each.start: each for each in found}

    def statements(self) -> Iterator[Statement]:
        return iter(self.stated)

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
            if not _LONE_LETTER.fullmatch(each.value)
            and not _PREMISE.search(self.reply[max(0, each.start - 20) : each.start])
        ]
        return (values or sentence)[-1]

    def chosen(self) -> Stretch | None:
        found = self.answer()
        matches = (each for each in reversed(self._every) if found and each.value == found.value)
        return next((self.found[each.start] for each in matches), None)
