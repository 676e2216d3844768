import shutil
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner
from support import write, write_rows

import cujspec
from cujspec.cli import main
from cujspec.spec.editing import with_item

SPEC = Path("s.cuj.yaml")
KEYS = ("fixtures", "t1", "good")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("a: 1 # c\n\n# end\n", 'a: 1 # c\n\n# end\nfixtures:\n  t1:\n    good:\n      - "x"\n'),
        ("a: é😀\r\n...\r\n", 'a: é😀\r\nfixtures:\r\n  t1:\r\n    good:\r\n      - "x"\r\n...\r\n'),
        ("a: &a [1]\nb: *a\n", 'a: &a [1]\nb: *a\nfixtures:\n  t1:\n    good:\n      - "x"\n'),
        ("a: |+\n  t\n\n", 'a: |+\n  t\n\nfixtures:\n  t1:\n    good:\n      - "x"\n'),
        ('{"a": 1}', '{"a": 1, "fixtures": {"t1": {"good": ["x"]}}}'),
        ("fixtures: {}\n", 'fixtures: {"t1": {"good": ["x"]}}\n'),
        ("fixtures: {t1: {good: [é, b,]}} # c\n", 'fixtures: {t1: {good: [é, b, "x",]}} # c\n'),
        ("fixtures:\n t1:\n  good: a # c\n", 'fixtures:\n t1:\n  good: ["a", "x"] # c\n'),
        (
            "fixtures:\n t1:\n  good:\n  - a # c\n\n# d\nb: 1\n",
            'fixtures:\n t1:\n  good:\n  - a # c\n  - "x"\n\n# d\nb: 1\n',
        ),
        (
            "fixtures:\n t1:\n  bad:\n   - |\n    a\nb: 1",
            'fixtures:\n t1:\n  bad:\n   - |\n    a\n  good:\n    - "x"\nb: 1',
        ),
        ("a: &a {good: [b]}\nfixtures: {t1: *a}\n", None),
    ],
)
def test_an_item_is_added_and_nothing_else_changes(before, after):
    assert with_item(before, KEYS, "x") == after


@pytest.mark.parametrize(
    "output",
    [
        '7 {{ x }} # "a": \\ \n\t\x1b\x85\u2028\U000e0001😀 ',
        "007",
        {"a": 7},
        [{"role": "assistant", "content": "7"}],
    ],
)
def test_the_fixture_is_the_output_exactly(scored, output):
    scored({"1": output})
    before = SPEC.read_text()
    assert cujspec.keep("run", "1", good=True).added
    assert not cujspec.keep("run", "1", good=True).added
    assert SPEC.read_text("utf-8").startswith(before)
    (fixture,) = cujspec.check(SPEC).suite.tasks["1"].fixtures.good
    assert fixture == output
    with pytest.raises(cujspec.CujspecError, match="is a good fixture"):
        cujspec.keep("run", "1", good=False)


def test_a_kept_error_of_the_grader_fails_the_proof_at_its_line(scored):
    scored({"t0": "7", "t1": "a week"})
    done = CliRunner().invoke(main, ["keep", "run", "t1", "--good"])
    assert "verdict was incorrect" in done.output
    (fault,) = cujspec.check(SPEC).diagnostics
    assert (fault.code, fault.task) == ("right-rejected", "t1")
    assert "s.cuj.yaml:8:9" in CliRunner().invoke(main, ["check", str(SPEC)]).output


def test_fixtures_keep_a_task_in_compare_and_against(scored):
    spec = "cujspec: 1\ntasks: [{from: tasks.jsonl, grader: {type: number}}]\ngates: [{name: g, max_drop: 0.5}]\n"
    scored(spec=spec, exploratory=True)
    cujspec.keep("run", "t39", good=False)
    SPEC.write_text(SPEC.read_text().replace("number", "number, fixtures: {bad: [none]}"))
    second = scored(spec=None, run="second", against="run", exploratory=True)
    assert second.suite.hash != cujspec.summarize_run("run").suite.hash
    assert cujspec.compare("run", "second").overall.tasks == 40
    assert second.gates[0].verdict == "passed"
    SPEC.write_text(SPEC.read_text().replace("number", "number, tolerance: {abs: 0.001}"))
    assert scored(spec=None, run="third", against="run", exploratory=True).gates[0].verdict == "inconclusive"


