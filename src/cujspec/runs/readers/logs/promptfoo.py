"""What `promptfoo eval -o` writes, as JSON or JSONL."""

import hashlib
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TypeAlias

from cujspec.data import Data, as_text, to_json
from cujspec.errors import InputError
from cujspec.runs.readers.logs.files import Opening, all_but, items_at
from cujspec.runs.readers.logs.model import Contents, OwnScore, Question, Sample
from cujspec.tables import read_rows

_Rows: TypeAlias = Callable[[], Iterator[tuple[int, Data]]]

_RESULTS = ("results", "results")
_STATING_A_TARGET = ("equals", "icontains", "contains")
_VARIABLE = re.compile(r"\{\{\s*(\w+)\s*\}\}")


def contents(path: Path, opening: Opening) -> Contents | None:
    if opening.row.keys() >= {"testIdx", "promptIdx", "provider"} and "output" not in opening.row:
        return _described(path, lambda: ((at.line, row) for at, row in read_rows(path)), None)
    if opening.key not in ("evalId", "results", "config"):
        return None
    header = all_but(path, _RESULTS)
    if not header.keys() >= {"results.version", "results.stats"}:
        return None
    if header["results.version"] != 3:
        version = as_text(header["results.version"])
        raise InputError(f"{path} has promptfoo's results in version {version}: write them in version 3")
    return _described(path, lambda: enumerate(items_at(path, _RESULTS), 1), header.get("config") or {})


def _described(path: Path, rows: _Rows, config: Mapping[str, Data] | None) -> Contents:
    tests: dict[int, tuple[bytes, str]] = {}  # Each one's digest and description, by `testIdx`.
    columns: dict[int, tuple[str, str]] = {}  # Each one's model and prompt, by `promptIdx`.
    for _, row in rows():
        test, provider, prompt = row.get("testCase") or {}, row["provider"], row["prompt"]
        stated = [test.get(key) for key in ("description", "assert")]
        digest = hashlib.sha256(to_json([stated, _variables(row)], sort_keys=True).encode()).digest()
        tests[row["testIdx"]] = digest, as_text(test.get("description")).strip()
        # The prompt's text differs from test to test, so only a label or an id can name it.
        label = prompt.get("label") or row.get("promptId") or row["promptIdx"]
        columns[row["promptIdx"]] = as_text(provider.get("label") or provider["id"]), as_text(label).strip()
    ids, variants = _ids(path, tests), _variants(columns)
    written = (config or {}).get("tests")
    listed = len(written) if isinstance(written, list) else 0

    def samples() -> Iterator[Sample]:
        return (_sample(at, row, ids[row["testIdx"]], variants[row["promptIdx"]]) for at, row in rows())

    return Contents(
        tool="promptfoo",
        samples=samples,
        by_line=config is None,
        planned=max(max(tests, default=-1) + 1, listed),
    )


def _variables(row: Data) -> Mapping[str, Data]:
    variables = (row.get("testCase") or {}).get("vars") or row.get("vars") or {}
    return {name: value for name, value in variables.items() if not name.startswith("__")}


def _ids(path: Path, tests: Mapping[int, tuple[bytes, str]]) -> dict[int, str]:
    """Each test's id. --repeat gives every repeat a `testIdx` of its own, so like tests share one."""
    distinct = list(dict.fromkeys(tests[index] for index in sorted(tests)))
    descriptions = {description for _, description in distinct}
    if "" not in descriptions and len(descriptions) == len(distinct):
        return {index: description for index, (_, description) in tests.items()}
    if len(distinct) == len(tests):
        return {index: str(index) for index in tests}
    if max(tests) >= len(tests):
        raise InputError(
            f"{path} repeats some tests and lacks others, so they cannot be numbered: "
            "give each test a `description` of its own, or let the run finish"
        )
    numbers = {test: str(number) for number, test in enumerate(distinct)}
    return {index: numbers[test] for index, test in tests.items()}


def _variants(columns: Mapping[int, tuple[str, str]]) -> dict[int, dict[str, str]]:
    """One provider may be listed twice, with other settings and no label."""
    variants, before = {}, []
    for index, (model, prompt) in sorted(columns.items()):
        before.append((model, prompt))
        times = before.count((model, prompt))
        variants[index] = {"model": model if times == 1 else f"{model}#{times}", "prompt": prompt}
    return variants


def _sample(at: int, row: Data, test_id: str, variant: Mapping[str, str]) -> Sample:
    response = row.get("response") or {}
    output = response.get("output")
    # A failed assertion fills the row's `error` too, and is no error.
    error = response.get("error")
    if output is None and not error:
        error = row.get("error")
    return Sample(
        at=at,
        raw=row,
        id=test_id,
        output=output,
        error=f"Error: {as_text(error)}" if error else None,
        variant=variant,
        scores=_scores(row),
        question=_question(row),
    )


def _scores(row: Data) -> dict[str, OwnScore]:
    result = row.get("gradingResult") or {}
    if not result:
        return {"assertions": OwnScore("unscored")} if row.get("error") else {}
    parts = result.get("componentResults") or ()
    if not parts and not (row.get("testCase") or {}).get("assert"):
        return {}  # With nothing to assert, every reply passes.
    if row["success"]:
        return {"assertions": OwnScore("correct")}
    failed = {(part.get("assertion") or {}).get("type") for part in parts if not part.get("pass")}
    return {"assertions": OwnScore("incorrect", ", ".join(sorted(filter(None, failed))) or None)}


def _question(row: Data) -> Question:
    prompt, variables = as_text(row["prompt"].get("raw")), _variables(row)
    assertions = (row.get("testCase") or {}).get("assert") or ()
    for kind in _STATING_A_TARGET:
        for each in assertions:
            value = as_text(each.get("value"))
            if each.get("type") != kind or each.get("transform") or value.startswith(("file://", "package:")):
                continue
            # Anything more than a variable's name would need promptfoo's template engine.
            plain = not re.search(r"\{[{%]", _VARIABLE.sub("", value))
            if plain and variables.keys() >= set(_VARIABLE.findall(value)):
                target = _VARIABLE.sub(lambda found: as_text(variables[found[1]]), value)
                return Question(prompt, [target], contains=kind != "equals")
    return Question(prompt, ())
