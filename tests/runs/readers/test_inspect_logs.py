from pathlib import Path

import pytest
from log_support import inspect_log, records, sample, scored, statuses, sums
from support import write

from cujspec.errors import InputError

NAN = float("nan")
both_formats = pytest.mark.parametrize("name", ["log.json", "log.eval"])


@both_formats
def test_outputs_errors_and_epochs_carry_over(name):
    thought = [{"type": "reasoning", "reasoning": "2"}, {"type": "text", "text": "3"}]
    failed = sample(2, "4", epoch=2, error={"message": "RateLimitError('slow down')"})
    log = inspect_log([sample(1, thought, epoch=2), sample(1, "2"), sample(2, "4"), failed], name, epochs=2)
    summary = scored(log, sums([1, 2]))
    assert statuses() == {("1", 1): "correct", ("1", 2): "incorrect", ("2", 1): "correct", ("2", 2): "error"}
    assert records()["1", 2]["output"] == "3"
    assert [each.mode for each in summary.failure_modes] == ["no output: rate limit"]
    assert summary.as_data()["log"]["complete"]


@both_formats
def test_what_a_stopped_run_never_reached_is_missing(name):
    summary = scored(inspect_log([sample(1, "2")], name, ids=[1, 2], epochs=3, status="started"), sums([1]))
    assert (summary.floor.missing, summary.exit_status) == (2, 3)
    assert "the log is incomplete: it holds 1 of its run's 6 results" in summary.why


def test_a_sample_that_was_run_again_counts_once():
    with pytest.warns(UserWarning, match="Duplicate name"):
        log = inspect_log([sample(1, "", error={"message": "down"}), sample(1, "2")], "log.eval")
    scored(log, sums([1]))
    assert statuses() == {("1", 1): "correct"}


def test_cancelled_and_invalidated_samples_are_never_the_models_failures():
    samples = [
        sample(1, "", error={"message": "CancelledError('by the user')"}),
        sample(2, "4", invalidation={"author": "a"}),
        sample(3, "", error={"message": "ValueError('agent')"}),
    ]
    scored(inspect_log(samples), sums(more="agent: {on_failure: incorrect}\n"))
    assert list(statuses().values()) == ["error", "error", "incorrect"]


@pytest.mark.parametrize(
    ("score", "status", "reason"),
    [
        ({"value": NAN, "reason": "new", "metadata": {"unscored_reason": "old"}}, "unscored", "new"),
        ({"value": NAN, "reason": None, "metadata": {"unscored_reason": "old"}}, "unscored", "old"),
        ({"value": NAN, "reason": "", "metadata": {"unscored_reason": "old"}}, "unscored", ""),
        ({"value": "N"}, "incorrect", None),
        ({"value": "P"}, "partial", None),
        ({"value": 0.25}, "partial", None),
        ({"value": "Yes"}, "correct", None),
        ({"value": "1.0"}, "correct", None),
        ({"value": {"right": True}}, "correct", None),
        ({"value": 7}, None, None),
        ({"value": "excellent"}, None, None),
    ],
)
def test_the_logs_own_score(score, status, reason):
    scored(inspect_log([sample(1, "2", score)]), sums([1]))
    assert (records()["1", 1].get("log_status"), records()["1", 1].get("log_reason")) == (status, reason)


def test_the_first_scorer_is_compared_unless_another_is_picked():
    log = inspect_log([sample(1, "2", scores={"a": {"value": "C"}, "b": {"value": "I"}})])
    first = scored(log, sums([1])).log
    assert first.disagreed == 0
    assert "also has scores by b" in first.logs[0].notes[0]
    assert scored(log, sums([1]), pick={"scorer": "b"}).log.disagreed == 1
    with pytest.raises(InputError, match='no scorer "c"'):
        scored(log, pick={"scorer": "c"})
    with pytest.raises(InputError, match="no filter to choose"):
        scored(log, pick={"filter": "c"})


