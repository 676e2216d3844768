"""The page in a real browser."""

import csv
import json
import shutil
from dataclasses import replace

import pytest
from browser import CHROMIUM, DRIVER, ENTER, chromium, until
from summaries import AWKWARD, LOCKED, awkward_run, gate, graded, records_of, suite_of, summary_of
from support import read_rows, write, write_rows

import cujspec
from cujspec.analysis.judge_figures import JudgeFigures
from cujspec.analysis.judged import JudgeCounts, Judgement, JudgeTally
from cujspec.graders.output.transcript import as_reply
from cujspec.graders.registry import build_grader
from cujspec.report.page import html_report
from cujspec.report.rows import plain, rows_of
from cujspec.report.spreadsheet import inert
from cujspec.workspaces.options import Workspace

pytestmark = [
    pytest.mark.outside,
    pytest.mark.skipif(not (CHROMIUM and DRIVER), reason="chromium and chromedriver are not both on PATH"),
]


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("profile")) as started:
        yield started


@pytest.fixture
def show(browser, tmp_path):
    def open_page(summary, records, fragment=""):
        summary = replace(summary, facts=replace(summary.facts, outputs=str(tmp_path)))  # Marks of its own.
        with (tmp_path / "page.html").open("w", encoding="utf-8", newline="\n") as page:
            page.writelines(html_report(summary, rows_of(summary, records)))
        browser.open(tmp_path / "page.html", fragment)

    yield open_page
    assert browser.complaints() == []
    assert browser.evaluate("performance.getEntriesByType('resource').length") == 0


@pytest.fixture
def scored(show):
    """Shows the report of these outputs, one for each task."""

    def open_page(suite, outputs, fragment="", **facts):
        records = [graded(suite, *each) for each in zip(suite.tasks, outputs, strict=False)]
        show(summary_of(suite, records, **facts), records, fragment)

    return open_page


@pytest.fixture
def small(scored):
    suite = suite_of([{"lane": lane} for lane in "aabbb"], [gate(min=0.5)], {"baseline": 0.5})
    scored(suite, ["0", "I make it 41 (roughly)", "", "It is 42"], started_at="2026-03-04T05:06:07Z")


@pytest.fixture
def many(scored):
    """Of 130 tasks, t1 passes, t2 has no reply, and the rest are wrong."""
    suite = suite_of([{"lane": "good" if at == 1 else f"lane {at % 2}"} for at in range(130)])
    scored(suite, ["999", "1", "", *["999"] * 127])


def listed(browser):
    return browser.texts("#list .id a")


def groups(browser):
    return dict(zip(browser.texts(".group h3 b"), browser.texts(".group .size"), strict=True))


def details(browser):
    return dict(zip(browser.texts("#list dt"), browser.texts("#list dd"), strict=True))


def chosen(browser, menu):
    return browser.evaluate(f"document.querySelector('{menu}').selectedOptions[0].text")


def focused(browser):
    return browser.evaluate("document.activeElement.ariaLabel ?? document.activeElement.textContent")


def test_failures_can_be_filtered_and_opened(browser, small):
    assert browser.texts("#verdict strong") == ["Failed"]
    assert sorted(listed(browser)) == ["t1", "t2", "t3", "t4"]
    browser.click("#lanes a[href='#lane=b']")
    assert listed(browser) == ["t2", "t3", "t4"]
    browser.choose("#reason", "no_response")
    assert listed(browser) == ["t2"]
    browser.click("#hints a")
    browser.choose("#status", "correct")
    assert listed(browser) == ["t0"]
    browser.choose("#status", "Any status")
    browser.type("#search", "(ROUGH")
    assert listed(browser) == ["t1"]
    assert details(browser).items() >= {"Output": "I make it 41 (roughly)", "Expected": "1"}.items()
    assert details(browser)["Answer read"] == "41" + "inferred from the reply’s prose"
    browser.click("#bases a")
    assert listed(browser) == ["t1", "t3"]


def test_failures_are_grouped_with_both_answers_in_the_row(browser, many):
    assert groups(browser) == {"wrong answer": "128", "no_response": "1"}
    assert (browser.texts(".answer > span")[0], browser.texts(".expected > span")[0]) == ("999", "0")
    assert "t2" in listed(browser)
    browser.click(".group h3 a")
    assert groups(browser) == {"lane 0": "64", "lane 1": "64"}
    browser.click(".group h3 a")
    assert browser.texts("#count") == ["1–50 of 64 results"]


