import inspect
import json
import pydoc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cujspec import run, score
from cujspec.runs.failure_modes import failure_mode
from cujspec.runs.model import Output
from cujspec.runs.store.journal import Journal, last_of_each_cell
from cujspec.runs.store.records import line_of, status_record
from cujspec.spec.model import Task
from cujspec.verdict import Verdict

TEXT = st.text(st.characters(), max_size=6)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(TEXT, st.none() | TEXT, TEXT, TEXT, st.floats(0, 1), st.booleans())
def test_the_quick_line_is_what_the_encoder_would_write(task_id, lane, output, answer, score, strict):
    verdict = Verdict("incorrect", None, answer, output, score, None, strict)
    record = status_record(Task(id=task_id, lane=lane), Output(task_id, 3, output), verdict)
    assert line_of(record) == json.dumps(record) + "\n"


def test_a_cut_at_any_byte_loses_only_that_line(tmp_path):
    rows = [{"id": name, "epoch": 1, "n": n} for n, name in enumerate(["a", "é", "a", 'q"'])]
    lines = [json.dumps(row, ensure_ascii=False).encode() for row in rows]
    whole, path, added = b"\n".join(lines), tmp_path / "j", {"id": "z", "epoch": 2, "n": 9}
    for size in range(len(whole) + 1):
        path.write_bytes(whole[:size])
        last = {row["id"]: row["n"] for row, line in zip(rows, lines, strict=True) if line in whole[:size]}
        assert {row["id"]: row["n"] for row in last_of_each_cell(path)} == last
        with Journal(path) as journal:
            journal.add(added)
        assert [row["n"] for row in last_of_each_cell(path)] == [*sorted(last.values()), 9]


@pytest.mark.parametrize(
    ("cause", "texts"),
    [
        ("rate limit", ["openai.RateLimitError: slow down", "HTTP 429", "Error code: 429 - {'id': 'r1'}"]),
        ("connection", ["Error: connect ECONNREFUSED 127.0.0.1:80\n    at f (net.js:1)", "Connection reset"]),
        ("KeyError", ["Traceback:\n  File 'a.py', line 429\nKeyError: 'a'", "KeyError: 7\nshutting down"]),
        ("cannot open", ["cannot open /tmp/a1/x: denied", "error: Cannot open 'b c'"]),
        ("no plan for", ["no plan for refund-big", "no plan for refund-big 12"]),
    ],
)
def test_errors_of_one_cause_share_a_mode(cause, texts):
    assert {failure_mode("it", text, "refund-big", sealed=False) for text in texts} == {f"it: {cause}"}


def test_a_sealed_tasks_mode_has_only_stock_words():
    modes = [
        failure_mode("it", text, "a", sealed=True) for text in ("Paris", "ParisError: x", "KeyError: Paris")
    ]
    assert modes == ["it", "it", "it: KeyError"]


def test_a_further_member_of_a_record_is_written():
    output = Output("a", 1, "4", extra={"seconds": 2})
    record = status_record(Task(id="a"), output, Verdict("correct", answer="4"))
    assert json.loads(line_of(record))["seconds"] == 2


@pytest.mark.parametrize("verb", [run, score])
def test_help_shows_the_shared_keywords(verb):
    assert "overwrite: bool = False" in pydoc.render_doc(verb)
    assert "keywords" not in inspect.signature(verb).parameters
