import random
import shutil
import subprocess

import pytest
from support import write

from cujspec.errors import InputError
from cujspec.workspaces.listing import workspace_files
from cujspec.workspaces.options import Workspace

REPO = Workspace(path="repo")
PATTERNS = "a a/ /a *.x !*.x !a !a/ b/* b/** !b/a **/b a/**/c.x * !*/ /* !/b a/*/ ?.x [ab] .gitignore !c.x"


def bundled(root, workspace, target):
    (target / workspace.path).mkdir(parents=True)
    for name in workspace_files(root, workspace):
        write(target / workspace.path / name, (root / workspace.path / name).read_text())
    return workspace_files(target, workspace)


def test_what_is_left_out(tmp_path):
    for name in (
        "a.py",
        "sub/b.py",
        ".git/HEAD",
        "sub/__pycache__/b.pyc",
        "x.log",
        "big/c",
        "mods/d",
        ".env",
    ):
        write(tmp_path / "repo" / name, "")
    (tmp_path / "repo/.gitignore").write_bytes(b"\xef\xbb\xbf*.log\r\n!\r\n")
    write(tmp_path / ".gitignore", ".env\n")
    workspace = Workspace(path="repo", ignore=("big/",), link=("./mods/",))
    assert workspace_files(tmp_path, workspace) == [".gitignore", "a.py", "sub/b.py"]
    assert bundled(tmp_path, workspace, tmp_path / "build") == [".gitignore", "a.py", "sub/b.py"]


def test_a_workspace_that_is_itself_ignored_keeps_its_files(tmp_path):
    write(tmp_path / ".gitignore", "repo/\n")
    write(tmp_path / "repo/a", "")
    assert workspace_files(tmp_path, REPO) == ["a"]


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(InputError, match="`repo` is not a folder"):
        workspace_files(tmp_path, REPO)


def test_links_that_loop_or_dangle_are_passed_over(tmp_path):
    write(tmp_path / "repo/a", "")
    for name, target in (("up", "."), ("gone", "nothing"), ("self", "self")):
        (tmp_path / "repo" / name).symlink_to(target)
    assert workspace_files(tmp_path, REPO) == ["a"]


@pytest.mark.outside
@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_it_agrees_with_git_and_survives_bundling(tmp_path):
    repo, chance = tmp_path / "repo", random.Random(1)
    for name in ("c.x", "d", "a/c.x", "a/d", "a/b/c.x", "a/b/a", "b/a/c.x", "b/c.x", "b/b"):
        write(repo / name, "")
    subprocess.run(["git", "init", "-q"], cwd=repo, check=True)
    for trial in range(150):
        for folder in (".", "a", "b"):
            write(
                repo / folder / ".gitignore", "\n".join(chance.sample(PATTERNS.split(), chance.randrange(4)))
            )
        listed = ["git", "ls-files", "--others", "--exclude-per-directory=.gitignore"]
        theirs = subprocess.run(listed, cwd=repo, check=True, capture_output=True, text=True).stdout.split()
        ours = workspace_files(tmp_path, REPO)
        assert {n for n in ours if ".git" not in n} == {n for n in theirs if ".git" not in n}
        assert bundled(tmp_path, REPO, tmp_path / str(trial)) == ours
