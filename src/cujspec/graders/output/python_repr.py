"""Data as Python prints it, which is how pandas saves a transcript to CSV. It is respelt, and never run."""

import json
import re

from cujspec.patterns import lazy

_TOKEN = lazy(
    r"""(?P<quote>['"])(?P<text>(?>(?!(?P=quote))[^\\]|\\.)*+)(?P<closed>(?P=quote))?"""
    r"|\b(?:None|True|False|nan)\b"
    # NumPy wraps a list in array(…), and leaves the commas out of the outermost one.
    r"|\barray\(|,\s*+dtype=object\)|(?P<gap>(?<=\})\s++(?=\{))",
    re.DOTALL,
)
_WORDS = {"None": "null", "True": "true", "False": "false", "nan": "null"}
_ESCAPE = lazy(r"""\\(?:([\\'"nrt])|x[0-9a-f]{2}|u[0-9a-f]{4}|U00(?:0[0-9a-f]|10)[0-9a-f]{4})""")
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}


def repr_as_json(text: str) -> str:
    """The text in JSON's spelling. Anything but plain data is left as it is, and so is no JSON."""
    return _TOKEN.sub(_respelt, text)


def _respelt(token: re.Match[str]) -> str:
    if token["quote"]:
        return json.dumps(_ESCAPE.sub(_character, token["text"])) if token["closed"] else token[0]
    return "," if token["gap"] else _WORDS.get(token[0], "")


def _character(escape: re.Match[str]) -> str:
    return _CONTROLS.get(escape[1], escape[1]) if escape[1] else chr(int(escape[0][2:], 16))
