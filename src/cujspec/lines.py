"""Nested mappings as indented lines, each value one line of JSON.

It reads like YAML and diffs by the line, at the speed of the JSON parser. Every value reads back
with the same hash: what JSON cannot say exactly is written as a mapping with one `#` key.
"""

import re
import zlib
from base64 import b64decode, b64encode
from collections.abc import Iterator, Mapping
from decimal import Decimal
from json import dumps
from json.encoder import encode_basestring

from cujspec.data import JSON_DECODER, Data, Numeral
from cujspec.patterns import lazy

_INDENT = "  "
_LONGEST_UNPACKED = 256
_BARE_KEY = lazy(r"[A-Za-z0-9_][A-Za-z0-9_.-]*")
_JSON_NUMBER = lazy(
    r"""
    (?!-0\Z) -? (?:0|[1-9][0-9]*)             # -12, but not -0, which would read back as 0
    (?:\.[0-9]+)? (?:[eE][-+]?[0-9]+)?        # 1.50, 1E+3
    """,
    re.VERBOSE,
)
_UNSAFE = lazy("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]")
# JSON would join these two lone surrogates into one character.
_BETWEEN_HALVES = lazy("(?<=[\ud800-\udbff])(?=[\udc00-\udfff])")


def to_lines(mapping: Mapping[str, Data], levels: int, indent: str = "") -> Iterator[str]:
    """The mapping, with `levels` further levels of mappings and lists spread over lines of their own."""
    for key, value in mapping.items():
        name = key if _BARE_KEY.fullmatch(key) else one_line(key)
        if not (levels and value and isinstance(value, Mapping | list)):
            yield f"{indent}{name}: {one_line(value)}"
            continue
        yield f"{indent}{name}:"
        if isinstance(value, list):
            yield from (f"{indent}{_INDENT}- {one_line(item)}" for item in value)
        else:
            yield from to_lines(dict(sorted(value.items())), levels - 1, indent + _INDENT)


def from_lines(text: str) -> dict[str, Data]:
    """What `to_lines` wrote. Every failure is a ValueError."""
    whole: dict[str, Data] = {}
    # For each level of indentation, the mapping and the key under which its lines belong.
    places: list[tuple[Data, str]] = [({"": whole}, "")]
    try:
        for line in text.split("\n"):
            entry = line.lstrip(" ")
            if not entry or entry[0] == "#":
                continue
            del places[(len(line) - len(entry)) // len(_INDENT) + 1 :]
            owner, name = places[-1]
            if entry[0] == "-":
                owner[name] = owner[name] or []
                owner[name].append(_decoded(entry, 2)[0])
                continue
            bare = _BARE_KEY.match(entry)
            key, end = (bare[0], bare.end()) if bare else _decoded(entry, 0)
            if end + 1 == len(entry):
                owner[name][key] = {}
                places.append((owner[name], key))
            else:
                owner[name][key] = _decoded(entry, end + 2)[0]
    except (TypeError, AttributeError, RecursionError, zlib.error) as error:
        raise ValueError(str(error)) from None
    return whole


def one_line(value: Data) -> str:
    """The value as JSON with sorted keys, and with nothing in it that could drive a terminal."""
    if isinstance(value, str):
        if _is_binary(value):
            packed = zlib.compress(value.encode("utf-8", "surrogatepass"), 9)
            return f'{{"#packed": "{b64encode(packed).decode()}"}}'
        if not _UNSAFE.search(value):
            return encode_basestring(value)
        if len(pieces := _BETWEEN_HALVES.split(value)) > 1:
            return f'{{"#text": {one_line(pieces)}}}'
        return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", encode_basestring(value))
    if isinstance(value, Mapping):
        pairs = sorted(value.items())
        if any(key.startswith("#") or _BETWEEN_HALVES.search(key) or _is_binary(key) for key in value):
            return f'{{"#pairs": {one_line(pairs)}}}'
        return "{" + ", ".join([f"{one_line(key)}: {one_line(item)}" for key, item in pairs]) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(one_line, value)) + "]"
    if isinstance(value, Decimal):
        if _JSON_NUMBER.fullmatch(str(value)):
            return str(value)
        return dumps({"#number": str(value)})
    if isinstance(value, float):
        value = {"#float": repr(value)}
    return dumps(value)


def _is_binary(text: str) -> bool:
    """As a database in a fixture is. Nobody reads that in a diff, and JSON spends six characters on a byte."""
    return len(text) > _LONGEST_UNPACKED and "\0" in text


def _decoded(line: str, start: int) -> tuple[Data, int]:
    value, end = JSON_DECODER.raw_decode(line, start)
    if '{"#' in line:
        value = _restored(value)
    return value, end


def _restored(value: Data) -> Data:
    match value:
        case {"#text": pieces}:
            return "".join(pieces)
        case {"#packed": packed}:
            return zlib.decompress(b64decode(packed)).decode("utf-8", "surrogatepass")
        case {"#number": typed}:
            return Numeral(typed)
        case {"#float": typed}:
            return float(typed)
        case {"#pairs": pairs}:
            return {_restored(key): _restored(item) for key, item in pairs}
        case dict():
            return {key: _restored(item) for key, item in value.items()}
        case list():
            return list(map(_restored, value))
    return value
