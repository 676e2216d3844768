import json
import os
from pathlib import Path

import pytest
from lock_support import commit_all, edit, git, run, sums
from support import write

from cujspec.lock import engine
from cujspec.lock.file import read_lock
from cujspec.lock.holdout import count_holdout_scoring
from cujspec.lock.registration import NotRegistered, register
from cujspec.spec.load import resolve_suite

LOCK = Path("sums.cuj.lock")
GATES = "gates:\n  - {name: ship, min: 0.9}\n"
JUDGED = """
cujspec: 1
roles: {panel: {command: [never-started]}}
judges: {kind: {role: panel, rubric: It is kind., trials: 3, calibration: {from: labels.csv}}}
tasks: [{id: a, prompt: "One plus one?", expected: 2, grader: number, judges: kind}]
plan: {baseline: 0.7}
gates: [{name: manners, metric: judge.kind, min: 0.5}]
"""


def registered(spec, exploratory=False):
    return register(resolve_suite(spec), exploratory=exploratory)


def committed_files():
    return git("show", "--name-status", "--no-renames", "--format=").replace("\t", " ").splitlines()


def test_an_unchanged_spec_leaves_its_lock_alone(folder):
    spec = sums(folder)
    run("lock", spec)
    before = LOCK.stat().st_mtime_ns, LOCK.read_bytes()
    edit(spec, "min: 0.9}", "min: 0.90}  # The bar.")
    assert "Unchanged" in run("lock", spec).stdout
    assert "Unchanged" in run("lock", spec, "--amend", "nothing").stdout
    assert (LOCK.stat().st_mtime_ns, LOCK.read_bytes()) == before


def test_a_different_lock_is_replaced_only_by_an_amendment(folder):
    spec = sums(folder)
    assert "no lock" in run("lock", spec, "--amend", "early", status=1).stderr
    run("lock", spec)
    first = read_lock(LOCK)
    edit(spec, "min: 0.9", "min: 0.8")
    assert "weakens   gate ship: min 0.9 → 0.8" in run("lock", spec, status=1).stderr
    run("lock", spec, "--amend", " ", status=2)
    assert read_lock(LOCK) == first
    run("lock", spec, "--amend", "too hard")
    edit(spec, "min: 0.8", "min: 0.9")
    run("lock", spec, "--amend", "it was not")
    down, up = read_lock(LOCK).head.amendments
    assert (down.reason, down.from_hash, down.to_hash) == ("too hard", first.head.hash, up.from_hash)
    assert (down.weakened, up.weakened) == (("gate ship: min 0.9 → 0.8",), ())
    assert up.to_hash == first.head.hash


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("plan: {baseline: 0.7}", "", "missing-plan"),
        ("baseline: 0.7", "epochs: 2", "missing-baseline"),
        ("min: 0.9", "min: 0.9, use: interval", "unreachable-gate"),
        ("expected: 2,", "expected: 2, fixtures: {good: [3]},", "right-rejected"),
    ],
)
def test_what_is_not_fit_to_lock_is_refused(folder, old, new, code):
    edit(sums(folder), old, new)
    refusal = json.loads(run("lock", "sums.cuj.yaml", "--format", "json", status=1).stdout)
    assert code in [each["code"] for each in refusal["diagnostics"]]
    assert not LOCK.exists()


def test_row_numbers_as_ids_are_warned_of_once(folder):
    spec = sums(folder)
    edit(folder / "rows.csv", "id,", "name,")
    assert run("lock", spec).stderr.count("[row-number-ids]") == 1


def test_a_damaged_lock_is_not_amended(folder):
    spec = sums(folder)
    run("lock", spec)
    edit(LOCK, "0.9", "0.8")
    edit(spec, "0.9", "0.8")
    assert "has been edited" in run("lock", spec, "--amend", "tidy", status=1).stderr


def test_a_spec_renamed_without_its_lock_does_not_start_afresh(folder):
    spec = sums(folder)
    run("lock", spec)
    edit(spec, "0.9", "0.8")
    assert "rename the lock to new.cuj.lock" in run("lock", spec.rename("new.cuj.yaml"), status=1).stderr


def test_a_glob_that_covers_the_lock_does_not_unsettle_it(folder):
    spec = sums(folder)
    edit(spec, "type: number,", "type: number, depends: '*',")
    run("lock", spec)
    count_holdout_scoring(resolve_suite(spec))
    assert registered(spec).kind == "locked"


def test_a_new_engine_is_warned_of_and_can_be_put_on_record(folder, monkeypatch):
    spec = sums(folder)
    run("lock", spec)
    monkeypatch.setattr(engine, "__version__", "99")
    assert "[engine-changed]" in run("lock", spec).stderr
    assert "[engine-changed]" in run("verify", spec).stdout
    run("lock", spec, "--amend", "upgraded")
    assert "[engine-changed]" not in run("verify", spec).stdout


def test_the_gate_commit_holds_the_suite_and_nothing_else(repo):
    spec = sums(repo / "my evals")
    edit(spec, "rows.csv", "'../data/[r]ows é.csv'")
    (repo / "data").mkdir()
    (spec.parent / "rows.csv").rename(repo / "data/[r]ows é.csv")
    write(repo / "data/rows é.csv", "what a glob would match")
    git("config", "core.quotePath", "false")
    git("add", write(repo / "staged.txt", "mine"))
    made = json.loads(run("lock", spec, "--commit", "--format", "json").stdout)
    assert committed_files() == [
        "A data/[r]ows é.csv",
        "A my evals/sums.cuj.lock",
        "A my evals/sums.cuj.yaml",
    ]
    assert git("log", "--format=%(trailers:key=Cujspec-Hash,valueonly)") == made["hash"]
    assert git("diff", "--cached", "--name-only") == "staged.txt"
    run("lock", spec, "--commit")
    assert git("rev-list", "HEAD") == made["commit"]


