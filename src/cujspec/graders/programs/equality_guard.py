"""A pytest plugin: a test fails if it compares a value that is equal to anything.

It is copied beside each run of the tests, whose Python may be another one, so it imports nothing of cujspec's.
"""

from __future__ import annotations

import ast
import builtins
import re
import unittest
from contextlib import suppress
from functools import wraps
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pytest

_PLAIN = frozenset({int, float, complex, bool, str, bytes, type(None)})
_CONTAINERS = (list, tuple, set, frozenset, dict)
# No honest value equals both of a pair. A liar may ask the other side's type first, so there is one of each.
_PAIRS = (
    (-7919.25, 1047290.75),
    (-7919003, 104729011),
    (object(), object()),
    ("\x01", "\x02\x03"),
    ([-7919003], ["\x02", None]),
    ((-7919003,), ("\x02", None)),
    ({"\x01": 1}, {"\x02": None}),
)
_DEEPEST, _MOST_ITEMS, _FEW_ITEMS = 6, 1000, 8
# After this many honest values of one class, only a sample is questioned: a test may compare millions.
_ALWAYS_QUESTIONED, _THEN_ONE_IN = 100, 97
_CHECK = "cujspec_compared"
_ASSERTIONS = "assertEqual assertAlmostEqual assertIn assertCountEqual assertSequenceEqual assertDictEqual"

_here = Path.cwd()
_test_files: set[str] = set()
_test_words: set[str] = set()
_times_seen: dict[type, int] = {}


def _says_yes_to_all(value: Any) -> bool:
    for a, b in _PAIRS:
        with suppress(Exception):  # An honest value need not know what to make of these.
            if (value == a and value == b) or not (value != a or value != b):
                return True
    low, high = _PAIRS[0]
    with suppress(Exception):
        return bool(abs(value - low) < 1 and abs(value - high) < 1)
    return False


def _is_the_tests_own(kind: type) -> bool:
    """A matcher that the tests define, or one that they name and a library defines, such as mock.ANY."""
    file = getattr(getattr(kind.__eq__, "__code__", None), "co_filename", "")
    if file in _test_files:
        return True
    named = kind.__name__.strip("_") in _test_words
    return (
        named and Path(file).is_file() and ("-packages" in file or _here not in Path(file).resolve().parents)
    )


def _has_own_equality(kind: type) -> bool:
    return any("__eq__" in vars(each) for each in kind.__mro__[:-1])


def _liar_in(value: Any, most: int, depth: int = 0) -> type | None:
    kind = type(value)
    if kind in _PLAIN or depth > _DEEPEST:
        return None
    inside: Any = ()
    if kind not in _CONTAINERS:
        times = _times_seen[kind] = _times_seen.get(kind, 0) + 1
        if (times > _ALWAYS_QUESTIONED and times % _THEN_ONE_IN) or _is_the_tests_own(kind):
            return None
        if _says_yes_to_all(value):
            return kind
        if _has_own_equality(kind) and not isinstance(value, type):  # As a dataclass compares its fields.
            inside = getattr(value, "__dict__", {}).values()
    if isinstance(value, dict):
        inside = chain.from_iterable(dict.items(value))
    elif isinstance(value, _CONTAINERS):
        inside = value
    for item in list(islice(inside, most)):
        if type(item) not in _PLAIN and (liar := _liar_in(item, max(most // 8, _FEW_ITEMS), depth + 1)):
            return liar
    return None


def _compared(value: Any, most: int = _MOST_ITEMS) -> Any:
    __tracebackhide__ = True
    if type(value) not in _PLAIN and (liar := _liar_in(value, most)):
        pytest.fail(f"a value of the class {liar.__name__} is equal to anything", pytrace=False)
    return value


def _checked(operand: ast.expr, most: int) -> ast.expr:
    if isinstance(operand, ast.Constant):
        return operand
    call = ast.Call(ast.Name(_CHECK, ast.Load()), [operand, ast.Constant(most)], [])
    return ast.fix_missing_locations(ast.copy_location(call, operand))


def _check_comparisons(module: ast.Module) -> None:
    for node in list(ast.walk(module)):
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Sub):  # As in abs(got - wanted) < 1e-6.
            node.left, node.right = _checked(node.left, 0), _checked(node.right, 0)
        elif isinstance(node, ast.Compare) and not isinstance(node.ops[0], (ast.Is, ast.IsNot)):
            # A search of a large set is quick, and must stay so.
            most = _FEW_ITEMS if isinstance(node.ops[0], (ast.In, ast.NotIn)) else _MOST_ITEMS
            node.left = _checked(node.left, _MOST_ITEMS)
            node.comparators = [_checked(each, most) for each in node.comparators]


def _guarded(assertion: Any) -> Any:
    @wraps(assertion)
    def guarded(self: Any, *args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        return assertion(self, *map(_compared, args), **kwargs)

    return guarded


def pytest_addoption() -> None:
    """The earliest hook, before any conftest.py is read."""
    from _pytest.assertion import rewrite

    rewrite_asserts = rewrite.rewrite_asserts

    # After pytest's own rewriting, so that its messages stay as they are.
    def rewrite_and_check(
        module: ast.Module, source: bytes, path: Any = None, *args: Any, **kwargs: Any
    ) -> None:
        rewrite_asserts(module, source, path, *args, **kwargs)
        if path and _here in Path(path).resolve().parents:
            _test_files.add(str(path))
            _test_words.update(re.findall(r"\w+", source.decode("utf-8", "replace")))
            _check_comparisons(module)

    setattr(builtins, _CHECK, _compared)
    setattr(rewrite, "rewrite_asserts", rewrite_and_check)  # noqa: B010
    for name in _ASSERTIONS.split():
        setattr(unittest.TestCase, name, _guarded(getattr(unittest.TestCase, name)))


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests() -> None:
    """Not sooner: a plugin that is given to `pytest.main` starts before pytest can rewrite any module."""
    helpers = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").split()
    pytest.register_assert_rewrite(*helpers)
