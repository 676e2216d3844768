import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from lock_support import commit_all, edit, git, run, sums
from support import cli, invoke, write, write_rows

from cujspec import verify
from cujspec.lock.file import lock_text, read_lock
from cujspec.lock.holdout import count_holdout_scoring
from cujspec.spec.load import resolve_suite

SPEC, LOCK = Path("sums.cuj.yaml"), Path("sums.cuj.lock")
OUTPUTS = [{"id": id_, "output": text} for id_, text in zip("abcd", ("2", "4", "42", "80"), strict=True)]


@pytest.fixture
def locked(repo):
    """The gate commit of a locked spec."""
    run("lock", sums(repo), "--commit")
    return git("rev-parse", "HEAD")


def problems(spec=SPEC, **options):
    return [each.code for each in verify(spec, **options).problems]


def warnings(spec=SPEC, **options):
    return [each.code for each in verify(spec, **options).warnings]


def made_elsewhere(spec):
    """Put a fresh lock beside the spec, from a folder that has no history."""
    away = Path.cwd().parent / "away"
    away.mkdir()
    shutil.copy(spec, away / SPEC)
    shutil.copy(spec.parent / "rows.csv", away)
    run("lock", away / SPEC)
    shutil.copy(away / LOCK, spec.with_suffix(".lock"))


def score(name, *options, status=1):
    return run("score", SPEC, write_rows(Path("../out.jsonl"), OUTPUTS), "-o", name, *options, status=status)


def test_a_lowered_gate_is_refused_until_amended_and_then_shows_in_the_report(repo):
    sums(repo)
    outputs = write_rows(repo / "outputs.jsonl", OUTPUTS)
    assert invoke("lock", SPEC, "--commit").returncode == 0
    first = json.loads(cli("score", SPEC, outputs, "-o", "one", "--format", "json").stdout)
    assert (first["verdict"], first["registration"]) == ("failed", "committed")

    edit(SPEC, "min: 0.9", "min: 0.7")
    refused = invoke("score", SPEC, outputs, "-o", "two")
    assert refused.returncode == 1 and "gate ship: min 0.9 → 0.7" in refused.stderr
    assert not Path("two").exists()

    assert invoke("lock", SPEC, "--amend", "the bar was too high", "--commit").returncode == 0
    assert invoke("score", SPEC, outputs, "-o", "two").returncode == 0
    for form in ("text", "markdown", "html"):
        report = run("report", "two", "--format", form).stdout.replace("\\", "")
        assert "weakened" in report.lower() and "min 0.9 → 0.7" in report and "the bar was too high" in report
    assert git("rev-parse", "HEAD")[:12] in run("verify", SPEC, "--run", "two", "--require-commit").stdout
    assert "the bar was too high" in verify(SPEC, run="one").problems[0].message


def test_it_says_what_changed_from_the_lock_alone(folder):
    run("lock", sums(folder))
    edit(folder / "rows.csv", "81", "80")
    edit(SPEC, "0.005", "0.5")
    said = run("verify", SPEC, status=1).stdout
    assert "weakens   4 tasks (a, b, c, d): grader.tolerance.abs 0.005 → 0.5" in said
    assert 'changes   task d: expected "81" → "80"' in said


def test_it_runs_none_of_the_specs_code(folder):
    write(
        folder / "g.py",
        f"open({str(folder / 'ran')!r}, 'w')\ndef grade(output, task): return output == 'x'\n",
    )
    task = "{id: e, expected: x, grader: {type: python, call: 'g.py:grade', answer_format: none}, "
    edit(sums(folder), "tasks:\n", f"tasks:\n  - {task}fixtures: {{good: [x], bad: [y]}}}}\n")
    run("lock", SPEC)
    Path("ran").unlink()
    run("verify", SPEC)
    run("diff", SPEC)
    assert not Path("ran").exists()


def test_a_commit_can_be_required(repo, monkeypatch):
    assert problems(sums(repo)) == ["no-lock"]
    run("lock", SPEC)
    assert (problems(), problems(require_commit=True)) == ([], ["not-committed"])
    commit_all()
    assert problems(require_commit=True) == warnings() == []
    monkeypatch.setenv("PATH", "")
    assert problems() == []
    assert "git is not installed" in verify(SPEC, require_commit=True).problems[0].message


