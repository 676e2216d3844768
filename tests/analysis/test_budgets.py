"""Tags, parts and usage, from a spec and its outputs to gates, reports, `compare` and `diff`."""

import csv
import json
import random
from fractions import Fraction
from math import ceil
from pathlib import Path

import pytest
from lock_support import run
from log_support import inspect_log, promptfoo_log, records, result, sample, sums
from scipy import stats
from support import read_rows, write, write_rows

import cujspec
from cujspec.analysis import usage
from cujspec.analysis.comparison import t_interval
from cujspec.lock.diff.suites import Side, changes_between
from cujspec.runs.usage import figure_in
from cujspec.spec.load import resolve, resolve_suite

SPEC = Path("s.cuj.yaml")
AMOUNT = "{type: number, name: amount, weight: 3}"
POLITE = "{type: regex, name: polite, pattern: thanks, fixtures: {good: thanks, bad: hello}}"
BOTH = f"{{type: all, of: [{AMOUNT}, {POLITE}]}}"
TASKS = 'id,prompt,expected,tags\na,1 + 1,2,"p0, sums"\nb,2 + 3,5,\nc,3 + 4,7,"[""sums""]"\nd,4 + 5,9,\n'


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(Path("t.csv"), TASKS)


def spec(*gates, grader="number", tags='"{{ tags }}"', source="t.csv", more=""):
    entry = f"from: {source}, grader: {grader}, fixtures: {{good: 'thanks: {{{{ expected }}}}'}}"
    if tags:
        entry += f", tags: {tags}"
    named = ", ".join(f"{{name: g{number}, {gate}}}" for number, gate in enumerate(gates))
    return write(SPEC, f"cujspec: 1\ntasks: [{{{entry}}}]\nplan: {{baseline: 0.5}}\ngates: [{named}]\n{more}")


def rows(outputs=("2", "5", "7", "9"), **columns):
    columns["output"] = outputs
    return [
        {"id": id_} | {name: cells[at] for name, cells in columns.items()} for at, id_ in enumerate("abcd")
    ]


def scored(given, name="run", **options):
    return cujspec.score(SPEC, write_rows(Path(f"{name}.jsonl"), given), name, exploratory=True, **options)


def verdicts(summary):
    return [each.verdict for each in summary.gates]


def test_tags_and_parts_have_rates_and_gates_and_weights_change_only_the_score():
    spec(
        "tags: p0, min: 1",
        "tags: [p0, sums], min: 1",
        "part: amount, min: 0.75",
        "part: polite, min: 0.75",
        grader=BOTH,
    )
    summary = scored(rows(("thanks: 2", "5", "thanks: 8", "9")))
    assert verdicts(summary) == ["passed", "failed", "passed", "failed"]
    assert [each["score"] for each in read_rows(Path("run/status.jsonl"))] == [1, 0.75, 0.25, 0.75]
    data = summary.as_data()
    assert data["floor"]["accuracy"] == 0.25
    assert {name: each["accuracy"] for name, each in data["tags"].items()} == {"p0": 1, "sums": 0.5}
    assert {name: each["accuracy"] for name, each in data["parts"].items()} == {"amount": 0.75, "polite": 0.5}


@pytest.mark.parametrize(("policy", "verdict"), [("error", "inconclusive"), ("incorrect", "failed")])
def test_an_output_that_no_part_saw_stays_in_each_parts_denominator(policy, verdict):
    spec("part: amount, min: 1", grader=BOTH, more=f"agent: {{on_failure: {policy}}}")
    assert verdicts(scored(rows(error=(None, None, None, "boom")))) == [verdict]


def test_a_name_within_turns_is_one_part_that_needs_each_of_them():
    def turn(user, expected):
        return f"{{user: {user}, expected: {expected}, grader: {{type: number, name: sum}}}}"

    write(
        SPEC,
        f"cujspec: 1\ntasks: [{{id: a, turns: [{turn('1 + 1', 2)}, {turn('2 + 3', 5)}]}}]\n"
        "gates: [{name: g, part: sum, min: 1}]",
    )

    def talk(*replies):
        said = zip(("1 + 1", "2 + 3"), replies, strict=False)
        return [
            {"role": role, "content": text}
            for pair in said
            for role, text in zip(("user", "assistant"), pair, strict=True)
        ]

    parts = scored(
        [{"id": "a", "output": each} for each in (talk("2", "5"), talk("3", "5"), talk("2"))]
    ).parts
    assert {name: each.correct for name, each in parts.items()} == {"turn 1": 2, "turn 2": 2, "sum": 1}
    assert parts["sum"].incorrect == 2


