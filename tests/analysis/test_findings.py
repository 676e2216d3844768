from dataclasses import replace

import pytest
from summaries import gate, graded, records_of, run_of, suite_of, summary_of

from cujspec.diagnostics import Location
from cujspec.graders.registry import build_grader
from cujspec.spec.model import Origin


def effects(summary, code):
    return ["hold" if each.holds else "warn" for each in summary.findings if each.code == code]


def of_hundred(right, least=0.1, plan=None, **facts):
    plan = {"baseline": 0.5, "mde": 0.15} | (plan or {})
    return run_of("c" * right + "i" * (100 - right), [gate(min=least)], plan=plan, **facts)


@pytest.mark.parametrize(
    ("right", "least", "expected"),
    [
        (39, 0.1, ["hold"]),
        (40, 0.1, []),
        (60, 0.1, []),
        (61, 0.1, ["warn"]),
        (75, 0.1, ["warn"]),
        (76, 0.1, ["hold"]),
        (90, 0.8, ["warn"]),
        (91, 0.8, ["hold"]),
    ],
)
def test_outside_noise_band(right, least, expected):
    summary = of_hundred(right, least)
    assert effects(summary, "outside-noise-band") == expected
    assert summary.verdict == ("inconclusive" if expected == ["hold"] else "passed")
    assert bool(summary.leads) == (expected == ["hold"])


def test_a_hold_never_softens_a_failure():
    assert of_hundred(20, least=0.5).verdict == "failed"


def test_on_finding_overrides():
    assert of_hundred(20, plan={"on_finding": {"outside-noise-band": "warn"}}).verdict == "passed"
    assert (
        of_hundred(50, plan={"mde": 0.01, "on_finding": {"underpowered": "hold"}}).verdict == "inconclusive"
    )


def test_a_review_covers_only_the_findings_of_its_time():
    reviews = [{"note": "looked", "findings": [each.key for each in of_hundred(20).findings]}]
    assert of_hundred(20, reviews=reviews).verdict == "passed"
    assert of_hundred(95, reviews=reviews).verdict == "inconclusive"


@pytest.mark.parametrize(("tasks", "expected"), [(166, ["warn"]), (167, [])])
def test_underpowered(tasks, expected):
    assert effects(run_of("c" * tasks, plan={"baseline": 0.7, "mde": 0.1}), "underpowered") == expected


@pytest.mark.parametrize(
    ("lane", "others", "expected"),
    [
        ("ii", "cccci", []),
        ("iie", "cccci", []),
        ("ccc", "cccci", ["warn"]),
        ("iii", "cccci", ["hold"]),  # 0.2³ is under 0.05 / 2.
        ("iii", "cci", ["warn"]),  # (1/3)³ is under 0.05, and not under 0.05 / 2.
        ("iii", "", ["warn"]),
        ("iic", "cccci", []),
    ],
)
def test_uniform_lane(lane, others, expected):
    tasks = [{"lane": "a"}] * len(lane) + [{"lane": "b"}] * len(others)
    assert effects(run_of(lane + others, tasks=tasks), "uniform-lane") == expected


@pytest.mark.parametrize(
    ("expected", "outputs", "signature"),
    [
        ("123", ["", " ", ""], "the reason no_response"),
        ("123", ["0", "It is 0", "0"], 'the same answer, "0"'),
        ("123", ["0", "0", "9"], None),
        ("111", ["0", "0", "0"], None),
    ],
)
def test_failures_that_share_a_signature(expected, outputs, signature):
    suite = suite_of([{"lane": "a", "expected": each} for each in f"{expected}5"])
    records = [graded(suite, f"t{at}", output) for at, output in enumerate([*outputs, "5"])]
    found = [each.details["signature"] for each in summary_of(suite, records).findings]
    assert found == ([signature] if signature else [])


def test_a_new_failure_mode_is_a_new_finding():
    def summary(modes, **facts):
        results = "c" + "e" * len(modes)
        records = [
            each | {"failure_mode": mode} for each, mode in zip(records_of(results), f"-{modes}", strict=True)
        ]
        return summary_of(suite_of(len(results), [gate(min=0.1)]), records, **facts)

    assert summary("aa").verdict == "passed"
    assert summary("ab").verdict == "inconclusive"
    reviews = [{"findings": [summary("ab").findings[0].key]}]
    assert summary("aab", reviews=reviews).verdict == "passed"
    assert summary("abc", reviews=reviews).verdict == "inconclusive"


