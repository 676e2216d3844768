import csv
import io
import json
import re
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from summaries import LOCKED, awkward_run, gate, records_of, run_of, suite_of, summary_of

from cujspec.api.report import is_report
from cujspec.graders.registry import build_grader
from cujspec.report.junit import junit_report
from cujspec.report.markdown import markdown_report
from cujspec.report.markup import escaped, prose
from cujspec.report.page import html_report
from cujspec.report.rows import expected_of, rows_of
from cujspec.report.spreadsheet import csv_report
from cujspec.report.text import summary_text

RENDERERS = [markdown_report, junit_report, html_report, csv_report]
COMMONMARK = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def rendered(render, summary, records):
    return "".join(render(summary, rows_of(summary, records)))


@pytest.mark.parametrize("render", [*RENDERERS, lambda summary, rows: summary_text(summary)])
def test_no_control_character_or_surrogate_gets_through(render):
    text = rendered(render, *awkward_run())
    assert not re.search("[\x00-\x08\x0b-\x1f\ud800-\udfff\u202e\uffff]", text)
    assert "x1b" in text


@pytest.mark.parametrize("render", RENDERERS)
def test_a_run_with_no_results_renders(render):
    assert "t1" in rendered(render, run_of("--", [gate(name="t1", min=0.5)], plan={"baseline": 0.5}), [])


@pytest.mark.parametrize("render", RENDERERS)
def test_sealed_tasks_are_listed_only_when_asked_for(render):
    suite = suite_of([{"sealed": True, "id": "hidden-id", "expected": "7391"}], key=object())
    records = [{"id": "hidden-id", "epoch": 1, "status": "incorrect", "answer": "5512", "output": "5512"}]
    for asked in (False, True):
        text = rendered(render, summary_of(suite, records, show_holdout=asked), records)
        assert [secret in text for secret in ("hidden-id", "7391", "5512")] == [asked] * 3


def test_junit_is_well_formed_whatever_it_quotes():
    root = ElementTree.fromstring(rendered(junit_report, *awkward_run()).encode("utf-8"))
    assert "</script>" in root.find("testsuite[2]/testcase/failure").text


def test_junit_counts_its_cases():
    summary = run_of("ciue-", [gate(name="a", min=0.1), gate(name="b", min=0.5), gate(name="c", min=0.9)])
    gates, results = ElementTree.fromstring(rendered(junit_report, summary, records_of("ciue-")))
    outcomes = {case.get("name"): [each.tag for each in case] for case in gates.iter("testcase")}
    assert outcomes == {"verdict": ["failure"], "a": [], "b": ["error"], "c": ["failure"]}
    assert [results.get(key) for key in ("tests", "failures", "errors", "skipped")] == ["5", "1", "2", "1"]


def test_junit_shows_a_held_pass():
    summary = run_of("c" * 20, [gate(min=0.1)], plan={"baseline": 0.2})
    root = ElementTree.fromstring(rendered(junit_report, summary, []))
    assert "outside-noise-band" in root.find("testsuite/testcase[@name='verdict']/error").get("message")


@pytest.mark.parametrize(
    ("output", "cell"),
    [
        *((text, f"'{text}") for text in ("=1+1", "+1", "@SUM(A1)", "-1+1", " =1", "\t1", "\n=1", "＝1")),
        *((text, text) for text in ("-5", "-0.25", "a=b", 'say "a",\nb')),
        ("\r=1", "\\r=1"),
    ],
)
def test_csv_cells_are_never_formulas(output, cell):
    records = [{"id": "t0", "epoch": 1, "status": "incorrect", "output": output}]
    first, second = csv.DictReader(io.StringIO(rendered(csv_report, run_of("i-"), records)))
    assert first["output"] == cell
    assert (second["id"], second["status"]) == ("t1", "missing")


@pytest.mark.parametrize(
    "text",
    [
        "# a",
        "- a",
        "+ a",
        "1. a",
        "2) a",
        "---",
        "> a",
        "**a** _b_ a_b",
        "![a](b)",
        "<b>",
        "`a`",
        "a|b",
        "&lt;",
        "\\",
        "~~a~~",
    ],
)
def test_markdown_text_stays_text(text):
    _, inline, _ = COMMONMARK.parse(escaped(text))
    assert [(each.type, each.content) for each in inline.children] == [("text", text)]


def test_markdown_holds_no_markup_from_the_run():
    text = rendered(markdown_report, *awkward_run())
    page = COMMONMARK.render(text)
    assert set(re.findall("<code>(.*?)</code>", page)) <= {"score", "cujspec grade"}  # The report's own.
    page = page.replace("<code>", "")
    tags = set(re.findall(r"<(\w+)", page))
    assert tags <= {"h2", "h3", "p", "ul", "li", "strong", "table", "thead", "tbody", "tr", "th", "td"}
    assert "@team" not in text


def test_the_page_has_only_its_own_scripts():
    page = rendered(html_report, *awkward_run())
    assert page.count("<script") == page.count("</script>") == 2
    assert "<img" not in page
    data = json.loads(re.search(r'application/json">(.*?)</script>', page, re.DOTALL)[1])
    assert "</script>" in data["rows"][0][7]


def test_text_stays_short_with_hundreds_of_lanes_and_epochs():
    tasks = [{"lane": f"lane{at // 3}"} for at in range(600)]
    text = summary_text(run_of(["c" * 100, "c" * 99 + "e", "c" * 100] * 199 + ["i" * 100] * 3, tasks=tasks))
    assert len(text.splitlines()) < 55
    assert "lane199" in text