@pytest.mark.parametrize(
    ("gate", "options", "code", "words"),
    [
        ("tags: [p0, sum], min: 1", {}, "unknown-tag", "`sums`"),
        ("tags: p0, min: 1", {"tags": None}, "unknown-tag", "{{ tags }}"),
        ("part: amont, min: 1", {"grader": BOTH}, "unknown-part", "`amount`"),
        ("part: amount, min: 1", {"grader": BOTH.replace("polite", "amount")}, "duplicate-id", "of its own"),
        ("tags: p0, split: holdout, min: 1", {}, "empty-gate", "match each"),
        ("part: amount, metric: mean_score, min: 1", {"grader": BOTH}, "invalid-value", "remove `part`"),
        ("metric: seconds.p95, max_drop: 0.1", {}, "invalid-value", "`max`"),
        ("metric: cost.mean, max: 2, use: interval", {}, "invalid-value", "remove `use`"),
        ("min: 95", {}, "invalid-value", "0.95"),
    ],
)
def test_a_gate_that_could_measure_nothing_is_refused(gate, options, code, words):
    (fault,) = resolve(spec(gate, **options)).diagnostics
    assert (fault.code, fault.severity) == (code, "error")
    assert words in fault.mend


def swapped(grader):
    return grader.replace("amount", "?").replace("polite", "amount").replace("?", "polite")


def effects(before, after):
    return {change.effect for change in changes_between(Side.of_suite(before), Side.of_suite(after))}


def test_names_are_hashed_only_once_a_gate_rests_on_them():
    def suite(gate, grader):
        return resolve_suite(spec(gate, grader=grader))

    assert suite("min: 1", BOTH).hash == suite("min: 1", swapped(BOTH)).hash
    gate = "part: amount, min: 1"
    locked = suite(gate, BOTH)
    assert locked.hash == suite(gate, BOTH.replace("polite", "kind")).hash
    assert locked.task_hashes == suite("min: 1", BOTH).task_hashes
    reordered = f"{{type: all, of: [{POLITE}, {AMOUNT}]}}"
    for grader in (swapped(BOTH), swapped(reordered)):
        assert suite(gate, grader).hash != locked.hash
        assert "weakens" in effects(locked, suite(gate, grader))
    for grader in (reordered, BOTH.replace("weight: 3", "weight: 2")):
        assert effects(locked, suite(gate, grader)) == {"changes"}


@pytest.mark.parametrize(
    ("before", "after", "effect"),
    [
        ("min: 1", "min: 1, tags: p0", "weakens"),
        ("min: 1, tags: [p0, sums]", "min: 1, tags: p0", "weakens"),
        ("min: 1, tags: p0", "min: 1, tags: [p0, sums]", "changes"),
        ("min: 1", "min: 1, part: amount", "weakens"),
        ("min: 1, part: polite", "min: 1, part: amount", "weakens"),
        ("metric: seconds.p95, max: 4", "metric: seconds.p95, max: 5", "weakens"),
        ("metric: seconds.p95, max: 4", "metric: seconds.p50, max: 4", "weakens"),
        ("metric: cost.mean, max: 4", "metric: cost.max, max: 4", "tightens"),
    ],
)
def test_diff_gives_the_direction_of_a_change_to_a_gate(before, after, effect):
    assert effects(*(resolve_suite(spec(gate, grader=BOTH)) for gate in (before, after))) == {effect}


def test_a_task_that_loses_a_gated_tag_weakens_the_suite():
    before = resolve_suite(spec("tags: sums, min: 1"))
    write(Path("t.csv"), TASKS.replace("p0, sums", "p0"))
    assert effects(before, resolve_suite(SPEC)) == {"weakens"}


def test_a_drop_in_a_part_is_never_measured_against_another_part():
    spec("min: 0", grader=BOTH)
    scored(rows(), "same")
    spec("min: 0", grader=swapped(BOTH))
    scored(rows(), "swapped")
    spec("part: amount, max_drop: 0.1", grader=BOTH)
    worse = rows(("2", "5", "7", "0"))
    assert verdicts(scored(worse, "one", against="same")) == ["failed"]
    assert verdicts(scored(worse, "two", against="swapped")) == ["inconclusive"]
    assert "keep its folder as the baseline" in scored(worse, "first").gates[0].why


