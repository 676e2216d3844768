"""Python's literals and calls as data. They are parsed, and never run."""

import ast
import threading
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from typing import Self

from cujspec import limits
from cujspec.data import Data, Numeral

_JSON_WORDS = {"true": True, "false": False, "null": None}
# Warning filters are global, and Python 3.11 miscounts depth when two threads build trees at once.
_ONE_AT_A_TIME = threading.Lock()


@contextmanager
def quiet_parser() -> Iterator[None]:
    """Python warns of an unknown escape in a string, and refuses it where the host makes warnings errors."""
    with _ONE_AT_A_TIME, warnings.catch_warnings(action="ignore"):
        yield


class Tuple(list[Data]):
    """A tuple, which is a list to whatever walks data and no list to whatever compares it."""

    def copy(self) -> Self:
        return type(self)(self)


class Set(list[Data]):
    """A set, with its items in one fixed order."""

    def copy(self) -> Self:
        return type(self)(self)


class Spelt(str):
    """What JSON has no form for, such as bytes or a key that is no string. It equals no plain string."""

    __slots__ = ()
    __hash__ = str.__hash__

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Spelt) and str.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        return not self == other


def like(container: Data, items: Iterable[Data]) -> list[Data]:
    """The items as a list, or as a tuple or a set if the container is one of these."""
    return type(container)(items) if isinstance(container, Tuple | Set) else list(items)


def literal(text: str) -> Data:
    """The value of a text that is one literal. Raises ValueError."""
    match _statements(text):
        case [ast.Expr(node)]:
            return _value(node, {})
    raise ValueError("it is not one Python literal")


def calls(text: str) -> list[tuple[str, Data]]:
    """The name and arguments of each call in a text that holds only calls. Raises ValueError.

    Arguments given by position have no names, so they are kept under their numbers.
    """
    found: list[tuple[str, Data]] = []
    for statement in _statements(text):
        if not isinstance(statement, ast.Expr):
            raise ValueError("it is not a list of calls")
        listed = statement.value
        found += map(_call, listed.elts if isinstance(listed, ast.List | ast.Tuple) else [listed])
    return found


def _call(node: ast.expr) -> tuple[str, Data]:
    match node:
        case ast.Call(ast.Name("print"), [ast.Call() as printed], []):  # As Gemini and Gemma write one.
            return _call(printed)
        case ast.Call(function, positional, named):
            arguments = [*enumerate(positional), *((each.arg, each.value) for each in named)]
            values = {str(key): _as_json(_value(each, _JSON_WORDS)) for key, each in arguments}
            if len(values) < len(arguments):
                raise ValueError("an argument is given twice")
            return _name(function).removeprefix("default_api."), values
    raise ValueError("it is not a call")


def _name(node: ast.expr) -> str:
    steps = []
    while isinstance(node, ast.Attribute):
        steps.append(node.attr)
        node = node.value
    if not isinstance(node, ast.Name):
        raise ValueError("what is called has no name")
    return ".".join([node.id, *reversed(steps)])


def _as_json(value: Data) -> Data:
    if isinstance(value, dict):
        return {"".join(key): _as_json(item) for key, item in value.items()}
    return list(map(_as_json, value)) if isinstance(value, list) else value


def _statements(text: str) -> list[ast.stmt]:
    if len(text) > limits.PARSED_CODE_CHARACTERS:
        raise ValueError(f"it is over {limits.PARSED_CODE_CHARACTERS:,} characters long")
    try:
        with quiet_parser():
            return ast.parse(text.strip()).body
    except SyntaxError as error:
        raise ValueError(error.msg) from None
    except (RecursionError, MemoryError):
        raise ValueError("it is nested too deeply") from None


def _value(node: ast.expr | None, words: dict[str, Data], depth: int = 0) -> Data:
    if depth > limits.NESTING:
        raise ValueError("it is nested too deeply")

    def each(nodes: list[Data]) -> Iterator[Data]:
        return (_value(inner, words, depth + 1) for inner in nodes)

    match node:
        case ast.Constant(float(number)):
            return Numeral(repr(number))
        case ast.Constant(int(number)) if number.bit_length() > 3 * limits.NUMBER_DIGITS:
            raise ValueError("a number in it is too long")
        case ast.Constant(str() | int() | None as plain):
            return plain
        case ast.Constant(bytes() | complex() as other):
            return Spelt(repr(other))
        case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, ast.Constant(int() | float()) as unsigned):
            size = _value(unsigned, words)
            if isinstance(sign, ast.UAdd):
                return size
            return Numeral(f"-{size}") if isinstance(size, Decimal) else -size
        case ast.Name(word) if word in words:
            return words[word]
        case ast.List(items):
            return list(each(items))
        case ast.Tuple(items):
            return Tuple(each(items))
        case ast.Set(items):
            by_spelling = {_canonical(item): item for item in each(items)}
            return Set(by_spelling[key] for key in sorted(by_spelling))
        case ast.Call(ast.Name("set"), [], []):
            return Set()
        case ast.Dict(keys, values):
            return _members(list(zip(each(keys), each(values), strict=True)))
    raise ValueError("it holds an expression that is no literal")


def _members(pairs: list[tuple[Data, Data]]) -> dict[str, Data]:
    members: dict[str, Data] = {}
    for key, value in pairs:
        name = key if isinstance(key, str) else Spelt(_canonical(key))
        if written(members.setdefault(name, value)) != written(value):
            raise ValueError(f"the key {written(key)[:40]} has two values")
    return members


def _canonical(value: Data) -> str:
    """One spelling for equal keys and items of sets: 1.0 is 1."""
    if isinstance(value, Decimal) and value.is_finite() and value == int(value):
        return str(int(value))
    return written(value)


def written(value: Data) -> str:
    """The value as Python spells it."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{written(key)}: {written(item)}" for key, item in value.items()) + "}"
    if not isinstance(value, list):
        return str(value) if isinstance(value, Spelt | Decimal) else repr(value)
    items = ", ".join(map(written, value))
    if isinstance(value, Tuple):
        return f"({items},)" if len(value) == 1 else f"({items})"
    if isinstance(value, Set):
        return f"{{{items}}}" if value else "set()"
    return f"[{items}]"
