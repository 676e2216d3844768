"""What `promptfoo eval -o` writes, as JSON or JSONL."""

import hashlib
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TypeAlias

from cujspec.data import Data, as_text, from_json, to_json
from cujspec.errors import InputError
from cujspec.graders.output.transcript import read_transcript
from cujspec.graders.output.transcript.model import first, mappings
from cujspec.runs.model import failure_of_ending
from cujspec.runs.readers.logs.files import Opening, all_but, items_at
from cujspec.runs.readers.logs.model import Contents, OwnScore, Question, Sample
from cujspec.runs.usage import first_figure
from cujspec.tables import read_rows
from cujspec.wording import count

_Rows: TypeAlias = Callable[[], Iterator[tuple[int, Data]]]

_RESULTS = ("results", "results")
_STATING_A_TARGET = ("equals", "icontains", "contains")
_VARIABLE = re.compile(r"\{\{\s*(\w+)\s*\}\}")
_DOUBTFUL = (
    "In {} nothing marks where `Thinking:` ends, so only the last paragraph is graded: "
    "set `showThinking: false` on the provider."
)
_THINKING = ("Thinking: ", "Redacted Thinking: ")
_SIGNED_THINKING = re.compile(
    r"^Thinking: .*?(?:\nSignature: [^\n]*+|\Z)|^Redacted Thinking: [^\n]*+", re.DOTALL | re.MULTILINE
)
_FENCE_OR_GAP = re.compile(r"```.*?(?:```|\Z)|(?P<gap>\n\n++)(?=.)", re.DOTALL)
_PRINTED_CALL = re.compile(r'^\{"type":"(?:server_|mcp_)?tool_use",.*+', re.MULTILINE)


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
    doubtful = 0
    for _, row in rows():
        doubtful += _has_unmarked_thinking(row.get("response") or {})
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
        notes=[_DOUBTFUL.format(count(doubtful, "output"))] if doubtful else (),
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
    reply = _without_thinking(response)
    calls = first(response.get("metadata"), "toolCalls") or first(row.get("metadata"), "toolCalls")
    return Sample(
        at=at,
        raw=row,
        id=test_id,
        output=_with_calls(reply, calls),
        error=f"Error: {as_text(error)}"
        if error
        else failure_of_ending(response.get("finishReason"), as_text(reply)),
        variant=variant,
        scores=_scores(row),
        usage=_usage(row, response),
        question=_question(row),
    )


def _usage(row: Data, response: Data) -> dict[str, Data]:
    """The row's own `cost` and `tokenUsage` are 0 where nothing was reported. A cached reply took no time."""
    usage = {"tokens": first_figure(response.get("tokenUsage"), ("total",)) or None}
    if not response.get("cached"):
        milliseconds = first_figure(row, ("latencyMs",))
        usage |= {"seconds": milliseconds and milliseconds / 1000, "cost": response.get("cost")}
    return usage


def _without_thinking(response: Data) -> Data:
    """With `showThinking`, which is on by default, providers put the model's reasoning before its reply."""
    output = response.get("output")
    if not isinstance(output, str) or not output.startswith((*_THINKING, "Reasoning: ")):
        return output
    if (raw := read_transcript(response.get("raw"))) and not raw.unread_text and not raw.calls:
        return raw.final
    if _ends_are_marked(output):
        return _SIGNED_THINKING.sub("", output).strip()
    if not output.startswith(_THINKING):
        return output
    # Only a blank line parts the two, and either may have more. No doubtful text is taken for the reply.
    gaps = [each for each in _FENCE_OR_GAP.finditer(output) if each["gap"]]
    wide = [each for each in gaps if len(each["gap"]) > 2]
    return output[(wide or gaps)[-1].end() :] if gaps else ""


def _has_unmarked_thinking(response: Data) -> bool:
    output = as_text(response.get("output"))
    is_unmarked = output.startswith(_THINKING) and not _ends_are_marked(output) and not response.get("raw")
    return is_unmarked and output.count("\n\n") > 1


def _ends_are_marked(output: str) -> bool:
    return "\nSignature: " in output or output.startswith("Redacted Thinking: ")


def _with_calls(reply: Data, recorded: Data) -> Data:
    """Agent providers record their calls beside the output, and Anthropic's prints each as a paragraph of it."""
    blocks = [{**each, "type": "tool_use"} for each in mappings(recorded)]
    if isinstance(reply, str) and (printed := _PRINTED_CALL.findall(reply)):
        with suppress(ValueError):
            blocks = blocks or list(map(from_json, printed))
            reply = _PRINTED_CALL.sub("", reply).strip()
    if not blocks or read_transcript(reply):
        return reply
    return [{"role": "assistant", "content": blocks}, {"role": "assistant", "content": as_text(reply)}]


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
