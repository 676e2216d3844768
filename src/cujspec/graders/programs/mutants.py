"""Wrong answers made from a right one by its text alone, for graders whose rule cujspec cannot see.

A mutant may be equivalent, so none is a verdict by itself. proof/rates.py weighs them.
"""

import re
from collections.abc import Iterator, Sequence
from typing import TypeVar

from cujspec.graders.base import TextGrader
from cujspec.graders.case import Case
from cujspec.graders.probe import Mutant, replaced
from cujspec.graders.sql import syntax

T = TypeVar("T")

CUT = "cut short"
DROPPED = "with an element dropped"
SWAPPED = "with two elements swapped"
OPERATOR = "with an operator changed"
LITERAL = "with a literal changed"
LOGIC = "with an operator or a literal changed"

_MOST_ALIKE = 4
_LONGEST = 100_000
_QUERY = re.compile(
    r"""\s* (?: (?i:select) \s (?= (?s:.*?) (?: \s(?i:from)\s | \w\( ) )     # select name from city
      | (?i:with) \s+ (?:(?i:recursive) \s+)? \w+ \s* (?:\([^()]*\)\s*)? (?i:as) \s* \(   # with big as (
    )""",
    re.VERBOSE,
)
_ONE_LINER = re.compile(
    r"""^ [a-z][\w.-]* (?:[ ][^ ]+)*? [ ] (?: --?[a-z] | \|[ ][a-z] | &&[ ] )    # ls -l, ps | wc
    | ^ \^ .* \$ $ | \\[dws][+*{] | \[[a-zA-Z0-9]-[a-zA-Z0-9]                   # ^a+$, \d+, [a-z]
    | \b [a-z_]\w* \. [a-z_]\w* \(                                              # text.split(
    | \b (?:len|sum|sorted|min|max|list|set|map|filter|print|range) \(          # sorted(xs)
    | ^ lambda \b .* : | \[ .* [ ]for[ ] \w+ [ ]in[ ]                           # [x for x in xs]""",
    re.VERBOSE,
)
_PROGRAM = re.compile(
    r"""^ [ \t]* (?: def | return | import | class | function | fn | func | const | let | \#include ) [ (]
    | [{};] [ \t]* $""",
    re.VERBOSE | re.MULTILINE,
)
_SENTENCE = re.compile(r"(?:\b[^\W\d_]{1,30},? ){3}[^\W_]{1,30}[.!?](?:\s|\Z)")
_ASKS_FOR_ORDER = re.compile(
    r"""\b (?: sort(?:ed)? | rank(?:ed)? | ordered | (?:a|de)scending | alphabetical(?:ly)? | chronological(?:ly)?
      | in [ ] (?:reverse[ ])? order (?![ ]to\b) | \w+est [ ] (?:first | to [ ] \w+est)     # oldest first
    ) \b""",
    re.VERBOSE | re.IGNORECASE,
)
_TOKEN = re.compile(
    r"""(?P<skipped> \"{3} (?s:.*?) (?:\"{3}|\Z) | '{3} (?s:.*?) (?:'{3}|\Z) | (?:^|(?<=[ ;])) \#[^\n]*
      | (?:^|(?<=;[ ])|(?<=[ ]{2})) //[^\n]* | -> | => )
    | (?P<number> (?<![\w.]) [0-9]+ (?![^\W\d]) )
    | (?P<operator> [=!]==? | [<>]= | (?<=[ ]) (?: [-+*/%<>] | // | && | \|\| ) (?=[ ])
      | (?<=[0-9)]) [-+*/] (?=[0-9(]) | \b (?: and | or | min | max | True | False | true | false ) \b )""",
    re.VERBOSE | re.MULTILINE,
)
_PAIRS = "== !=, === !==, < >=, > <=, + -, * /, % //, && ||, and or, min max, True False, true false"
_OPPOSITE = {
    one: other for pair in _PAIRS.split(", ") for one, other in (pair.split(), reversed(pair.split()))
}


def is_query(text: str) -> bool:
    return bool(_QUERY.match(text))


def is_one_liner(text: str) -> bool:
    """Whether a short answer is a command, a pattern or an expression: something to run, and not to read."""
    return bool(_ONE_LINER.search(text))


def mutated_outputs(grader: TextGrader, answer: str, case: Case) -> Iterator[Mutant]:
    """The mutants of an answer, each as an output in which the grader would find it."""
    for mutant in mutants_of(answer, case.prompt):
        if (output := grader.reply_saying(grader.framed(mutant.output), case)) is not None:
            yield mutant._replace(output=output)


