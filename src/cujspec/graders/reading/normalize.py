"""The `normalize` option: steps that clean the answer and the expected answer alike."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias

from cujspec.options import Options, Pattern, option


@dataclass(frozen=True, kw_only=True)
class Round(Options):
    """Rounds numbers."""

    round: int = option(
        "The number of decimals to keep. Halves round away from zero.", minimum=0, maximum=100
    )


@dataclass(frozen=True, kw_only=True)
class Replacement(Options):
    """A pattern and what replaces it."""

    pattern: Pattern = option("What to look for.")
    replacement: str = option("What replaces each match; \\1 is its first group.", key="with")


@dataclass(frozen=True, kw_only=True)
class Replace(Options):
    """Replaces what a pattern matches."""

    replace: Replacement = option("A pattern and what replaces it.")


@dataclass(frozen=True, kw_only=True)
class Translate(Options):
    """Replaces whole answers."""

    map: Mapping[str, str] = option("Whole answers, and what each stands for.")


Step: TypeAlias = (
    Literal[
        "strip",
        "casefold",
        "collapse_whitespace",
        "unicode",
        "strip_accents",
        "strip_markdown",
        "strip_punctuation",
        "strip_articles",
        "sort_keys",
        "as_set",
    ]
    | Round
    | Replace
    | Translate
)


def rounding(steps: tuple[Step, ...]) -> int | None:
    """The decimals that the steps round to, if they do."""
    return min((step.round for step in steps if isinstance(step, Round)), default=None)


def normalized(text: str, steps: tuple[Step, ...]) -> str:
    raise NotImplementedError
