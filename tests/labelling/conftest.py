import pytest
from support import write, write_rows

import cujspec

SPEC = """
    cujspec: 1
    tasks:
      - from: tasks.jsonl  # One task a row.
        grader: {type: number}
"""


@pytest.fixture
def scored(tmp_path, monkeypatch):
    """Scores replies to tasks that all expect 7. By default, t0 to t29 are right and t30 to t39 wrong."""
    monkeypatch.chdir(tmp_path)

    def score(replies=None, spec=SPEC, run="run", **options):
        replies = replies or {f"t{number}": "7" if number < 30 else "8" for number in range(40)}
        write_rows(
            tmp_path / "tasks.jsonl", [{"id": each, "prompt": f"Q {each}", "expected": 7} for each in replies]
        )
        write_rows(tmp_path / "outputs.jsonl", [{"id": each, "output": replies[each]} for each in replies])
        if spec:
            write(tmp_path / "s.cuj.yaml", spec)
        return cujspec.score("s.cuj.yaml", "outputs.jsonl", run, **options)

    return score


@pytest.fixture
def sealed(scored, tmp_path, monkeypatch):
    """A run whose one sealed task, h1, expects 90210. The key is in the environment."""
    monkeypatch.setenv("CUJSPEC_KEY", cujspec.keygen())
    write_rows(tmp_path / "h.jsonl", [{"id": "h1", "prompt": "Secret?", "expected": 90210}])
    cujspec.seal("h.jsonl")
    (name,) = (each.name for each in tmp_path.glob("h*.sealed"))
    write(
        tmp_path / "s.cuj.yaml",
        f"cujspec: 1\ntasks:\n  - {{from: {name}, grader: {{type: number}}}}\nplan: {{baseline: 0.5}}\n",
    )
    write_rows(tmp_path / "outputs.jsonl", [{"id": "h1", "output": "It is 90210."}])
    cujspec.lock_spec("s.cuj.yaml")
    cujspec.score("s.cuj.yaml", "outputs.jsonl", "run")