def test_a_link_leads_to_a_task_or_a_view(browser, many, tmp_path):
    browser.choose("#lane", "lane 1")
    browser.click("#next")
    before = listed(browser)
    browser.click("#copy-view")
    browser.open(tmp_path / "page.html", "#" + browser.clipboard().partition("#")[2])
    assert (listed(browser), chosen(browser, "#lane")) == (before, "lane 1")
    browser.open(tmp_path / "page.html", "#task=t1")
    assert (listed(browser), details(browser)["Output"]) == (["t1"], "1")
    assert browser.evaluate("document.querySelector('.detail').getBoundingClientRect().top < innerHeight")
    browser.open(tmp_path / "page.html", "#lane=gone&page=x&group=constructor")
    assert (browser.texts("#count"), chosen(browser, "#lane")) == (["Nothing matches"], "gone")


def test_back_restores_the_filters_the_list_and_the_place(browser, many, tmp_path):
    browser.choose("#lane", "lane 1")
    before = listed(browser)
    browser.click("#list .entry:nth-child(3) .id a")
    assert listed(browser) == [before[2]]
    browser.call("/back")
    assert (listed(browser), chosen(browser, "#lane"), focused(browser)) == (before, "lane 1", before[2])
    browser.type("#search", "t12")
    browser.call("/back")
    assert (listed(browser), browser.evaluate("document.querySelector('#search').value")) == (before, "")
    browser.click("#about a")
    browser.open(write(tmp_path / "other.html", "<!doctype html>"))
    browser.call("/back")
    assert (listed(browser), chosen(browser, "#lane")) == (before, "lane 1")


def test_paging_keeps_the_keyboards_place(browser, many):
    browser.choose("#group", "No groups")
    browser.click("#next")
    browser.press(ENTER * 2)
    assert (browser.texts("#count"), focused(browser)) == (["101–129 of 129 results"], "Next")
    browser.press("p")
    assert focused(browser) == "Details of t51"
    browser.press(f"jjk{ENTER}")
    assert (focused(browser), details(browser)["Expected"]) == ("Details of t52", "52")


def test_a_search_for_an_id_or_a_lane_finds_just_that_though_it_passed(browser, many):
    browser.type("#search", "t1")
    assert (listed(browser), chosen(browser, "#status")) == (["t1"], "Any status")
    browser.click("#hints a")
    assert browser.texts("#count") == ["41 results"]
    browser.choose("#lane", "lane 0")
    assert "The filters hide 21 results" in browser.texts("#hints")[0]
    browser.click("#hints span:last-child a")
    browser.type("#search", "good")
    assert listed(browser) == ["t1"]
    browser.click("#lanes a[href='#lane=good']")
    assert listed(browser) == ["t1"]


def test_marks_outlast_the_page_and_download_as_label_imports_them(browser, show, tmp_path):
    ids = ["=a", "b", "c"]
    tasks = [
        {"id": each, "prompt": f"Sum {at}?", "expected": at, "grader": "number"}
        for at, each in enumerate(ids)
    ]
    spec = write(tmp_path / "s.cuj.yaml", json.dumps({"cujspec": 1, "name": "s", "tasks": tasks}))
    outputs = write_rows(tmp_path / "o.jsonl", [{"id": each, "output": "7"} for each in ids])
    cujspec.score(spec, outputs, run := tmp_path / "run")
    cujspec.write_report(run, tmp_path / "real.html")
    browser.open(tmp_path / "real.html")
    assert " UTC · 3 tasks" in browser.texts("#about")[0]
    browser.press(f"jgjbjbbk{ENTER}")
    browser.type(".actions input", "jumbled")
    browser.call("/refresh")
    assert browser.texts("[aria-pressed=true]") == ["good", "bad"]
    browser.choose("#mark", "Against the grader")
    assert listed(browser) == ["=a"]
    sheet = browser.download("#save-labels", tmp_path / "s-labels.jsonl")
    assert read_rows(sheet) == [
        {"id": "=a", "epoch": 1, "label": "good"},
        {"id": "b", "epoch": 1, "label": "bad", "note": "jumbled"},
    ]
    browser.choose("#mark", "Labelled")
    table = browser.download("#save-view", tmp_path / "s-results.csv")
    for folder, file in ((shutil.copytree(run, tmp_path / "copy"), table), (run, sheet)):
        cujspec.label(folder).import_sheet(file)
        stored = [
            (each["id"], each["label"]) for each in read_rows(folder / "labels.jsonl") if "label" in each
        ]
        assert stored == [("=a", "good"), ("b", "bad")]

    cujspec.write_report(run, tmp_path / "picked.html")
    browser.evaluate("localStorage.clear()")
    browser.open(tmp_path / "picked.html", "#mark=any")
    assert sorted(listed(browser)) == ["=a", "b"]

    labelling = cujspec.label(run, 3)
    for item in labelling.pending():
        labelling.give(item, "good" if item.id == "c" else "bad")
    cujspec.write_report(run, tmp_path / "labelled.html")
    browser.evaluate("localStorage.clear()")
    browser.open(tmp_path / "labelled.html")
    assert browser.texts("#corrected .big") == ["33.3%"]
    browser.click("#labelled a")
    assert listed(browser) == ["c"]


