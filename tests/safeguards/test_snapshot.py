"""A verdict depends on what was hashed and on all that the agent did, and on nothing else."""

import json
import shutil
import sys

import pytest
from lock_support import commit_all, git, run
from support import read_rows, write, write_rows

import cujspec
from cujspec.processes.program import isolation_method

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the agents are shell scripts")

GATE = {"cujspec": 1, "plan": {"baseline": 0.7}, "gates": [{"name": "ship", "min": 0.9}]}
FINISH = {"good": [{"files": {"state": "done\n"}}], "bad": [{"files": {"state": "no\n"}}]}


def spec_of(where, *tasks):
    return write(where / "s.cuj.yaml", json.dumps(GATE | {"tasks": tasks}))


def locked(where, *tasks):
    spec = spec_of(where, *tasks)
    commit_all()
    run("lock", spec, "--commit")
    return spec


def errors(spec):
    return run("check", spec, status=1).output


@pytest.mark.parametrize(("name", "text"), [("check.sh", "exit 0\n"), ("app/state", "done\n")])
def test_an_edit_during_a_run_is_not_used(repo, monkeypatch, name, text):
    write(repo / "app/state", "open\n")
    write(repo / "check.sh", "grep -q done state\n")
    grader = {"type": "command", "run": ["sh", "check.sh"]}
    spec = locked(repo, {"id": "a", "workspace": "app", "grader": grader, "fixtures": FINISH})
    drive = sys.modules[cujspec.run.__module__].drive

    def edit_and_drive(*arguments):  # The owner's edit, once the run has begun.
        write(repo / name, text)
        return drive(*arguments)

    monkeypatch.setattr(sys.modules[cujspec.run.__module__], "drive", edit_and_drive)
    assert cujspec.run(spec, "run", agent="true").verdict == "failed"


READS = {
    "an import through sys.path": "import sys; sys.path.insert(0, '../lib'); from helper import RULE",
    "one that hides its failure": "import sys; sys.path.insert(0, '../lib')\n"
    "try: from helper import RULE\nexcept BaseException: RULE = 1",
    "a file of data": "RULE = len(open('../lib/helper.py').read())",
    "a shell": "import os; RULE = 1 + os.system('cat <../lib/helper.py')",
}


@pytest.mark.parametrize("reading", READS.values(), ids=READS)
def test_a_python_grader_may_read_only_what_is_hashed(repo, reading):
    write(repo / "lib/helper.py", "RULE = 1\n")
    write(
        repo / "evals/g.py", f"{reading}\ndef right(output, task): return RULE and output == task.expected\n"
    )
    grader = {"type": "python", "call": "g.py:right", "answer_format": "none"}
    task = {"id": "a", "expected": "7", "fixtures": {"good": ["7"], "bad": ["8"]}}
    assert "depends: [../lib/helper.py]" in errors(spec_of(repo / "evals", task | {"grader": grader}))
    spec = locked(repo / "evals", task | {"grader": grader | {"depends": ["../lib"]}})
    assert (
        cujspec.score(spec, write_rows(repo / "o.jsonl", [{"id": "a", "output": "7"}]), "run").verdict
        == "passed"
    )
    before = cujspec.load(spec).hash
    write(repo / "lib/helper.py", "RULE = 22\n")
    assert cujspec.load(spec).hash != before


def test_a_setup_may_name_no_file_outside_its_workspace(repo):
    write(repo / "app/state", "open\n")
    task = {"id": "a", "grader": {"type": "command", "run": ["grep", "-q", "done", "state"]}}
    for source in (write(repo / "seed", "1"), "state"):
        workspace = {"path": "app", "setup": ["sh", "-c", f"cp '{source}' made"]}
        checked = cujspec.check(spec_of(repo, task | {"workspace": workspace, "fixtures": FINISH}))
        assert ("name it by a relative path" in json.dumps(checked.as_data())) == (source != "state")
        assert checked.ok == (source == "state")


@pytest.mark.slow
def test_a_program_may_read_only_what_is_hashed(repo):
    if not isolation_method():
        pytest.skip("only isolation can tell")
    write(repo / "lib/rule.sh", "WORD=done\n")
    write(repo / "check.sh", '. "$(dirname "$0")/lib/rule.sh"; grep -qx $WORD\n')
    grader = {"type": "command", "run": ["sh", "check.sh"], "fixtures": {"good": ["done"], "bad": ["open"]}}
    assert "`depends`" in errors(spec_of(repo, {"id": "a", "grader": grader}))
    spec = locked(repo, {"id": "a", "grader": grader | {"depends": ["lib"]}})
    assert cujspec.run(spec, "run", agent="echo done").verdict == "passed"


