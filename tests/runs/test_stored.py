"""Runs that earlier releases wrote must still open. If one fails, mend the code: never remake the files."""

import shutil

import pytest
from support import ROOT

import cujspec

KEY = ROOT / "tests/stored/v1/locked/test.key"


@pytest.fixture(autouse=True)
def stored(project):
    shutil.copytree(ROOT / "tests/stored/v1/runs", project.folder, dirs_exist_ok=True)


@pytest.mark.parametrize(
    ("name", "state", "figures"),
    [("finished", "finished", ("passed", 2, 2, 0)), ("unfinished", "stopped", ("inconclusive", 1, 0, 3))],
)
def test_a_stored_run_gives_the_same_figures(name, state, figures):
    again = cujspec.score("s.cuj.yaml", name, "again", key_file=KEY, judge=False)
    for each in (cujspec.write_report(name, "r.html"), cujspec.summarize_run(name, key_file=KEY), again):
        assert (each.verdict, each.floor.correct, each.floor.incorrect, each.floor.missing) == figures
    standing = cujspec.status(name)
    assert (standing.state, standing.counts["missing"]) == (state, figures[3])
    compared = cujspec.compare(name, "again").overall
    assert (compared.tasks, compared.difference) == (4 - figures[3], 0)


def test_a_stored_judges_votes_still_count():
    assert cujspec.summarize_run("finished").as_data()["judges"]["brief"]["passed"] == 1
