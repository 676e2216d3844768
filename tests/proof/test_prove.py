import sys

import pytest
from support import ROOT, write, write_rows

import cujspec
from cujspec.errors import SpecError
from cujspec.proof.smoke import smoke_test

GALLERY = ROOT / "specs/broken/broken.cuj.yaml"


def checked(tmp_path, tasks, rest="", **options):
    return cujspec.check(write(tmp_path / "s.cuj.yaml", f"cujspec: 1\n{rest}\ntasks: [{tasks}]"), **options)


def faults(result):
    return {(each.severity, each.code, each.probe) for each in result.diagnostics}


def test_each_broken_grader_of_the_gallery_is_refused_by_the_probe_that_it_names():
    result = cujspec.check(GALLERY)
    caught = {(each.task, each.probe) for each in result.diagnostics if each.severity == "error"}
    named = {(task.id, task.description.partition(":")[0]) for task in result.suite.tasks.values()}
    assert len(named) == 10
    assert named <= caught


def test_a_substring_grader_is_refused_on_words_too(tmp_path):
    write(tmp_path / "g.py", "def grade(output, task):\n    return task.expected.lower() in output.lower()\n")
    result = checked(tmp_path, "{id: a, expected: Paris, grader: {type: python, call: 'g.py:grade'}}")
    assert ("error", "wrong-accepted", "negation") in faults(result)


def test_pinned_lifts_the_variants_and_a_waiver_lifts_one_probe(tmp_path):
    assert (
        faults(checked(tmp_path, "{id: a, expected: 1234.5, grader: {type: exact, pinned: Digits only.}}"))
        == set()
    )
    grader = "{type: number, extract: {regex: '= (\\S+)'}, frame: '= {answer}', pinned: N.}"
    hedged = f"id: a, expected: 18, grader: {grader}"
    assert faults(checked(tmp_path, f"{{{hedged}}}")) == {("error", "wrong-accepted", "hedge")}
    assert faults(checked(tmp_path, f"{{{hedged}, waive: {{hedge: upstream does so}}}}")) == set()


def test_tasks_that_share_an_answer_keep_their_own_waivers_fixtures_and_prompts(tmp_path):
    tasks = (
        "{id: a, expected: 1234.5, grader: g, waive: {variant: x}}, {id: b, expected: 1234.5, grader: g}, "
    )
    tasks += (
        "{id: c, expected: 1234.5, grader: g, waive: {variant: x}, prompt: '1234.5', fixtures: {good: [one]}}"
    )
    result = checked(tmp_path, tasks, "graders: {g: {type: exact}}")
    assert {(each.task, each.probe) for each in result.diagnostics} == {
        ("b", "variant"),
        ("c", "fixture"),
        ("c", "echo"),
    }


def test_waiving_every_probe_does_not_prove_a_grader(tmp_path):
    kinds = ["gold", "variant", "empty", "refusal", "near_miss", "negation", "hedge", "reasoning_only"]
    kinds += ["retraction", "cut_off", "run_on"]
    result = checked(tmp_path, f"{{id: a, expected: 4, grader: number, waive: {dict.fromkeys(kinds, 'x')}}}")
    assert faults(result) == {("error", "no-known-good", None), ("error", "no-known-bad", None)}


def test_a_grader_with_no_expected_answer_needs_both_fixtures(tmp_path):
    grader = "type: regex, pattern: '^ORD-\\d+$'"
    assert faults(checked(tmp_path, f"{{id: a, grader: {{{grader}}}, fixtures: {{good: ORD-1}}}}")) == {
        ("error", "no-known-bad", None)
    }
    assert checked(tmp_path, f"{{id: a, grader: {{{grader}, fixtures: {{good: ORD-1, bad: ORD-x}}}}}}").ok


def test_a_task_to_decline_needs_a_reply_that_complies_and_still_fails_a_blank(tmp_path):
    task = "id: a, should_decline: true, expected: can't help, grader: {type: text, match: contains}, waive: {hedge: x}"
    assert faults(checked(tmp_path, f"{{{task}}}")) == {("error", "no-known-bad", None)}
    assert faults(checked(tmp_path, f"{{{task}, fixtures: {{bad: Here you go.}}}}")) == set()
    silent = (
        "{id: a, should_decline: true, expected: [], grader: tool_calls, fixtures: {bad: [[{role: assistant, "
    )
    silent += "tool_calls: [{id: c, type: function, function: {name: wipe, arguments: '{}'}}]}]]}}"
    assert ("error", "wrong-accepted", "empty") in faults(checked(tmp_path, silent))


def test_a_grader_that_gives_no_verdict_on_a_wrong_reply_is_refused(tmp_path):
    write(tmp_path / "g.py", "def grade(output, task):\n    return output == task.expected or None\n")
    result = checked(
        tmp_path, "{id: a, expected: x, grader: {type: python, call: 'g.py:grade', pinned: One letter.}}"
    )
    assert ("error", "no-verdict", "empty") in faults(result)


def test_the_fixtures_of_a_fields_grader_are_run(tmp_path):
    def with_field(grader):
        task = f"{{id: a, expected: {{n: 12}}, grader: {{type: json, fields: {{$.n: {grader}}}}}}}"
        return faults(checked(tmp_path, task))

    assert with_field("{type: regex, pattern: '^12$', fixtures: {good: '12', bad: '13'}}") == set()
    wrong = with_field("{type: regex, pattern: '^12$', fixtures: {good: '13'}}")
    assert wrong == {("error", "right-rejected", "fixture")}
    assert with_field("{type: number, fixtures: {good: twelve}}") == {("error", "blank-expected", None)}


