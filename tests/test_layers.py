"""Imports point one way, down this list, and no two modules import each other."""

import ast
from graphlib import TopologicalSorter

from support import ROOT

LAYERS = [
    {"cli"},
    {"api"},
    {"emit", "report"},
    {"runs"},
    {"analysis"},
    {"lock", "judge"},
    {"proof"},
    {"spec"},
    {"graders"},
]
SOURCE = ROOT / "src"
MODULES = {
    ".".join(path.relative_to(SOURCE).with_suffix("").parts).removesuffix(".__init__"): path
    for path in SOURCE.rglob("*.py")
}


def imports_of(path):
    """The project's modules that a file imports, also inside functions."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            for name in (f"{node.module}.{alias.name}" for alias in node.names):
                yield name if name in MODULES else node.module
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


GRAPH = {name: set(imports_of(path)) & set(MODULES) for name, path in MODULES.items()}


def place(module):
    package = module.split(".")[1] if "." in module else "api"
    package = "cli" if package == "__main__" else package
    return next((depth for depth, layer in enumerate(LAYERS) if package in layer), len(LAYERS))


def test_no_module_imports_from_a_layer_above_it():
    assert len(GRAPH["cujspec.api.suite"]) > 3
    assert [(name, other) for name in GRAPH for other in GRAPH[name] if place(other) < place(name)] == []


def test_there_are_no_import_cycles():
    assert len(list(TopologicalSorter(GRAPH).static_order())) == len(MODULES)
