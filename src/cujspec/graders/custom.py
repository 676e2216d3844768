"""The base class of formats that other packages add. docs/extending.md is its contract."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from cujspec.graders.base import Unusable
from cujspec.graders.case import Case
from cujspec.graders.format import Format
from cujspec.graders.probe import Check, Probe
from cujspec.graders.prose.candidates import Candidate, Found, start_of
from cujspec.graders.prose.commit import Prose
from cujspec.graders.prose.reply import Reply
from cujspec.graders.prose.sentences import bare

V = TypeVar("V")


@dataclass(frozen=True, kw_only=True)
class CustomFormat(Format[V], ABC):
    """An answer format that another package adds.

    It says where values stand in a text, and cujspec decides which of them a reply commits to.
    """

    @abstractmethod
    def scan(self, text: str) -> Iterable[tuple[int, int, V]]:
        """Each value in one line of text, as (start, end, value)."""

    @abstractmethod
    def near_misses(self, want: V, typed: str, case: Case) -> Iterable[tuple[str, str]]:
        """Values that are certainly wrong, as (text, what it is). Without them the proof shows little."""

    def read(self, text: str, case: Case) -> Found[V] | None:
        for alone in dict.fromkeys((text.strip(), bare(text))):
            for start, end, value in _Scanned(Reply(alone), self).scan(0, len(alone)):
                if (start, end) == (0, len(alone)):
                    return Found(alone, value)
        return None

    def find(self, reply: str, case: Case) -> Found[V] | None:
        return _Scanned(Reply(reply, case.prompt), self).answer()

    def bind(self, case: Case) -> Check:
        with self._exceptions_reported():
            return super().bind(case)

    def probes(self, case: Case) -> Iterator[Probe]:
        with self._exceptions_reported():
            yield from super().probes(case)

    @contextmanager
    def _exceptions_reported(self) -> Iterator[None]:
        try:
            yield
        except Unusable:
            raise
        except Exception as error:
            message = f"the grader type `{self.type}` raised {type(error).__name__}: {error}"
            raise Unusable(message, f"mend {type(self).__module__}", "broken-plugin") from error


class _Scanned(Prose[V]):
    __slots__ = ("_format",)

    def __init__(self, reply: Reply, format: CustomFormat[V]) -> None:
        super().__init__(reply)
        self._format = format

    def scan(self, start: int, end: int) -> Sequence[Candidate[V]]:
        found = []
        for line in self.reply[start:end].split("\n"):
            for first, last, value in self._format.scan(line):
                if not 0 <= first < last <= len(line):
                    raise ValueError(f"`scan` gave the span {first} to {last} in {len(line)} characters")
                found.append(Candidate(start + first, start + last, value))
            start += len(line) + 1
        return sorted(found, key=start_of)
