"""Each bad/NAME.cuj.yaml must print bad/NAME.out. To accept a change, set CUJSPEC_UPDATE=1 and read the diff."""

import os
import re
from pathlib import Path

import pytest
from support import ROOT

import cujspec
from cujspec.cli.check import checked_text

BAD = Path(__file__).parent / "bad"


@pytest.mark.parametrize("name", sorted(path.name for path in BAD.glob("*.cuj.yaml")))
def test_a_bad_spec_prints_its_faults(name, monkeypatch):
    monkeypatch.chdir(BAD)
    checked = cujspec.check(name)
    printed = checked_text(checked).replace(f"data{os.sep}", "data/") + "\n"
    expected = BAD / name.replace(".cuj.yaml", ".out")
    if os.environ.get("CUJSPEC_UPDATE"):
        expected.write_text(printed, encoding="utf-8")
    assert printed == expected.read_text(encoding="utf-8")
    assert not checked.ok
    assert all(each.at and each.mend for each in checked.diagnostics)


def test_every_code_is_in_the_manual_and_every_code_in_the_manual_exists():
    first_cells = re.findall(r"^\| (`[^|]+)", (ROOT / "docs/diagnostics.md").read_text("utf-8"), re.MULTILINE)
    documented = set(re.findall(r"`([a-z-]+)`", " ".join(first_cells)))
    source = "".join(path.read_text("utf-8") for path in (ROOT / "src").rglob("*.py"))
    raised = set(re.findall(r'(?:Diagnostic|fail|_fatal)\(\s*"([a-z]+(?:-[a-z]+)+)"', source))
    printed = {
        code
        for out in BAD.glob("*.out")
        for code in re.findall(r"\[([a-z-]+)\]$", out.read_text("utf-8"), re.M)
    }
    assert raised | printed <= documented
    assert {code for code in documented if f'"{code}"' not in source} == set()
