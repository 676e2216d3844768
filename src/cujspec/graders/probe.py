"""An input whose right verdict is certain."""

import re
from collections.abc import Callable
from typing import Literal, NamedTuple, TypeAlias

from cujspec.data import Data
from cujspec.verdict import Verdict

Check: TypeAlias = Callable[[Data], Verdict]

WaivableProbe: TypeAlias = Literal[
    "gold",
    "variant",
    "empty",
    "refusal",
    "near_miss",
    "negation",
    "hedge",
    "reasoning_only",
    "retraction",
    "cut_off",
    "run_on",
    "other_task",
    "mutation",
    "cheat",
    "echo",
    "constant",
    "data",  # No probe, but the checks of the task's own data.
]
ProbeKind: TypeAlias = WaivableProbe | Literal["fixture"]
EQUAL_TO_ANYTHING = "functions that return an object equal to anything"  # A `cheat` with a mend of its own.


class Mutant(NamedTuple):
    """A right answer with one thing changed. It is most likely wrong."""

    how: str  # Completes "the right answer …". Mutants with the same words are weighed together.
    output: Data


class Probe(NamedTuple):
    kind: ProbeKind
    output: Data
    should_pass: bool
    what: str  # Completes "the grader accepts …" or "the grader rejects …".
    warning: bool = False  # A wrong verdict only warns, once a grader.
    # A reply put together from the parts of `all`. If it passes it is a known good; if not, the
    # parts may only have got in each other's way, so nothing follows.
    tentative: bool = False
    # The part of a combined grader that it tests alone, as indexes into `parts()`.
    part: tuple[int, ...] = ()


def replaced(found: re.Match[str], text: str) -> str:
    """The whole of the searched text, with `text` in place of the match."""
    return found.string[: found.start()] + text + found.string[found.end() :]
