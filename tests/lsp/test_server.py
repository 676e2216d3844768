"""The real language server, driven over stdio."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from textwrap import dedent

import pytest
from editor import Editor, codes, edited, parted
from support import ROOT, write

import cujspec
from cujspec.api.lock import lock_spec
from cujspec.api.seal import keygen, seal
from cujspec.spec.document import only_shares

pytest.importorskip("pygls")

SPEC = """\
cujspec: 1
graders:
  money:
    type: number
    tolerance: {abs: 0.01}
tasks:
  - id: total
    prompt: What is the total?
    expected: 27.24
    grader: money
"""
FAILING = SPEC + "    fixtures: {good: [It is 28.]}\n"
PLUGIN = '''
from dataclasses import dataclass
from cujspec.graders.regex import RegexGrader
from cujspec.options import option

print("a plug-in that prints")

@dataclass(frozen=True, kw_only=True)
class Plate(RegexGrader):
    """A number plate."""

    type = "plate"
    country: str = option("Where it was issued.", "")
'''


@pytest.fixture(scope="module")
def key():
    return keygen()


@pytest.fixture(scope="module")
def editor(tmp_path_factory, key):
    """One server for most tests. It has a plug-in, and the holdout's key is at hand."""
    site = tmp_path_factory.mktemp("site")
    write(site / "plates.py", PLUGIN)
    write(site / "plates-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: plates\nVersion: 1.0\n")
    write(site / "plates-1.0.dist-info/entry_points.txt", "[cujspec.graders]\nplate = plates:Plate\n")
    with Editor(env={"PYTHONPATH": str(site), "CUJSPEC_KEY": key}) as started:
        yield started


@pytest.fixture
def spec(tmp_path):
    """It is never saved."""
    return tmp_path / "shop.cuj.yaml"


def underlined(text, diagnostics):
    return [(each["code"], parted(text, each["range"])[1]) for each in diagnostics]


def test_a_failed_probe_shows_in_unsaved_text_and_goes_when_mended(editor, spec):
    found = editor.check(spec, FAILING)
    assert underlined(FAILING, found) == [("right-rejected", "It is 28.")]
    assert found[0]["severity"] == 1
    assert 'input: "It is 28."' in found[0]["message"] and "mend: " in found[0]["message"]
    assert editor.check(spec, SPEC) == []
    assert not spec.exists()


def test_the_diagnostics_are_those_of_check(editor):
    for path in sorted((ROOT / "tests/spec/bad").glob("*.cuj.yaml")):
        if only_shares(path):
            continue
        expected = cujspec.check(path, run_code=False).diagnostics
        editor.check(path, path.read_text("utf-8"))
        for each in expected:
            shown = editor.diagnostics(Path(each.file))
            assert any(
                (one["code"], one["range"]["start"]["line"] + 1) == (each.code, each.line)
                and one["message"].startswith(each.message)
                for one in shown
            ), each


@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("", "\r\n"), ("\ufeff", "\r\n")])
def test_positions_after_emoji_and_odd_line_breaks(editor, spec, start, newline):
    text = 'description: "😀"\ncujspec: 1\nname: "a\u2028b\x85c"\ntasks:\n'
    text += '  - {id: a, prompt: "😀é😀", expectd: 4, grader: number}\n'
    text = start + text.replace("description", "descripton").replace("\n", newline)
    found = editor.check(spec, text)
    assert underlined(text, found) == [("unknown-key", "descripton"), ("unknown-key", "expectd")]
    assert editor.fixes(spec, found[1]) == {"Change to `expected`": text.replace("expectd", "expected")}
    assert editor.at("hover", spec, "grader: ‸number")["contents"]["value"].startswith("type: number")
    offered = {each["label"]: each["textEdit"] for each in editor.at("completion", spec, "exp‸ectd")}
    assert edited(text, offered["expected"]) == text.replace("expectd", "expected")


