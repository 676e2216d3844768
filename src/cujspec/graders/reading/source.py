"""The `source` option: which text of an output is graded."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from cujspec.data import Data, as_text
from cujspec.graders.case import Case
from cujspec.options import Options, option


@dataclass(frozen=True, kw_only=True)
class AtPath(Options):
    """A value inside a JSON output."""

    path: str = option("A JSONPath, such as $.result.total.")


@dataclass(frozen=True, kw_only=True)
class InFile(Options):
    """A file in the workspace, as the agent left it."""

    file: str = option("The file's path inside the workspace.")


Source: TypeAlias = Literal["final", "transcript", "raw"] | AtPath | InFile


def source_text(source: Source, output: Data, case: Case) -> str | None:
    """The text that `source` names, or None if the output has nothing there."""
    return as_text(output)


def output_holding(source: Source, text: str) -> Data:
    """An output whose `source` is `text`, or None if none can be built."""
    return text
