"""YAML 1.2 into data that remembers its positions, and keeps scalars as they were typed."""

import re
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import yaml

from cujspec import limits
from cujspec.data import Data, Numeral, as_text, integer
from cujspec.diagnostics import Diagnostic, Location
from cujspec.errors import SpecError
from cujspec.options.placed import PlacedDict, PlacedList, SpeltBoolean
from cujspec.wording import quote

# The events come from libyaml. Building the tree here lets us count depth and aliases on the way.
LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_WORDS: dict[str, Data] = {"": None, "~": None, "null": None, "Null": None, "NULL": None}
_WORDS |= {"true": True, "false": False} | {
    word: SpeltBoolean(word) for word in ("True", "TRUE", "False", "FALSE")
}
_INTEGER = re.compile(r"0|-?[1-9][0-9]*")
# A leading zero marks a code, such as 0042, which stays text.
_NUMBER = re.compile(
    r"""
    [-+]? (?: \.[0-9]+ | (?:0|[1-9][0-9]*) (?:\.[0-9]*)? )  # .5, -12, 1. or 0.25, but not 007
    (?: [eE] [-+]? [0-9]{1,9} )?                            # 1e-3
    """,
    re.VERBOSE,
)
_GROUPED = re.compile(r"[^,]*(?<![0-9.])[0-9]{1,3},[0-9]{3}(?:\.[0-9]+)?")
_GLUED_HASH = re.compile(r" #[^\s#]")
_PROSE_KEYS = ("prompt", "expected", "rubric", "pinned")
_HARMLESS_TAGS = {f"tag:yaml.org,2002:{name}" for name in ("map", "seq", "int", "float", "bool", "null")}
_TEXT_TAGS = ("!", "tag:yaml.org,2002:str")
_MERGE: Any = object()

_SYNTAX_MENDS = {
    "mapping values are not allowed": "put quotes around text that holds `: `, or line this key up with its siblings",
    "cannot start any token": "indent with spaces, not tabs, and put quotes around text that starts with @, % or `",
    "tab character": "indent with spaces, not tabs",
    "unknown escape": "use single quotes, in which a backslash is only a backslash",
    "hexdecimal": "use single quotes, in which a backslash is only a backslash",
    "end of stream": "close the quote or bracket that opens above",
}


@dataclass
class _Open:
    """A mapping or list whose end has not come yet."""

    container: PlacedDict | PlacedList
    at: Location
    anchor: str | None
    size_before: int
    in_braces: bool = False
    depth: int = 1
    key: tuple[Data, Location] | None = None
    merges: list[PlacedDict] = field(default_factory=list)


def parse_yaml(text: str, file: str, diagnostics: list[Diagnostic]) -> Data:
    """The file's one document. Faults that leave a tree are collected; the rest raise SpecError."""
    place = _placer(text, file)
    try:
        return _Builder(file, diagnostics, place).build(text)
    except yaml.MarkedYAMLError as error:
        mark, problem = error.problem_mark or error.context_mark, error.problem or ""
        if error.context_mark and "end of stream" in problem:
            mark = error.context_mark
        at = place(mark) if mark else Location(file)
        if "nesting" in problem:  # libyaml reads ahead, and can reach its own limit first.
            raise _too_deep(at) from None
        mend = next(
            (mend for sign, mend in _SYNTAX_MENDS.items() if sign in problem),
            "check the indentation here, and put quotes around text that starts with a bracket, * or a quote",
        )
        raise _fatal("yaml-syntax", f"this is not valid YAML: {problem}", mend, at) from None
    except yaml.reader.ReaderError as error:
        line = text.encode().count(b"\n", 0, error.position) + 1
        mend = 'remove it, or write it as an escape inside double quotes, such as "\\e"'
        raise _fatal(
            "yaml-syntax", "the line holds a control character", mend, Location(file, line)
        ) from None