def test_deleting_a_committed_lock_does_not_end_its_chain(locked):
    text = LOCK.read_bytes()
    LOCK.unlink()
    commit_all()
    assert "[lock-deleted]" in run("verify", status=1).stdout
    assert "Restored" in run("lock", SPEC).stdout and LOCK.read_bytes() == text
    LOCK.unlink()
    edit(SPEC, "0.9", "0.8")
    assert "git still has it" in run("lock", SPEC, status=1).stderr
    run("lock", SPEC, "--amend", "easier", "--commit")
    assert verify(SPEC).head.amendments[0].weakened == ("gate ship: min 0.9 → 0.8",)
    assert problems() == []


@pytest.mark.parametrize("name", ["sums.cuj.yaml", "moved/other.cuj.yaml"])
@pytest.mark.parametrize("commits", [0, 1, 2])
def test_a_lock_made_outside_the_chain_is_caught_until_it_owns_up(locked, repo, name, commits):
    SPEC.unlink()
    LOCK.unlink()
    if commits == 2:
        commit_all()
    spec = sums((repo / name).parent, Path(name).name)
    edit(spec, "0.9", "0.8")
    made_elsewhere(spec)
    if commits:
        commit_all()
    assert problems(spec) == ["broken-chain"]
    assert "does not continue" in run("lock", spec, status=1).stderr
    outputs = write_rows(repo / "out.jsonl", OUTPUTS)
    assert "does not continue" in run("score", spec, outputs, "-o", "run", status=1).stderr
    run("lock", spec, "--amend", "made again", "--commit")
    result = verify(spec, require_commit=True)
    assert result.ok and result.head.amendments[0].weakened == ("gate ship: min 0.9 → 0.8",)


@pytest.mark.parametrize("how", ["cut", "reworded", "put back"])
def test_a_chain_rewritten_with_a_fresh_checksum_is_caught_by_history(locked, how):
    edit(SPEC, "0.9", "0.8")
    run("lock", SPEC, "--amend", "easier", "--commit")
    lock = read_lock(LOCK)
    heads = {
        "cut": replace(lock.head, first_hash=lock.head.hash, amendments=()),
        "reworded": replace(lock.head, amendments=(replace(lock.head.amendments[0], weakened=()),)),
    }
    if how in heads:
        write(LOCK, lock_text(heads[how], lock.form))
    else:
        git("checkout", locked, "--", ".")
    assert problems() == ["broken-chain"]


def test_a_merge_that_drops_one_sides_amendment_is_caught(locked):
    git("switch", "--quiet", "--create", "side")
    edit(SPEC, "0.9", "0.95")
    run("lock", SPEC, "--amend", "harder", "--commit")
    git("switch", "--quiet", "main")
    git("merge", "--quiet", "--strategy=ours", "--no-ff", "--message=Merge", "side")
    assert problems() == ["broken-chain"]


@pytest.mark.parametrize("merge", ["--no-ff", "--squash"])
def test_an_amendment_merged_from_a_branch_is_committed(locked, merge):
    git("switch", "--quiet", "--create", "side")
    edit(SPEC, "0.9", "0.95")
    run("lock", SPEC, "--amend", "harder", "--commit")
    git("switch", "--quiet", "main")
    git("merge", "--quiet", merge, "--no-commit", "side")
    merged = commit_all()
    result = verify(SPEC, require_commit=True)
    assert result.ok and result.commit == (merged if merge == "--squash" else git("rev-parse", "side"))


def test_a_spec_moved_with_its_lock_keeps_its_commit(locked):
    Path("evals").mkdir()
    for old, new in ((SPEC, "new.cuj.yaml"), (LOCK, "new.cuj.lock"), (Path("rows.csv"), "rows.csv")):
        old.rename(Path("evals", new))
    assert verify("evals/new.cuj.yaml").commit == locked
    run("lock", "evals/new.cuj.yaml", "--commit")
    assert not {"sums.cuj.yaml", "sums.cuj.lock"} & set(git("ls-files").split())
    result = verify("evals/new.cuj.lock")
    assert result.ok and result.commit == locked


def test_a_sibling_with_the_same_tasks_has_a_chain_of_its_own(locked, repo):
    edit(sums(repo, "quick.cuj.yaml"), "0.9", "0.5")
    run("lock", "quick.cuj.yaml", "--commit")
    SPEC.unlink()
    LOCK.unlink()
    commit_all()
    assert problems("quick.cuj.yaml") == []


def test_an_unrelated_spec_does_not_inherit_a_retired_lock(locked, repo):
    git("rm", "--quiet", SPEC, LOCK)
    commit_all()
    spec = sums(repo, "other.cuj.yaml")
    edit(spec, "plus", "and")
    edit(repo / "rows.csv", "?", "!")
    assert "Locked" in run("lock", spec).stdout


