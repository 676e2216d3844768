"""The results that the page lists, as JSON that is safe inside a script element."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from cujspec.analysis.summary import Summary
from cujspec.data import Data, as_text
from cujspec.report.rows import Row, expected_of, plain
from cujspec.wording import shorten

# A browser has to hold the whole page, so the more results there are, the more each text is cut.
_MOST_FAILURES = 200_000
_MOST_PASSES = 10_000
_CHARACTERS = 40_000_000
_NARROWEST, _WIDEST = 200, 50_000
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False)


def results_json(summary: Summary, rows: Iterable[Row]) -> Iterator[str]:
    """Pieces of one object, whose `rows` refer to its `tasks` by position."""
    floor = summary.floor
    others = floor.cells - floor.correct + summary.judged_only * summary.epochs
    listed = min(floor.correct, _MOST_PASSES) + min(others, _MOST_FAILURES)
    width = max(_NARROWEST, min(_WIDEST, _CHARACTERS // max(1, listed)))

    def cut(value: Data, share: int = 1) -> str:
        if value is None or value == "":
            return ""
        text = shorten(as_text(value), max(_NARROWEST, width // share))
        return text if text.isascii() and text.isprintable() else plain(text)

    positions: dict[str, int] = {}
    seen: Counter[bool] = Counter()
    most = {True: _MOST_PASSES, False: _MOST_FAILURES}
    comma = ""
    yield '{"rows":['
    for row in rows:
        passed = row.status == "correct"
        seen[passed] += 1
        if seen[passed] > most[passed]:
            continue
        task, record = row
        answer, output = cut(record.get("answer"), 4), cut(readable(record.get("output")))
        wrong_parts = ", ".join(name for name, right in (record.get("parts") or {}).items() if not right)
        yield comma + _embedded(
            [
                positions.setdefault(task.id, len(positions)),
                record["epoch"],
                row.status,
                cut(record.get("reason") or record.get("failure_mode"), _WIDEST),
                answer,
                cut(record.get("explanation"), 4),
                output,
                cut(wrong_parts, 4),
            ]
        )
        comma = ",\n"
    yield '],"tasks":['
    for task_id, position in positions.items():
        task = summary.suite.tasks[task_id]
        aliases = [cut(alias, 8) for alias in task.aliases[:20]]
        members = [
            plain(task.id),
            plain(task.lane),
            cut(expected_of(task), 4),
            aliases,
            cut(task.full_prompt, 2),
        ]
        if position:
            yield ",\n"
        yield _embedded(members)
    unlisted = {"passes": max(0, seen[True] - _MOST_PASSES), "failures": max(0, seen[False] - _MOST_FAILURES)}
    yield f'],"epochs":{summary.epochs},"unlisted":{_embedded(unlisted)}}}'


def readable(output: Data) -> str:
    """A transcript message by message, a workspace's changes file by file, and anything else as text."""
    if (
        isinstance(output, list)
        and output
        and all(isinstance(each, Mapping) and "role" in each for each in output)
    ):
        return "\n\n".join(map(_message, output))
    if (
        isinstance(output, dict)
        and isinstance(output.get("files"), Mapping)
        and output.keys() <= {"files", "output"}
    ):
        files = (
            f"[{name}: deleted]" if text is None else f"[{name}]\n{as_text(text)}"
            for name, text in output["files"].items()
        )
        return "\n\n".join(filter(None, (readable(output.get("output")), *files)))
    return as_text(output)


def _message(message: Mapping[str, Data]) -> str:
    rest = {key: value for key, value in message.items() if key not in ("role", "content") and value}
    return "\n".join(
        filter(None, (f"[{message['role']}]", as_text(message.get("content")), as_text(rest or None)))
    )


def _embedded(value: Data) -> str:
    """With no "<", nothing can close the element or open a comment in it."""
    return _ENCODER.encode(value).replace("<", "\\u003c")
