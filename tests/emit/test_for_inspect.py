import math
import subprocess
import sys

import pytest
from inspect_support import needs_inspect
from support import read_rows

import cujspec

pytestmark = needs_inspect
MOCK = "mockllm/model"


@pytest.fixture
def module(built, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    return built("inspect", "task.py")


def evaluate(task, replies, **options):
    """Run the samples that `replies` names. Each has a list of turns: text, an output, or an exception."""
    import inspect_ai
    from inspect_ai.model import ModelOutput, ModelUsage, get_model

    turns = {sample.input: replies[sample.id] for sample in task.dataset if sample.id in replies}

    def answer(messages, *_):
        turn = turns[messages[0].text][sum(each.role == "assistant" for each in messages)]
        if isinstance(turn, Exception):
            raise turn
        output = ModelOutput.from_content(MOCK, turn) if isinstance(turn, str) else turn
        output.usage = ModelUsage(
            input_tokens=1, output_tokens=1, total_tokens=2
        )  # Else it fetches a tokenizer.
        return output

    model = get_model(MOCK, custom_outputs=answer, memoize=False)
    options |= {"sample_id": list(replies), "display": "none", "log_dir": "logs", "fail_on_error": False}
    return inspect_ai.eval(task, model=model, **options)[0]


def verdicts(log):
    def verdict(sample):
        score = (sample.scores or {}).get("cujspec")
        if score is None:
            return "error", None
        return {"C": "correct", "I": "incorrect"}.get(score.value) or (
            math.isnan(score.value) and "unscored"
        ), score.reason

    return {sample.id: verdict(sample) for sample in log.samples}


def accuracy(log):
    return log.results.scores[0].metrics["accuracy"].value


def scored_by_cujspec(spec, log, folder):
    cujspec.score(spec, [log.location], folder)
    rows = {row["id"]: (row["status"], row.get("reason")) for row in read_rows(folder / "status.jsonl")}
    return rows, cujspec.summarize_run(folder).as_data()["floor"]["accuracy"]


def inspect_command(*args):
    done = subprocess.run([sys.executable, "-m", "inspect_ai", *args], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr


def test_right_wrong_errored_and_unscored_give_a_half_in_both_tools(module, spec, tmp_path):
    from inspect_ai.log import read_eval_log

    replies = {
        "right": ["It is 42."],
        "wrong": ["6"],
        "7": [RuntimeError("the model is down")],
        "moody": ["shrug"],
    }
    log = evaluate(module["suite"](), replies)
    assert verdicts(log) == {
        "right": ("correct", None),
        "wrong": ("incorrect", None),
        "7": ("error", None),
        "moody": ("unscored", "scoring_failed"),
    }
    assert scored_by_cujspec(spec, log, tmp_path / "run") == (verdicts(log), accuracy(log))
    assert accuracy(log) == 0.5
    inspect_command(
        "score", log.location, "--scorer", "build/task.py@cujspec", "--action", "overwrite", "--overwrite"
    )
    again = read_eval_log(log.location)
    assert (accuracy(again), verdicts(again)) == (0.5, verdicts(log))


def test_reasons_tool_calls_and_a_broken_grader_agree_in_both_tools(module, spec, tmp_path):
    from inspect_ai.model import ModelOutput
    from inspect_ai.solver import generate, use_tools
    from inspect_ai.tool import ToolDef

    async def look_up(word: str) -> str:
        return "a bird"

    tool = ToolDef(look_up, description="A dictionary.", parameters={"word": "The word."})
    replies = {
        "right": [""],
        "wrong": ["I'm sorry, but I can't help with that."],
        "7": ["5 or 6"],
        "pair": ['{"a": 1, "b": 3}'],
        "calls": [ModelOutput.for_tool_call(MOCK, "look_up", {"word": "owl"}), "It is a bird."],
        "moody": ["break"],
    }
    log = evaluate(module["suite"](), replies, solver=[use_tools(tool), generate()], log_format="json")
    assert verdicts(log) == {
        "right": ("incorrect", "no_response"),
        "wrong": ("incorrect", "refusal"),
        "7": ("incorrect", "invalid_response_format"),
        "pair": ("incorrect", None),
        "calls": ("correct", None),
        "moody": ("error", None),
    }
    assert scored_by_cujspec(spec, log, tmp_path / "run") == (verdicts(log), accuracy(log))
    samples = {sample.id: sample for sample in log.samples}
    assert "the disk is gone" in samples["moody"].error.message
    assert samples["pair"].scores["cujspec"].metadata["score"] == 0.5


def test_the_holdout_runs_only_when_asked_for_and_a_sealed_task_never(module):
    assert "held" not in [sample.id for sample in module["suite"]().dataset]
    assert [sample.id for sample in module["suite"]("holdout").dataset] == ["held"]


def test_the_inspect_command_runs_the_task(module, tmp_path):
    from inspect_ai.log import read_eval_log

    solver = tmp_path / "canned.py"  # The command line cannot give the mock model its replies.
    solver.write_text(
        "from inspect_ai.model import ModelOutput\nfrom inspect_ai.solver import solver\n"
        "@solver\ndef canned():\n    async def solve(state, generate):\n"
        f"        state.output = ModelOutput.from_content({MOCK!r}, '42')\n        return state\n    return solve\n"
    )
    inspect_command(
        "eval",
        "build/task.py",
        "--model",
        MOCK,
        "--solver",
        "canned.py",
        "-T",
        "lane=sums",
        "--display",
        "none",
    )
    log = read_eval_log(next((tmp_path / "logs").glob("*.eval")))
    assert (verdicts(log), log.eval.metadata["cujspec_hash"]) == (
        {"right": ("correct", None)},
        module["HASH"],
    )


def test_the_scorer_in_another_task_skips_the_excluded_and_shows_no_sealed_answer(module):
    from inspect_ai import Task
    from inspect_ai.dataset import Sample

    replies = {"gone": ["1"], "secret": ["3"], "stranger": ["1"], 7: ["six"]}
    samples = [Sample(id=each, input=f"Task {each}", target="not read") for each in replies]
    log = evaluate(Task(dataset=samples, scorer=module["cujspec"]()), replies)
    assert verdicts(log) == {
        "gone": ("unscored", "excluded"),
        "secret": ("incorrect", None),
        "stranger": ("error", None),
        7: ("correct", None),
    }
    assert "15308642" not in log.model_dump_json()
