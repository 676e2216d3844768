"""The log's own scores, through the tally, the reports, resuming and sealing."""

import json
from pathlib import Path

import pytest
from log_support import inspect_log, records, sample, scored, sums
from support import invoke, write, write_rows

import cujspec
from cujspec.analysis.summary import summarize
from cujspec.analysis.tally import Tally
from cujspec.api.resume import resume
from cujspec.runs.store.folder import open_run

HOSTILE = "<script>x</script> | [a](b)\n\x1b[2J"


def mixed_log():
    return inspect_log(
        [
            sample(1, "Two.", {"value": "I", "reason": HOSTILE, "answer": HOSTILE}),
            sample(2, "", "C"),
            sample(3, "16", "C"),
            sample(4, "18", "C"),
            sample(5, "10", "C"),
            sample(6, "11", "P"),
        ],
        ids=list(range(1, 8)),
    )


def reread():
    run = open_run("run")
    return run.suite, run.facts(), run.tally()


def test_disagreements_are_grouped_by_reason_in_every_format():
    data = scored(mixed_log(), sums(range(1, 7))).as_data()["log"]
    assert (data["compared"], data["disagreed"], data["complete"]) == (6, 4, False)
    assert data["files"][0]["lacking"] == 1
    kinds = [
        (each["status"], each["reason"], each["log_status"], [one["id"] for one in each["examples"]])
        for each in data["disagreements"]
    ]
    assert kinds == [
        ("incorrect", None, "correct", ["3", "4"]),
        ("correct", None, "incorrect", ["1"]),
        ("incorrect", "no_response", "correct", ["2"]),
    ]
    assert summarize(*reread()).as_data()["log"] == data
    for name in ("text", "markdown", "html"):
        page = invoke("report", "run", "--format", name).stdout
        assert "cujspec disagrees on 4 of 6" in page
        assert "incorrect (no_response)" in page
        assert "it holds 6 of its run" in page
        assert "\x1b" not in page
        assert name == "text" or "<script>x" not in page


@pytest.mark.parametrize("scores", [{}, {"match": {"value": "C"}}])
def test_another_target_is_noticed_by_whole_words_with_or_without_a_score(scores):
    unlike = {1: "12", 2: "-4", 3: "0.6", 4: "80"}
    alike = {5: "10.00", 6: "$12", 7: "It is 14.", 500: "1,000"}
    log = inspect_log([sample(n, "2", target=each, scores=scores) for n, each in (unlike | alike).items()])
    found = scored(log, sums([*unlike, *alike])).log
    assert [each.id for each in found.other_targets] == ["1", "2", "3", "4"]
    assert found.compared == (8 if scores else 0)
    assert summarize(*reread()).log == found


@pytest.mark.parametrize(
    ("planned", "in_spec", "least", "verdict", "status"),
    [
        (4, 4, None, "ungated", 0),
        (5, 4, None, "ungated", 3),
        (4, 4, 0.5, "passed", 0),
        (40, 4, 0.5, "inconclusive", 3),
        (5, 5, 0.5, "passed", 0),
        (5, 5, 0.7, "inconclusive", 3),
        (40, 4, 0.9, "failed", 1),
    ],
)
def test_no_run_succeeds_for_lack_of_the_samples_that_its_log_lost(planned, in_spec, least, verdict, status):
    log = inspect_log([sample(n, str(2 * n % 8)) for n in range(1, 5)], ids=list(range(1, planned + 1)))
    tasks = [{"id": n, "prompt": "?", "expected": 2 * n, "grader": "number"} for n in range(1, in_spec + 1)]
    data = {"cujspec": 1, "tasks": tasks, "plan": {"baseline": 0.6, "mde": 0.3}}
    gates = {"gates": [{"name": "ship", "metric": "accuracy", "min": least}]} if least else {}
    spec = write(Path("s.cuj.yaml"), json.dumps(data | gates))
    cujspec.lock_spec(spec)
    summary = cujspec.score(spec, log, "run")
    assert (summary.verdict, summary.exit_status) == (verdict, status)


def test_tallies_merge_to_the_same_comparison():
    whole = scored(mixed_log(), sums(range(1, 7)))
    run, merged = open_run("run"), Tally(whole.suite)
    for record in reversed(list(run.records())):
        part = Tally(whole.suite)
        part.add(record)
        merged.merge(json.loads(json.dumps(part.as_data())))
    assert summarize(whole.suite, run.facts(), merged).log == whole.log
    assert merged.as_data(texts=False)["log"] is None


def test_resume_keeps_the_pick_and_the_scores():
    scores = {"a": {"value": "C"}, "b": {"value": "I"}}
    log = inspect_log([sample(n, str(2 * n), scores=scores) for n in (1, 2, 3)])
    whole = scored(log, pick={"scorer": "b"})
    # The first result's grader broke, and the others were never reached.
    write_rows(Path("run/status.jsonl"), [records()["1", 1] | {"status": "error", "failure_mode": "broke"}])
    assert resume("run").log == whole.log
    assert whole.log.disagreed == 3


def test_a_sealed_task_shows_only_the_logs_status():
    env = {"CUJSPEC_KEY": invoke("keygen").stdout.strip()}
    write_rows(Path("t.jsonl"), [{"id": 1, "prompt": "Name it.", "expected": "zebrafish"}])
    entry = "tasks: [{from: t.sealed, grader: text}]\nplan: {baseline: 0.5, mde: 0.2}"
    write(Path("s.cuj.yaml"), f"cujspec: 1\nname: s\n{entry}\n")
    own = {"value": "I", "reason": "not zebrafish", "answer": "zebrafish"}
    log = inspect_log([sample(1, "zebrafish", own, target="zebrafish larva")])
    for args in (("seal", "t.jsonl", "-o", "t.sealed"), ("lock", "s.cuj.yaml")):
        assert invoke(*args, env=env).returncode == 0
    with_key = invoke("score", "s.cuj.yaml", log, "-o", "run", "--format", "json", env=env).stdout
    assert json.loads(with_key)["log"]["disagreed"] == 1
    assert (
        json.loads(invoke("report", "run", "--format", "json").stdout)["log"] == json.loads(with_key)["log"]
    )
    kept = [path.read_bytes() for path in Path("run").rglob("*") if path.is_file()]
    assert not any(b"zebrafish" in each for each in (with_key.encode(), *kept))
