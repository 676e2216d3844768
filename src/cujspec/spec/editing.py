"""Adding to a spec's text, with its comments and layout left as they are."""

import re
from collections.abc import Sequence
from typing import Any

import yaml

from cujspec.data import Data, as_list, to_json
from cujspec.errors import SpecError
from cujspec.options.placed import unplaced
from cujspec.spec.yaml_tree import LOADER, parse_yaml

# A key that no YAML reader takes for anything but text, such as gsm8k-17.
_PLAIN_KEY = re.compile(r"(?!(?:true|false|null|yes|no|on|off|y|n)\Z)[a-z][\w./-]*", re.ASCII | re.IGNORECASE)


def with_item(text: str, keys: Sequence[str], item: Data) -> str | None:
    """The text with `item` added to the list under these keys. None if that would change anything else."""
    wanted = unplaced(parse_yaml(text, "", []))
    parent = wanted
    for key in keys[:-1]:
        parent = parent.setdefault(key, {})
    parent[keys[-1]] = [*as_list(parent.get(keys[-1], [])), item]
    newline = "\r\n" if "\r\n" in text else "\n"
    try:
        start, end, added = _edit(text, yaml.compose(text, LOADER), keys, parent[keys[-1]])
        edited = text[:start] + added.replace("\n", newline) + text[end:]
        # Anchors, merges and the like can defeat an edit, so the result is read again.
        return edited if to_json(unplaced(parse_yaml(edited, "", []))) == to_json(wanted) else None
    except (SpecError, yaml.YAMLError):
        return None


def block(keys: Sequence[str], item: Data, indent: int = 0) -> str:
    """The lines that hold just this item under these keys."""
    lines = [f"{key if _PLAIN_KEY.fullmatch(key) else _inline(key)}:" for key in keys] + [
        f"- {_inline(item)}"
    ]
    return "\n".join(" " * (indent + 2 * depth) + line for depth, line in enumerate(lines))


def _edit(text: str, node: Any, keys: Sequence[str], items: list[Data]) -> tuple[int, int, str]:
    """A span of the text, and what takes its place."""
    if not keys and not isinstance(node, yaml.SequenceNode):  # One reply, written without a list.
        return node.start_mark.index, _end(text, node), _inline(items)
    for key, value in node.value if keys else ():
        if key.value == keys[0]:
            return _edit(text, value, keys[1:], items)
    if not node.flow_style:
        # A list's own mark is at its first dash, and a mapping's may be at an anchor.
        column = (node.value[0][0] if keys else node).start_mark.column
        end = _end(text, node)
        end += len(re.split(r"[\r\n]", text[end:], maxsplit=1)[0])
        if keys and not column and not re.search(r"^(\.\.\.|---)", text[end:], re.MULTILINE):
            # Below any closing comments.
            return len(text), len(text), "\n" * (text[-1] != "\n") + block(keys, items[-1]) + "\n"
        return end, end, "\n" + block(keys, items[-1], column)
    added = _inline(items[-1])
    if keys:
        added = "{".join(f"{_inline(key)}: " for key in keys) + f"[{added}]" + "}" * (len(keys) - 1)
    if not node.value:
        return node.end_mark.index - 1, node.end_mark.index - 1, added
    end = _end(text, _last(node))
    return end, end, f", {added}"


def _last(node: Any) -> Any:
    return node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]


def _end(text: str, node: Any) -> int:
    """Where the node's own text ends. Its mark may lie beyond comments and blank lines."""
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        node = _last(node)
    return len(text[: node.end_mark.index].rstrip())


def _inline(value: Data) -> str:
    """As JSON, which is YAML, with the characters that YAML or an editor would not show spelt out."""
    text = to_json(value, ascii_only=False)
    return "".join(each if each.isprintable() else _escape(ord(each)) for each in text)


def _escape(code: int) -> str:
    return f"\\u{code:04x}" if code < 0x10000 else f"\\U{code:08x}"
