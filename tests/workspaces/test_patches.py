import json
import shutil
import subprocess

import pytest
from support import read_rows, write, write_rows

import cujspec
from cujspec.workspaces.changes import BadChange, as_change, changes_in, files_after
from cujspec.workspaces.copies import fresh_copy
from cujspec.workspaces.options import Workspace

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="needs git")

APP = Workspace(path="app", git=True)
HUNK = "@@ -1,2 +1,2 @@\n one\n-two\n+2\n"
DIFF = f"diff --git a/src/a.txt b/src/a.txt\n--- a/src/a.txt\n+++ b/src/a.txt\n{HUNK}"


@pytest.fixture
def root(tmp_path):
    write(tmp_path / "app/src/a.txt", "one\r\ntwo\r\n")
    write(tmp_path / "app/a.txt", "one\ntwo\n")
    return tmp_path


@pytest.mark.parametrize(
    "output",
    [
        DIFF,
        DIFF.rstrip(),
        DIFF.replace("\n", "\r\n"),
        DIFF.replace("-1,2 +1,2", "-1,7 +1,9"),
        f"--- src/a.txt\t2020-01-01\n+++ src/a.txt\t2020-01-02\n{HUNK}",
        f"diff -ru old/src/a.txt new/src/a.txt\n--- old/src/a.txt\n+++ new/src/a.txt\n{HUNK}",
        f"This mends it:\n```diff\n{DIFF}```\nDone.",
        {"patch": DIFF},
        {"files": {}, "output": DIFF},
    ],
)
def test_a_diff_is_a_change_however_it_was_saved(root, output):
    assert files_after(root, APP, as_change(output)) == {"src/a.txt": "one\n2\n"}


def test_an_agent_that_only_quotes_a_diff_has_changed_nothing(root):
    assert (
        files_after(root, APP, as_change({"files": {}, "output": f"I could do:\n```diff\n{DIFF}```"})) == {}
    )


@pytest.mark.parametrize(
    "patch", [DIFF.replace("two", "three"), "no diff", "--- /dev/null\n+++ b/../../out\n@@ -0,0 +1 @@\n+x\n"]
)
def test_a_patch_that_does_not_apply_is_a_bad_change(root, patch):
    with pytest.raises(BadChange, match="does not apply"):
        files_after(root, APP, {"patch": patch})


def test_a_copy_can_be_a_repository_whose_own_diff_makes_the_same_change(root, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(root / "none"))
    with fresh_copy(root, APP) as copy:

        def git(*arguments):
            return subprocess.run(
                ["git", *arguments], cwd=copy, capture_output=True, text=True, check=True
            ).stdout

        assert git("status", "--short") == "" and git("rev-list", "--count", "HEAD") == "1\n"
        git("mv", "a.txt", "b.txt")
        (copy / "new.bin").write_bytes(b"\0\xff")
        git("add", "--all")
        git("commit", "--message=Mine")
        patch, change = git("diff", "--binary", "HEAD~"), changes_in(root, APP, copy)
    assert files_after(root, APP, {"patch": patch}) == change["files"]
    assert set(change["files"]) == {"a.txt", "b.txt", "new.bin"}


def test_rows_of_model_patch_are_scored(root):
    graders = {
        "command": {"type": "command", "run": ["git", "grep", "-q", "^2$", "src"]},
        "file": {"type": "regex", "pattern": "(?m)^2$", "source": {"file": "src/a.txt"}},
    }
    task = {
        "workspace": {"path": "app", "git": True},
        "fixtures": {"good": [{"patch": DIFF}], "bad": [{"patch": DIFF.replace("+2", "+3")}]},
    }
    tasks = [task | {"id": name, "grader": grader} for name, grader in graders.items()]
    spec = write(root / "s.cuj.yaml", json.dumps({"cujspec": 1, "tasks": tasks}))
    patches = (DIFF, DIFF.replace("two", "three"), "")
    rows = [
        {"instance_id": name, "model_name_or_path": "m", "model_patch": each}
        for name in graders
        for each in patches
    ]
    cujspec.score(spec, write_rows(root / "o.jsonl", rows), root / "run")
    records = sorted(read_rows(root / "run/status.jsonl"), key=lambda each: (each["id"], each["epoch"]))
    assert [each["status"] for each in records] == ["correct", "incorrect", "incorrect"] * 2
    assert all("does not apply" in each["explanation"] for each in records[1::3])
    by_id = write(root / "preds.json", json.dumps({name: {"model_patch": DIFF} for name in graders}))
    cujspec.score(spec, by_id, root / "keyed")
    assert [each["status"] for each in read_rows(root / "keyed/status.jsonl")] == ["correct"] * 2