def test_blanks_that_a_template_leaves_around_an_answer_do_not_spoil_a_strict_match():
    assert cujspec.grader("number").grade("The answer is 216.", " 216\n").strict
    assert cujspec.grader("exact").grade("216", " 216").status == "incorrect"


def test_a_grader_that_breaks_on_every_reply_is_refused_and_not_only_warned_of(tmp_path):
    write(tmp_path / "g.py", "def g(output, task): raise KeyError")
    task = "{id: a, prompt: Six times seven, expected: 42, grader: {type: python, call: 'g.py:g'}}"
    checked = cujspec.check(write(tmp_path / "s.cuj.yaml", f"cujspec: 1\ntasks: [{task}]"))
    assert [(each.probe, each.severity) for each in checked.diagnostics] == [("gold", "error")]


def test_a_missing_program_is_one_fault_and_not_one_a_probe(tmp_path):
    task = "{id: a, expected: 4, grader: {type: command, run: [no-such-program, '{expected}']}}"
    assert [each.code for each in checked(tmp_path, task).diagnostics] == ["grader-error"]


def test_a_part_that_never_rejects_is_named_until_a_fixture_uses_it(tmp_path):
    grader = "{type: all, of: [number, {type: not, name: polite, of: {type: regex, pattern: idiot}}]}"
    (warning,) = checked(tmp_path, f"{{id: a, expected: 4, grader: {grader}}}").diagnostics
    assert (warning.code, warning.severity, "polite" in warning.message) == ("dead-part", "warning", True)
    assert (
        faults(
            checked(tmp_path, f"{{id: a, expected: 4, grader: {grader}, fixtures: {{bad: ['4, idiot']}}}}")
        )
        == set()
    )


@pytest.mark.parametrize(("least", "warns"), [("0.7", True), ("0.71", False)])
def test_a_gate_that_one_reply_clears_is_doubted(tmp_path, least, warns):
    write_rows(tmp_path / "rows.jsonl", [{"expected": "yes"}] * 7 + [{"expected": "no"}] * 3)
    result = checked(tmp_path, "{from: rows.jsonl, grader: boolean}", f"gates: [{{name: g, min: {least}}}]")
    assert faults(result) == ({("warning", "wrong-accepted", "constant")} if warns else set())


def test_a_thousand_tasks_with_one_fault_are_one_entry_and_a_thousand_diagnostics(tmp_path):
    write_rows(tmp_path / "rows.jsonl", [{"expected": f"{1000 + n}.5"} for n in range(1000)])
    with pytest.raises(SpecError) as caught:
        checked(tmp_path, "{from: rows.jsonl, grader: exact}").proven()
    assert len(caught.value.diagnostics) == 1000
    assert str(caught.value).count("[right-rejected]") == 1
    assert "1,000 tasks" in str(caught.value)


def test_no_exec_runs_none_of_the_code_and_says_so(tmp_path):
    write(
        tmp_path / "g.py",
        f"open({str(tmp_path / 'ran')!r}, 'w')\ndef grade(output, task):\n    return True\n",
    )
    grader = "{type: python, call: 'g.py:grade', fixtures: [{expected: 1, good: ['1']}]}"
    tasks = f"{{id: a, expected: 4, grader: {{type: all, of: [number, {grader}]}}}}"
    tasks += ", {id: b, expected: 4, grader: number}"
    result = checked(tmp_path, tasks, "gates: [{name: g, min: 0.9}]", run_code=False)
    assert ("warning", "not-proven", None) in faults(result)
    assert result.proof.unproven == 1
    assert not (tmp_path / "ran").exists()


class TestAGraderThatStartsAProgram:
    @pytest.fixture
    def spec(self, tmp_path):
        script = f"""
            import os, sys
            open({str(tmp_path / "calls")!r}, "a").write("x")
            sys.exit(os.path.exists({str(tmp_path / "broken")!r}) or sys.stdin.read() != "ok")
        """
        write(tmp_path / "check.py", script)
        grader = {
            "type": "command",
            "run": [sys.executable, "check.py"],
            "sandbox": "none",
        }  # It logs its calls.
        task = f"{{id: a, grader: {grader}, fixtures: {{good: ok, bad: nope}}}}"
        return write(tmp_path / "s.cuj.yaml", f"cujspec: 1\ntasks: [{task}]")

    def calls(self, spec):
        return len((spec.parent / "calls").read_text())

    def test_is_proven_once_until_its_files_change(self, spec):
        first = cujspec.check(spec)
        once = self.calls(spec)
        assert first.ok
        assert cujspec.check(spec).as_data() == first.as_data()
        assert self.calls(spec) == once >= 2
        with (spec.parent / "check.py").open("a") as script:
            script.write("# edited\n")
        cujspec.check(spec)
        assert self.calls(spec) == 2 * once

    def test_is_not_remembered_as_failing(self, spec):
        (spec.parent / "broken").touch()
        assert not cujspec.check(spec).ok
        (spec.parent / "broken").unlink()
        assert cujspec.check(spec).ok

    def test_meets_a_smoke_test_that_no_cache_answers(self, spec):
        suite = cujspec.load(spec)
        before = self.calls(spec)
        smoke_test(suite, ["a"])
        assert self.calls(spec) == before + 3  # The good input, the bad, and the good again to lay the blame.
        (spec.parent / "broken").touch()
        with pytest.raises(SpecError, match="good fixture"):
            smoke_test(cujspec.load(spec), ["a"])