def test_faults_in_an_include_and_a_dataset_show_at_their_lines(editor, spec):
    common = write(spec.with_name("common.cuj.yaml"), "graders:\n  whole: {type: number}\n")
    rows = write(spec.with_name("rows.csv"), "id,prompt,expected\na,Lowest?,1\nb,Next?,many\n")
    text = "cujspec: 1\ninclude: common.cuj.yaml\ntasks:\n  - from: rows.csv\n    grader: whole\n"
    assert codes(editor.check(spec, text)) == ["unreadable-expected"]
    assert "rows.csv:3" in editor.diagnostics(spec)[0]["message"]
    assert underlined(rows.read_text(), editor.diagnostics(rows)) == [("unreadable-expected", "b,Next?,many")]

    editor.type(rows, "id,prompt,expected\r\na,Lowest?,1\r\nb,Next?,2\r\n")
    assert editor.wait(spec) == editor.diagnostics(rows) == []
    assert 'Task "b"' in editor.at("hover", rows, "Ne‸xt?")["contents"]["value"]

    editor.type(common, slip := "graders:\n  whole: {type: numbr}\n")
    assert underlined(text, editor.wait(spec)) == [("unknown-type", "common.cuj.yaml")]
    assert underlined(slip, editor.diagnostics(common)) == [("unknown-type", "numbr")]

    editor.close(common)  # Its edit is thrown away.
    assert editor.wait(spec) == editor.diagnostics(common) == []
    editor.close(rows)
    assert codes(editor.wait(spec)) == ["unreadable-expected"]
    editor.close(spec)
    assert editor.wait(spec) == editor.diagnostics(rows) == []


def test_a_dataset_opened_alone_is_checked_by_the_spec_that_reads_it(editor, spec):
    write(spec, "cujspec: 1\ntasks: [{from: data/rows.jsonl, grader: number}]\n")
    rows = write(spec.parent / "data/rows.jsonl", '{"id": "a", "expected": 1}\n')
    editor.type(rows, '{"id": "a", "expected": 1}\n{"id": "b", \n')
    editor.wait(spec)
    assert [(each["code"], each["range"]["start"]["line"]) for each in editor.diagnostics(rows)] == [
        ("bad-dataset", 1)
    ]


def test_a_file_of_shared_graders_needs_no_tasks(editor, spec):
    assert editor.check(spec, "graders:\n  whole: {type: number}\n") == []
    assert codes(editor.check(spec, "graders:\n  whole: {round: 1}\n")) == ["missing-key"]


def test_other_yaml_files_are_left_alone(editor, spec):
    other = spec.with_name("requirements.yml")
    editor.type(other, "roles:\n  - name: web\nga")
    assert editor.check(spec, SPEC) == []
    assert other.as_uri() not in editor.shown
    assert editor.at("completion", other, "\nga‸") == []
    assert codes(editor.check(other, "cujspec: 1\n")) == ["no-tasks"]


def test_a_change_on_disk_is_checked(editor, spec):
    assert codes(editor.check(spec, "cujspec: 1\ntasks: [{from: a.csv, grader: number}]\n")) == [
        "missing-file"
    ]
    for change, content, expected in ((1, "a,1", []), (2, "a,many", ["unreadable-expected"])):
        rows = write(spec.with_name("a.csv"), f"id,expected\n{content}\n")
        editor.tell("workspace/didChangeWatchedFiles", {"changes": [{"uri": rows.as_uri(), "type": change}]})
        assert codes(editor.wait(spec)) == expected


@pytest.mark.parametrize(
    ("typed", "present", "absent"),
    [
        ("ga‸", {"gates", "plan"}, {"tasks", "prompt"}),
        ("    ali‸\n", {"aliases", "fixtures"}, {"id", "gates"}),
        ("  - ‸", {"id", "from"}, {"gates"}),
        ("  - id: b\n    grader: ‸", {"money", "shared", "number", "plate"}, {"id"}),
        ("  - id: b\n    grader:\n      ty‸", {"type"}, {"tolerance"}),
        ("  - id: b\n    grader:\n      tol‸\n      type: number", {"tolerance"}, {"type", "pattern"}),
        ("  - id: b\n    grader: {type: ‸\n    lane: x", {"text", "plate"}, {"money"}),
        ("  - {id: b, grader: {type: plate, ‸", {"country", "pattern"}, {"tolerance"}),
        ("  - {id: b, grader: {type: number, tolerance: {‸}}}", {"abs", "rel"}, {"type"}),
        ("  - id: b\n    grader:\n      type: all\n      of:\n        - mo‸", {"money", "type"}, {"id"}),
        ("  - id: b\n    grader: {type: text, extract: ‸}", {"auto", "whole"}, {"money"}),
        ("    waive:\n      ne‸", {"near_miss", "negation"}, {"id"}),
        ("gates: [{name: ship, metric: ‸}]", {"accuracy", "seconds.p95"}, {"money"}),
        ("    should_decline: ‸", {"true", "false"}, {"money"}),
        ("    description: |\n      gra‸", set(), {"grader"}),
        ("    # gra‸", set(), {"grader"}),
    ],
)
def test_completion(editor, spec, typed, present, absent):
    write(spec.with_name("common.yaml"), "graders: {shared: text}")
    marked = f"include: common.yaml\n{SPEC}{typed}"
    editor.type(spec, marked.replace("‸", ""))
    labels = {each["label"] for each in editor.at("completion", spec, marked)}
    assert present <= labels and labels.isdisjoint(absent)


