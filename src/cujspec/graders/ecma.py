"""A JSON Schema's patterns are ECMA-262's. Here they are respelt for the engine that has a time limit.

Python's own syntax, such as (?i) and \\Z, means nothing to ECMA-262, and is left to work.
"""

import re
from functools import lru_cache, partial

_SETS = {
    "d": "0-9",
    "D": r"\x00-\x2f\x3a-\U0010ffff",
    "w": "0-9A-Z_a-z",
    "W": r"\x00-\x2f\x3a-\x40\x5b-\x5e\x60\x7b-\U0010ffff",
    "s": r"\t-\r\x20\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff",
    "S": r"\x00-\x08\x0e-\x1f\x21-\x9f\xa1-\u167f\u1681-\u1fff\u200b-\u2027\u202a-\u202e\u2030-\u205e"
    r"\u2060-\u2fff\u3001-\ufefe\uff00-\U0010ffff",
}
_WHOLE = {
    **{f"\\{letter}": f"[{members}]" for letter, members in _SETS.items()},
    r"\b": r"(?a:\b)",
    r"\B": r"(?a:\B)",
    "[]": "(?!)",
    "[^]": "(?s:.)",
    ".": r"[^\n\r\u2028\u2029]",
    "$": r"\Z",
}
_ESCAPE = r"""\\u (?P<high>[dD][89abAB][0-9a-fA-F]{2}) \\u (?P<low>[dD][c-fC-F][0-9a-fA-F]{2})   # \ud83d\udc32
    | \\u \{ (?P<point>[0-9a-fA-F]{1,6}) \}                                                      # \u{1F432}
    | \\c (?P<control>[A-Za-z])                                                                  # \cJ
    | \\ [pP] \{ [^{}]*+ \}
    | \\ ."""
_TOKEN = re.compile(
    rf"""\[ \^?+ (?P<members> (?> (?: [^\]\\] | \\. )* ) ) \]
    | \\ (?: (?P<number>[1-9][0-9]?) | k<(?P<name>\w+)> )
    | {_ESCAPE} | [.$]""",
    re.VERBOSE | re.DOTALL,
)
# A hyphen beside \w makes no range, and a bracket opens no POSIX class.
_MEMBER = re.compile(
    rf"(?P<before>-?) \\ (?P<set>[dDwWsS]) (?P<after>-?) | {_ESCAPE} | \[", re.VERBOSE | re.DOTALL
)
_FLAGS = re.compile(r"\(\?([a-z]+)[:)]")


@lru_cache(maxsize=1024)
def respelt(pattern: str) -> str:
    flags = "".join(_FLAGS.findall(pattern))
    left_alone = {mark for flag, mark in (("s", "."), ("m", "$")) if flag in flags}
    return _TOKEN.sub(partial(_token, left_alone), pattern)


def _token(left_alone: set[str], token: re.Match[str]) -> str:
    if token[0] in _WHOLE and token[0] not in left_alone:
        return _WHOLE[token[0]]
    if token["members"]:
        opening = token.string[token.start() : token.start("members")]
        return f"{opening}{_MEMBER.sub(_member, token['members'])}]"
    if group := token["number"] or token["name"]:
        return rf"(?({group})\g<{group}>)"  # A group that took no part matches nothing, and does not fail.
    return _character(token)


def _member(token: re.Match[str]) -> str:
    if token["set"]:
        return _SETS[token["set"]] + r"\-" * bool(token["before"] or token["after"])
    return r"\[" if token[0] == "[" else _character(token)


def _character(token: re.Match[str]) -> str:
    if token["high"]:
        code = ord(bytes.fromhex(token["high"] + token["low"]).decode("utf-16-be"))
    elif token["point"]:
        code = int(token["point"], 16)
    elif token["control"]:
        code = ord(token["control"]) % 32
    else:
        return token[0]
    return rf"\U{code:08x}"