def _placer(text: str, file: str) -> Callable[[Any], Location]:
    """libyaml also starts a line at three characters of Unicode's, where editors start none."""
    if not any(each in text for each in "\x85\u2028\u2029"):
        return lambda mark: Location(file, mark.line + 1, mark.column + 1)
    starts = [0, *(found.end() for found in re.finditer("\n", text))]

    def place(mark: Any) -> Location:
        line = bisect_right(starts, mark.index)
        return Location(file, line, mark.index - starts[line - 1] + 1)

    return place


def _fatal(code: str, message: str, mend: str, at: Location) -> SpecError:
    return SpecError([Diagnostic(code, message, mend, at)])


def _too_deep(at: Location) -> SpecError:
    return _fatal("limit-exceeded", f"this is nested over {limits.NESTING} deep", "flatten it", at)


class _Builder:
    def __init__(self, file: str, diagnostics: list[Diagnostic], place: Callable[[Any], Location]) -> None:
        self.place, self.diagnostics = place, diagnostics
        self.stack = [_Open(PlacedList(), Location(file), None, 0)]  # Its items are the documents.
        self.anchors: dict[str, tuple[Data, int, int]] = {}  # The value, its size and its depth.
        self.size = self.aliased = 0

    def build(self, text: str) -> Data:
        previous = None
        for event in yaml.parse(text, Loader=LOADER):
            at = self.place(event.start_mark)
            if isinstance(event, yaml.ScalarEvent):
                self._warn_of_split_number(previous, event, at)
                self._warn_of_comment(text, event, at)
                if not self._drop_split_text(previous, event):
                    self._scalar(event, at)
            elif isinstance(event, yaml.CollectionStartEvent):
                self._check_tag(event.tag, at)
                self._check_depth(1, at)
                container = PlacedDict() if isinstance(event, yaml.MappingStartEvent) else PlacedList()
                self.stack.append(_Open(container, at, event.anchor, self.size, bool(event.flow_style)))
                self.size += 1
            elif isinstance(event, yaml.CollectionEndEvent):
                self._close(self.stack.pop())
            elif isinstance(event, yaml.AliasEvent):
                self._alias(str(event.anchor), at)
            previous = event
        documents = self.stack[0].container
        assert isinstance(documents, PlacedList)
        filled = [index for index, document in enumerate(documents) if document is not None]
        if len(filled) > 1:
            raise _fatal(
                "yaml-syntax",
                "a second document starts here",
                "remove the `---`",
                documents.places[filled[1]],
            )
        return documents[filled[0]] if filled else None

    def _scalar(self, event: yaml.ScalarEvent, at: Location) -> None:
        self._check_tag(event.tag, at)
        typed = event.value
        value: Data = typed
        if not event.style and event.tag not in _TEXT_TAGS:
            parent = self.stack[-1]
            if isinstance(parent.container, PlacedDict) and parent.key is None:
                value = _MERGE if typed == "<<" else typed
            elif typed in _WORDS:
                value = _WORDS[typed]
            elif _NUMBER.fullmatch(typed):
                value = integer(typed) if _INTEGER.fullmatch(typed) else Numeral(typed)
        size = 1 + len(typed) // 100
        self.size += size
        if event.anchor:
            anchored = value
            if value is _MERGE:
                anchored = typed
            self.anchors[event.anchor] = (anchored, size, 0)
        self._add(value, at, 0)

    def _alias(self, name: str, at: Location) -> None:
        if name not in self.anchors:
            mend = f"define &{name} above this line, or put quotes around text that starts with *"
            raise _fatal("yaml-syntax", f"*{name} refers to no finished anchor", mend, at)
        value, size, depth = self.anchors[name]
        self.size += size
        self.aliased += size
        if self.aliased > limits.ALIAS_VALUES:
            message = f"aliases expand to over {limits.ALIAS_VALUES:,} values"
            raise _fatal(
                "limit-exceeded", message, "name shared graders under `graders`, or use a dataset", at
            )
        self._check_depth(depth, at)
        self._add(value, at, depth)

    def _close(self, closed: _Open) -> None:
        container = closed.container
        if isinstance(container, PlacedDict):
            for merged in closed.merges:
                for key in (key for key in merged if key not in container):
                    container.put(key, merged[key], merged.key_places[key], merged.places[key])
        if closed.anchor:
            self.anchors[closed.anchor] = (container, self.size - closed.size_before, closed.depth)
        self._add(container, closed.at, closed.depth)

    def _add(self, value: Data, at: Location, depth: int) -> None:
        parent = self.stack[-1]
        parent.depth = max(parent.depth, depth + 1)
        if isinstance(parent.container, PlacedList):
            parent.container.put(value, at)
        elif parent.key is None:
            if isinstance(value, dict | list):
                mend = 'put quotes around a template or other text that starts with a brace: "{{ answer }}"'
                raise _fatal("yaml-syntax", "a key here is itself a mapping or a list", mend, parent.at)
            parent.key = (value, at)
        else:
            (key, key_at), parent.key = parent.key, None
            if key is _MERGE:
                self._merge(parent, value, at)
            elif (key := str(as_text(key))) in parent.container:
                first = parent.container.key_places[key]
                mend = f"remove one, or join the two; the first is on line {first.line}"
                self.diagnostics.append(
                    Diagnostic("duplicate-key", f"`{key}` is written twice", mend, key_at)
                )
            else:
                parent.container.put(key, value, key_at, key_at if value is None else at)

    def _merge(self, parent: _Open, value: Data, at: Location) -> None:
        merged = value if isinstance(value, list) else [value]
        if not all(isinstance(each, PlacedDict) for each in merged):
            raise _fatal("yaml-syntax", "`<<` merges only mappings", "give it the *alias of a mapping", at)
        parent.merges += merged

    def _check_depth(self, added: int, at: Location) -> None:
        if len(self.stack) - 1 + added > limits.NESTING:
            raise _too_deep(at)

    def _check_tag(self, tag: str | None, at: Location) -> None:
        if tag is not None and tag not in _TEXT_TAGS and tag not in _HARMLESS_TAGS:
            mend = "remove it, or put quotes around text that starts with !"
            self.diagnostics.append(
                Diagnostic("yaml-syntax", f"the tag {tag} means nothing in a spec", mend, at)
            )

    def _drop_split_text(self, previous: Any, event: Any) -> bool:
        """In `{expected: Paris, France}`, YAML sees a second key with no colon and no value."""
        parent = self.stack[-1]
        if not (parent.in_braces and parent.key) or event.value or event.style:
            return False
        if event.start_mark.index > previous.end_mark.index + 1 or not parent.container:
            return False
        message = f"{quote(parent.key[0], 40)} is cut off from the text before it, and read as a key"
        mend = "inside { }, put quotes around text that holds a comma"
        self.diagnostics.append(Diagnostic("lost-text", message, mend, parent.key[1]))
        parent.key = None
        return True

    def _warn_of_comment(self, text: str, event: Any, at: Location) -> None:
        """In `expected: Bay #4`, YAML sees a comment."""
        key = self.stack[-1].key
        is_plain_prose = key is not None and key[0] in _PROSE_KEYS and not event.style
        if is_plain_prose and _GLUED_HASH.match(text, event.end_mark.index):
            mend = "put quotes around the text; or a space after the #, if it is a comment"
            self.diagnostics.append(
                Diagnostic("lost-text", "the text from # on is read as a comment", mend, at, "warning")
            )

    def _warn_of_split_number(self, previous: Any, event: Any, at: Location) -> None:
        """In `[1,000]` YAML sees two items, which as aliases would accept 1 and 000."""
        if (
            isinstance(self.stack[-1].container, PlacedList)
            and isinstance(previous, yaml.ScalarEvent)
            and not (previous.style or event.style)
            and previous.end_mark is not None
            and previous.end_mark.index + 1 == event.start_mark.index
            and _GROUPED.fullmatch(joined := f"{previous.value},{event.value}")
        ):
            mend = f'write "{joined}" in quotes for one number, or put a space after the comma for two'
            self.diagnostics.append(
                Diagnostic("split-number", f"{joined} is read as two items", mend, at, "warning")
            )
