"""The examples in the styles of public benchmarks are proved with no warning, and score their sample outputs."""

import pytest
from support import ROOT, read_rows

import cujspec


@pytest.mark.parametrize(
    ("name", "wrong"),
    [
        ("instructions", {"packing": "has 4 matches", "bakery": "forbidden word"}),
        ("text-to-sql", {"recent": "The Glass Orchard", "longest": "wrong order"}),
    ],
)
def test_an_example_scores_its_outputs(tmp_path, name, wrong):
    folder = ROOT / "specs" / name
    assert cujspec.check(folder / f"{name}.cuj.yaml").diagnostics == ()
    cujspec.score(folder / f"{name}.cuj.yaml", folder / "outputs.jsonl", tmp_path / "run")
    records = read_rows(tmp_path / "run" / "status.jsonl")
    assert {each["id"]: each["status"] for each in records} == {
        row["id"]: "incorrect" if row["id"] in wrong else "correct"
        for row in read_rows(folder / "outputs.jsonl")
    }
    assert all(wrong[each["id"]] in each["explanation"] for each in records if each["id"] in wrong)