@pytest.mark.parametrize(
    ("grader", "expected", "output", "reading"),
    [
        ("exact", "Paris", "The answer is Paris", "auto"),
        ("exact", "Paris", "paris.", "text"),
        ("exact", "1234.5", "$1,234.50", "number"),
        ("exact", "3.333", "3.33", "rounded"),
        ("exact", "yes", "True", "boolean"),
        ("exact", "2019-08-23", "23 August 2019", "date"),
        ("exact", '{"a": 1, "b": 2}', '{"b":2,"a":1}', "json"),
        ("exact", "007", "7", None),
        ("exact", "Paris", "not Paris", None),
        ({"type": "exact", "extract": "boxed"}, "1000", "It is 1,000.", "number+auto"),
        ({"type": "number", "extract": "boxed"}, "18", "The answer is 18.", "auto"),
        ({"type": "number", "extract": "boxed"}, "18", "The answer is 19.", None),
        ({"type": "all", "of": [{"type": "number", "extract": "boxed"}, "number"]}, "18", "So 18.", "auto"),
        (
            {"type": "not", "of": [{"type": "number", "extract": "boxed"}]},
            "18",
            "\\boxed{18}, so the answer is 5",
            None,
        ),
        ("number", "3.14", "3.14159", "rounded"),
        ("number", "2.675", "2.68", "rounded"),
        ("number", "3.14", "3.146", None),
        ("number", "0.3", "0", None),
        ("number", "9", "8.75", None),
        ("number", "12", "12.4", None),
        ("number", "0.25", "0.3", None),
        ("number", "9", "8.9999", "rounded"),
        ("number", "33.33", "33", "rounded"),
        ("number", "1200", "1249", None),
        ("number", "1.5", "1e999999", None),
    ],
)
def test_format_deflation(grader, expected, output, reading):
    suite = suite_of([{"grader": build_grader(grader), "expected": expected}])
    record = graded(suite, "t0", output)
    assert record["status"] == "incorrect"
    found = [each.details["failures"][0]["reading"] for each in summary_of(suite, [record]).findings]
    assert found == ([reading] if reading else [])


def test_deflation_gives_the_points_at_stake_and_the_line():
    task = {"grader": build_grader("exact"), "origin": Origin(grader=Location("s.cuj.yaml", 7))}
    suite = suite_of([task] * 2)
    outputs = [("t0", "0.0", 1), ("t0", "0", 2), ("t1", "5", 1), ("t1", "1", 2)]
    (finding,) = summary_of(suite, [graded(suite, *each) for each in outputs]).findings
    assert finding.details["points"] == 25
    assert finding.mends == ("s.cuj.yaml:7: `type: number` would pass 1",)


def test_deflation_of_a_large_run_is_a_sample_and_says_so():
    suite = suite_of([{"grader": build_grader("exact")}] * 1000)
    (finding,) = summary_of(suite, [graded(suite, "t1", "1.0", epoch) for epoch in range(1, 31)]).findings
    assert (finding.details["count"], finding.details["not_reread"]) == (20, 10)
    assert "a sample" in finding.message


def test_deflation_runs_none_of_the_specs_code(tmp_path):
    (tmp_path / "g.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\ndef f(output, task): return True")
    grader = build_grader({"type": "any", "of": ["exact", {"type": "python", "call": "g.py:f"}]})
    suite = suite_of([{"grader": grader, "root": tmp_path}])
    assert not summary_of(suite, [{"id": "t0", "epoch": 1, "status": "incorrect", "output": "5"}]).findings
    assert not (tmp_path / "ran").exists()


def test_leaving_the_key_out_does_not_lift_a_hold():
    task = {"sealed": True, "grader": build_grader("exact")}
    suite = suite_of([task] * 2, [gate(min=0.5)], {"on_finding": {"format-deflation": "hold"}}, key=object())
    records = [graded(suite, "t0", "0"), graded(suite, "t1", "1.0")]
    assert summary_of(suite, records).verdict == "inconclusive"
    assert summary_of(replace(suite, key=None), records).verdict == "inconclusive"


def test_a_low_score_points_to_errors_then_reasons_then_lanes():
    suite = suite_of([{"lane": "good"}] * 10 + [{"lane": "bad"}] * 11, plan={"baseline": 0.9})
    records = [graded(suite, f"t{at}", str(at) if at < 10 else "") for at in range(20)]
    first, second, third, _ = summary_of(suite, records).leads
    assert first.startswith("1 of 21 results have no score")
    assert second.startswith("10 of 10 failures have the reason no_response")
    assert third.endswith("bad (0.0%, -90.0 points)")
