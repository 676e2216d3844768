"""Seconds, tokens and cost as others report them, into the members of a record."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from decimal import Decimal

from cujspec.analysis.usage import CUT_SHORT
from cujspec.data import Data, Numeral
from cujspec.metrics import QUANTITIES

# How OpenAI, Anthropic, Bedrock, Gemini and promptfoo name them, after our own names.
_INPUT = ("input", "input_tokens", "prompt_tokens", "inputTokens", "prompt_token_count", "prompt")
_OUTPUT = (
    "output",
    "output_tokens",
    "completion_tokens",
    "outputTokens",
    "candidates_token_count",
    "completion",
)
_TOTAL = ("tokens", "total_tokens", "totalTokens", "total_token_count", "total")
# Anthropic leaves these out of its input.
_CACHED = ("cache_read_input_tokens", "cache_creation_input_tokens")
_NUMBERS = (int, float)
_MOST = 1e15  # No real figure is near it, and sums of those below it stay finite.

_PLAIN = re.compile(r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")  # 12, 1.5, 2e-05
_GROUPED = re.compile(r"[1-9][0-9]{0,2}(?:[,. \u00a0\u202f][0-9]{3})+")  # 1,234 or 1 234 tokens
_DECIMAL_COMMA = re.compile(r"(?![1-9][0-9]{0,2},[0-9]{3}$)[0-9]+,[0-9]+")  # 1,5 and 0,002, but not 1,234


def figure_in(value: Data, quantity: str) -> int | float | None:
    """The figure that a cell or a member holds, if it is a number from 0 up."""
    if type(value) is Numeral:  # As JSON gives nearly all of them, so it comes first.
        value = float(value)
    elif isinstance(value, str):
        value = _typed(unicodedata.normalize("NFKC", value).strip(), quantity)
    elif quantity == "tokens" and isinstance(value, dict):
        value = tokens_in(value)
        if isinstance(value, dict):
            value = sum(value.values())
    if isinstance(value, Decimal):
        value = float(value) if value.is_finite() else None
    if isinstance(value, _NUMBERS) and not isinstance(value, bool) and 0 <= value < _MOST:
        return value
    return None


def _typed(text: str, quantity: str) -> int | float | None:
    if quantity == "tokens" and _GROUPED.fullmatch(text):
        if text.count(".") == 1:  # 12.000 is twelve, or twelve thousand.
            return None
        text = re.sub("[^0-9]", "", text)
    elif quantity == "cost":
        text = text.strip("$€£¥ \u00a0")
    elif quantity == "seconds":
        text = text.removesuffix("s").rstrip()
    if _DECIMAL_COMMA.fullmatch(text):
        text = text.replace(",", ".")
    if not _PLAIN.fullmatch(text):
        return None
    return int(text) if text.isdigit() and len(text) < 20 else float(text)


def usage_in(members: Mapping[str, Data]) -> dict[str, Data]:
    """The members that a record keeps, of a row or a line that may have them."""
    found: dict[str, Data] = {}
    for name in QUANTITIES:
        if (figure := figure_in(members.get(name), name)) is not None:
            found[name] = figure
    if found and members.get(CUT_SHORT):
        found[CUT_SHORT] = True
    return found


def tokens_in(usage: Data) -> Data:
    """`input` and `output` of an API's usage object, else its total, else None."""
    if isinstance(usage, Mapping) and isinstance(usage.get("tokens"), Mapping):
        usage = usage["tokens"]
    read, written = first_figure(usage, _INPUT), first_figure(usage, _OUTPUT)
    if read is None or written is None:
        return first_figure(usage, _TOTAL)
    return {"input": read + sum(first_figure(usage, (name,)) or 0 for name in _CACHED), "output": written}


def first_figure(usage: Data, names: Sequence[str]) -> Data:
    """That of the first of these members that is a number from 0 up."""
    for value in map(usage.get, names) if isinstance(usage, Mapping) else ():
        if not isinstance(value, str) and figure_in(value, "") is not None:
            return value
    return None