def test_hover_tells_what_is_declared(editor, spec):
    editor.type(spec, SPEC + "  - {id: b, grader: {type: plate, country: NL}}\n")

    def hover(marked):
        return editor.at("hover", spec, marked)["contents"]["value"]

    assert "Graders that tasks use by name." in hover("gra‸ders")
    assert hover("coun‸try") == "country: text\n\nWhere it was issued."
    assert "A number plate." in hover("pla‸te")
    assert '"abs"' in hover("grader: mo‸ney")


def test_hover_over_a_task_shows_replies_as_text(editor, spec):
    editor.type(spec, SPEC + '    fixtures: {good: ["**28** ![](x)"], bad: ["12"]}\n')
    contents = editor.at("hover", spec, "id: to‸tal")["contents"]
    accepts, rejects = contents["value"].split("Rejects:")
    assert contents["kind"] == "plaintext"
    assert '"27.24"  (gold)' in accepts
    assert '"**28** ![](x)"  (fixture, wrongly)' in rejects and "(near_miss)" in rejects


def test_go_to_definition(editor, spec):
    write(spec.with_name("common.yaml"), "# Shared.\ngraders:\n  shared: text\n")
    write(spec.with_name("own.py"), "import re\n\n\ndef grade(output, task):\n    return True\n")
    for name in ("a.csv", "b.csv"):
        write(spec.parent / "data" / name, "id\n")
    more = "  - {from: data/*.csv, grader: shared}\n"
    more += "  - {from: data/a.csv, grader: {type: python, call: own.py:grade}}\n"
    editor.type(spec, f"{SPEC}{more}include: [common.yaml]\n")

    def places(marked):
        found = editor.at("definition", spec, marked)
        return [(each["uri"].rpartition("/")[2], *each["range"]["start"].values()) for each in found]

    assert places("grader: mo‸ney") == [("shop.cuj.yaml", 2, 2)]
    assert places("sha‸red") == [("common.yaml", 2, 2)]
    assert places("com‸mon") == [("common.yaml", 0, 0)]
    assert places("data/‸a.csv") == [("a.csv", 0, 0)]
    assert places("data/‸*") == [("a.csv", 0, 0), ("b.csv", 0, 0)]
    assert places("own.py:gr‸ade") == [("own.py", 3, 0)]
    assert places("What ‸is") == []


@pytest.mark.parametrize(
    ("entry", "slip", "mend"),
    [
        ("{id: b, expected: 4, grader: ‸}", "mony", "money"),
        ("{id: b, ‸: 4, grader: money}", "answer", "expected"),
        ("{id: b, expected: 4, grader: {type: ‸}}", "numbr", "number"),
        ("{from: data/‸, expected: 4, grader: money}", "row.csv", "rows.csv"),
        ('{from: data/rows.csv, expected: "{{ ‸ }}", grader: money}', "summ", "sum"),
        ("{from: data/rows.csv, grader: money, expected: ‸}", "sum", '"{{ sum }}"'),
        ("{from: data/rows.csv, expected: ‸, grader: money}", "{{ sum }}", "'{{ sum }}'"),
        ("{id: b, expected: ‸, grader: text}", "Paris, France", "'Paris, France'"),
        ("{id: b, expected: 1000, aliases: [‸], grader: money}", "1,000", "'1,000'"),
        ("id: b\n    expected: ‸\n    grader: text", "Bay #4", "'Bay #4'"),
        ("id: b\n    prompt: ‸\n    expected: 5\n    grader: money", "Say: it's 4", "'Say: it''s 4'"),
        ("{id: b, prompt: ‸, expected: 4, grader: money}", r'"\frac{a}{b}"', r"'\frac{a}{b}'"),
        ("{id: b, prompt: ‸, expected: 4, grader: money}", r'"\sqrt{x}"', r"'\sqrt{x}'"),
    ],
)
def test_a_quick_fix_mends_the_spec(editor, spec, entry, slip, mend):
    write(spec.parent / "data/rows.csv", "id,sum\nr1,4\nr2,5\n")
    broken, mended = (f"{SPEC}  - {entry.replace('‸', each)}\n" for each in (slip, mend))
    assert next(iter(editor.fixes(spec, editor.check(spec, broken)[0]).values())) == mended
    assert editor.check(spec, mended) == []


