"""Reading JUnit XML reports."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple
from xml.etree import ElementTree

from cujspec import limits

Outcome = Literal["passed", "failed", "skipped"]

# Some runners copy terminal colours into their reports, though XML cannot hold them.
_NOT_XML = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]")
_STACK_FRAME = re.compile(r"\n[ \t]+at \S[^\n]*:\d+\)?$", re.MULTILINE)  # at f (/a/b.js:3:9)


class Result(NamedTuple):
    name: str
    outcome: Outcome
    message: str


def read_report(file: Path) -> list[Result] | None:
    """Each test in the report, or None if there is no readable one."""
    try:
        if not file.is_file() or file.stat().st_size > limits.REPORT_BYTES:
            return None
        content = _NOT_XML.sub(b"", file.read_bytes())
        if b"<!ENTITY" in content.partition(b"<test")[0]:
            return None
        return list(_results(ElementTree.fromstring(content), ()))
    except (OSError, ElementTree.ParseError, RecursionError, LookupError, ValueError):
        return None


def _results(element: ElementTree.Element, suites: tuple[str, ...]) -> Iterator[Result]:
    if element.tag == "testcase":
        # pytest calls every suite "pytest", and Node calls every class "test".
        places = [
            each for each in (*suites, element.get("classname", "")) if each not in ("", "pytest", "test")
        ]
        yield Result("::".join([*dict.fromkeys(places), element.get("name", "")]), *_outcome(element))
        return
    if element.tag == "testsuite":
        suites += (element.get("name", ""),)
    for child in element:
        yield from _results(child, suites)


def _outcome(case: ElementTree.Element) -> tuple[Outcome, str]:
    if any(each.get("type") == "todo" for each in case.iter("skipped")):  # Node lets these fail.
        return "skipped", "it is marked todo"
    for child in case:
        if child.tag in ("failure", "error"):
            return "failed", _message(child.get("message", ""), (child.text or "").strip())
    if case.find("skipped") is not None or case.get("status") in ("skipped", "notrun", "disabled"):
        return "skipped", "it was skipped"
    return "passed", ""


def _message(given: str, detail: str) -> str:
    if given not in ("", "collection failure", "internal error"):
        return given
    if frame := _STACK_FRAME.search(detail):  # JavaScript and Java say what failed first, and then where.
        return " ".join(detail[: frame.start()].split())
    return detail.rpartition("\n")[2].removeprefix("INTERNALERROR>").removeprefix("E ").strip()
