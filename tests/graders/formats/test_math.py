"""The `math` grader's options, limits and worker, and what holds of any text."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from textwrap import dedent

import pytest
from grader_support import failed_probes, grade
from hypothesis import given, settings
from hypothesis import strategies as st
from support import SHARED, cli, needs_shared, read_rows, write

from cujspec import limits
from cujspec.graders.base import Unusable
from cujspec.graders.case import Case
from cujspec.graders.formats.math import tree
from cujspec.graders.formats.math.probing import latex
from cujspec.graders.registry import build_grader

MATH = {"type": "math"}
seeded = settings(derandomize=True, deadline=None, max_examples=50, database=None)


def is_right(expected, answer, **options):
    return grade(MATH | options, expected, rf"\boxed{{{answer}}}").status == "correct"


def printed_by(folder, code):
    """What a script prints, with `status(expected, reply)` at hand, in an interpreter of its own."""
    start = "import sys, cujspec\nstatus = lambda a, b: cujspec.grader({'type': 'math'}).grade(b, a).status\n"
    script = write(folder / "script.py", start + dedent(code))
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def diagnostics(folder, expected):
    task = {"id": "t", "prompt": "Solve it.", "expected": expected, "grader": MATH}
    spec = write(folder / "a.cuj.yaml", json.dumps({"cujspec": 1, "name": "a", "tasks": [task]}))
    done = cli("check", spec, "--format", "json")
    return done.returncode, [each["code"] for each in json.loads(done.stdout)["diagnostics"]]


def test_common_cases_need_no_library_and_no_worker(tmp_path):
    code = r"""
        print(status("x^2+1", "1 + x^2"), status(r"\frac12", "0.5"), status("12", "13"), status("1, 2", "2, 1"))
        print([name for name in ("sympy", "mpmath", "cujspec.processes.worker") if name in sys.modules])
    """
    assert printed_by(tmp_path, code) == "correct correct incorrect correct\n[]"


def test_the_worker_serves_a_daemon_process_and_needs_no_signals(tmp_path):
    code = r"""
        import multiprocessing, signal

        def work():
            signal.signal = signal.alarm = signal.setitimer = None
            print(status(r"\sqrt8", r"2\sqrt2"), status(r"\sqrt8", r"3\sqrt2"), "mpmath" in sys.modules)

        if __name__ == "__main__":
            child = multiprocessing.get_context("spawn").Process(target=work, daemon=True)
            child.start()
            child.join()
    """
    assert printed_by(tmp_path, code) == "correct incorrect False"


def test_threads_get_their_own_verdicts():
    with ThreadPoolExecutor(3) as threads:
        verdicts = threads.map(lambda n: is_right(rf"\sqrt{{{2 * n * n}}}", rf"{n + n % 2}\sqrt2"), range(12))
    assert list(verdicts) == [True, False] * 6


def test_without_the_extra_the_spec_is_refused(monkeypatch):
    monkeypatch.setitem(sys.modules, "mpmath", None)
    with pytest.raises(Unusable, match="missing-extra"):
        build_grader(MATH).bind(Case(expected="1"))


@pytest.mark.parametrize(
    "answer",
    [
        "9^{9^{9^{9}}}",
        "(10^{9})!",
        "e^{e^{e^{e^{5}}}}",
        r"\sum_{k=1}^{10^{12}} k",
        "1e999999999",
        "(" * 100 + "1" + ")" * 100,
        r"1 \pm " * 20 + "1",
        "7" * (limits.NUMBER_DIGITS + 1),
    ],
    ids=lambda answer: answer[:20],
)
def test_an_answer_too_large_to_work_out_exceeds_a_limit(answer):
    verdict = grade(MATH, "12", rf"\boxed{{{answer}}}")
    assert (verdict.status, verdict.reason) == ("incorrect", "limit_exceeded")


def test_a_slow_comparison_is_killed_and_the_next_one_works():
    slow = r"\boxed{\sum_{k=1}^{4000} \sin(k + 2^{9000})}"
    verdict = grade(MATH | {"timeout": Decimal("0.05")}, "12", slow)
    assert (verdict.status, verdict.reason) == ("incorrect", "limit_exceeded")
    assert "0.05 s" in verdict.explanation
    assert is_right(r"\sqrt8", r"2\sqrt2")


@pytest.mark.parametrize("piece", ["1", "{", r"\boxed{", "<think>", "$", r"\("])
def test_a_huge_reply_gets_a_verdict(piece):
    assert grade(MATH, "2", piece * (500_000 // len(piece))).status == "incorrect"
    assert grade(MATH, "2", piece * (500_000 // len(piece)) + "</think>\n\\boxed{2}").status == "correct"


@pytest.mark.parametrize(
    "reply", ["That one beats me, sadly", r"\boxed{\frac{1}{}", r"\boxed{2 +}", "2 or 3"]
)
def test_an_unreadable_reply_is_kept_whole(reply):
    verdict = grade(MATH, "2", reply)
    assert (verdict.status, verdict.reason, verdict.answer) == ("incorrect", "invalid_response_format", reply)


def test_an_unreadable_expected_answer_is_a_compile_error(tmp_path):
    assert diagnostics(tmp_path, r"\frac{1}{") == (1, ["unreadable-expected"])


@pytest.mark.parametrize("expected", ["2 +", "(1, 2", "?", "$$"])
def test_broken_maths_is_not_taken_for_text(expected):
    with pytest.raises(Unusable, match="not readable maths"):
        build_grader(MATH).bind(Case(expected=expected))


@pytest.mark.parametrize(
    ("expected", "options", "codes"),
    [
        ("0.33", {}, ["precision-unstated"]),
        ("0.33", {"tolerance": {"abs": 0}}, []),
        (r"1 + 2 + \cdots + n", {}, ["compared-as-text"]),
        (r"\text{even}", {}, []),
    ],
)
def test_advice(expected, options, codes):
    assert [fault.code for fault in build_grader(MATH | options).advice(Case(expected=expected))] == codes


@pytest.mark.parametrize(
    ("options", "expected", "right", "wrong"),
    [
        ({}, r"\frac{1}{8}", "0.125", "0.12500000000000000000001"),
        ({}, r"\sqrt{10^{40}+1}", r"(1+10^{40})^{0.5}", "10^{20}"),
        ({"tolerance": {"abs": Decimal("0.01")}}, r"\pi", "3.15", "3.13"),
        ({"tolerance": {"abs": Decimal("0.01")}}, "(1, 2)", "(1.01, 1.99)", "(1, 2.011)"),
        ({"tolerance": {"abs": Decimal("0.01")}}, "[1, 2)", r"1.005 \le x < 2", r"1.02 \le x < 2"),
        ({"tolerance": {"rel": Decimal("0.01")}}, "2e-30", r"2.02 \times 10^{-30}", "0"),
        ({"normalize": [{"round": 2}]}, "0.67", r"\frac23", "0.66"),
        ({"percent": "ignore"}, r"25\%", "25", "0.25"),
        ({"percent": "ratio"}, r"25\%", "0.25", "25"),
        ({"extract": "boxed"}, "2", "1 + 1", "2 or 3"),
    ],
)
def test_only_the_spec_loosens_equality(options, expected, right, wrong):
    assert is_right(expected, right, **options)
    assert not is_right(expected, wrong, **options)
    assert failed_probes(MATH | options, expected) == []


@pytest.mark.parametrize(("expected", "right"), [("\text{no maximum}", "No maximum"), ("\frac{1}{2}", "0.5")])
def test_a_backslash_that_was_read_as_an_escape_is_restored(expected, right):
    assert is_right(expected, right)
    assert failed_probes(MATH, expected) == []


def test_a_list_in_the_spec_is_unordered_and_a_list_inside_it_is_a_tuple():
    assert is_right([[1, 2], [3, 4]], "(3, 4), (1, 2)")
    assert not is_right([[1, 2], [3, 4]], "(4, 3), (1, 2)")


@needs_shared
def test_the_shared_answers():
    rows = [row for row in read_rows(SHARED / "answers.jsonl") if row["grader"]["type"] == "math"]
    assert rows
    for row in rows:
        verdict = grade(row["grader"], row["expected"], row["output"])
        assert (verdict.status, verdict.reason) == (row["status"], row.get("reason", verdict.reason)), row


PIECES = r"""0 1 12 .5 x y e i C ( ) [ ] { } \{ \} , ; : + - * / ^ _ ! % = < \le \pm \frac \sqrt \binom \sin \log
    \pi \infty \cup \in | ° \text{ \boxed{ \overline \begin{pmatrix} \end{pmatrix} & \\ \approx \pmod $ or and cm
    for \mathbb{R} \sum ² ½ ' """
texts = st.lists(st.sampled_from([*PIECES.split(), " ", "\n"]), max_size=12).map("".join) | st.text(
    max_size=20
)


@seeded
@given(texts, st.sampled_from(["2", "x + 1", "(0, 1]", "1, 2", "y = 2x", r"5 \text{ cm}"]))
def test_no_reply_breaks_the_grader(text, expected):
    for reply in (text, rf"\boxed{{{text}}}", f"The answer is {text}"):
        assert grade(MATH, expected, reply).status in ("correct", "incorrect")


@seeded
@given(st.fractions(-(10**6), 10**6, max_denominator=1000))
def test_a_fraction_reads_back_however_it_is_written(value):
    sign, top, bottom = "-" * (value < 0), abs(value.numerator), value.denominator
    whole, rest = divmod(top, bottom)
    spellings = [
        f"{sign}{top}/{bottom}",
        rf"{sign}\dfrac{{{3 * top}}}{{{3 * bottom}}}",
        rf"\frac{{{sign}{top:,}}}{{{bottom}}}".replace(",", "{,}"),
        rf"x = {sign}{top} \cdot {bottom}^{{-1}}",
        rf"{sign}{whole}\frac{{{rest}}}{{{bottom}}}" if rest else f"{sign}{whole}.00",
    ]
    for spelling in spellings:
        assert is_right(str(value), spelling), spelling
        assert not is_right(f"{value} + 10^{{-30}}", spelling), spelling


def _grown(parts):
    return st.one_of(
        st.builds(tree.add, parts, parts),
        st.builds(tree.mul, parts, parts),
        st.builds(tree.negated, parts),
        st.builds(tree.over, parts, st.integers(2, 9).map(tree.number)),
        st.builds(tree.power, parts, st.integers(2, 3).map(tree.number)),
        st.builds(tree.call, st.sampled_from(["sin", "abs"]), parts),
    )


leaves = st.integers(1, 30).map(tree.number) | st.sampled_from(["x", "y", "pi"]).map(tree.symbol)


@seeded
@given(st.recursive(leaves, _grown, max_leaves=5).map(latex))
def test_an_expression_equals_itself_rearranged_and_nothing_near_it(text):
    assert is_right(text, rf"\frac{{2\left({text}\right) + 6}}{{2}} - 3")
    assert not is_right(text, f"{text} + 10^{{-25}}")
