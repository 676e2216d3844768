import json
import tracemalloc
from pathlib import Path

import pytest
from support import SHARED, needs_shared, write

from cujspec.api.init import init_from
from cujspec.api.score import score
from cujspec.data import from_json
from cujspec.errors import InputError
from cujspec.runs.readers.logs import files, open_log

TEXT = (
    '{"a": 1.5e+30, "r": {"r": [12345.25, "é\\"]", {"r": [true, -Infinity]}, [], 1e-7] , "s": {}},\n"z": 100}'
)


@pytest.mark.parametrize("chunk", range(1, 14))
def test_values_are_the_same_wherever_a_chunk_ends(chunk, monkeypatch):
    monkeypatch.setattr(files, "_CHUNK", chunk)
    path, whole = write(Path("a.json"), TEXT), from_json(TEXT)
    assert list(files.items_at(path, ("r", "r"))) == whole["r"]["r"]
    assert files.all_but(path, ("r", "r")) == {"a": whole["a"], "r.s": {}, "z": 100}


@pytest.mark.parametrize(
    "text", ['{"r": [1,\n\n2 3]}', '{"r": [1,\n\n{"a": }]}', '{"r": []}\n\n{}', '{"r": [\n\n1']
)
def test_bad_json_names_its_line(text, monkeypatch):
    monkeypatch.setattr(files, "_CHUNK", 4)
    with pytest.raises(InputError, match=r"a\.json:3: this is not valid JSON"):
        list(files.items_at(write(Path("a.json"), text), ("r",)))


def test_a_long_array_is_never_held_whole():
    path = write(Path("a.json"), json.dumps({"r": ["x" * 10_000] * 2000}))
    tracemalloc.start()
    items = sum(1 for _ in files.items_at(path, ("r",)))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert items == 2000
    assert peak < path.stat().st_size / 2


REFUSED = {
    "groq_batch_input": "a batch's requests",
    "no-samples": "has no samples",
    "log_tool_call_error": "none with an output",
    "results_": "totals of an lm-evaluation-harness run",
}
WITHOUT_TARGETS = ("groq_batch_output", "input-task", "simple_cli_output")


@needs_shared
def test_every_public_log_is_read_or_refused_for_its_cause():
    paths = [each for each in (SHARED / "data" / "logs").glob("*/*") if "LICENSE" not in each.name]
    assert paths
    for number, path in enumerate(paths):
        pick = {"prompt": "1"} if path.parent.name == "promptfoo" else {}
        if cause := next((cause for name, cause in REFUSED.items() if name in path.name), None):
            with pytest.raises(InputError, match=cause):
                open_log(path, {}, pick)
            continue
        rows = list(open_log(path, {}, pick).rows())
        if any(name in path.name for name in WITHOUT_TARGETS):
            with pytest.raises(InputError, match="the target is blank or missing"):
                init_from(path, str(number), pick=pick)
            tasks = [{"id": row[1], "prompt": "?", "expected": "4", "grader": "number"} for row in rows]
            spec = write(Path("s.cuj.yaml"), json.dumps({"cujspec": 1, "name": "s", "tasks": tasks}))
        else:
            spec = init_from(path, str(number)).files[0]
        summary = score(spec, path, f"run{number}", pick=pick)
        assert summary.floor.scored == len(rows) > 0, path
        assert ("incomplete" in summary.why) == (path.parent.name == "lm-eval"), path