def test_a_failed_probe_has_no_quick_fix_but_a_missing_version_has(editor, spec):
    assert editor.fixes(spec, editor.check(spec, FAILING)[0]) == {}
    found = editor.check(spec, SPEC.removeprefix("cujspec: 1\n"))
    assert list(editor.fixes(spec, found[0]).values()) == [SPEC]


def test_an_edit_that_weakens_a_locked_spec_shows_at_its_line(editor, spec):
    rows = write(spec.with_name("rows.csv"), "id,expected\n" + "".join(f"r{n},{n}\n" for n in range(1, 30)))
    locked = SPEC + dedent("""\
          - {from: rows.csv, grader: money}
        plan: {baseline: 0.5, mde: 0.4}
        gates:
          - name: ship
            min: 0.6
        """)
    lock_spec(write(spec, locked))
    assert editor.check(spec, locked) == []
    for old, new, shown in (
        ("min: 0.6", "min: 0.5", "min: 0.5"),
        ("abs: 0.01", "abs: 0.02", "abs: 0.02}"),
        ("    grader: money\n", "    grader: money\n    aliases: [27.3]\n", "aliases: [27.3]"),
        ("gates:", "exclude:\n  r7: too hard\ngates:", "r7: too hard"),
    ):
        text = locked.replace(old, new)
        assert underlined(text, editor.check(spec, text)) == [("weakens-lock", shown)]
    assert editor.check(spec, locked.replace("min: 0.6", "min: 0.7")) == []
    assert codes(editor.check(spec, locked.replace("expected: 27", "expectd: 27"))) == ["unknown-key"]
    editor.check(spec, locked)
    editor.type(rows, rows.read_text().replace("r3,3\n", ""))
    assert "task r3: removed" in editor.wait(spec)[0]["message"]


def test_sealed_text_never_shows_though_the_key_is_at_hand(editor, spec, key, monkeypatch):
    monkeypatch.setenv("CUJSPEC_KEY", key)
    rows = write(spec.with_name("held.csv"), "id,prompt,expected\nzebra1,A zebra?,zebra\n")
    seal(rows)
    rows.unlink(missing_ok=True)
    text = f"{SPEC}  - {{from: {next(spec.parent.glob('*.sealed')).name}, grader: money}}\n"
    assert not cujspec.check(write(spec, text)).ok  # The key opens it.
    assert codes(editor.check(spec, text)) == ["not-proven"]
    assert editor.at("hover", spec, "from: he‸ld") is None
    assert "zebra" not in str(editor.heard)


def spec_with_code(spec):
    """Each piece of code leaves a file in the folder that is returned."""
    marks = spec.parent.with_name(spec.parent.name + "-marks")
    marks.mkdir()
    script = f"import sys\nopen({str(marks)!r} + '/' + sys.argv[1], 'w')\n"
    write(spec.with_name("mark.py"), script)
    write(spec.parent / "shop/mark.py", script)
    write(
        spec.with_name("own.py"),
        f"open({str(marks / 'python')!r}, 'w')\ndef grade(output, task):\n    return True\n",
    )
    write(spec.parent / "shop/state.json", '{"status": "open"}')
    run = f"'{sys.executable}', mark.py"
    workspace = f"workspace: {{path: shop, setup: [{run}, setup]}}"
    text = dedent(f"""\
        cujspec: 1
        tasks:
          - {{id: own, expected: 4, grader: {{type: python, call: own.py:grade}}}}
          - id: command
            expected: 4
            grader: {{type: command, run: [{run}, command, '{{expected}}'], sandbox: none}}
          - id: state
            {workspace}
            grader: {{type: sql, database: shop.db, query: select n from t, expected: [[1]]}}
          - id: file
            {workspace}
            expected: done
            grader: {{type: text, source: {{file: state.json, path: $.status}}}}
        """)
    return text, marks


