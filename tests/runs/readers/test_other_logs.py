"""lm-evaluation-harness, OpenAI Batch and promptfoo."""

import json
from pathlib import Path

import pytest
from log_support import doc, harness_log, promptfoo_log, records, result, scored, statuses, sums
from support import write, write_rows

from cujspec.errors import InputError


def test_the_harness_reply_is_graded_before_any_filter():
    rows = [doc(1, "It is 2."), doc(1, "It is 2.", filter="loose", filtered_resps=["2"], exact_match=1.0)]
    log = harness_log(rows, original=9, effective=4)
    with pytest.raises(InputError, match=r"2 filters: .* --pick filter=loose\n  1  .loose.\n  2  .strict."):
        scored(log)
    summary = scored(log, sums([1]), pick={"filter": "strict"})
    assert [each.kind for each in summary.log.disagreements] == [("correct", None, "incorrect", "[invalid]")]
    assert summary.why.endswith("it holds 1 of its run's 4 results")
    assert summary.log.logs[0].notes == ["Its run was limited to 4 of the dataset's 9 samples."]
    assert scored(log, sums([1]), pick={"filter": "1"}).log.disagreed == 0


def test_unnamed_filters_are_not_taken_for_epochs():
    row = {key: value for key, value in doc(1, "2").items() if key not in ("filter", "metrics")}
    with pytest.raises(InputError, match="2 filters"):
        scored(harness_log([row, row]))
    assert scored(harness_log([row, row]), pick={"filter": "2"}).log.logs[0].picked["scorer"] == "exact_match"


def test_repeats_are_epochs_and_their_joint_score_is_not_compared():
    summary = scored(harness_log([doc(1, "2", "3")]), sums([1]))
    assert statuses() == {("1", 1): "correct", ("1", 2): "incorrect"}
    assert summary.log.compared == 0
    assert "may hold only some" in summary.log.logs[0].notes[0]


def test_ids_that_are_off_by_one_are_pointed_out_and_can_be_mapped():
    log = harness_log([doc(n, str(2 * n + 2), target=str(2 * n + 2)) for n in (1, 2)])
    assert "the log has another target for 2 tasks" in scored(log).why
    mapped = scored(log, columns={"id": "doc.key"})
    assert (mapped.floor.correct, mapped.log.other_targets) == (2, ())
    with pytest.raises(InputError, match=r":1: the sample has no `doc.name` \(there it has key\)"):
        scored(log, columns={"id": "doc.name"})
    with pytest.raises(InputError, match="--map only id"):
        scored(log, columns={"output": "resps"})


def test_harness_files_without_replies_or_of_two_tasks_are_refused():
    likelihood = doc(1, ["-1.5", "False"], arguments={"gen_args_0": {"arg_0": "Q", "arg_1": " A"}})
    with pytest.raises(InputError, match="log-likelihoods"):
        scored(harness_log([likelihood], effective=1))
    with pytest.raises(InputError, match="totals of an lm-evaluation-harness run"):
        scored(next(Path().glob("results_*.json")))
    with pytest.raises(InputError, match="not of one task"):
        scored([harness_log([doc(1, "2")]), harness_log([doc(2, "4")], "other")])


def answered(n, status=200, **body):
    return {"id": "r", "custom_id": str(n), "response": {"status_code": status, "body": body}, "error": None}


def chat(*texts):
    return [{"message": {"role": "assistant", "content": text}} for text in texts]


def test_a_batch_with_its_error_file():
    said = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "4"}]}
    done = [
        answered(1, model="m", choices=chat("2")),
        answered(2, model="m", output=[{"type": "reasoning", "summary": []}, said], error=None),
        answered(3, choices=[{"text": "7"}]),
        answered(4, choices=[{"message": {"content": None, "refusal": "I cannot help with that."}}]),
    ]
    failed = [
        {"custom_id": "5", "response": None, "error": {"code": "batch_expired", "message": "Too late."}},
        answered(6, 429, error={"message": "Slow down.", "code": None}),
        answered(7, 500),
    ]
    files = [write_rows(Path("out.jsonl"), done), write_rows(Path("errors.jsonl"), failed)]
    summary = scored(files, sums(range(1, 9)))
    assert list(statuses().values()) == ["correct"] * 2 + ["incorrect"] * 2 + ["error"] * 3
    assert (summary.reasons, summary.floor.missing) == ({"refusal": 1}, 1)
    modes = {each.mode for each in summary.failure_modes}
    assert modes == {"batch expired", "no output: rate limit", "no output: server error"}


