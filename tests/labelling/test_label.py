import csv
import io
import json
import os
import select
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from support import read_rows, write, write_rows

import cujspec
from cujspec.cli import main

LABELS = Path("run/labels.jsonl")


def agree(labelling, items):
    for item in items:
        labelling.give(item, "good" if item.output == "7" else "bad")


def estimate():
    return cujspec.summarize_run("run").labelled


def save(rows, columns, path="filled.csv", **dialect):
    with Path(path).open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, columns, extrasaction="ignore", **dialect)
        writer.writeheader()
        writer.writerows(rows)
    return path


def exported(labelling):
    labelling.export_sheet("sheet.csv")
    with Path("sheet.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_every_format_gives_the_estimate_beside_the_graded_figure(scored):
    before = scored().as_data()
    labelling = cujspec.label("run", 20, by="ana")
    agree(labelling, labelling.pending())
    after = cujspec.summarize_run("run").as_data()
    labelled = after.pop("labelled")
    assert before.pop("labelled") is None
    assert after == before  # Which includes the hash chain's state.
    assert (labelled["n"], labelled["by"], labelled["accuracy"]["estimate"]) == (20, ["ana"], 0.75)
    assert labelled["accuracy"]["low"] < 0.7 and labelled["accuracy"]["high"] > 0.75
    assert labelled["wrong_accepted"]["low"] == 0 < labelled["wrong_accepted"]["high"]
    for format in ("text", "markdown", "junit", "csv"):
        cujspec.write_report("run", text := io.StringIO(), format=format)
        assert "75.0% graded; " in text.getvalue() and "allowing for the grader" in text.getvalue(), format


def test_the_csv_report_has_a_heading_over_each_cell_of_a_labelled_run(scored):
    scored(spec="cujspec: 1\ntasks: [{from: tasks.jsonl, grader: number, tags: [p0]}]\n")
    labelling = cujspec.label("run", 5)
    agree(labelling, labelling.pending())
    cujspec.write_report("run", text := io.StringIO(), format="csv")
    row = next(csv.DictReader(io.StringIO(text.getvalue())))
    assert None not in row and row["tags"] == "p0" and row["labelled"].startswith("75.0% graded")


def test_labels_decide_no_gate(scored):
    spec = "cujspec: 1\ntasks: [{from: tasks.jsonl, grader: number}]\ngates: [{name: g, min: 0.9}]\n"
    scored(spec=spec + "plan: {baseline: 0.5}\n", exploratory=True, run="first")
    cujspec.lock_spec("s.cuj.yaml")
    scored(spec=None)
    labelling = cujspec.label("run")
    for item in labelling.pending():
        labelling.give(item, "good")
    summary = labelling.summary()
    assert (summary.verdict, summary.accuracy, summary.labelled.accuracy) == ("failed", 0.75, (1, 1, 1))
    assert len(labelling.disagreements()) == 10


def test_stopping_skipping_and_growing_are_all_reported(scored):
    scored()
    labelling = cujspec.label("run", 10, seed=3)
    items = labelling.pending()
    labelling.give(items[0], "skip")
    agree(labelling, items[1:4])
    assert (estimate().n, estimate().skipped, estimate().unreached) == (3, 1, 6)
    assert cujspec.label("run").pending() == [*items[4:], items[0]]
    assert cujspec.label("run", 15).pending()[:6] == items[4:]
    text = CliRunner().invoke(main, ["report", "run"]).output
    assert "1 skipped" in text and "stopped with 11 left; the sample grew from 10" in text
    with pytest.raises(cujspec.CujspecError, match="drawn with seed 3"):
        cujspec.label("run", seed=4)


def test_overwriting_a_run_keeps_its_labels_out_of_the_next(scored):
    scored()
    labelling = cujspec.label("run", 5)
    rows = [each | {"label": "good"} for each in exported(labelling)]
    agree(labelling, labelling.pending())
    scored({f"t{number}": "9" for number in range(40)}, overwrite=True)
    assert estimate() is None and len(read_rows(LABELS)) == 5
    with pytest.raises(cujspec.InputError, match="not exported from this run"):
        cujspec.label("run").import_sheet(save(rows, rows[0]))


def test_a_sheet_has_no_verdict_and_no_formula_and_survives_a_spreadsheet(scored):
    scored({"007": "7", "7": "8", "=1+1": '=HYPERLINK("x")', "é": "@7\x01"})
    labelling = cujspec.label("run")
    rows = exported(labelling)
    assert list(rows[0]) == ["draw", "id", "epoch", "prompt", "expected", "output", "label"]
    assert {row["output"] for row in rows} == {"7", "8", '\'=HYPERLINK("x")', "'@7\\x01"}
    with pytest.raises(cujspec.InputError, match="exists"):
        labelling.export_sheet("sheet.csv")
    rows = [{"ID": row["id"].lstrip("0'"), "Draw": row["draw"], "Label ": " TRUE"} for row in reversed(rows)]
    assert labelling.import_sheet(save(rows, rows[0], delimiter=";")) == 4
    assert {each["id"] for each in read_rows(LABELS)} == {"007", "7", "=1+1", "é"}
    assert estimate().n == 4


def test_a_whole_export_counts_without_its_marks_and_a_blank_among_its_labels_is_a_skip(scored):
    scored()
    labelling = cujspec.label("run", 10)
    rows = [row | {"label": "good" * (place in (0, 1, 4))} for place, row in enumerate(exported(labelling))]
    labelling.import_sheet(save(rows, ["id", "epoch", "label"]))
    assert (estimate().n, estimate().skipped, estimate().unreached) == (3, 2, 5)


@pytest.mark.parametrize("columns", [["draw", "id", "label"], ["id", "epoch", "label"]])
def test_a_second_import_cannot_flatter_the_grader(scored, columns):
    scored()
    rows = [row | {"label": "good"} for row in exported(cujspec.label("run", 20))]
    cujspec.label("run").import_sheet(save(rows, columns, "first.csv"))
    first = estimate().as_data()
    assert (first["errors"], first["accuracy"]["estimate"], first["changed"]) == (9, 1, 0)
    cujspec.label("run").import_sheet(
        save([row | {"label": "bad"} if row["output"] == "8" else row for row in rows], columns)
    )
    second = estimate().as_data()
    assert second["accuracy_as_changed"]["estimate"] == 0.75
    assert second | {"accuracy_as_changed": None} == first | {"changed": 9}
    for format in ("text", "markdown", "junit", "csv", "html"):
        cujspec.write_report("run", text := io.StringIO(), format=format)
        assert (
            "9 changed afterwards" in text.getvalue() and "the best estimate is 75.0%" in text.getvalue()
        ), format
    cujspec.label("run").import_sheet("first.csv")
    assert estimate().as_data() == first


def test_a_sheet_can_be_imported_as_it_is_filled_in(scored):
    scored()
    labelling = cujspec.label("run", 10)
    rows = exported(labelling)
    for labels in (["good", "skip", "good"], ["good"] * 10, ["skip"] * 10):
        labelling.import_sheet(
            save([row | {"label": it} for row, it in zip(rows, labels, strict=False)], rows[0])
        )
    assert (estimate().n, estimate().skipped, estimate().labels.changed) == (10, 0, [])


@pytest.mark.parametrize("look", ["summary", "disagreements", "another sitting"])
def test_a_label_can_be_undone_only_until_the_verdicts_are_shown(scored, look):
    scored()
    labelling = cujspec.label("run", 1)
    (item,) = labelling.pending()
    labelling.give(item, "bad")
    labelling.give(item, "good")
    if look == "another sitting":
        labelling = cujspec.label("run")
    else:
        getattr(labelling, look)()
    for label in ("good", "bad", "bad"):
        labelling.give(item, label)
    assert (estimate().labels.good, estimate().labels.changed) == ({(item.id, 1): True}, [(item.id, 1)])


def test_rows_picked_by_hand_enter_no_estimate_even_if_the_sample_has_them(scored):
    scored()
    labelling = cujspec.label("run", 10)
    items = labelling.pending()
    picked = [{"id": f"t{number}", "epoch": 1, "label": "good", "by": "bo"} for number in range(40)]
    sheet = write_rows(Path("picked.jsonl"), picked)
    labelling.import_sheet(sheet)
    assert estimate() is None and labelling.pending() == items
    assert {(each["by"], each["drawn"]) for each in read_rows(LABELS)} == {("bo", "hand")}
    agree(labelling, items)
    labelling.import_sheet(sheet)
    assert (estimate().n, estimate().accuracy.estimate, len(estimate().labels.picked)) == (10, 0.75, 30)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("t1,1,maybe", '"maybe" is no label'),
        ("t99,1,good", "no verdict on the task"),
        ("t1,2,good", "no verdict on the task"),
        ("t0,1,bad", "another label"),
    ],
)
def test_a_sheet_with_a_fault_adds_nothing(scored, row, message):
    scored()
    with pytest.raises(cujspec.InputError, match=f"bad.csv:3.*{message}"):
        cujspec.label("run").import_sheet(write(Path("bad.csv"), f"id,epoch,label\nt0,1,good\n{row}\n"))
    assert not LABELS.exists()