@pytest.mark.parametrize(
    ("gate", "seconds", "verdict"),
    [
        ("mean, max: 0.2", (0.1, 0.2, 0.3, 0.2), "passed"),
        ("p95, max: 3", (1, 2, 3, 3.001), "failed"),
        ("p50, max: 2", (1, 2, 9, None), "passed"),
        ("p50, max: 2", (1, 9, 9, None), "inconclusive"),
        ("p50, max: 2", (9, 9, 9, None), "failed"),
        ("mean, max: 5", (1, 1, 1, None), "inconclusive"),
        ("mean, max: 5", (7, 7, 6, None), "inconclusive"),
        ("mean, max: 5", (7, 7, 7, None), "failed"),
        ("max, max: 5", (1, 1, 1, "slow"), "inconclusive"),
        ("max, max: 5", (None,) * 4, "inconclusive"),
        ("mean, min: 1", (2, 2, 2, None), "passed"),
    ],
)
def test_a_missing_figure_could_be_anything_from_zero_up(gate, seconds, verdict):
    spec(f"metric: seconds.{gate}")
    summary = scored(rows(seconds=seconds))
    assert (verdicts(summary), summary.accuracy) == ([verdict], 1)
    json.dumps(summary.as_data(), allow_nan=False)


def test_an_attempt_that_did_not_finish_never_lowers_a_figure():
    spec("metric: seconds.max, max: 5", "metric: seconds.mean, max: 100")
    error = (None, None, None, "gone")
    quick = scored(rows(seconds=(4, 4, 4, 0.1), error=error), "quick")
    assert (verdicts(quick), quick.usage["seconds"].statistics["mean"]) == (["inconclusive"] * 2, 4)
    slow = scored(rows(seconds=(4, 4, 4, 60), error=error), "slow")
    assert (verdicts(slow), slow.usage["seconds"].statistics["mean"]) == (["failed", "inconclusive"], 18)
    scored(rows(seconds=(4, 4, 4, 4)), "whole")
    assert cujspec.compare("whole", "quick").usage["seconds"].mean == (4, 4)
    assert cujspec.compare("whole", "slow").usage["seconds"].mean == (4, 18)


def test_trying_again_does_not_erase_a_timeout_from_the_latency():
    write(Path("t.csv"), "id,prompt,expected,tags\na,1 + 1,2,\n")
    spec(more="agent: {timeout: 1, isolate: false}")
    nap = write(Path("nap"), "").absolute()
    write(Path("agent.py"), f"import os, time\ntime.sleep(30 * os.path.exists({str(nap)!r}))\nprint(2)")
    run("run", SPEC, "--agent", "python -S agent.py", "-o", "run", status=(3,))
    assert cujspec.summarize_run("run").usage["seconds"].unfinished == 1
    nap.unlink()
    summary = cujspec.resume("run")
    first, second = read_rows(Path("run/outputs.jsonl"))
    assert summary.accuracy == 1
    assert summary.usage["seconds"].total == second["seconds"] > first["seconds"] >= 1


def test_every_format_and_compare_show_tags_parts_and_usage():
    spec("metric: tokens.max, max: 2000", grader=BOTH)
    scored(rows(seconds=(1, 2, 3, 4), tokens=(10, 10, 10, 10)), "old")
    used = [{"prompt_tokens": 1000, "completion_tokens": each} for each in (231, 232, 233, 234)]
    scored(
        rows(("2", "0", "0", "0"), took=(6, 8, 7, 9), usage=used),
        columns={"seconds": "took", "tokens": "usage"},
    )
    for kind in ("text", "markdown", "html", "junit"):
        text = run("report", "run", "--format", kind).stdout
        assert all(each in text for each in ("sums", "polite", "25.0%", "7.5 s", "1,234")), kind
    first = next(csv.DictReader(run("report", "run", "--format", "csv").stdout.splitlines()))
    names = ("tags", "seconds", "tokens", "part.amount", "part.polite")
    assert [first[name] for name in names] == ["p0, sums", "6", "1231", "correct", "incorrect"]
    assert cujspec.score(SPEC, "run", "again", exploratory=True).usage == cujspec.summarize_run("run").usage
    data = cujspec.compare("old", "run").as_data()
    assert (data["usage"]["seconds"]["difference"], data["parts"]["amount"]["lost"]) == (5, 3)
    assert (
        "The second run is slower.\nThe second run uses more tokens." in run("compare", "old", "run").stdout
    )