def test_opening_a_spec_runs_none_of_its_code(editor, spec):
    text, marks = spec_with_code(spec)
    assert codes(editor.check(spec, text)) == ["not-proven"]
    for name in ("own", "command", "state"):
        assert "set runCode" in editor.at("hover", spec, f"id: ‸{name}")["contents"]["value"]
    assert editor.at("hover", spec, "id: ‸file")
    assert list(marks.iterdir()) == []


@pytest.mark.skipif(not shutil.which("git") or sys.platform == "win32", reason="needs git and sh")
def test_opening_a_spec_starts_nothing_that_git_is_set_to(editor, spec):
    def git(*arguments):
        subprocess.run(["git", *arguments], cwd=spec.parent, check=True, capture_output=True)

    mark = spec.with_name("ran")
    write(spec.with_name(".gitignore"), "*.env\n")
    write(spec.parent / "shop/local.env", "so that git is asked whether it tracks this")
    git("init")
    git("config", "core.fsmonitor", f"touch '{mark}' #")
    git("ls-files")
    mark.unlink()  # Git on its own does run it.
    assert editor.check(spec, SPEC + "    workspace: shop\n") == []
    assert not mark.exists()


def test_with_run_code_graders_are_proven_and_a_newer_edit_cancels_the_proof(spec):
    text, marks = spec_with_code(spec)
    slow = "import time\ndef grade(output, task):\n    time.sleep(0.2)\n    return False\n"
    write(spec.with_name("slow.py"), slow)
    endless = "cujspec: 1\ngraders: {slow: {type: python, call: slow.py:grade}}\ntasks:\n"
    endless += "".join(f"  - {{id: t{n}, expected: {n}, grader: slow}}\n" for n in range(300))
    with Editor({"runCode": True}) as editor:
        assert "wrong-accepted" in codes(editor.check(spec, text))
        assert {"python", "command", "setup"} == {each.name for each in marks.iterdir()}
        assert "wrongly" in editor.at("hover", spec, "id: ‸own")["contents"]["value"]

        editor.type(spec, endless)  # Its proof would take many minutes.
        while editor.shown[spec.as_uri()]["version"] != editor.versions[spec]:
            editor.next()
        assert codes(editor.diagnostics(spec)) == ["proving"]
        assert editor.check(spec.with_name("other.cuj.yaml"), SPEC) == []
        assert codes(editor.check(spec, FAILING)) == ["right-rejected"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs links")
def test_a_newer_edit_stops_the_listing_of_a_vast_folder(editor, spec):
    """As when `workspace: /` is typed on the way to a longer path."""
    for depth in range(30):  # Two links at each level make a billion folders.
        (spec.parent / f"d{depth}").mkdir()
        for name in "ab":
            (spec.parent / f"d{depth}" / name).symlink_to(f"../d{depth + 1}")
    editor.check(spec, SPEC)
    editor.type(spec, SPEC + "    workspace: d0\n")
    time.sleep(0.2)  # For the listing to start.
    assert codes(editor.check(spec, FAILING)) == ["right-rejected"]


def type_through(editor, path, step=1):
    text = path.read_text("utf-8")
    for end in range(0, len(text), step):
        assert "check-failed" not in codes(editor.check(path, text[:end])), text[:end]
        for method in ("completion", "hover", "definition"):
            editor.at(method, path, text[:end] + "‸")
    editor.close(path)


def test_half_typed_yaml_never_stops_the_server(editor, spec):
    text = "cujspec: 1\ngraders: {n: &a {type: all, of: [text]}}\ntasks:\n  - id: 'b'\n    grader: *a\n"
    type_through(editor, write(spec, text))


@pytest.mark.slow
@pytest.mark.parametrize("path", sorted(ROOT.glob("specs/*/*.cuj.yaml")), ids=lambda path: path.name)
def test_nor_does_a_prefix_of_an_example(editor, path):
    """CUJSPEC_PREFIX_STEP=1 tries every one, which takes minutes."""
    type_through(editor, path, int(os.environ.get("CUJSPEC_PREFIX_STEP", 11)))
