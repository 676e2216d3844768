import runpy

import pytest
from inspect_support import needs_inspect
from support import write

import cujspec

pytestmark = needs_inspect

SCORERS = """
from inspect_ai.scorer import Score, accuracy, scorer
from values import VALUES

@scorer(metrics=[accuracy()])
def table(prefix=""):
    async def score(state, target):
        said = state.output.completion.removeprefix(prefix)
        if said == "raise":
            raise KeyError("gone")
        if said == "unscored":
            return Score.unscored(reason="grader_failed")
        if said == "seen":
            seen = [state.input_text, list(target), state.metadata, [each.role for each in state.messages]]
            return Score(value="I", explanation=str(seen), reason="custom")
        return None if said == "none" else Score(value=VALUES.get(said, said == target.text))
    return score
"""
VALUES = (
    'VALUES = {"P": "P", "N": "N", "yes": "Yes", "0.25": 0.25, "2": 2, "odd": "odd", "map": {"a": 1, "b": 0}}'
)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    write(tmp_path / "spec/scorers.py", SCORERS)
    write(tmp_path / "spec/values.py", VALUES)
    monkeypatch.chdir(tmp_path / "spec")
    return tmp_path / "spec"


def test_scores_become_verdicts_and_a_value_that_means_nothing_is_an_error(folder):
    options = {"type": "inspect", "scorer": "scorers.py@table", "args": {"prefix": ">"}}
    grader = cujspec.grader(options)
    wanted = {
        ">plum": ("correct", None, 1),
        "yes": ("correct", None, 1),
        "pear": ("incorrect", None, 0),
        "": ("incorrect", "no_response", 0),
        "N": ("incorrect", None, 0),
        "P": ("incorrect", None, 0.5),
        "0.25": ("incorrect", None, 0.25),
        "seen": ("incorrect", "custom", 0),
        "unscored": ("unscored", "grader_failed", None),
        "none": ("unscored", "scoring_failed", None),
    } | dict.fromkeys(("2", "odd", "map", "raise"), ("error", None, None))
    got = {reply: grader.grade(reply, "plum") for reply in wanted}
    assert {reply: (each.status, each.reason, each.score) for reply, each in got.items()} == wanted
    keyed = [cujspec.grader(options | {"key": key}).grade("map", "plum").status for key in "abc"]
    assert keyed == ["correct", "incorrect", "error"]
    seen = grader.grade("seen", "plum", aliases=["prune"], prompt="Fruit?", vars={"n": 1}).explanation
    assert seen == str(["Fruit?", ["plum", "prune"], {"n": 1}, ["user", "assistant"]])
    transcript = [
        {"role": "system", "content": "Hi"},
        {"role": "user", "content": "?"},
        {"role": "assistant", "content": "seen"},
    ]
    assert (
        "['system', 'user', 'assistant']"
        in cujspec.grader(options | {"source": "raw"}).grade(transcript, "x").explanation
    )


def test_the_proof_refuses_match_until_the_answer_is_extracted_for_it(folder):
    def faults(grader, task="expected: 42"):
        spec = write(
            folder / "s.cuj.yaml",
            f"cujspec: 1\ntasks: [{{id: a, {task}, grader: {{type: inspect, {grader}}}}}]",
        )
        return {each.probe or each.code for each in cujspec.check(spec).diagnostics}

    assert faults("scorer: match") >= {"near_miss", "variant", "negation"}
    assert (
        faults("scorer: inspect_ai/match, args: {numeric: true}, extract: auto, pinned: Use digits.") == set()
    )
    chosen = (
        "scorer: choice, extract: last_line, frame: 'ANSWER: {answer}', pinned: End with ANSWER and a letter."
    )
    assert faults(chosen, "expected: B, choices: [red, green, blue]") == set()
    assert faults("scorer: model_graded_qa") == {"invalid-value"}
    assert faults("scorer: scorers.py@tabel") == {"missing-function"}
    assert (
        "no such scorer" in cujspec.grader({"type": "inspect", "scorer": "nope"}).grade("1", "1").explanation
    )


def test_a_scorer_and_what_it_imports_are_hashed_and_bundled(folder, tmp_path):
    grader = "{type: inspect, scorer: scorers.py@table, answer_format: exact, pinned: One word.}"
    spec = write(folder / "s.cuj.yaml", f"cujspec: 1\ntasks: [{{id: a, expected: plum, grader: {grader}}}]")
    before = cujspec.compile_spec(spec, tmp_path / "build").checked.suite.hash
    write(folder / "values.py", "VALUES = {}")
    assert cujspec.check(spec, run_code=False).suite.hash != before
    (folder / "scorers.py").unlink()
    assert runpy.run_path(str(tmp_path / "build/grader.py"))["grade"]("a", "P").score == 0.5
