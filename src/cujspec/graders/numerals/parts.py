"""Whether a number is only a part of something larger: a fraction, a root, a formula or a set."""

import re

from cujspec.patterns import lazy

_FUNCTION = r"(?:sqrt|cbrt|log|ln|lg|(?:arc)?(?:sin|cos|tan)h?|cot|sec|csc|exp)"
_GROUPING = lazy(
    rf"""
    (?P<operand>
        (?:\\(?:[dtc]?frac|[dt]?binom|sqrt(?:\[\w\])?|overline)[ ]?|\^)\{{    # \frac{{, \sqrt[3]{{, e^{{
      | (?:(?<![A-Za-z]){_FUNCTION}(?:_\{{?\w+\}}?)?|[√∛^])(?:\\left)?[({{]   # sqrt(, \log_2(
      | [⌊⌈] | \\l(?:floor|ceil)
    )
    | (?P<opening>[({{])
    | (?P<closing>[)}}⌋⌉]|\\r(?:floor|ceil))
    | \n
    """,
    re.VERBOSE,
)
_MAY_GROUP = lazy(r"\{|⌊|⌈|\\l[fc]|\((?<=[a-z√∛^\d}]\()|\)[\^/!²³]")
_WORKED_ON = lazy(r"\^|[²³]|!(?=[ ]?[=/}$])|/(?:\\|[\dπ√(]|[a-z]\b)")  # After a bracket: (x + 1)^2.
_SYMBOL = r"(?:\\(?:pi|alpha|beta|gamma|theta|lambda|phi|omega|sigma|infty)(?![a-z])|[πθαβλφω∞])"
_BEFORE = lazy(
    rf"""(?:
        (?:\\sqrt(?:\[\d\])?|[√∛∜]|\\[dtc]?frac|\\binom|(?<![A-Za-z])(?:sqrt|log|ln|sin|cos|tan|exp)|根号|ルート|루트
          |\\{_FUNCTION}|log_\{{?\w+\}}?)[ {{(]*+                            # √2, \ln 2, \log_2 8
      | \}}\{{[ {{(]*+ | \\over[ ]
      | (?:{_SYMBOL}|(?<![\w'’\\])(?<!\d[ ])[a-z]\^\{{?\w\}}?|(?<![^\s{{$(=:：|])\d*[exyzn][²³]?)
        [ ]?(?:[-−+/×·]|\\cdot|\\times)[ ]?                                  # \pi - 2, n^2 + 1, 2x + 1
      | (?<![^\s{{$(=:：])(?<!\d[ ])[a-z][ ]?\+[ ]?                             # k + 1
      | (?:(?<![\d%}}][ ])(?<![\d%}}])(?<![\d%][ ]\\)(?:±|\\pm))[ ]?         # ±3, and not 42 ± 3
    )\Z""",
    re.VERBOSE,
)
# How each of those ends. Far quicker to test for.
_MAY_PRECEDE = (
    *"-−+/×·±√∛∜{(}0123456789号ト트",
    *(
        "rt",
        "rac",
        "nom",
        "og",
        "ln",
        "lg",
        "sin",
        "cos",
        "tan",
        "nh",
        "sh",
        "ot",
        "sec",
        "csc",
        "xp",
        "ver",
        "mes",
        "pm",
    ),
)
# To be matched after a number, in the scanner's verbose pattern.
FORMULA_GOES_ON = rf"""
    (?![.,\n]|[ ][a-su-z])
    (?=[ ]?(?:[-−+×·]|\\cdot|\\times)[ ]?(?:{_SYMBOL}|[exyzni](?![\w'’.-]\w|\w)(?![ ][a-z]{{2}}))  # 2 - \pi, 2 + x
     | [ ]?\\{_FUNCTION}(?![a-z]) | [ ]?{_SYMBOL}(?![^\W\d]) | e\^ | [ijnz](?![\w'’])              # 2\ln 3, 2e^x, 2i
     | [ ]?\+[ ]?[b-z](?![\w'’]) | /[nxyz](?![\w'’]) | \(\d*[a-z][ ]?[-+^] | [ ]?\\over(?![a-z])  # 2 + k, 2/x, 2(x + y)
     | [ ](?:Drittel|Viertel|Fünftel|tercios|terços|трети|четверти) | 成(?![本员功绩为人])|割(?!り))
"""
_SET_OF = lazy(
    r"""(?P<count>\d[*$]*[ ](?:[a-z]+[ ]){0,2})?
    \b(?:(?:multiples|divisors|factors|powers)[ ]of|any[ ]multiple[ ]of
      |vielfachen?[ ]von|m[uú]ltipl[eo]s?[ ]de|кратн\w+)
    (?>[ }$*~]|\\[,; (])++\Z""",
    re.VERBOSE | re.IGNORECASE,
)


def operand_spans(text: str, start: int, end: int) -> list[tuple[int, int]]:
    """The insides of fractions, roots, powers and functions, in order and apart."""
    if not _MAY_GROUP.search(text, start, end):
        return []
    spans: list[tuple[int, int]] = []
    opened: list[tuple[int, bool]] = []
    for mark in _GROUPING.finditer(text, start, end):
        if mark.lastgroup is None:
            opened.clear()
        elif mark.lastgroup != "closing":
            is_second = mark[0] == "{" and bool(spans) and 0 < mark.start() - spans[-1][1] <= 2
            opened.append((mark.end(), mark.lastgroup == "operand" or is_second))
        elif opened:
            inside, is_operand = opened.pop()
            if is_operand or (mark[0] == ")" and _WORKED_ON.match(text, mark.end())):
                while spans and spans[-1][0] >= inside:
                    spans.pop()
                spans.append((inside, mark.start()))
    return spans


def follows_operator(text: str, start: int) -> bool:
    """Whether what stands before a number makes it an argument or a term."""
    before = text[max(0, start - 4) : start].rstrip(" ")
    if before[-1:].isdigit() and text.find("_", max(0, start - 16), start) < 0:
        return False  # Only the base of a logarithm ends in a digit.
    return before.endswith(_MAY_PRECEDE) and bool(_BEFORE.search(text, max(0, start - 16), start))


def may_name_set(text: str) -> bool:
    return "rs of" in text or "ltipl" in text or "ielfach" in text or "ратн" in text


def set_named(text: str, start: int) -> re.Match[str] | None:
    """The "multiples of" before a number. Its group `count` is the 14 of "14 multiples of 7"."""
    return _SET_OF.search(text, max(0, start - 48), start)
