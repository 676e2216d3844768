import runpy

import pytest
from support import write, write_rows

import cujspec

_SPEC = r"""
cujspec: 1
name: "a/b '''\"\"\" {{ 7 * 7 }}"
tasks:
  - {id: right, lane: sums, prompt: "6 times 7? {x}", expected: 42, grader: number}
  - {id: wrong, prompt: Legs of a spider, expected: 8, grader: number}
  - {id: "7", prompt: Sides of a hexagon, expected: 6, grader: number}
  - {id: held, split: holdout, prompt: Days in a week, expected: 7, grader: number}
  - {id: gone, prompt: Unused, expected: 1, grader: number}
  - {id: pair, lane: more, prompt: Give a and b, expected: {a: 1, b: 2}, grader: json}
  - id: calls
    lane: more
    prompt: Look it up
    expected: [{name: look_up, arguments: {word: owl}}]
    grader: tool_calls
  - id: moody
    prompt: Say the word
    expected: plum
    grader: {type: python, call: "moody.py:grade", answer_format: exact, pinned: Only the word.}
  - {from: h.sealed, grader: number}
exclude: {gone: it is unclear}
"""
_MOODY = """
def grade(output, task):
    if output == "break":
        raise OSError("the disk is gone")
    return None if output == "shrug" else output == task.expected
"""


@pytest.fixture
def spec(tmp_path, monkeypatch):
    """A spec with every sort of task that a harness meets. Its sealed one asks for 15308642."""
    monkeypatch.setenv("CUJSPEC_KEY", cujspec.keygen())
    rows = [{"id": "secret", "prompt": "Zanzibar: twice 7654321", "expected": 15308642}]
    write(tmp_path / "spec/moody.py", _MOODY)
    cujspec.seal(write_rows(tmp_path / "h.jsonl", rows), tmp_path / "spec/h.sealed")
    return write(tmp_path / "spec/s.cuj.yaml", _SPEC)


@pytest.fixture
def built(spec, tmp_path):
    """Compile for a target, and return the names in its module."""

    def build(target, module):
        compiled = cujspec.compile_spec(spec, tmp_path / "build", target=target)
        assert compiled.folder, compiled.checked.diagnostics
        return runpy.run_path(str(compiled.folder / module))

    return build
