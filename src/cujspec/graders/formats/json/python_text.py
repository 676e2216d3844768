"""The Python literal that a text commits to."""

import re
from collections.abc import Iterator
from itertools import islice

from cujspec import limits
from cujspec.data import Data
from cujspec.graders.output.python_literals import literal, written
from cujspec.graders.prose.candidates import Candidate, Found
from cujspec.graders.prose.commit import Scanned
from cujspec.graders.prose.reply import Reply
from cujspec.patterns import LimitExceeded

_STRING = r"""(?:"(?>[^"\\\n]++|\\.)*+"?|'(?>[^'\\\n]++|\\.)*+'?)"""
_SCALAR = rf"(?:b?{_STRING}|-?\d[\d_]*+(?:\.\d++)?(?:e[-+]?\d++)?(?!\w)|(?:True|False|None|set\(\))(?!\w))"
_OPENING = re.compile(
    rf"""
      (?P<call>(?<=[\w\])])[(\[])                                 # f('abc'), items[0]: no value of its own
    | (?<![\w.])(?P<scalar>{_SCALAR})                             # 'abc', -1.5, None
    | [(\[{{](?=\s{{0,200}}+(?:[(\[{{)\]}}]|{_SCALAR}))           # [1, 2], but not (see above)
    """,
    re.VERBOSE,
)
_TOKEN = re.compile(rf"{_STRING}|([(\[{{])|([)\]}}])")
# A literal that is only part of an expression: `[1] + [2]`, `'ab'.upper()`, `'ab'[0]`.
_GOES_ON = re.compile(r" [-+*/%] |[+\[]|\.\w+\(")
_FOLLOWS_OPERATOR = re.compile(r"(?<=[\w'\")\]] [-+*/%] )|(?<=\+)")
_TAGS = re.compile(r"\[/?ANSWER\]")  # As output prediction is often asked for.


def whole_literal(text: str) -> Found[Data] | None:
    try:
        return Found(text.strip(), literal(text), "stated")
    except ValueError:
        return None


def find_literal(text: str, prompt: str) -> Found[Data] | None:
    if found := whole_literal(text):
        return found
    reply = Reply(_TAGS.sub("", text), prompt)
    candidates = list(islice(_candidates(reply), limits.REPLY_ITEMS + 1))
    if len(candidates) > limits.REPLY_ITEMS:
        raise LimitExceeded(f"the reply holds over {limits.REPLY_ITEMS:,} literals")
    chosen = Scanned(reply, candidates).answer()
    found = whole_literal(chosen.text) if chosen and chosen.value else None
    return found and chosen and found._replace(basis=chosen.basis)


def _candidates(text: str) -> Iterator[Candidate[str]]:
    """The outermost literals, each with one spelling for its value. That is blank for a broken one."""
    end = 0
    while opening := _OPENING.search(text, end):
        start = opening.start()
        end = opening.end() if opening["scalar"] else _closing(text, start)
        if not opening["call"]:
            is_part = _GOES_ON.match(text, end) or _FOLLOWS_OPERATOR.match(text, start)
            found = None if is_part else whole_literal(text[start:end])
            yield Candidate(start, end, written(found.value) if found else "")


def _closing(text: str, start: int) -> int:
    depth = 0
    for token in _TOKEN.finditer(text, start):
        depth += bool(token[1]) - bool(token[2])
        if depth == 0:
            return token.end()
    return len(text)
