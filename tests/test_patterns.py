"""cujspec's own patterns. In Python 3.11.2, `re` keeps what a failed round of `(?:ab)*+` consumed.

`(?>ab)*+` is right in all.
"""

import ast
import importlib
import re
from pathlib import Path

import pytest

import cujspec
from cujspec.patterns import lazy

SOURCE = Path(cujspec.__file__).parent
TOKEN = re.compile(r"\\.|\[\^?(?:\\.|[^\]\\])+\]|\(\?>|\(|\)(?:(?:[*+?]|\{[\d,]+\})\+)?", re.DOTALL)
REPEATED_CUE = re.compile(r"(?<!\\p)\{[a-z_]+\}(?:[*+?]|\{[\d,]+\})\+")


def mismatches(pattern):
    """Whether it repeats a group possessively that is not atomic."""
    opened = []
    for token in TOKEN.findall(pattern):
        if token[0] == "(":
            opened.append(token)
        elif token[0] == ")" and (opened.pop() if opened else "") != "(?>" and token != ")":
            return True
    return bool(REPEATED_CUE.search(pattern))


def strings(node):
    """The text of each string. What is put into one may be a group, but for one class of characters."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    elif isinstance(node, ast.FormattedValue):
        yield "x" if ast.unparse(node.value) == "_HAN_DIGIT" else "(x)"
    elif isinstance(node, ast.JoinedStr | ast.BinOp):
        yield "".join(text for part in ast.iter_child_nodes(node) for text in strings(part))
    else:
        for part in ast.iter_child_nodes(node):
            yield from strings(part)


@pytest.mark.parametrize("pattern", [r"(?:ab)*+", r"(a(?>b))++", r"(?:a[)]\)){0,3}+", "{markup}?+"])
def test_the_construct_is_seen(pattern):
    assert mismatches(pattern)
    assert not mismatches(f"(?>{pattern[:-1]})*+")


def test_no_pattern_repeats_a_plain_group_possessively():
    found = [
        (path.name, text)
        for path in SOURCE.rglob("*.py")
        if re.search(r"[)}](?:[*+?]|\{+[\d,]+\}+)\+", source := path.read_text(encoding="utf-8"))
        for text in strings(ast.parse(source))
        if mismatches(text) and not text.startswith("(?V1")  # The `regex` package has no such fault.
    ]
    for path in SOURCE.rglob("*.toml"):
        lines = path.read_text(encoding="utf-8").splitlines()
        found += [(path.name, line) for line in lines if mismatches(line.partition("= [")[2] or line)]
    assert not found


def test_every_pattern_that_waits_for_its_first_use_compiles():
    paths = [path for path in SOURCE.rglob("*.py") if "= lazy(" in path.read_text(encoding="utf-8")]
    names = (".".join(path.relative_to(SOURCE.parent).with_suffix("").parts) for path in paths)
    modules = [importlib.import_module(name.removesuffix(".__init__")) for name in names]
    waiting = [each for module in modules for each in vars(module).values() if type(each) is type(lazy(""))]
    assert len(waiting) > 50
    assert all(each.search.__self__.pattern for each in waiting)