def test_without_the_key_a_sealed_tasks_parts_and_seconds_count_and_its_tokens_do_not(monkeypatch):
    monkeypatch.setenv("CUJSPEC_KEY", run("keygen").stdout.strip())
    run("seal", "t.csv", "-o", "t.sealed")
    gates = (
        "part: amount, tags: sums, min: 1",
        "metric: seconds.max, max: 4",
        "metric: tokens.max, max: 80000",
    )
    spec(
        grader=BOTH.replace("name: polite", "name: 'hid {{ prompt }}'"),
        source="t.sealed",
    )
    assert {name for task in cujspec.load(SPEC).tasks.values() for name in task.parts} == {"number", "regex"}
    spec(*gates, grader=BOTH, source="t.sealed")
    run("lock", SPEC)
    given = write_rows(Path("o.jsonl"), rows(seconds=(1, 2, 3, 4), tokens=(73519,) * 4))
    assert verdicts(cujspec.score(SPEC, given, "run")) == ["passed"] * 3
    monkeypatch.delenv("CUJSPEC_KEY")
    assert verdicts(cujspec.summarize_run("run")) == ["passed", "passed", "inconclusive"]
    assert not any(b"73519" in each.read_bytes() for each in Path("run").rglob("*") if each.is_file())


@pytest.mark.parametrize(
    ("quantity", "cells"),
    [
        ("seconds", {" 1.5 ": 1.5, "1,5": 1.5, "2 s": 2, "1,234": None, "20ms": None, -1: None, True: None}),
        ("tokens", {"1,234": 1234, "1.234": None, "12.0": 12, "nan": None, float("inf"): None}),
        ("cost", {"$0.002": 0.002, "0,002 €": 0.002, "2e-05": 2e-05, "0": 0, "high": None}),
    ],
)
def test_figures_are_read_as_spreadsheets_write_them(quantity, cells):
    assert {cell: figure_in(cell, quantity) for cell in cells} == cells


def test_percentiles_and_intervals_agree_with_a_plain_sort_and_with_scipy(monkeypatch):
    monkeypatch.setattr(usage, "_RUN_LENGTH", 7)
    chance = random.Random(15)
    for size in range(2, 40):
        figures, tally = [chance.randrange(20) / 4 for _ in range(size)], usage.UsageTally()
        for figure in figures:
            tally.add(chance.choice("ab"), {"cost": figure})
        for rank in (Fraction(1, 2), Fraction(19, 20), Fraction(1)):
            assert tally.sample("cost", "ab").observed(rank) == sorted(figures)[ceil(rank * size) - 1]
        if size % 6 == 2:
            expected = stats.ttest_1samp(figures, 0).confidence_interval(0.9)
            assert t_interval(figures, 0.9) == pytest.approx(tuple(expected), abs=1e-5)


def test_logs_give_only_what_they_reported():
    def used(log):
        summary = cujspec.score(sums(), log, "run", overwrite=True)
        return summary, [
            [each.get(name) for name in ("seconds", "tokens", "cost")] for each in records().values()
        ]

    priced, free = {"total_tokens": 10, "total_cost": 0.5}, {"total_tokens": 5}
    summary, figures = used(
        inspect_log(
            [
                sample(1, "2", working_time=1.5, total_time=9, model_usage={"a": priced, "b": priced}),
                sample(2, "4", total_time=9, limit={"type": "time"}, model_usage={"a": priced, "b": free}),
                sample(3, "6"),
            ]
        )
    )
    assert figures == [[1.5, 20, 1], [9, 15, None], [None] * 3]
    assert summary.usage["seconds"].unfinished == 1
    reply = {"output": "2", "tokenUsage": {"total": 7}, "cost": 0.25}
    replies = (reply, reply | {"cached": True}, {"output": "6"})
    tests = [result(n, n, "", response=each, latencyMs=1500, cost=0) for n, each in enumerate(replies, 1)]
    assert used(promptfoo_log(tests))[1] == [[1.5, 7, 0.25], [None, 7, None], [1.5, None, None]]
    body = {"choices": [{"message": {"role": "assistant", "content": "2"}}], "usage": {"total_tokens": 7}}
    batch = write_rows(Path("batch.jsonl"), [{"custom_id": "1", "response": {"body": body}}])
    assert used(batch)[1] == [[None, 7, None]]


def test_worker_processes_hand_back_every_figure(monkeypatch):
    monkeypatch.setattr("cujspec.runs.executors.batch._BATCH_ROWS", 2)
    spec(grader=BOTH)
    summary = scored(rows(cost=(1, 2, 3, 4), error=(None, None, None, "gone")), jobs=2)
    stored = cujspec.summarize_run("run")
    assert (summary.usage, summary.parts) == (stored.usage, stored.parts)
    assert (summary.usage["cost"].total, summary.usage["cost"].unfinished) == (10, 1)
