"""What earlier releases wrote must still open. If one of these fails, mend the code: never remake the files."""

import hashlib
import json
import shutil
from pathlib import Path

import pytest
from lock_support import commit_all, edit, git, run
from support import ROOT

from cujspec import verify
from cujspec.lock.diff import Side
from cujspec.lock.file import read_lock
from cujspec.sealing import find_key
from cujspec.spec.load import resolve_suite

FIRST = "9184acc4e1c8148695e61d5ebd5bf356257e83d7f31c72a5951298c96d357eeb"
AMENDED = "ef28079776f0281fe7f806fe7c4d3761dbdaa60607115c75fb257bc6fe132958"
PLAIN_HOLDOUT = "8b1aca643212ac3ae833b609a6f2bc1617fff2fafada60f3284ed4aaf938dea5"
SPEC, LOCK, KEY = Path("stored.cuj.yaml"), Path("stored.cuj.lock"), Path("test.key")


@pytest.fixture(params=[b"\n", b"\r\n"], ids=["lf", "crlf"])
def stored(request, folder):
    """The first release's files, with the line ends that either kind of checkout gives them."""
    shutil.copytree(ROOT / "tests/stored/v1/locked", folder, dirs_exist_ok=True)
    for path in filter(Path.is_file, folder.rglob("*")):
        path.write_bytes(path.read_bytes().replace(b"\r\n", b"\n").replace(b"\n", request.param))


def test_the_stored_spec_keeps_its_hashes_and_its_chain(stored):
    result = verify(SPEC)
    assert (result.problems, result.hash, result.head.first_hash) == ([], AMENDED, FIRST)
    [amendment] = result.head.amendments
    assert (amendment.reason, amendment.weakened) == ("the bar was too high", ("gate ship: min 0.6 → 0.5",))
    edit(SPEC, "min: 0.50", "min: 0.60")
    assert resolve_suite(SPEC).hash == FIRST


def test_the_stored_holdout_opens_to_the_same_tasks(stored):
    plain = run("unseal", "holdout.sealed", "-o", "-", "--key-file", KEY).stdout_bytes
    assert hashlib.sha256(plain).hexdigest() == PLAIN_HOLDOUT
    suite = resolve_suite(SPEC, find_key(KEY))
    assert (suite.hash, suite.tasks["town-2"].expected) == (AMENDED, "Reykjavík")
    assert Side.of_suite(suite).sealed_marks == read_lock(LOCK).head.sealed_marks
    run("unseal", "holdout.sealed", "--key-file", KEY)
    assert "Already sealed" in run("seal", "holdout.jsonl", "--key-file", KEY).stdout


def test_the_stored_lock_can_be_amended(stored):
    earlier = read_lock(LOCK).head
    edit(SPEC, "min: 0.50", "min: 0.55")
    run("lock", SPEC, "--amend", "a little higher", "--key-file", KEY)
    result = verify(SPEC)
    assert result.ok and result.head.continues(earlier)
    assert result.head.amendments[-1].changed[0] == "gate ship: min 0.5 → 0.55"


@pytest.mark.parametrize("registration", ["locked", "committed"])
def test_the_main_example_verifies_and_passes_and_gains_only_its_history(folder, registration):
    example = Path(shutil.copytree(ROOT / "specs/support", "support"))
    if registration == "committed":
        git("init", "--quiet")
        commit_all()
    before = {path: path.read_bytes() for path in example.rglob("*") if path.is_file()}
    spec = example / "support.cuj.yaml"
    report = json.loads(run("score", spec, example / "outputs.jsonl", "-o", "run", "--format", "json").stdout)
    assert (report["verdict"], report["registration"]) == ("passed", registration)
    assert verify(spec, run="run").problems == []
    (example / "support.cuj.runs").unlink()
    assert {path: path.read_bytes() for path in example.rglob("*") if path.is_file()} == before