def test_the_reader_only_puts_disputed_results_first(scored):
    scored({"t0": "7", "t1": "8", "t2": "9", "t3": "9", "t4": "8 (eight)", "t5": "7"})
    model = "import sys; open('calls', 'a').write('.')\n"
    model += """print('{"verdict": "%s"}' % ('fail' if '\\n9\\n' in sys.stdin.read() else 'pass'))\n"""
    write(Path("model.py"), model)
    with Path("s.cuj.yaml").open("a") as spec:
        spec.write(f"roles: {{second: {{command: [{json.dumps(sys.executable)}, -S, model.py]}}}}\n")
    labelling = cujspec.label("run", 6)
    assert labelling.ask_reader("second") == labelling.ask_reader("second") == 2
    assert Path("calls").read_text() == "." * 6
    assert [(each["by"], each["model"]) for each in read_rows(LABELS)] == [("model:second", True)] * 6
    items = labelling.pending()
    assert {each.id for each in items[:2]} == {"t1", "t4"} and len(items) == 6
    for item in items[:2]:
        labelling.give(item, "good")
    assert estimate() is None
    agree(labelling, items[2:])
    assert estimate().n == 6  # The sample came to the disputed two by itself.


def test_sealed_tasks_need_the_key_and_leave_no_text_behind(sealed, monkeypatch):
    labelling = cujspec.label("run")
    (item,) = labelling.pending()
    assert item.output == "It is 90210."
    labelling.give(item, "good")
    labelling.import_sheet(write_rows(Path("n.jsonl"), [{"id": "h1", "label": "good", "note": "is 90210"}]))
    assert "90210" not in LABELS.read_text()
    monkeypatch.delenv("CUJSPEC_KEY")
    assert estimate().n == 1
    with pytest.raises(cujspec.InputError, match="CUJSPEC_KEY"):
        cujspec.label("run")