def test_a_crlf_clone_verifies_and_knows_the_lock_is_pushed(locked, repo):
    git("clone", "--quiet", "--config", "core.autocrlf=true", repo, repo.parent / "clone")
    assert b"\r\n" in (repo.parent / "clone" / LOCK).read_bytes()
    result = verify(repo.parent / "clone" / SPEC, require_commit=True)
    assert (result.ok, result.commit, result.pushed_to) == (True, locked, ["origin/main"])
    assert verify(SPEC).pushed_to == []
    assert "It is in commit" in run("lock", repo.parent / "clone" / SPEC, "--commit").stdout


def test_a_shallow_clone_says_what_it_cannot_see(locked, repo):
    write(repo / "later.txt", "x")
    commit_all()
    git("clone", "--quiet", "--depth=1", repo.as_uri(), repo.parent / "clone")
    spec = repo.parent / "clone" / SPEC
    assert problems(spec, require_commit=True) == warnings(spec) == ["shallow-history"]


def test_a_linked_work_tree_and_a_hooks_variables_do_not_mislead(locked, repo, monkeypatch):
    git("worktree", "add", "--quiet", repo.parent / "linked")
    monkeypatch.setenv("GIT_DIR", ".git")
    monkeypatch.setenv("GIT_INDEX_FILE", ".git/index")
    assert verify(repo.parent / "linked" / SPEC).commit == locked


def test_committed_scorings_of_the_holdout_cannot_be_taken_back(locked):
    count_holdout_scoring(resolve_suite(SPEC))
    commit_all()
    assert "scored 1 time" in run("verify").stdout
    Path("sums.cuj.scorings").unlink()
    assert problems() == ["scorings-lost"]
    write(Path("sums.cuj.scorings"), '{"at": "as many lines, but not those"}\n')
    assert problems() == ["scorings-lost"]
    Path("sums.cuj.scorings").unlink()
    assert count_holdout_scoring(resolve_suite(SPEC)) == 2
    assert problems() == []


def test_a_spec_that_is_renamed_does_not_shed_its_lock(locked, repo):
    write(repo / "common.cuj.yaml", "cujspec: 1\n")
    git("mv", SPEC, "other.cuj.yaml")
    git("rm", "--quiet", LOCK)
    commit_all()
    assert "[lock-deleted]" in run("verify", status=1).stdout
    git("rm", "--quiet", "other.cuj.yaml")
    assert "No lock" in run("verify").stdout


def test_the_only_locked_spec_need_not_be_named(locked, repo):
    score("../run")
    assert locked[:12] in run("verify", "--run", "../run", "--require-commit").stdout
    edit(SPEC, "0.9", "0.8")
    assert "min 0.9 → 0.8" in run("diff", "HEAD").stdout
    commit_all()
    assert "min 0.8 → 0.9" in run("diff", "HEAD", "HEAD~1").stdout
    run("lock", sums(repo / "second"))
    assert "name it" in run("verify", "--run", "../run", status=2).stderr
    assert "HEAD~1:NAME.cuj.yaml HEAD" in run("diff", "HEAD~1", "HEAD", status=2).stderr


def test_a_run_is_held_to_the_lock(repo):
    run("lock", sums(repo))
    score("../early")
    score("../free", "--exploratory", status=0)
    commit_all()
    score("../late")
    assert (problems(run="../early"), warnings(run="../early")) == ([], ["run-before-commit"])
    assert problems(run="../early", require_commit=True) == ["run-before-commit"]
    assert problems(run="../free") == ["run-exploratory"]
    assert problems(run="../late", require_commit=True) == warnings(run="../late") == []
    git("commit", "--quiet", "--amend", "--message=Rewritten")
    assert problems(run="../late", require_commit=True) == ["run-commit-unknown"]
    edit(next(Path("../late").rglob("suite.json")), '"min": 0.9', '"min": 0.1')
    assert problems(run="../late") == ["run-edited"]


@pytest.mark.parametrize("under_git", [True, False])
def test_a_folder_stands_for_every_lock_in_it(folder, under_git):
    if under_git:
        git("init", "--quiet")
    assert "No lock" in run("verify").stdout
    run("verify", "--require-commit", status=1)
    for name in "abc":
        run("lock", sums(folder / name))
    sums(folder / "unlocked")
    edit(folder / "a" / SPEC, "gates", "gatez")
    (folder / "b" / SPEC).unlink()
    found = json.loads(run("verify", "--format", "json", status=1).stdout)["specs"]
    codes = [[problem["code"] for problem in each["problems"]] for each in found]
    assert codes == [["unreadable-spec"], ["no-spec"], []]
    run("verify", "c")