def test_an_agents_calls_are_kept_and_its_completion_is_its_answer():
    call = {"id": "c", "function": "add", "arguments": {"text": "attachment://h"}}
    messages = [
        {"role": "assistant", "content": "", "source": "input", "tool_calls": [call | {"function": "shown"}]},
        {"role": "user", "content": "Go.", "source": "input"},
        {"role": "assistant", "content": "Perhaps 9.", "tool_calls": [call]},
        {"role": "tool", "content": "2", "tool_call_id": "c"},
    ]
    log = inspect_log(
        [sample(1, "", messages=messages, output={"completion": "2"}, attachments={"h": "1+1"})]
    )
    assert scored(log, sums([1])).accuracy == 1
    calls = "[{name: add, arguments: {text: 1+1}}]"
    task = f"{{id: 1, prompt: Go., expected: {calls}, grader: tool_calls}}"
    assert scored(log, write(Path("t.cuj.yaml"), f"cujspec: 1\nname: t\ntasks: [{task}]")).accuracy == 1


def test_logs_of_two_models_are_not_mixed():
    logs = [inspect_log([sample(1, "2")], "a.json"), inspect_log([sample(2, "4")], "b.json", model="other")]
    with pytest.raises(InputError, match="not of one model"):
        scored(logs)
    assert scored([logs[0], inspect_log([sample(2, "4")], "b.json")]).floor.correct == 2


@both_formats
def test_a_log_that_was_cut_off_is_refused(name):
    log = inspect_log([sample(1, "2"), sample(2, "4")], name)
    log.write_bytes(log.read_bytes()[:-120])
    with pytest.raises(InputError, match=r"copy (it|the file) again"):
        scored(log)
    assert not Path("run").exists()


def test_a_sample_that_was_altered_in_the_archive_is_refused():
    log = inspect_log([sample(1, "2")], "log.eval")
    packed = bytearray(log.read_bytes())
    packed[packed.index(b"samples/1_epoch_1.json") + 120] ^= 1
    log.write_bytes(packed)
    with pytest.raises(InputError, match="is damaged"):
        scored(log)


@pytest.mark.parametrize(
    ("samples", "cause"),
    [
        ([], r"has no samples \(its run was cancelled\)"),
        ([{"id": 1, "epoch": 1}], "none with an output"),
        ([{"epoch": 1}], "`id` is missing"),
        ([sample(1, "2", output=[])], "not laid out as its tool writes it"),
        ([sample(9, "2")], "sample 1: there is no task `9`"),
    ],
)
def test_refusals_name_their_cause(samples, cause):
    with pytest.raises(InputError, match=cause):
        scored(inspect_log(samples, ids=[1], status="cancelled"))


@pytest.mark.outside
@pytest.mark.parametrize("log_format", ["eval", "json"])
def test_a_log_that_inspect_wrote(log_format, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    inspect_ai = pytest.importorskip("inspect_ai")
    from inspect_ai.dataset import Sample
    from inspect_ai.model import ModelOutput, ModelUsage, get_model
    from inspect_ai.scorer import Score, accuracy, match, scorer

    from cujspec.api.init import init_from

    # So that these small samples are split into several zstd frames, as huge ones are.
    monkeypatch.setattr("inspect_ai._util.zipfile._MAX_INPUT_PER_FRAME", 1000)

    def reply(messages, *_):
        text = {"1": "It is 2.", "2": "14", "3": None, "4": "Eight. " + "Done. " * 40}[messages[-1].text[-2]]
        if text is None:
            raise RuntimeError("connection reset")
        output = ModelOutput.from_content("mockllm/model", text)
        output.usage = ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)
        return output

    @scorer(metrics=[accuracy()])
    def ending():
        async def score(state, target):
            return Score.unscored(reason="too long") if state.sample_id == 4 else await match()(state, target)

        return score

    dataset = [Sample(id=n, input=f"Double {n}.", target=str(2 * n)) for n in (1, 2, 3, 4)]
    [log] = inspect_ai.eval(
        inspect_ai.Task(dataset=dataset, scorer=ending(), epochs=2),
        model=get_model("mockllm/model", custom_outputs=reply),
        log_dir="logs",
        log_format=log_format,
        fail_on_error=False,
        display="none",
    )
    summary = scored(log.location, init_from(log.location, "draft").files[0])
    wanted = {"1": "correct", "2": "incorrect", "3": "error", "4": "correct"}
    assert statuses() == {(n, epoch): status for n, status in wanted.items() for epoch in (1, 2)}
    assert [(*each.kind, each.count) for each in summary.log.disagreements] == [
        ("correct", None, "unscored", "too long", 2),
        ("incorrect", None, "correct", None, 2),
    ]
    assert list(summary.log.caveats) == []
