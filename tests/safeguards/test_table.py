"""docs/safeguards.md names a test for each route to a false pass."""

import re

from support import ROOT


def test_each_route_names_tests_that_exist():
    section = (ROOT / "docs/safeguards.md").read_text("utf-8").partition("## Routes to a false pass")[2]
    rows = [line for line in section.partition("\n## ")[0].splitlines() if line.startswith("| ")][1:]
    assert len(rows) > 20
    for row in rows:
        named = re.findall(r"`([\w/]+\.py)::(\w+)`", row)
        assert named, row
        for file, test in named:
            assert f"def {test}(" in (ROOT / "tests/safeguards" / file).read_text("utf-8"), row
