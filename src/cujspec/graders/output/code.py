"""`extract: code`: the solution in a reply, fenced or not, and not the tests or the demo beside it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cujspec.patterns import lazy


class Block(NamedTuple):
    language: str
    code: str


_MOST_BLOCKS = 100  # Earlier ones are drafts.
_FENCE = lazy(r"^([ \t]*+)(`{3,}+|~{3,}+)[ \t]*+([^\s`]*+)[^\n`]*+(?:\n|\Z)", re.MULTILINE)
_TAG = lazy(r"^[ \t]*+[\[<](/?)(python|code|solution|answer|tests)[\]>][ \t]*+\r?(?:\n|\Z)", re.I | re.M)
_NOT_CODE = ("text", "txt", "plaintext", "output", "console")
_SHELLS = ("bash", "sh", "shell", "zsh", "powershell", "cmd")
_DEFINITION = lazy(
    r"""^(?:
        (?>(?:export|default|pub|async|public|static|final)[ ])*+
        (?:def|class|function|func|fn)[ ](?:\([^()\n]*+\)[ ])?(\w*+)                      # def add, func (s S) Add
      | (?:export[ ])?(?:const|let|var)[ ](\w++)[ ]=[ ](?:async[ ])?(?:function|\([^()\n]*+\)[ ]=>)  # const add = () =>
      | (?!else|return)(?:[\w:<>,\[\]]++[ *&]++){1,4}(\w++)\([^()\n;]*+\)\s?\{              # int add(int a) {
    )""",
    re.MULTILINE | re.VERBOSE,
)
_CALL = lazy(r"(?<!\w)(\w++)(?:\(|\.\w)")
_TEST_NAME = lazy(r"(?:run_?|_)?[Tt]ests?(?![a-z])\w*|\w+(?:Tests?|TestCase|_tests?)")
_DRIVER_NAME = lazy(r"[Mm]ain|check|(?:run_)?(?:demo|example|benchmark)\w*")
_CHECKS = lazy(r"^(?:assert\b|>>> |console\.assert)", re.MULTILINE)
_BODY = lazy(r"(?>[ \t\r]*+\n)*+(?:[ \t].*+\n|\r?\n)*?[ \t]++(?:return|yield)\b")
_IMPORT = lazy(r"^(?:import [\w.]++|from [\w.]++ import |#include ?[<\"])", re.MULTILINE)
_CODE_LINE = lazy(
    r"[ \t]++[^\s*\d-]|[\w.\[\], ]++[-+*/]?=[^=]|[\w.]++\(.*\);?\s*$|.*[;{}]\s*$|(?:SELECT|FROM|WHERE|ORDER BY) "
)
# A sentence, a heading that ends in a colon, or an item of a list. No statement opens with two plain words.
_PROSE_LINE = lazy(
    r"""(?:\#{2,}[ ]|\*\*)?
    (?: [A-Z][a-z'’]*+[,!:.]?\**[ ](?!(?:if|in|and|or)[ ]\w+\W*$)[A-Za-z`*]
      | [A-Z][a-z]++[:!.]\**\s*$ | [\u0400-\u04ff\u3040-\ud7a3](?!\w*+[ ]?[=(.\[]) )
    | (?:[-*]|\d\d?\.)[ ][A-Za-z`*]""",
    re.VERBOSE,
)
_LONG_QUOTES = lazy(r"\"\"\"|'''|/\*|\*/|`")


def code_in(reply: str) -> str:
    """The last block that is a solution, with the earlier ones that it calls; or else the whole reply."""
    blocks = list(_fenced(reply)) or list(_tagged(reply)) or _unfenced(reply)
    if not blocks:
        return reply
    blocks = blocks[-_MOST_BLOCKS:]
    blocks = [block for block in blocks if block.language not in _NOT_CODE] or blocks
    if len(blocks) == 1:
        return blocks[0].code
    names = [_defined(block.code) for block in blocks]
    ranks = [(_rank(block, names[at], names[:at]), at) for at, block in enumerate(blocks)]
    return _with_helpers(blocks, names, max(ranks)[1])


def _defined(code: str) -> set[str]:
    return {found[1] or found[2] or found[3] or "" for found in _DEFINITION.finditer(code)}


def _rank(block: Block, names: set[str], earlier: list[set[str]]) -> int:
    """A definition outranks a bare script, which outranks what only tests or runs the other blocks."""
    if block.language == "tests":
        return 0
    if not names:
        if _BODY.match(block.code):  # It goes on from a signature in the prompt.
            return 2
        return 0 if block.language in _SHELLS or _CHECKS.search(block.code) else 1
    if not all(_TEST_NAME.fullmatch(name) or _DRIVER_NAME.fullmatch(name) for name in names):
        return 2
    if all(map(_TEST_NAME.fullmatch, names)) and re.search(r"assert|expect\(|\bt\.\w", block.code, re.I):
        return 0
    # A `main` that stands alone is a program, and one that replaces an earlier `main` is its correction.
    called = set(_CALL.findall(block.code)) - names
    is_driver = any(called & each for each in earlier) and not any(names & each for each in earlier)
    return 0 if is_driver else 2


def _with_helpers(blocks: list[Block], names: list[set[str]], chosen: int) -> str:
    """A block, after the earlier ones that define what it calls. A draft of the block itself is left out."""
    code, known = blocks[chosen].code, set(names[chosen])
    called = set(_CALL.findall(code))
    for block, defined in zip(blocks[:chosen][::-1], names[:chosen][::-1], strict=True):
        if (
            names[chosen]
            and block.language == blocks[chosen].language
            and defined & called
            and not defined & known
        ):
            code = f"{block.code}\n{code}"
            known |= defined
            called.update(_CALL.findall(block.code))
    return code


def _fenced(reply: str) -> Iterator[Block]:
    """Each fenced block, less its fence's indentation. The last may be cut off."""
    opening, is_first = None, True
    for fence in _FENCE.finditer(reply):
        if is_first and _closes_prompt(fence):
            yield Block("", reply[: fence.start()])
        elif opening is None:
            opening = fence
        elif not fence[3] and fence[2].startswith(opening[2]) and len(fence[1]) < len(opening[1]) + 4:
            yield _block(opening, reply[opening.end() : fence.start()])
            opening = None
        is_first = False
    if opening is not None and reply[opening.end() :].strip():
        yield _block(opening, reply[opening.end() :].rstrip().removesuffix(opening[2]) + "\n")


def _closes_prompt(fence: re.Match[str]) -> bool:
    """Whether the first fence closes a block that the prompt opened."""
    before, after = fence.string[: fence.start()], fence.string[fence.end() :]
    if fence[3]:
        return False
    if not after.strip():
        return True
    if not before.strip() or before.rstrip().endswith(":"):
        return False
    following = _FENCE.search(after)
    between = after[: following.start()] if following else after
    if following and not following[3] and not _PROSE_LINE.match(between.lstrip("\r\n")):
        return False  # The two fences are a pair.
    last = before.rstrip().rpartition("\n")[2]
    return (bool(_CODE_LINE.match(last)) and not _PROSE_LINE.match(last)) or bool(_DEFINITION.match(last))


def _block(opening: re.Match[str], content: str) -> Block:
    lines = content.split("\n")
    if opening[1] and all(line.startswith(opening[1]) or not line.strip() for line in lines):
        content = "\n".join(line.removeprefix(opening[1]) for line in lines)
    return Block(opening[3].lower(), content)


def _tagged(reply: str) -> Iterator[Block]:
    """Blocks between lines such as [PYTHON] and [/PYTHON]. The prompt may have held the first."""
    start: int | None = 0
    for tag in _TAG.finditer(reply):
        if not tag[1]:
            start = tag.end()
        elif start is not None:
            yield Block("tests" if tag[2].lower() == "tests" else "", reply[start : tag.start()])
            start = None


def _unfenced(reply: str) -> list[Block]:
    """The stretches between lines of prose, if there is prose and one of them is surely code."""
    stretches: list[list[str]] = [[]]
    quote = None
    for line in reply.split("\n"):
        if quote is None and _PROSE_LINE.match(line) and not line.rstrip().endswith((";", "{", "(", "\\")):
            stretches.append([])
            continue
        stretches[-1].append(line)
        for mark in _LONG_QUOTES.findall(line):
            if quote is None and mark != "*/" and (mark != "`" or not line.lstrip().startswith(("#", "//"))):
                quote = "*/" if mark == "/*" else mark
            elif mark == quote:
                quote = None
    if len(stretches) == 1:
        return []
    texts = ["\n".join(lines).strip("\r\n") + "\n" for lines in stretches]
    return [
        Block("", text)
        for text in texts
        if _DEFINITION.search(text) or _IMPORT.search(text) or _BODY.match(text)
    ]
