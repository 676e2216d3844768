"""The page in a real browser."""

import pytest
from browser import CHROMIUM, DRIVER, chromium
from summaries import awkward_run, gate, graded, suite_of, summary_of

from cujspec.report.page import html_report
from cujspec.report.rows import rows_of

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
    def open_page(summary, records):
        with (tmp_path / "page.html").open("w", encoding="utf-8", newline="\n") as page:
            page.writelines(html_report(summary, rows_of(summary, records)))
        browser.open(tmp_path / "page.html")

    yield open_page
    assert browser.complaints() == []
    assert browser.evaluate("performance.getEntriesByType('resource').length") == 0


def listed(browser):
    return browser.evaluate(
        "[...document.querySelectorAll('#list summary')].map(e => e.firstChild.firstChild.data)"
    )


@pytest.fixture
def small(show):
    suite = suite_of([{"lane": lane} for lane in "aabbb"], [gate(min=0.5)], {"baseline": 0.5})
    outputs = ["0", "I make it 41 (roughly)", "", "It is 42"]
    records = [graded(suite, f"t{at}", output) for at, output in enumerate(outputs)]
    show(summary_of(suite, records), records)


def test_failures_can_be_filtered_and_opened(browser, small):
    assert browser.texts("#verdict strong") == ["Failed"]
    assert listed(browser) == ["t1", "t2", "t3", "t4"]
    browser.click("a[data-lane=b]")
    assert listed(browser) == ["t2", "t3", "t4"]
    browser.choose("#reason", "no_response")
    assert listed(browser) == ["t2"]
    browser.choose("#reason", "Any reason")
    browser.choose("#lane", "Any lane")
    browser.choose("#status", "correct")
    assert listed(browser) == ["t0"]
    browser.choose("#status", "Any status")
    browser.type("#search", "(ROUGH")
    assert listed(browser) == ["t1"]
    browser.click("#list summary")
    shown = dict(zip(browser.texts("#list dt"), browser.texts("#list dd"), strict=True))
    assert (
        shown.items()
        >= {"Output": "I make it 41 (roughly)", "Extracted answer": "41", "Expected": "1"}.items()
    )


def test_an_estimate_is_drawn_where_it_lies(browser, small):
    share = browser.evaluate(
        """(() => {
        const dot = document.querySelector('#lanes circle');
        const [box, frame] = [dot.getBoundingClientRect(), dot.parentNode.getBoundingClientRect()];
        return (box.x + box.width / 2 - frame.x) / frame.width;
        })()"""
    )
    assert share == pytest.approx(0.25, abs=0.005)


def test_a_reason_is_not_cut(browser, show):
    suite = suite_of(1)
    records = [graded(suite, "t0", "It is large.")]
    show(summary_of(suite, records), records)
    cell = "document.querySelector('#list summary').children[1]"
    assert browser.evaluate(f"{cell}.textContent").endswith("invalid_response_format")
    assert browser.evaluate(f"{cell}.scrollWidth <= {cell}.clientWidth")


def test_the_theme_switches(browser, small):
    before = browser.evaluate("getComputedStyle(document.body).backgroundColor")
    browser.click("#theme")
    assert browser.evaluate("getComputedStyle(document.body).backgroundColor") != before


def test_a_models_text_stays_text(browser, show):
    show(*awkward_run())
    browser.click("#list summary")
    assert '</script><img src=x onerror="document.title=1">' in browser.texts("#list pre")[1]
    assert browser.evaluate("document.images.length") == 0


def test_100000_failures_are_searched_and_shown_a_page_at_a_time(browser, show):
    suite = suite_of(1000, plan={"epochs": 100})
    records = [
        {"id": f"t{at}", "epoch": epoch, "status": "incorrect", "output": f"reply {at}/{epoch}."}
        for at in range(1000)
        for epoch in range(1, 101)
    ]
    show(summary_of(suite, records), records)
    browser.click("#next")
    assert browser.texts("#count") == ["26–50 of 100,000"]
    assert browser.evaluate("document.querySelectorAll('*').length") < 3000
    browser.type("#search", "999/100.")
    assert listed(browser) == ["t999"]
