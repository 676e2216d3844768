"""Transcripts, through the real proof and scoring."""

import json

from support import ROOT, SHARED, cli, needs_shared, read_rows

import cujspec

AGENT = ROOT / "specs" / "agent"
AIRLINE = SHARED / "data" / "tau-airline"


def test_the_example_fails_talk_a_wrong_argument_silence_and_a_forbidden_attempt():
    suite = cujspec.load(AGENT / "agent.cuj.yaml")
    rows = read_rows(AGENT / "outputs.jsonl")
    failed = [
        (row["id"], row["epoch"]) for row in rows if suite.grade(row["id"], row["output"]).status != "correct"
    ]
    assert failed == [("renew", 2), ("hold", 2), ("own-fine", 2), ("neighbours-hold", 2)]


def test_the_function_calling_example_fails_only_the_wrong_time():
    folder = ROOT / "specs" / "functions"
    suite = cujspec.load(folder / "functions.cuj.yaml")
    verdicts = {
        row["id"]: suite.grade(row["id"], row["output"]) for row in read_rows(folder / "outputs.jsonl")
    }
    assert [id_ for id_, verdict in verdicts.items() if verdict.status != "correct"] == ["table"]


@needs_shared
def test_the_tasks_that_doing_nothing_passes_are_named():
    idle = {
        row["id"] for row in read_rows(AIRLINE / "tasks.jsonl") if not row["calls"] and not row["must_say"]
    }
    result = json.loads(cli("check", AIRLINE / "broken.cuj.yaml", "--format", "json").stdout)
    errors = [each for each in result["diagnostics"] if each["severity"] == "error"]
    assert len(idle) == 19
    assert {each["task"] for each in errors} == idle
    assert {each["probe"] for each in errors} == {"empty", "refusal"}