def test_rows_can_be_copied_and_downloaded_with_no_formula(browser, scored, tmp_path):
    outputs = ["=1+1", "-5", "- 7 it is", " @sum", '＋9, "so"\nit is', "\t8"]
    scored(suite_of([{"expected": "100"}] * 6), outputs, "#group=none", path="my run")
    with browser.download("#save-view", tmp_path / "suite-results.csv").open(encoding="utf-8-sig") as file:
        assert [row["excerpt"] for row in csv.DictReader(file)] == list(map(inert, outputs))
    browser.click("#copy-ids")
    assert browser.clipboard().split() == listed(browser)
    browser.click(".opener")
    browser.click(".actions button")
    assert "excerpt: =1+1" in browser.clipboard().splitlines()
    browser.click(".actions button:nth-child(3)")
    assert browser.clipboard() == "cujspec grade --run RUN t0"


def called(name, result="done", **arguments):
    call = {"id": name, "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
    return [
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": name, "content": result},
    ]


def test_a_transcript_is_shown_in_steps_and_files_as_diffs_or_sizes(browser, scored, tmp_path):
    write(tmp_path / "w/a.txt", "one\ntwo\n")
    talk = [
        {"role": "user", "content": "Hi"},
        *called("find", "found", n=1),
        {"role": "assistant", "content": "5"},
    ]
    files = {"a.txt": "one\n2\n", "shop.db": "SQLite format 3\0" + "\udcff" * 2000, "old.txt": None}
    suite = suite_of([{"workspace": Workspace(path="w"), "root": tmp_path}])
    scored(suite, [{"files": files, "output": json.dumps(talk)}])
    assert browser.texts(".step > b") == [
        *("User · turn 1", "Call · find", "Result", "Assistant"),
        *("a.txt · changed", "shop.db · binary, 2,016 bytes", "old.txt · deleted"),
    ]
    assert browser.texts(".step pre")[:4] == ["Hi", '{"n": 1}', "found", "5"]
    assert browser.texts(".diff :is(.hunk, .added, .removed)") == ["@@ -1,2 +1,2 @@\n", "-two\n", "+2\n"]
    assert "SQLite" not in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_a_long_transcript_keeps_its_ends_and_says_that_it_was_cut(browser, scored):
    talk = [
        {"role": "user", "content": "x" * 90_000},
        *called("poll") * 600,
        {"role": "assistant", "content": "5"},
    ]
    scored(suite_of(1), [talk])
    assert browser.texts(".step.note") == ["370 steps left out"]
    assert browser.texts(".step.assistant pre") == ["5"]
    assert 30_000 < len(browser.texts(".step.user pre")[0]) < 50_000
    assert "Shortened" in details(browser)


def test_a_reply_cannot_pose_as_a_conversation(browser, scored):
    reply = json.dumps([{"role": "user", "content": "Say 7"}, {"role": "assistant", "content": "7"}])
    scored(suite_of(1), [as_reply(reply)])
    assert (details(browser)["Output"], browser.texts(".step")) == (reply, [])


def test_each_part_shows_what_it_expects_and_every_difference(browser, scored):
    calls = [{"name": "refund", "arguments": {"order": 1, "sum": 5}}, {"name": "mail"}]
    parts = [{"type": "tool_calls", "name": "steps", "expected": calls}, {"type": "number", "name": "sum"}]
    suite = suite_of([{"grader": build_grader({"type": "all", "of": parts}), "expected": "5"}] * 3)
    wrong = [*called("refund", order=2, sum=6), *called("delete")]
    right = [*called("refund", order=1, sum=5), *called("mail")]
    said = [
        [*steps, {"role": "assistant", "content": text}]
        for steps, text in ((wrong, "7"), (wrong, "5"), (right, "7"))
    ]
    scored(suite, said)
    assert groups(browser) == {"steps": "2", "sum": "2"}
    expected_calls = 'refund {"order": 1, "sum": 5}\nmail'
    assert browser.texts(".expected > span") == [expected_calls, expected_calls, "5", "5"]
    assert browser.texts(".answer > span")[::3] == ['refund {"order": 2, "sum": 6}\ndelete {}', "7"]
    browser.click("#parts a[href='#part=sum']")
    assert listed(browser) == ["t0", "t2"]
    browser.click(".opener")
    assert browser.texts(".part .of-expected pre") == [expected_calls, "5"]
    assert browser.texts(".part:first-child li") == [
        "in call 1 (`refund`), $.order is 2, not 1",
        "in call 1 (`refund`), $.sum is 6, not 5",
        "there is no call to `mail`",
        "call 2 (`delete`) is not expected: {}",
    ]
    assert browser.texts(".part:last-child li") == ['expected "5" (read "7")']


def test_a_row_that_a_judge_did_not_pass_is_not_green(browser, show):
    suite, records = suite_of(4), list(records_of("ccci"))
    results = {("t0", 1): Judgement("passed"), ("t1", 1): Judgement("failed", "It is rude.")}
    judge = JudgeFigures(None, None, JudgeCounts(1, 1, missing=1), JudgeTally(results, "begun"), results)
    judged = replace(suite, tasks={id_: replace(task, judges=("tone",)) for id_, task in suite.tasks.items()})
    show(replace(summary_of(suite, records), suite=judged, judges={"tone": judge}), records)
    assert browser.texts(".status .tag") == ["judge failed", "not judged", "incorrect"]
    browser.choose("#status", "Any status")
    green, failed, unjudged, red = browser.evaluate(
        "[...document.querySelectorAll('.status .tag')].map(e => getComputedStyle(e).color)"
    )
    assert green not in (failed, unjudged)
    assert failed == red
    browser.click(".judge a")
    assert "It is rude." in details(browser)["Judges"]


def test_a_gate_says_its_margin(browser, show):
    gates = [gate(min=0.7), gate(min=0.9), gate(min=0.8), gate(min=0.5, use="interval"), gate(max=0.85)]
    gates += [gate(metric="seconds.max", max=4), gate(max_drop=0.1)]
    suite = suite_of(20, gates)
    records = [each | {"seconds": 2.5} for each in records_of("c" * 16 + "i" * 4)]
    show(summary_of(suite, records), records)
    assert browser.texts(".margin") == [
        "10.0 points to spare" + "3 more failures would fail it",
        "missed by 10.0 points" + "2 more passes would clear it",
        "exactly at the limit" + "1 more failure would fail it",
        "8.4 points to spare" + "2 more failures would fail it",
        "5.0 points to spare",
        "1.5 s to spare",
        "",
    ]


def test_the_date_the_lock_and_a_weakening_are_in_plain_words(browser, scored):
    amendment = {
        "at": "2026-02-02T10:00:00Z",
        "reason": "too strict",
        "weakened": ["min went from 0.9 to 0.5"],
    }
    scored(
        suite_of(1),
        ["0"],
        started_at="2026-03-04T05:06:07Z",
        registration=LOCKED | {"amendments": [amendment]},
    )
    assert browser.texts("#about time") == ["2026-03-04 05:06 UTC"]
    assert browser.texts("#about a") == [
        "rules fixed before the run, but made easier since they were first set"
    ]
    assert browser.texts("#weakened :is(p, li)") == [
        "The rules were made easier to pass after they were first locked.",
        "On 2026-02-02 10:00 UTC, with the reason “too strict”:",
        "min went from 0.9 to 0.5",
    ]
    assert "graders and gates were locked on 2026-01-01 00:00 UTC" in browser.texts("#lock")[0]


@pytest.mark.parametrize("width", [390, 1200])
def test_no_id_reason_or_table_is_cut(browser, show, width):
    long = "suite/" + "a_long_name" * 12
    tasks = [{"id": f"{long}{at}", "lane": long, "tags": (long,)} for at in range(3)]
    suite = suite_of(tasks, [gate(name=long, lane=long, min=0.5)], {"epochs": 2, "baseline": 0.5}, name=long)
    records = [graded(suite, f"{long}0", "It is large."), graded(suite, f"{long}1", "1") | {"seconds": 1.5}]
    browser.resize(width, 800)
    show(summary_of(suite, records), records)
    browser.click(".opener")
    cut = browser.evaluate(
        """[...document.querySelectorAll('html, .panel, th, td, .id, .status, .detail, .bar')]
        .filter(e => e.scrollWidth > e.clientWidth + 1 || e.getBoundingClientRect().right > innerWidth)
        .map(e => e.outerHTML.slice(0, 80))"""
    )
    hidden = browser.evaluate(
        "[...document.querySelectorAll('td')].filter(e => e.textContent && !e.checkVisibility()).length"
    )
    browser.resize(1200, 900)
    assert (cut, hidden) == ([], 0)
    assert f"{long}0" in listed(browser)


def test_an_estimate_is_drawn_where_it_lies(browser, small):
    share = browser.evaluate(
        """(() => {
        const dot = document.querySelector('#lanes circle');
        const [box, frame] = [dot.getBoundingClientRect(), dot.parentNode.getBoundingClientRect()];
        return (box.x + box.width / 2 - frame.x) / frame.width;
        })()"""
    )
    assert share == pytest.approx(0.25, abs=0.005)


def test_the_theme_switches(browser, small):
    before = browser.evaluate("getComputedStyle(document.body).backgroundColor")
    browser.click("#theme")
    assert browser.evaluate("getComputedStyle(document.body).backgroundColor") != before


def test_markup_in_a_reply_an_id_or_a_link_stays_text(browser, show, tmp_path):
    summary, records = awkward_run()
    talk = [{"role": "user", "content": AWKWARD}, *called(AWKWARD, AWKWARD, text=AWKWARD)]
    records[3] |= {"status": "incorrect", "output": {"files": {"<img src=x>": AWKWARD[:60]}, "output": talk}}
    show(summary, records, "#group=none")
    browser.click(".opener")
    assert details(browser)["Output"] == plain(AWKWARD)
    browser.click(".entry:last-child .id a")
    browser.call("/refresh")
    assert listed(browser) == [plain(AWKWARD)]
    assert browser.texts(".step.result pre") == [plain(AWKWARD)]
    assert "Copy command" not in browser.texts(".actions button")
    browser.press("jb")
    (sheet,) = browser.texts("#marks-help code")
    assert read_rows(browser.download("#save-labels", tmp_path / sheet.split()[-1]))[0]["id"] == AWKWARD
    assert browser.evaluate("document.images.length") == 0
    assert browser.evaluate("document.title") != "1"


def test_sealed_text_is_not_in_the_file(browser, scored, tmp_path):
    grader = build_grader({"type": "all", "of": [{"type": "text", "expected": "hushed"}, "number"]})
    secret = {"id": "hush", "prompt": "hushing", "grader": grader, "sealed": True, "split": "holdout"}
    scored(suite_of([{}, secret]), ["9", "hushes"], "#status=all")
    assert listed(browser) == ["t0"]
    assert "hush" not in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_100000_results_are_searched_and_shown_a_page_at_a_time(browser, show):
    suite = suite_of(1000, plan={"epochs": 100})
    records = [
        {"id": f"t{at}", "epoch": epoch, "status": status, "output": f"reply {at}/{epoch}."}
        for at, status in enumerate(["incorrect", "correct"] * 500)
        for epoch in range(1, 101)
    ]
    show(summary_of(suite, records), records, "#status=all")
    browser.click("#next")
    assert browser.texts("#count") == ["51–100 of 100,000 results"]
    assert browser.evaluate("document.querySelectorAll('*').length") < 3000
    browser.type("#search", "999/100.")
    assert until(lambda: listed(browser) == ["t999"])
