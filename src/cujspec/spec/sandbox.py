"""The Jinja environment for dataset templates: sandboxed, repeatable, and bounded in its work."""

from collections.abc import Callable, Iterable, Iterator, Sized
from decimal import Decimal
from typing import Any

from jinja2 import StrictUndefined, Undefined, meta, nodes
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.visitor import NodeTransformer

from cujspec import limits
from cujspec.data import Data, Numeral, as_text, from_json, to_json

# These make as much as an argument says, before the result can be measured.
_PADDING = ("center", "indent", "batch", "ljust", "rjust", "zfill", "expandtabs")


class TooMuchWork(Exception):
    def __init__(self) -> None:
        super().__init__(
            f"it takes over {limits.TEMPLATE_STEPS:,} steps, or makes over {limits.TEMPLATE_CHARACTERS:,} characters"
        )


class _Metered(NodeTransformer):
    """Passes every loop, and every value that can grow, through a filter that counts it."""

    def generic_visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> nodes.Node:
        node = super().generic_visit(node, *args, **kwargs)
        # Jinja would spell a null cell as "None", which a grader would take for an answer.
        if isinstance(node, nodes.Concat):
            node.nodes = [_through("_or_blank", each) for each in node.nodes]
        elif isinstance(node, nodes.Filter) and node.node and node.name not in ("default", "d", "tojson"):
            node.node = _through("_or_blank", node.node)
        if isinstance(node, nodes.Filter | nodes.Call) and _name_of(node) in _PADDING:
            node.args = [_through("_width", each) for each in node.args]
            for keyword in node.kwargs:
                keyword.value = _through("_width", keyword.value)
        if isinstance(node, nodes.For):
            node.iter = _through("_counted", node.iter)
        elif isinstance(node, nodes.Concat | nodes.BinExpr | nodes.Call | nodes.Filter):
            return _through("_sized", node)
        return node


def _name_of(node: nodes.Filter | nodes.Call) -> str:
    if isinstance(node, nodes.Filter):
        return node.name
    return getattr(node.node, "attr", "")


def _width(value: Any) -> Any:
    if isinstance(value, int) and value > limits.TEMPLATE_CHARACTERS:
        raise TooMuchWork
    return value


def _through(filter_name: str, value: nodes.Node) -> nodes.Filter:
    return nodes.Filter(value, filter_name, [], [], None, None)


class Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset(("+", "-", "*", "/", "**"))

    def __init__(self) -> None:
        super().__init__(
            undefined=StrictUndefined,
            keep_trailing_newline=True,
            optimized=False,
            finalize=lambda value: as_text(_data(value)),
            # `{#` is ordinary in shell and LaTeX, and a comment would drop text in silence.
            comment_start_string="\0{#",
        )
        self.steps = 0
        del self.filters["random"], self.globals["lipsum"]
        self.filters.update(_counted=self._counted, _sized=self._sized, _width=_width, fromjson=from_json)
        self.filters["_or_blank"] = lambda value: "" if value is None else value
        self.filters["tojson"] = lambda value: to_json(_data(value), ascii_only=False)

    def prepare(self, source: str) -> tuple[Callable[[dict[str, Data]], Data], set[str]]:
        """A function from a row's names to the template's value, and the names that it uses."""
        tree = self.parse(source)
        names = meta.find_undeclared_variables(tree)
        # A YAML block scalar ends in a line break, which does not make its one expression text.
        body = self.parse(source.rstrip("\n")).body
        alone = body[0].nodes if len(body) == 1 and isinstance(body[0], nodes.Output) else []
        is_value = len(alone) == 1 and not isinstance(alone[0], nodes.TemplateData)
        if is_value:
            tree = nodes.Template([nodes.Assign(nodes.Name("value_", "store"), alone[0])])
        elif len(body) == 1 and isinstance(block := body[0], nodes.FilterBlock):
            # Only a loop can build a list from a row's list, and a loop writes text.
            is_value = block.filter.name == "fromjson"
            if is_value:
                tree = nodes.Template(
                    [nodes.AssignBlock(nodes.Name("value_", "store"), block.filter, block.body)]
                )
        template = self.from_string(_Metered().visit(tree).set_lineno(1).set_environment(self))

        def render(row: dict[str, Data]) -> Data:
            self.steps = 0
            if is_value:
                return _data(vars(template.make_module(row))["value_"])
            pieces, length = [], 0
            for piece in template.generate(row):
                pieces.append(piece)
                if (length := length + len(piece)) > limits.TEMPLATE_CHARACTERS:
                    raise TooMuchWork
            return "".join(pieces)

        return render, names

    def getattr(self, obj: Any, attribute: str) -> Any:
        # `order.items` means the cell, not the method of that name.
        if isinstance(obj, dict) and attribute in obj:
            return obj[attribute]
        return super().getattr(obj, attribute)

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        numbers = [side for side in (left, right) if isinstance(side, int | float | Decimal)]
        if operator == "**" and len(numbers) == 2 and abs(right) * len(str(left)) > limits.NUMBER_DIGITS:
            raise TooMuchWork
        if operator == "*" and len(numbers) == 1:
            repeated = right if numbers[0] is left else left
            if len(as_text(_data(repeated))) * numbers[0] > limits.TEMPLATE_CHARACTERS:
                raise TooMuchWork
        if len(numbers) == 2 and (operator == "/" or not all(isinstance(each, int) for each in numbers)):
            left, right = Decimal(str(left)), Decimal(str(right))  # So that 0.1 + 0.2 is 0.3.
        return super().call_binop(context, operator, left, right)

    def _counted(self, items: Iterable[Any]) -> Iterator[Any]:
        for item in items:
            yield self._sized(item)

    def _sized(self, value: Any) -> Any:
        size = len(value) if isinstance(value, Sized) and not isinstance(value, Undefined) else 0
        self.steps += 1 + size // 1000
        too_long = isinstance(value, int) and value.bit_length() > 3 * limits.NUMBER_DIGITS
        if too_long or size > limits.TEMPLATE_CHARACTERS or self.steps > limits.TEMPLATE_STEPS:
            raise TooMuchWork
        return value


def _data(value: Any) -> Data:
    """What an expression gave, as data."""
    if type(value) is Undefined:  # Not a missing name, which is strict, but an `if` with no `else`.
        return ""
    if isinstance(value, Undefined):
        value._fail_with_undefined_error()
    if value is None or isinstance(value, int | Decimal):
        return value
    if isinstance(value, str):
        return str(value)
    if isinstance(value, float):
        return Numeral(repr(value))
    if isinstance(value, dict):
        return {as_text(key): _data(item) for key, item in value.items()}
    if isinstance(value, Iterable):
        return [_data(item) for item in value]
    raise TypeError("it gives a function, not a value; add () to call it")
