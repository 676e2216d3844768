"""Reading Python without running it: its syntax tree, what it defines, and what it imports."""

import ast
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from cujspec.graders.output.python_literals import quiet_parser


def parse_python(source: str | bytes) -> ast.Module:
    """Raises SyntaxError for all that Python would refuse to load, and RecursionError."""
    with quiet_parser():
        try:
            # The parser alone lets through `return` outside a function, and the like.
            compile(source, "<code>", "exec", dont_inherit=True)
            return ast.parse(source)
        except ValueError as error:  # A NUL, or a lone surrogate.
            raise SyntaxError(str(error)) from None
        except MemoryError:  # How the parser says that its stack is full.
            raise RecursionError from None


class Outline(NamedTuple):
    names: frozenset[str]  # What the top level binds. `*` stands for names that cannot be known.
    imports: tuple[tuple[int, str], ...]  # Leading dots and dotted name, of all that may be a module.
    fault: str | None = None


@lru_cache(maxsize=256)
def outline(source: bytes) -> Outline:
    try:
        tree = parse_python(source)
    except SyntaxError as error:
        return Outline(frozenset(), (), f"line {error.lineno}: {error.msg}")
    except RecursionError:
        return Outline(frozenset(), (), "it is nested too deeply")
    imports = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imports += [(0, each.name) for each in node.names]
        elif isinstance(node, ast.ImportFrom):
            imports += [(node.level, f"{node.module or ''}.{each.name}".lstrip(".")) for each in node.names]
    return Outline(frozenset(_bound_names(tree)), tuple(imports))


def _bound_names(scope: ast.AST) -> Iterator[str]:
    pending = list(ast.iter_child_nodes(scope))
    while pending:
        node = pending.pop()
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield "*" if node.name == "__getattr__" else node.name
        elif isinstance(node, ast.alias):
            yield node.asname or node.name.partition(".")[0]
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        else:
            pending += ast.iter_child_nodes(node)


def with_local_imports(script: Path) -> list[Path]:
    """The script, and the modules beside it that it imports, however indirectly."""
    found = [script]
    for file in found:  # It grows on the way.
        if file.suffix != ".py":
            continue
        for dots, name in outline(file.read_bytes()).imports:
            place = file.parents[min(dots, len(file.parents)) - 1] if dots else script.parent
            for step in name.split("."):
                place /= step
                modules = (place.with_name(f"{step}.py"), place / "__init__.py")
                found += [each for each in modules if each not in found and each.is_file()]
    return found