def test_a_batchs_choices_are_epochs_and_its_calls_are_kept():
    call = {"message": {"content": None, "tool_calls": [{"function": {"name": "add", "arguments": "{}"}}]}}
    scored(write_rows(Path("out.jsonl"), [answered(1, choices=[*chat("2", "3"), call])]))
    assert list(statuses().values()) == ["correct", "incorrect", "incorrect"]
    assert records()["1", 3]["output"] == [{"role": "assistant", **call["message"]}]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([{"custom_id": "1", "url": "/v1/chat/completions", "body": {}}], "a batch's requests"),
        ([answered(1, data=[])], "no reply to grade"),
        ([answered(1, model=name, choices=chat("2")) for name in "ab"], "2 models"),
    ],
)
def test_batch_refusals(rows, cause):
    with pytest.raises(InputError, match=cause):
        scored(write_rows(Path("out.jsonl"), rows))


@pytest.mark.parametrize("as_lines", [False, True])
def test_a_failed_assertion_is_no_error(as_lines):
    rows = [
        result(1, 1, "It is 2.", passed=False),
        result(0, 0, "0"),
        result(2, 2, None, response={"error": "API error: 503"}, gradingResult=None, passed=False),
    ]
    summary = scored(write_rows(Path("r.jsonl"), rows) if as_lines else promptfoo_log(rows), sums([0, 1, 2]))
    assert statuses() == {("0", 1): "correct", ("1", 1): "correct", ("2", 1): "error"}
    assert [each.kind for each in summary.log.disagreements] == [("correct", None, "incorrect", "equals")]


def test_promptfoo_asks_for_the_model_and_the_prompt_at_once():
    columns = [("a", "short"), ("a", "long"), ("a", "short"), ("a", "long")]  # One provider, set up twice.
    log = promptfoo_log(
        [result(0, 0, str(n), column=n, model=m, prompt=p) for n, (m, p) in enumerate(columns)]
    )
    with pytest.raises(InputError, match=r"(?s)2 models.*a#2.*and 2 prompts"):
        scored(log, sums([0]))
    scored(log, sums([0]), pick={"model": "a#2", "prompt": "long"})
    assert [row["output"] for row in records().values()] == ["3"]


def test_promptfoos_repeats_are_epochs():
    rows = [result(0, 0, "0"), result(1, 0, "1"), result(2, 1, "2"), result(3, 1, "2")]
    assert scored(promptfoo_log(rows), sums([0, 1])).accuracy == 0.75
    with pytest.raises(InputError, match="cannot be numbered"):
        scored(promptfoo_log(rows[2:]))


def test_descriptions_are_ids_and_a_test_without_assertions_has_no_score():
    row = result(0, 3, "6", testCase={"description": "3"}, gradingResult={"pass": True})
    summary = scored(promptfoo_log([row], tests=[{}, {}]), sums([3]))
    assert (summary.accuracy, summary.log.compared) == (1, 0)
    assert "holds 1 of its run's 2 results" in summary.why
    with pytest.raises(InputError, match="version 2"):
        scored(promptfoo_log([row], version=2))


def test_tables_that_only_resemble_logs_stay_tables():
    row = {"id": "1", "output": "2"}
    assert scored(write(Path("a.json"), json.dumps({"results": [row]}))).as_data()["log"] is None
    runs = "".join(json.dumps({"status": "ok", **row, "epoch": n}) for n in (1, 2))
    assert scored(write(Path("b.json"), runs)).floor.correct == 2
    flat = write_rows(Path("c.jsonl"), [{"custom_id": "1", "response": "2"}])
    assert scored(flat, columns={"id": "custom_id", "output": "response"}).floor.correct == 1