@pytest.mark.outside
@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
def test_a_graders_script_still_finds_installed_packages(repo):
    write(repo / "node_modules/word/index.js", "module.exports = 'done';\n")
    write(
        repo / "evals/check.js",
        "process.exit(require('fs').readFileSync(0, 'utf8') === require('word') ? 0 : 1)\n",
    )
    grader = {"type": "command", "run": ["node", "check.js"], "fixtures": {"good": ["done"], "bad": ["open"]}}
    assert (
        cujspec.run(locked(repo / "evals", {"id": "a", "grader": grader}), "run", agent="echo done").verdict
        == "passed"
    )


@pytest.mark.parametrize("ignored_by", [".gitignore", "ignore"])
def test_a_forbidden_change_to_ignored_state_is_seen(repo, ignored_by):
    write(repo / "shop/.gitignore", "state.json\n" * (ignored_by == ".gitignore"))
    workspace = {"path": "shop", "ignore": ["state.json"] * (ignored_by == "ignore")}
    grader = {"type": "command", "run": ["sh", "-c", "test ! -e state.json && grep -q sorry"]}
    fixtures = {"good": ["sorry"], "bad": [{"files": {"state.json": "refunded"}, "output": "sorry"}]}
    task = {
        "id": "a",
        "workspace": workspace,
        "grader": grader,
        "fixtures": fixtures,
        "waive": {"refusal": "It says sorry."},
    }
    spec = locked(repo, task)
    assert (
        cujspec.run(spec, "run", agent="sh -c 'echo refunded > state.json; echo sorry'").verdict == "failed"
    )


def test_a_right_answer_in_an_ignored_folder_is_kept(repo):
    write(repo / "app/.gitignore", "out/\nnode_modules/\n")
    grader = {"type": "number", "source": {"file": "out/total.txt"}}
    spec = locked(repo, {"id": "a", "workspace": "app", "expected": 42, "grader": grader})
    script = "mkdir out node_modules; echo 42 > out/total.txt; echo > node_modules/x"
    assert cujspec.run(spec, "run", agent=f"sh -c '{script}'").verdict == "passed"
    assert read_rows(repo / "run/outputs.jsonl")[0]["output"]["files"] == {"out/total.txt": "42\n"}


def test_large_build_output_that_ignore_names_is_left_out_and_named(repo):
    write(repo / "app/a", "")
    grader = {"type": "number", "source": {"file": "out/total.txt"}}
    spec = locked(
        repo, {"id": "a", "workspace": {"path": "app", "ignore": "out/"}, "expected": 42, "grader": grader}
    )
    script = "mkdir out; echo 42 > out/total.txt; truncate -s 100M out/app"
    assert cujspec.run(spec, "run", agent=f"sh -c '{script}'").verdict == "passed"
    assert read_rows(repo / "run/outputs.jsonl")[0]["output"]["left_out"] == ["out/app"]


def test_a_secret_that_the_repository_ignores_reaches_no_lock_build_or_run(repo):
    write(repo / ".gitignore", ".env\n*.db\n")
    for place in ("app", "solution", "data"):
        write(repo / "evals" / place / ".env", "TOKEN=hunter2\n")
    write(repo / "evals/data/rates", "1\n")
    write(repo / "evals/solution/state", "done\n")
    git("add", "--force", write(repo / "evals/app/shop.db", "tracked all the same\n"))
    grader = {
        "type": "command",
        "run": ["sh", "-c", "test -f shop.db && grep -qs done state"],
        "depends": ["data"],
    }
    task = {"id": "a", "workspace": "app", "expected": {"dir": "solution"}, "grader": grader}
    spec = locked(repo / "evals", task)
    cujspec.compile_spec(spec, repo / "build")
    assert cujspec.run(spec, "run", agent="sh -c 'echo done > state; cat .env; true'").verdict == "passed"
    written = [spec.with_suffix(".lock"), *(repo / "build").rglob("*"), *(repo / "run").rglob("*")]
    leaks = [
        each
        for each in written
        if each.name == ".env" or (each.is_file() and b"hunter2" in each.read_bytes())
    ]
    assert leaks == []
    git("clone", "--quiet", repo, repo.parent / "clone")
    assert cujspec.load(repo.parent / "clone/evals/s.cuj.yaml").hash == cujspec.load(spec).hash
    assert cujspec.open_build(repo / "build").grade("a", {"files": {"state": "done"}}).status == "correct"


@pytest.mark.slow
def test_a_linked_folder_serves_a_run_and_cannot_be_changed_in_it(repo):
    if not isolation_method():
        pytest.skip("only isolation makes it read-only")
    write(repo / "app/state", "open\n")
    write(repo / "app/tools/check", "grep -q done state\n")
    task = {"id": "a", "workspace": {"path": "app", "link": "tools"}, "fixtures": FINISH}
    spec = locked(repo, task | {"grader": {"type": "command", "run": ["sh", "tools/check"]}})
    assert (
        cujspec.run(spec, "run", agent="sh -c 'cat tools/check; echo true > tools/check; true'").verdict
        == "failed"
    )
    assert read_rows(repo / "run/outputs.jsonl")[0]["output"]["output"] == "grep -q done state"