def test_what_cannot_be_kept_leaves_the_spec_alone(scored):
    scored({"t0": "7", "t1": "7"})
    before = SPEC.read_text()
    rows = [{"id": "t0", "output": "7"}, {"id": "t0", "output": "8"}, {"id": "t1", "error": "crashed"}]
    cujspec.score(SPEC, write_rows(Path("more.jsonl"), rows), "more")
    for task_id, message in (("t0", r"one of 1 \(correct\), 2 \(incorrect\)"), ("t1", "no finished reply")):
        with pytest.raises(cujspec.CujspecError, match=message):
            cujspec.keep("more", task_id, good=True)
    write_rows(Path("tasks.jsonl"), [{"id": "t0", "prompt": "Another question", "expected": 7}])
    with pytest.raises(cujspec.CujspecError, match="has changed"):
        cujspec.keep("run", "t0", good=True)
    assert SPEC.read_text() == before
    write(SPEC, before + "fixtures: {t9: {good: x}}\n")
    assert [each.code for each in cujspec.check(SPEC).diagnostics] == ["unknown-task"]


def test_sealed_text_is_neither_kept_nor_shown_unasked(sealed):
    with pytest.raises(cujspec.CujspecError, match="sealed"):
        cujspec.keep("run", "h1", good=True)
    assert "90210" not in SPEC.read_text() + str(cujspec.explain("run", "h1").as_data())
    assert cujspec.explain("run", "h1", show_holdout=True).verdict.answer == "90210"
    write(SPEC, SPEC.read_text() + "fixtures: {h1: {bad: x}}\n")
    assert [each.code for each in cujspec.check(SPEC).diagnostics] == ["invalid-value"]


def test_a_stored_verdict_is_explained_from_the_run_alone(scored):
    scored({"t0": "Not 7. The answer is 8."})
    SPEC.unlink()
    done = CliRunner().invoke(main, ["grade", "--run", "run", "t0"])
    shown = {line[:20].strip(): line[21:] for line in done.output.splitlines()}
    assert done.exit_code == 1
    assert (shown["prompt"], shown["extract (auto)"], shown["expected"]) == ('"Q t0"', '"8"', '"7"')
    assert shown["verdict"] == "incorrect" and shown["why"] == 'expected "7"'
    assert (
        "its epochs are 1" in CliRunner().invoke(main, ["grade", "--run", "run", "t0", "--epoch", "2"]).output
    )


@pytest.fixture
def left_a_database(scored):
    """A run of a journey whose agent left a binary file."""
    write(Path("shop/notes.txt"), "start")
    write(
        SPEC,
        """
        cujspec: 1
        tasks:
          - id: t1
            system: Be brief.
            workspace: shop
            turns: [{user: Seven?}]
            grader:
              type: all
              of:
                - {type: number, name: amount, expected: 7}
                - {type: tool_calls, name: steps, only: [refund], expected: []}
        """,
    )
    files = {"notes.txt": "done", "data/shop.db": "SQLite\0\r\n\udc80\udcff"}
    write_rows(Path("outputs.jsonl"), [{"id": "t1", "output": {"files": files, "output": "8"}}])
    cujspec.score(SPEC, "outputs.jsonl", "run")


def test_a_binary_file_is_kept_beside_the_spec(left_a_database):
    assert cujspec.keep("run", "t1", good=False).added
    (file,) = Path("fixtures").glob("*/data/shop.db")
    assert file.read_bytes() == b"SQLite\0\r\n\x80\xff" and "SQLite" not in SPEC.read_text()
    assert not cujspec.keep("run", "t1", good=False).added  # The fixture reads back as that very output.
    shutil.rmtree("fixtures")
    with pytest.raises(cujspec.SpecError, match="is not a folder"):
        cujspec.keep("run", "t1", good=False)


def test_a_binary_file_that_git_ignores_is_not_silently_dropped(left_a_database):
    subprocess.run(["git", "init", "-q"], check=True)
    write(Path(".gitignore"), "*.db\n")
    with pytest.raises(cujspec.CujspecError, match=r"lack data/shop\.db.*git add --force"):
        cujspec.keep("run", "t1", good=False)
    assert "fixtures" not in SPEC.read_text()
    subprocess.run(["git", "add", "--force", "fixtures"], check=True)
    assert cujspec.keep("run", "t1", good=False).added


def test_a_journey_is_shown_in_words(left_a_database):
    assert cujspec.explain("run", "t1").stages["output"]["files"]["data/shop.db"] == "(binary, 11 bytes)"
    (item,) = cujspec.label("run").pending()
    assert item.prompt == "system: Be brief.\nuser: Seven?"
    assert 'steps: no calls (type: tool_calls, only: ["refund"])' in item.expected
