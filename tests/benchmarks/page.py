"""The size of a large HTML report, and the time to use it: python tests/benchmarks/page.py [RESULTS]"""

import random
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from browser import chromium
from summaries import suite_of, summary_of

from cujspec.report.page import html_report
from cujspec.report.rows import rows_of

ACTIONS = {
    "filter by lane": "go({lane: 'lane 7'})",
    "group by lane": "go({group: 'lane'})",
    "list all": "go({status: 'all'})",
    "next page": "byId('next').click()",
    "search for text": "go({q: 'is 4242.'})",
    "search for an id": "go({q: 't4242'})",
    "open a row": "document.querySelector('.opener').click()",
}


def run_of(results):
    """Each result is a task of its own, with a prompt of about 100 characters and a reply of about 300."""
    chance = random.Random(0)

    def prose(words):
        return " ".join(chance.choices(["add", "the", "apples", "then", "twice", "each", "costs"], k=words))

    suite = suite_of([{"lane": f"lane {at % 20}", "prompt": prose(20)} for at in range(results)])
    records = [
        {"id": f"t{at}", "epoch": 1, "status": chance.choice(["correct", "incorrect"]), "answer": str(at)}
        | {"output": f"{prose(55)} The answer is {at}."}
        for at in range(results)
    ]
    return summary_of(suite, records), records


def main(results=100_000):
    summary, records = run_of(int(results))
    with tempfile.TemporaryDirectory() as folder, chromium(Path(folder, "profile")) as browser:
        page, began = Path(folder, "page.html"), time.process_time()
        with page.open("w", encoding="utf-8") as file:
            file.writelines(html_report(summary, rows_of(summary, records)))
        print(f"write: {time.process_time() - began:.1f} s of CPU, {page.stat().st_size / 1e6:.0f} MB")
        browser.devtools("Performance.enable", timeDomain="threadTicks")

        def spent():
            metrics = browser.devtools("Performance.getMetrics")["metrics"]
            return next(each["value"] for each in metrics if each["name"] == "TaskDuration")

        began = time.monotonic()
        browser.open(page)
        print(f"open: {spent():.2f} s of the page's thread, {time.monotonic() - began:.1f} s in all")
        for name, script in ACTIONS.items():
            before = spent()
            browser.evaluate(f"({script}, document.body.offsetHeight)")
            print(f"{name}: {1000 * (spent() - before):.0f} ms ({browser.texts('#count')[0]})")


if __name__ == "__main__":
    main(*sys.argv[1:])
