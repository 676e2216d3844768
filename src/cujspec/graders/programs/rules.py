"""The rules of the `ast` grader, and finding what they name in a syntax tree."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase

from cujspec.options import Fault, Options, dump, option
from cujspec.wording import suggest

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_IMPORTERS = frozenset({"__import__", "importlib.import_module"})
_GROUPS: dict[str, tuple[type[ast.AST], ...]] = {
    "loop": (ast.For, ast.AsyncFor, ast.While, ast.comprehension),
    "comprehension": (ast.comprehension,),
    "recursion": (),
}
_NODES = _GROUPS | {
    name: (kind,)
    for name, kind in vars(ast).items()
    if isinstance(kind, type) and issubclass(kind, ast.AST) and name[0].isupper()
}


@dataclass(frozen=True, kw_only=True)
class Rule(Options):
    """One thing that code may have. Names may hold `*`."""

    module: str | None = option("An import of this module, or of anything inside it.", None, key="import")
    call: str | None = option("A call, by its full name: eval, os.system, or *.sort for a method.", None)
    function: str | None = option("A definition of this function or method.", None)
    class_name: str | None = option("A definition of this class.", None, key="class")
    name: str | None = option("Any use of this name or attribute.", None)
    node: str | None = option(
        "`loop`, `comprehension`, `recursion`, or a class of `ast` such as While.", None
    )

    def faults(self) -> Iterator[Fault]:
        written = dump(self)
        if len(written) != 1 or not all(value.strip() for value in written.values()):
            yield Fault(
                None, "a rule names one thing", "write a list of rules, as in [{import: os}, {call: eval}]"
            )
        elif self.node is not None and self.node not in _NODES:
            yield Fault("node", f"Python has no syntax called `{self.node}`", suggest(self.node, _NODES))
        elif not all(
            step.replace("*", "x").isidentifier() for value in written.values() for step in value.split(".")
        ):
            yield Fault(next(iter(written)), f"`{self}` is not a name", "write it bare, as in os.system")

    def __str__(self) -> str:
        return ", ".join(f"{key}: {value}" for key, value in dump(self).items())


class Survey:
    """What a module imports, calls, defines and mentions, with imported names spelt in full."""

    def __init__(self, tree: ast.Module) -> None:
        self._nodes = list(ast.walk(tree))
        self._origins: dict[str, set[str]] = defaultdict(set)  # What each imported name stands for.
        self._imports: list[tuple[str, int]] = []
        self._called = {each.func for each in self._nodes if isinstance(each, ast.Call)}
        self._assigned = {each.arg for each in self._nodes if isinstance(each, ast.arg)} | {
            each.id for each in self._nodes if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)
        }
        for node in self._nodes:
            if isinstance(node, ast.Import | ast.ImportFrom):
                self._note_import(node)
        for node in self._nodes:
            match node:
                case ast.Call(args=[ast.Constant(value=str(module)), *_]):
                    if not _IMPORTERS.isdisjoint(self._full_names(node.func, surely=False)):
                        self._imports.append((module, node.lineno))

    def _note_import(self, node: ast.Import | ast.ImportFrom) -> None:
        package = f"{node.module}." if isinstance(node, ast.ImportFrom) and node.module else ""
        for each in node.names:
            self._imports.append((package + each.name, node.lineno))
            if each.asname or package:
                self._origins[each.asname or each.name].add(package + each.name)

    def _full_names(self, node: ast.AST, *, surely: bool) -> list[str]:
        """What an expression such as `o.system` may stand for. An unknown object is `?`."""
        rest: list[str] = []
        while isinstance(node, ast.Attribute) and len(rest) < 20:
            rest.insert(0, node.attr)
            node = node.value
        if not isinstance(node, ast.Name):
            return [".".join(["?", *rest])] if rest else []
        # A few suffice for real code, and keep the work linear.
        heads = sorted(self._origins.get(node.id, ()))[:20] or [node.id]
        if node.id not in self._origins:
            heads += [star[:-1] + node.id for star in sorted(self._origins.get("*", ()))[:20]]
        elif not surely:
            heads.append(node.id)
        return [
            ".".join([head, *rest]).removeprefix("builtins.").removeprefix("__builtins__.") for head in heads
        ]

    def line_of(self, rule: Rule, *, surely: bool) -> int | None:
        """The first line that has it. Unless `surely`, a function that is only mentioned counts as called."""
        return min(self._lines(rule, surely), default=None)

    def _lines(self, rule: Rule, surely: bool) -> Iterator[int]:
        if rule.module:
            patterns = (rule.module, f"{rule.module}.*")
            yield from (line for name, line in self._imports if any(fnmatchcase(name, p) for p in patterns))
        elif rule.node == "recursion":
            yield from self._recursive_calls()
        else:
            yield from (_line(node) for node in self._nodes if self._is(rule, node, surely))

    def _is(self, rule: Rule, node: ast.AST, surely: bool) -> bool:
        if rule.function:
            return isinstance(node, _FUNCTIONS) and fnmatchcase(node.name, rule.function)
        if rule.class_name:
            return isinstance(node, ast.ClassDef) and fnmatchcase(node.name, rule.class_name)
        if rule.node:
            return isinstance(node, _NODES[rule.node])
        if rule.call and surely:
            names = self._full_names(node.func, surely=True) if isinstance(node, ast.Call) else []
        elif isinstance(node, ast.Name | ast.Attribute) and (rule.name or isinstance(node.ctx, ast.Load)):
            names = self._full_names(node, surely=surely)
        else:
            return False
        patterns = (rule.call,) if rule.call else (rule.name or "", f"*.{rule.name}")
        if rule.call and not surely and isinstance(node, ast.Name) and self._is_variable(node):
            return False
        return any(fnmatchcase(name, pattern) for name in names for pattern in patterns)

    def _is_variable(self, node: ast.Name) -> bool:
        """A name such as `sum` or `input` that the code assigns to, and here does not call."""
        return node.id in self._assigned and node not in self._called

    def _recursive_calls(self) -> Iterator[int]:
        """Calls, inside a function, of that function."""
        pending: list[tuple[ast.AST, frozenset[str]]] = [(self._nodes[0], frozenset())]
        while pending:
            node, inside = pending.pop()
            if isinstance(node, _FUNCTIONS):
                inside |= {node.name, f"self.{node.name}", f"cls.{node.name}"}
            elif isinstance(node, ast.Call) and not inside.isdisjoint(
                self._full_names(node.func, surely=True)
            ):
                yield node.lineno
            pending += ((child, inside) for child in ast.iter_child_nodes(node))


def _line(node: ast.AST) -> int:
    if isinstance(node, ast.comprehension):
        return node.target.lineno
    return int(getattr(node, "lineno", 1))
