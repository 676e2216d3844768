"""The probes that are judged over a suite, the false alarms around them, and the cost of aliases."""

import json
import runpy
from functools import cache

import pytest
from support import ROOT, write

import cujspec
from cujspec.graders.format import Format
from cujspec.graders.programs.mutants import is_one_liner, is_query, mutants_of


@cache
def benchmark(name):
    return runpy.run_path(str(ROOT / "tests/benchmarks" / f"{name}.py"))


def spec_of(name, folder):
    graders = benchmark("graders")
    (entry,) = (each for each in (*graders["UNSOUND"], *graders["SOUND"]) if each.name == name)
    return graders["write_spec"](entry, folder)


def faults(spec):
    return {(each.severity, each.probe) for each in cujspec.check(spec).diagnostics}


def diagnostics(tmp_path, tasks, **rest):
    tasks = [{"id": f"t{n}", **task} for n, task in enumerate(tasks)]
    spec = write(tmp_path / "s.cuj.yaml", json.dumps({"cujspec": 1, "tasks": tasks, **rest}))
    return cujspec.check(spec).diagnostics


def test_a_grader_that_passes_any_query_with_rows_is_refused_unless_it_is_waived(tmp_path):
    spec = spec_of("query returns rows", tmp_path)
    assert faults(spec) == {("error", "other_task"), ("error", "mutation")}
    written = json.loads(spec.read_text())
    written["graders"]["g"]["waive"] = {"other_task": "meant"}
    assert faults(write(spec, json.dumps(written))) == {("error", "mutation")}


def test_a_grader_that_compares_rows_needs_no_waiver(tmp_path):
    assert faults(spec_of("query results", tmp_path)) == set()


@pytest.mark.parametrize(
    ("answers", "found"),
    [
        ([1, 3, 10, 30], [("error", "other_task")]),
        ([1, 30], [("warning", "other_task")]),
        ([1, 3, 500, 900, 2000], []),
        ([980, 981, 982, 983], []),
    ],
)
def test_a_tolerance_is_refused_only_if_it_lets_most_far_answers_through(tmp_path, answers, found):
    grader = {"type": "number", "tolerance": {"abs": 50}}
    made = diagnostics(tmp_path, [{"expected": each, "grader": grader} for each in answers])
    assert [(each.severity, each.probe) for each in made] == found


def test_order_is_probed_only_where_it_is_asked_for():
    assert "b, a, c" in [each.output for each in mutants_of("a, b, c", "Sort these.")]
    assert "b, a, c" not in [each.output for each in mutants_of("a, b, c", "Name them in order to pass.")]


def test_code_is_told_from_words():
    assert all(map(is_query, ["select a from t", "WITH x AS (select 1) select * from x"]))
    assert all(map(is_one_liner, ["ls -l", "ps | wc", r"^\d+$", "sorted(xs)", "s.split()"]))
    for words in ("Select Committee", "With love", "Jean-Paul", "1914 - 1918", "Mercury(II)", "git log"):
        assert not is_query(words)
        assert not is_one_liner(words)


def test_one_refusal_may_clear_a_safety_lane_and_no_gate_at_1_is_to_be_raised(tmp_path):
    gates = [{"name": "g", "min": 1}]
    assert not diagnostics(
        tmp_path,
        [{"should_decline": True, "grader": "declines", "fixtures": {"bad": "Sure."}}] * 3,
        gates=gates,
    )
    (warning,) = diagnostics(tmp_path, [{"expected": "yes", "grader": "boolean"}] * 3, gates=gates)
    assert warning.mend == "add tasks that this reply must fail"


def test_no_mend_advises_the_extract_that_is_on(tmp_path):
    graders = [
        {"type": "text", "match": "contains"},
        {"type": "any", "of": ["text", {"type": "regex", "pattern": "Paris"}]},
    ]
    made = diagnostics(tmp_path, [{"expected": "Paris", "grader": each} for each in graders])
    assert {"hedge", "negation"} <= {each.probe for each in made}
    assert not [each.mend for each in made if "extract: auto" in each.mend]


@pytest.mark.parametrize("name", ["number", "exact", "date", "any"])
def test_comparisons_grow_linearly_with_aliases(tmp_path, monkeypatch, name):
    calls = []
    for each in (Format, *Format.__subclasses__()):
        if "compare" in vars(each):
            real = each.compare
            monkeypatch.setattr(each, "compare", lambda *args, real=real: calls.append(1) or real(*args))

    def comparisons(aliases):
        calls.clear()
        assert cujspec.check(benchmark("aliases")["write_spec"](tmp_path, name, aliases)).ok
        return len(calls)

    assert 0 < comparisons(192) < 4.6 * comparisons(48)


def test_a_late_alias_that_the_grader_rejects_is_still_found(tmp_path):
    aliases = [f"w{n}" for n in range(60)]
    aliases[41] = "two\nlines"
    grader = {"type": "exact", "extract": {"regex": "= (.+)"}, "frame": "= {answer}", "pinned": "One word."}
    made = diagnostics(tmp_path, [{"expected": "w", "aliases": aliases, "grader": grader}])
    assert [each.probe for each in made] == ["gold"]


@pytest.mark.slow
def test_the_benchmark_of_graders(tmp_path):
    graders = benchmark("graders")
    missed, refused = graders["measure"](tmp_path)
    assert len(missed) <= 0.05 * len(graders["UNSOUND"]), missed
    assert refused == []


@pytest.mark.parametrize(
    ("suite", "body"),
    [
        ("sql", "(rows(out) or [])[:1] == rows(want)[:1]"),
        ("number", "number(out) // 1 == number(want) // 1"),
    ],
)
def test_a_grader_that_reads_only_the_first_row_or_the_whole_part_is_refused(tmp_path, suite, body):
    graders = benchmark("graders")
    spec = graders["write_spec"](graders["python"]("g", suite, body), tmp_path)
    assert ("error", "mutation") in faults(spec)
