"""Nested mappings as indented lines, each value one line of JSON.

It reads like YAML and diffs by the line, at the speed of the JSON parser. Every value reads back
with the same hash: what JSON cannot say exactly is written as a mapping with one `#` key.
"""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from json import dumps
from json.encoder import encode_basestring

from cujspec.data import JSON_DECODER, Data, Numeral

_INDENT = "  "
_BARE_KEY = re.compile(r"([a-z_]+):")
_JSON_NUMBER = re.compile(r"(?!-0\Z)-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?")
_UNSAFE = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]")
# JSON would join these two lone surrogates into one character.
_BETWEEN_HALVES = re.compile("(?<=[\ud800-\udbff])(?=[\udc00-\udfff])")


def to_lines(mapping: Mapping[str, Data], levels: int, indent: str = "") -> Iterator[str]:
    """The mapping, with `levels` further levels of mappings spread over lines of their own."""
    for key, value in mapping.items():
        name = key if not indent and _BARE_KEY.fullmatch(f"{key}:") else one_line(key)
        if levels and value and isinstance(value, Mapping):
            yield f"{indent}{name}:"
            yield from to_lines(dict(sorted(value.items())), levels - 1, indent + _INDENT)
        else:
            yield f"{indent}{name}: {one_line(value)}"


def from_lines(text: str) -> dict[str, Data]:
    """What `to_lines` wrote. Every failure is a ValueError."""
    open_mappings: list[dict[str, Data]] = [{}]
    for line in text.split("\n"):
        entry = line.lstrip(" ")
        if not entry or entry[0] == "#":
            continue
        del open_mappings[(len(line) - len(entry)) // len(_INDENT) + 1 :]
        try:
            if bare := _BARE_KEY.match(entry):
                key, end = bare[1], bare.end(1)
            else:
                key, end = JSON_DECODER.raw_decode(entry)
            spread = end + 1 == len(entry)
            value = {} if spread else JSON_DECODER.raw_decode(entry, end + 2)[0]
            if '{"#' in entry:
                key, value = _restored(key), _restored(value)
            open_mappings[-1][key] = value
        except (TypeError, RecursionError) as error:
            raise ValueError(str(error)) from None
        if spread:
            open_mappings.append(value)
    return open_mappings[0]


def one_line(value: Data) -> str:
    """The value as JSON with sorted keys, and with nothing in it that could drive a terminal."""
    if isinstance(value, str):
        if not _UNSAFE.search(value):
            return encode_basestring(value)
        if len(pieces := _BETWEEN_HALVES.split(value)) > 1:
            return f'{{"#text": {one_line(pieces)}}}'
        return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", encode_basestring(value))
    if isinstance(value, Mapping):
        pairs = sorted(value.items())
        if any(key.startswith("#") or _BETWEEN_HALVES.search(key) for key in value):
            return f'{{"#pairs": {one_line(pairs)}}}'
        return "{" + ", ".join([f"{one_line(key)}: {one_line(item)}" for key, item in pairs]) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(one_line, value)) + "]"
    if isinstance(value, Decimal):
        return str(value) if _JSON_NUMBER.fullmatch(str(value)) else dumps({"#number": str(value)})
    return dumps({"#float": repr(value)} if isinstance(value, float) else value)


def _restored(value: Data) -> Data:
    match value:
        case {"#text": pieces}:
            return "".join(pieces)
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
