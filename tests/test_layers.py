"""Imports point one way, down this list, and no two modules import each other."""

import ast
from graphlib import TopologicalSorter

from support import ROOT

from cujspec.graders.registry import TYPES

LAYERS = [
    {"cli"},
    {"lsp"},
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


# These write graders as a user would: a drafted spec, and the sample tasks of an audit.
WRITERS = ("cujspec.emit.draft", "cujspec.proof.audit.")
JSON_SCHEMA = "cujspec.options.schema"  # Its `number` and `boolean` are JSON's.
# Also the names of output formats, build targets and members of other tools' logs.
EVERYDAY_WORDS = {
    "text",
    "json",
    "python",
    "inspect",
    "command",
    "tests",
    "tool_calls",
    "schema",
    "all",
    "any",
}
CLASSES = {place.partition(":")[2] for place in TYPES.values()}


def types_known_to(source):
    """The grader types that code imports, compares with, or keeps a table of."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom):
            yield from CLASSES & {alias.name for alias in node.names}
        elif isinstance(node, ast.Compare):
            named = {each.value for each in ast.walk(node) if isinstance(each, ast.Constant)} & set(TYPES)
            of_a_type = any(getattr(each, "attr", "") == "type" for each in ast.walk(node))
            yield from named if of_a_type else named - EVERYDAY_WORDS
        elif isinstance(node, ast.Dict | ast.Set | ast.Tuple | ast.List):
            members = node.keys if isinstance(node, ast.Dict) else node.elts
            named = {each.value for each in members if isinstance(each, ast.Constant)} & set(TYPES)
            if len(named) > 1:
                yield from named - EVERYDAY_WORDS


def test_only_the_graders_layer_knows_a_grader_type():
    for source in (
        'part.type == "text"',
        'kind in ("all", "not")',
        '{"math": 1, "tests": 2}',
        "from x import NotGrader",
    ):
        assert list(types_known_to(source)), source
    others = [name for name in MODULES if not name.startswith(("cujspec.graders", JSON_SCHEMA, *WRITERS))]
    assert [
        (name, each) for name in others for each in types_known_to(MODULES[name].read_text("utf-8"))
    ] == []
