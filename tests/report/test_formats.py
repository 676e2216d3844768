import csv
import io
import json
import re
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from summaries import LOCKED, awkward_run, gate, records_of, run_of, suite_of, summary_of

from cujspec.report.junit import junit_report
from cujspec.report.markdown import markdown_report
from cujspec.report.markup import escaped
from cujspec.report.page import html_report
from cujspec.report.page.results import readable
from cujspec.report.rows import rows_of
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
    tags = set(re.findall(r"<(\w+)", COMMONMARK.render(text)))
    assert tags <= {"h2", "h3", "p", "ul", "li", "strong", "table", "thead", "tbody", "tr", "th", "td"}
    assert "@team" not in text


def test_the_page_has_only_its_own_scripts():
    page = rendered(html_report, *awkward_run())
    assert page.count("<script") == page.count("</script>") == 2
    assert "<img" not in page
    data = json.loads(re.search(r'application/json">(.*?)</script>', page, re.DOTALL)[1])
    assert "</script>" in data["rows"][0][6]


def test_transcripts_and_changes_are_laid_out():
    messages = [{"role": "user", "content": "hi"}, {"role": "assistant", "content": None, "tool_calls": [1]}]
    assert readable(messages) == '[user]\nhi\n\n[assistant]\n{"tool_calls": [1]}'
    assert readable({"files": {"a": "x", "b": None}, "output": "done"}) == "done\n\n[a]\nx\n\n[b: deleted]"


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
            "read them all",
        ),
    ):
        assert fact in text