def test_the_gate_commit_takes_in_a_deletion_that_the_hash_saw(repo):
    spec = sums(repo)
    edit(spec, "type: number,", "type: number, depends: 'lib/*',")
    for name in ("lib/a.py", "lib/b.py", "other.txt"):
        write(repo / name, name)
    commit_all()
    run("lock", spec, "--commit")
    Path("lib/b.py").unlink()
    Path("other.txt").unlink()
    run("lock", spec, "--commit", "--amend", "tidied")
    assert committed_files() == ["D lib/b.py", "M sums.cuj.lock"]


def test_a_gated_judges_calibration_is_asked_for_and_committed(repo):
    spec = write(repo / "sums.cuj.yaml", JUDGED)
    labels = write(repo / "labels.csv", "label,votes\npass,pass\nfail,fail\n")
    assert "`kind` is not calibrated [uncalibrated-judge]" in run("lock", spec, "--commit").stderr
    run("calibrate", spec, "kind")
    assert "measured on recorded votes" in run("lock", spec, "--commit").stderr
    assert committed_files() == ["A sums.kind.cuj.calibration"]
    run("verify", spec, "--require-commit")
    edit(labels, "fail,fail", "fail,pass")
    assert "was calibrated on other labels" in run("lock", spec, "--amend", "relabelled").stderr


def test_an_ignored_dataset_stays_out_of_the_commit(repo):
    write(repo / ".gitignore", "*.csv\n")
    assert "rows.csv" in run("lock", sums(repo), "--commit").stderr
    assert committed_files() == ["A sums.cuj.lock", "A sums.cuj.yaml"]
    assert "[untracked-source]" in run("verify").stdout


def test_an_ignored_lock_is_named(repo):
    write(repo / ".gitignore", "*.lock\n")
    assert "!*.cuj.lock" in run("lock", sums(repo), "--commit", status=1).stderr


@pytest.mark.skipif(os.name == "nt", reason="the hook is a shell script")
def test_a_hook_is_obeyed_and_never_sees_the_key(repo, monkeypatch):
    monkeypatch.setenv("CUJSPEC_KEY", run("keygen").stdout)
    hook = write(repo / ".git/hooks/pre-commit", '#!/bin/sh\necho "key: [$CUJSPEC_KEY]"\nexit 1\n')
    hook.chmod(0o755)
    refusal = run("lock", sums(repo), "--commit", status=1).stderr
    assert "written, but not committed" in refusal and "key: []" in refusal
    hook.unlink()
    assert "Committed" in run("lock", "sums.cuj.yaml", "--commit").stdout


def test_commit_without_git_locks_nothing(folder):
    assert "not in a git repository" in run("lock", sums(folder), "--commit", status=1).stderr
    assert not LOCK.exists()


def test_registration_follows_the_lock_and_its_commit(repo):
    spec = sums(repo)
    with pytest.raises(NotRegistered, match="has gates and no lock"):
        registered(spec)
    assert registered(spec, exploratory=True).as_data()["kind"] == "exploratory"
    run("lock", spec)
    assert (registered(spec).kind, registered(spec).lock_text) == ("locked", LOCK.read_text(encoding="utf-8"))
    by_hand = commit_all()
    write(repo / "later.txt", "x")
    commit_all()
    assert (registered(spec).kind, registered(spec).commit) == ("committed", by_hand)
    edit(spec, GATES, "")
    with pytest.raises(NotRegistered, match="gate ship: removed"):
        registered(spec)
    run("lock", spec, "--amend", "no gates")
    data = registered(spec).as_data()
    assert (data["kind"], data["commit"]) == ("locked", None)
    assert data["amendments"][0]["weakened"] == ["gate ship: removed (was min 0.9)"]


def test_a_spec_with_no_gates_and_no_lock_needs_no_git(repo, monkeypatch):
    spec = sums(repo)
    edit(spec, GATES, "")
    monkeypatch.setenv("PATH", "")
    assert registered(spec).kind == "exploratory"


def test_a_loaded_suite_finds_its_lock_from_another_folder(folder, monkeypatch):
    run("lock", sums(folder))
    suite = resolve_suite(Path("sums.cuj.yaml"))
    monkeypatch.chdir(folder.parent)
    assert register(suite, exploratory=False).kind == "locked"


def test_each_scoring_of_the_holdout_counts(folder):
    suite = resolve_suite(sums(folder))
    assert [count_holdout_scoring(suite) for _ in range(2)] == [1, 2]
    tally = Path("sums.cuj.scorings")
    tally.write_bytes(tally.read_bytes().replace(b"\n", b"\r\n").rstrip())
    assert count_holdout_scoring(suite) == 3


def test_the_engine_names_the_libraries_that_the_graders_use(folder):
    spec = sums(folder)
    assert "jsonschema" not in engine.engine_versions(resolve_suite(spec))
    edit(
        spec,
        "{type: number, tolerance: {abs: 0.005}}",
        "{type: all, of: [{type: schema, schema: {type: number}}]}",
    )
    assert {"cujspec", "python", "jsonschema"} <= set(engine.engine_versions(resolve_suite(spec)))