@pytest.mark.parametrize(
    "render", [markdown_report, html_report, lambda summary, rows: summary_text(summary)]
)
def test_every_report_gives_the_provenance(render):
    amendment = {"at": "2026-02-02", "reason": "too strict", "weakened": ["min went from 0.9 to 0.5"]}
    amendment["changed"] = ["expected went from 4 to 5"]
    summary = summary_of(
        suite_of([{"waive": {"echo": "it quotes"}}], exclude={"x": "bad key"}),
        records_of("c"),
        registration=LOCKED | {"amendments": [amendment]},
        holdout_count=3,
        attempts=2,
        retried=1,
        reworks=[{"at": "today", "note": "new token"}],
        reviews=[{"at": "today", "note": "read them all", "findings": []}],
        subject={"prompt.txt": "f" * 64},
    )
    text = rendered(render, summary, [])
    for fact in (
        *("too strict", "min went from 0.9 to 0.5", "scored 3 times", "younger than the lock", "prompt.txt"),
        *(
            "1 task: x (bad key)",
            "echo on 1 task (it quotes)",
            "1 result took more",
            "new token",
            "expected went from 4 to 5",
            "read them all",
        ),
    ):
        assert fact in text


@pytest.mark.parametrize("render", [html_report, markdown_report])
def test_the_reports_own_backticks_are_set_as_code(render):
    text = rendered(render, run_of("iii"), [])
    page = text if render is html_report else COMMONMARK.render(text)
    assert "<code>score</code> cannot prove" in page
    assert "<code>cujspec grade</code>" in page
    assert "&lt;code" not in page


@pytest.mark.parametrize("text", ["`<b>`", "`a``www.b.c`", "\\`a\\`", "``a``", "`a|b`", "`[a](b)`"])
def test_prose_sets_nothing_but_plain_words_as_code(text):
    _, inline, _ = COMMONMARK.parse(prose(text))
    assert {each.type for each in inline.children} <= {"text", "code_inline"}
    assert "".join(each.content for each in inline.children).replace("`", "") == text.replace("`", "")


def test_markdown_explains_its_failures():
    records = [{"id": "t0", "epoch": 1, "status": "incorrect", "explanation": "2 tests failed"}]
    assert "| 2 tests failed |" in rendered(markdown_report, run_of("i"), records)


@pytest.mark.parametrize(
    "render", [markdown_report, html_report, lambda summary, rows: summary_text(summary)]
)
def test_lanes_that_warn_of_one_thing_are_printed_as_one(render):
    summary = run_of("i" * 9, tasks=[{"lane": lane} for lane in "aaabbbccc"])
    text = rendered(render, summary, [])
    assert (text.count("uniform-lane"), "chance of that" in text) == (1, False)
    assert "all scored tasks fail in 3 lanes: a, b, c" in text
    assert [each["lane"] for each in summary.as_data()["findings"]] == ["a", "b", "c"]


def test_findings_line_up_and_the_verdict_names_those_that_hold():
    lanes, plan = [{"lane": lane} for lane in "a" * 10 + "b" * 10], {"baseline": 0.95}
    held = summary_text(run_of("c" * 10 + "i" * 10, [gate(min=0.1)], tasks=lanes, plan=plan))
    assert "until outside-noise-band and uniform-lane are reviewed" in held
    assert "the chance of that is 0" in held
    assert held.endswith("--finding outside-noise-band --finding uniform-lane")
    reviews = [{"findings": ["outside-noise-band:below"]}]
    text = summary_text(run_of("c" * 10 + "i" * 10, tasks=lanes, plan=plan, reviews=reviews))
    assert "  needs review  uniform-lane" in text
    assert "  reviewed      outside-noise-band" in text


@pytest.mark.parametrize(
    ("names", "said"),
    [
        ("a", "the gate `a` failed"),
        ("ab", "the gates `a` and `b` failed"),
        ("abc", "the gates `a`, `b` and `c` failed"),
        ("abcdefg", "the gates `a`, `b`, `c`, `d`, `e` and 2 more failed"),
    ],
)
def test_the_verdict_sets_the_names_of_gates_apart_from_its_own_words(names, said):
    assert run_of("ci", [gate(name=name, min=0.9) for name in names]).why == said


def test_coverage_counts_the_epochs_that_are_not_listed():
    summary = summary_of(suite_of(1, plan={"epochs": 2026}), records_of("c"))
    assert "epoch 5 0.0% and 2,021 more" in summary_text(summary)


@pytest.mark.parametrize(
    ("grader", "shown"), [("number", True), ("json", True), ({"type": "command", "run": ["true"]}, False)]
)
def test_strict_is_shown_only_where_a_text_is_expected(grader, shown):
    summary = run_of("c", tasks=[{"grader": build_grader(grader)}])
    assert (
        ("as typed" in summary_text(summary)) == ("as typed" in rendered(html_report, summary, [])) == shown
    )


def test_an_expected_answer_keeps_its_blanks_only_where_they_count():
    tasks = [{"expected": " 24"}, {"expected": " 24", "grader": build_grader("exact")}, {"expected": " a\nb"}]
    assert [expected_of(task) for task in suite_of(tasks).tasks.values()] == ["24", " 24", " a\nb"]


@pytest.mark.parametrize("render", [*RENDERERS, lambda summary, rows: summary_text(summary)])
def test_every_report_is_known_again(render, tmp_path):
    for run in (awkward_run(), (run_of(["c-", "ie"]), [])):
        (tmp_path / "r").write_text(rendered(render, *run), encoding="utf-8")
        assert is_report(tmp_path / "r")
