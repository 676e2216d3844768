"""The `text` format: the same words."""

import re
from dataclasses import dataclass
from typing import ClassVar, Literal

from cujspec.graders.case import Case
from cujspec.graders.format import Format
from cujspec.graders.reading.commit import Found
from cujspec.graders.reading.statements import statements
from cujspec.options import option


@dataclass(frozen=True, kw_only=True)
class TextFormat(Format[tuple[str, ...]]):
    """The same words, whatever the case, accents, articles, markup or sentence punctuation."""

    type: ClassVar[str] = "text"
    takes_any_text: ClassVar[bool] = True

    match: Literal["equals"] = option("How the reply is compared.", "equals")

    def read(self, text: str, case: Case) -> Found[tuple[str, ...]] | None:
        words = re.findall(r"-?\w+[+#]*", text.casefold())
        kept = [word for word in words if word not in ("a", "an", "the")] or words
        return Found(text.strip(), tuple(kept)) if kept else None

    def find(self, reply: str, case: Case) -> Found[tuple[str, ...]] | None:
        stated = next(statements(reply), None)
        return self.read(reply[stated.start : stated.end] if stated else reply, case)