def mutants_of(answer: str, prompt: str = "") -> Iterator[Mutant]:
    text = answer.rstrip()
    if len(text) > _LONGEST:
        return
    is_ordered = bool(_ASKS_FOR_ORDER.search(prompt))
    if is_query(text):
        made = _of_query(syntax.bare(text), is_ordered)
    elif text[:1] not in "[{" and _PROGRAM.search(text):
        made = _of_program(text)
    elif _SENTENCE.search(text) or not _has_lines_alike(text):
        # A passage may hold its answer at either end, among words and figures that nothing depends on.
        made = iter([Mutant(CUT, text[: len(text) // 4]), Mutant(CUT, text[len(text) * 3 // 4 :])])
    else:
        made = _of_data(text.strip(), is_ordered)
    yield from (each for each in dict.fromkeys(made) if each.output.strip() not in ("", text.strip()))


def _has_lines_alike(text: str) -> bool:
    """Whether it is one line, one bracketed value or a table, as against an answer with its working."""
    return text[:1] in "[{" or len({re.sub(r"-?[\w.]+", "w", line) for line in text.strip().split("\n")}) == 1


def _of_query(sql: str, is_ordered: bool) -> Iterator[Mutant]:
    tokens = syntax.tokens(sql)
    yield Mutant(CUT, sql[: tokens[min(2, len(tokens) - 1)].start()].rstrip())
    yield Mutant("with all its rows dropped", f"SELECT * FROM ({sql}) AS t LIMIT 0")
    yield Mutant("with its columns replaced", f"SELECT 'qz' FROM ({sql}) AS t")
    nulls = f"SELECT t.* FROM (SELECT 1) AS o LEFT JOIN ({sql}) AS t ON 0 = 1"
    yield Mutant("with a row added", f"SELECT * FROM ({sql}) AS t UNION ALL {nulls}")
    changed = list(syntax.mutants(sql))
    yield from (Mutant(DROPPED, text) for text, what in changed if what.startswith("its WHERE"))
    if is_ordered and syntax.has_order(sql):
        reversals = [text for text, what in changed if what.endswith(("to ASC", "to DESC"))]
        if not reversals and not any(each[0].lower() == "limit" for each in tokens):
            reversals = [f"{sql} DESC"]
        yield from (Mutant("in the opposite order", text) for text in reversals[:_MOST_ALIKE])
    # On a small database a bound that moves by one often selects the same rows, so numbers move far.
    literals = [text for text, what in changed if what[0] == "'"]
    for number in (each for each in tokens if each.lastgroup == "number"):
        literals += (replaced(number, far) for far in (f"97{number[0]}", "0"))
    yield from (Mutant(LITERAL, text) for text in _spread(literals))
    operators = [text for text, what in changed if not re.search(r"^['\d]|(?:dropped|SC)$", what)]
    yield from (Mutant(OPERATOR, text) for text in _spread(operators))


def _of_program(code: str) -> Iterator[Mutant]:
    # A changed loop may never end, and would cost the whole timeout.
    if re.search(r"\b(?:while|loop)\b|\bfor ?\(", code):
        return
    changes = [_changed(each) for each in _TOKEN.finditer(code) if each.lastgroup != "skipped"]
    # One change alone is too often in code that nothing depends on.
    if len(changes) > 1:
        yield from (Mutant(LOGIC, text) for text in _spread(changes))


def _of_data(text: str, is_ordered: bool) -> Iterator[Mutant]:
    if len(text) > 2:
        yield Mutant(CUT, text[: (len(text) + 1) // 2].rstrip())
    result = text.rfind(" = ") + 1  # What stands before it may be working.
    for how, group in ((OPERATOR, "operator"), (LITERAL, "number")):
        found = [each for each in _TOKEN.finditer(text, result) if each.lastgroup == group]
        yield from (Mutant(how, _changed(each)) for each in _spread(found))
    if digits := re.fullmatch(r"(-?)([1-9])(?!\2)([1-9])([0-9.]*)", text):
        yield Mutant("with two digits swapped", digits.expand(r"\1\3\2\4"))
    if re.fullmatch(r"-?[0-9]{1,6}", text):  # In a longer number, it may be within rounding error.
        yield Mutant("with a fraction added", f"{text}.9")
    opening, inside, closing = "", text, ""
    if text[0] + text[-1] in ("[]", "()", "{}"):
        opening, inside, closing = text[0], text[1:-1], text[-1]
    separator = next((each for each in ("\n", ", ", "; ") if each in inside), " " if is_ordered else ", ")
    items = inside.split(separator)
    if len(items) < 2:
        return
    yield Mutant(DROPPED, opening + separator.join(items[:-1]) + closing)
    yield Mutant("with its first element dropped", opening + separator.join(items[1:]) + closing)
    # Unless the task asks for an order, a grader may rightly take the elements as a set.
    if is_ordered:
        for at in dict.fromkeys((0, len(items) - 2)):
            swapped = [*items[:at], items[at + 1], items[at], *items[at + 2 :]]
            yield Mutant(SWAPPED, opening + separator.join(swapped) + closing)


def _changed(token: re.Match[str]) -> str:
    if token.lastgroup == "number":
        return replaced(token, f"{(int(token[0][0]) + 4) % 9 + 1}{token[0][1:]}")
    return replaced(token, _OPPOSITE[token[0]])


def _spread(items: Sequence[T]) -> list[T]:
    """A few from all over, the last first: that is where an answer's result most often stands."""
    last = len(items) - 1
    places = (last - last * step // (_MOST_ALIKE - 1) for step in range(_MOST_ALIKE))
    return [items[at] for at in dict.fromkeys(places)] if items else []