@pytest.mark.parametrize("options", [[], ["--export", "sheet.csv"]])
def test_sealed_text_goes_to_no_pipe_or_sheet_unasked_and_never_to_git(sealed, options):
    subprocess.run(["git", "init", "-q"], check=True)
    refused = CliRunner().invoke(main, ["label", "run", *options])
    assert refused.exit_code == 2 and "--show-holdout" in refused.output and "Secret" not in refused.output
    assert not Path("sheet.csv").exists()
    shown = CliRunner().invoke(main, ["label", "run", *options, "--show-holdout"]).output
    assert "Secret?" in (Path("sheet.csv").read_text() if options else shown)
    assert b"sheet.csv" not in subprocess.check_output(["git", "status", "--porcelain"])


def test_a_long_line_is_wrapped_behind_the_bar(scored):
    scored({"t0": "word " * 60 + "7"})
    shown = CliRunner().invoke(main, ["label", "run"], env={"COLUMNS": "60"}).output
    lines = [line for line in shown.splitlines() if "word" in line]
    assert all(line.startswith("│ word") and len(line) < 60 for line in lines) and shown.count("word") == 60


def test_keys_can_be_piped(scored):
    scored()
    done = CliRunner().invoke(main, ["label", "run", "-n", "5", "--format", "json"], input="good\nbs\n")
    assert [each["label"] for each in read_rows(LABELS)] == ["good", "bad", "skip"]
    assert json.loads(done.stdout)["labelled"]["n"] == 2


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no pty")
def test_single_keys_in_a_terminal(scored):
    import pty
    import termios

    scored({f"t{number}": "7\x1b]0;owned\x07\r\x9b2J\n── 9 of 9" for number in range(4)})
    terminal, device = pty.openpty()
    settings, seen = termios.tcgetattr(device), b""
    argv = [sys.executable, "-m", "cujspec", "label", "run"]

    def press(key, until):
        nonlocal seen
        start = len(seen)
        os.write(terminal, key)
        while until not in seen[start:]:
            assert select.select([terminal], [], [], 60)[0], seen
            seen += os.read(terminal, 1 << 16)

    with subprocess.Popen(argv, stdin=device, stdout=device, stderr=device) as process:
        try:
            press(b"", b"1 of 4")
            press(b"g", b"2 of 4")
            assert [each["label"] for each in read_rows(LABELS)] == ["good"]
            press(b"u", b"1 of 4")
            press(b"B", b"2 of 4")
            press(b"xq", b"allowing for")
            assert process.wait(60) == 0
        finally:
            process.kill()
    assert termios.tcgetattr(device) == settings
    os.close(terminal), os.close(device)
    assert not any(each in seen.decode() for each in ("\x1b", "\x07", "\x9b", "\n── 9 of 9"))
    assert b"correct" not in seen.partition(b"Stopped")[0]
    assert list(estimate().labels.good.values()) == [False]
    assert len(cujspec.label("run").pending()) == 3
