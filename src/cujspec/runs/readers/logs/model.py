"""What every kind of log is read into."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from cujspec.data import Data, as_text
from cujspec.errors import InputError
from cujspec.graders.output.transcript.blocks import text_of


class OwnScore(NamedTuple):
    """The log's verdict on a sample."""

    status: str  # correct, incorrect, partial or unscored.
    reason: str | None = None
    answer: str | None = None


class Question(NamedTuple):
    """What was asked, for a drafted spec."""

    prompt: str
    targets: Sequence[str]  # Any one is right; with `choices`, all together.
    choices: Sequence[str] = ()
    shows_choices: bool = False  # Whether `prompt` already lists them.
    contains: bool = False  # Whether the reply need only hold the target.


@dataclass(frozen=True, kw_only=True)
class Sample:
    at: int  # Its line, or its position.
    raw: Data  # As the log has it, for `--map id=`.
    id: Data
    epoch: Data = None
    output: Data = None
    error: Data = None  # Text, or a Failure.
    variant: Mapping[str, str] = field(default_factory=dict)  # Its model, prompt or filter.
    scores: Mapping[str, OwnScore] = field(default_factory=dict)  # By scorer.
    usage: Mapping[str, Data] = field(default_factory=dict)  # Its `seconds`, `tokens` and `cost`, as logged.
    question: Question = field(default=Question("", ()))


@dataclass(frozen=True, kw_only=True)
class Contents:
    """A log of a known kind, with what it says of the run that wrote it."""

    tool: str
    samples: Callable[[], Iterator[Sample]]
    by_line: bool
    task: str | None = None
    planned: int | None = None  # Results of one variant, epochs included.
    epochs: int = 1
    notes: Sequence[str] = ()
    why_empty: str = ""


def status_of(value: Data) -> str | None:
    """What a score from 0 to 1 says, or None for a value that is no such score."""
    if not isinstance(value, int | float | Decimal):
        return None
    if value != value:
        return "unscored"
    if 0 < value < 1:
        return "partial"
    if value == 0:
        return "incorrect"
    return "correct" if value == 1 else None


def prompt_of(asked: Data) -> str:
    """A prompt that may be a list of chat messages."""
    if isinstance(asked, list) and all(isinstance(each, dict) and "role" in each for each in asked):
        return "\n\n".join(text_of(each.get("content")) for each in asked)
    return as_text(asked)


def limited(ran: Data, dataset: Data) -> list[str]:
    if isinstance(ran, int) and isinstance(dataset, int) and ran < dataset:
        return [f"Its run was limited to {ran:,} of the dataset's {dataset:,} samples."]
    return []


@contextmanager
def understood(path: Path) -> Iterator[None]:
    """Readers take a log to have its tool's layout. One that does not is refused here."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror or error}): check the file") from None
    except (LookupError, TypeError, AttributeError, ValueError, RecursionError) as error:
        why = f"`{error.args[0]}` is missing" if isinstance(error, KeyError) else str(error)
        raise InputError(
            f"{path} is not laid out as its tool writes it ({why}): use the file as it was written, "
            "or save rows of `id` and `output`"
        ) from None
