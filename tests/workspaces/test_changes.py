import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import write

from cujspec import limits
from cujspec.errors import InputError
from cujspec.workspaces.changes import BadChange, as_diff, changes_in, file_text, inline_change, said
from cujspec.workspaces.copies import fresh_copy
from cujspec.workspaces.options import Workspace
from cujspec.workspaces.setup import SetupFailed

REPO = Workspace(path="repo")
BINARY = bytes(range(256)) + b"\r\n"


@pytest.fixture
def root(tmp_path):
    write(tmp_path / "repo/a.txt", "one\ntwo\n")
    write(tmp_path / "repo/sub/b.txt", "b\n")
    write(tmp_path / "repo/.gitignore", "*.log\n")
    return tmp_path


def with_setup(root, more=""):
    code = f"import os; open({str(root / 'ran')!r}, 'a').write('x'); os.mkdir('mods'); open('made.log', 'w'); {more}"
    return Workspace(path="repo", setup=(sys.executable, "-S", "-c", code), link=("mods",))


def test_what_an_agent_did_can_be_done_again(root):
    with fresh_copy(root, REPO) as copy:
        (copy / "a.txt").unlink()
        write(copy / "a.txt/inner", "now a folder")
        (copy / "new.bin").write_bytes(BINARY)
        write(copy / "noise.log", "")
        change = json.loads(json.dumps(changes_in(root, REPO, copy)))
    assert not copy.parent.exists()
    assert set(change["files"]) == {"a.txt", "a.txt/inner", "new.bin", "noise.log"}
    with fresh_copy(root, REPO, change) as copy:
        assert (copy / "new.bin").read_bytes() == BINARY
        assert changes_in(root, REPO, copy) == change
    assert (root / "repo/a.txt").read_text() == "one\ntwo\n"


def test_ignoring_a_file_does_not_hide_a_change_to_it(root):
    with fresh_copy(root, REPO, {"files": {".gitignore": "*.txt\n", "a.txt": "x"}}) as copy:
        assert changes_in(root, REPO, copy) == {"files": {".gitignore": "*.txt\n", "a.txt": "x"}}


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX")
def test_pipes_and_links_that_lead_out_are_not_read(root):
    with fresh_copy(root, REPO) as copy:
        os.mkfifo(copy / "pipe")
        (copy / "out").symlink_to(root / "repo")
        (copy / "loop").symlink_to("loop")
        (copy / "a.txt").unlink()
        (copy / "a.txt").symlink_to(root / "repo/sub/b.txt")
        assert changes_in(root, REPO, copy) == {"files": {"a.txt": None}}


def test_too_large_a_change_is_refused(root, monkeypatch):
    monkeypatch.setattr(limits, "CHANGE_BYTES", 10)
    with (
        fresh_copy(root, None, {"files": {"big": "x" * 11}}) as copy,
        pytest.raises(BadChange, match="`big`"),
    ):
        changes_in(root, None, copy)


@pytest.mark.parametrize(
    "name",
    ["../x", "sub/../../x", "..\\x", "C:x", "", ".", "a\0", ".git/hooks/x", "x" * 300, "a.txt/x", "\ud800"],
)
def test_a_name_that_cannot_be_inside_is_refused(root, name):
    with pytest.raises(BadChange), fresh_copy(root, REPO, {"files": {name: "text"}}):
        pass


def test_an_absolute_name_is_never_written(root):
    with pytest.raises(BadChange), fresh_copy(root, REPO, {"files": {str(root / "x"): "text"}}):
        pass
    assert not (root / "x").exists()


def test_a_folder_is_inlined_whatever_its_line_ends(tmp_path):
    write(tmp_path / "fix/a.txt", "").write_bytes(b"a\r\nb\r\n")
    assert inline_change({"dir": "fix", "output": "hi"}, tmp_path) == {
        "files": {"a.txt": "a\nb\n"},
        "output": "hi",
    }
    assert inline_change({"dir": 3}, tmp_path) == {"dir": 3}
    with pytest.raises(InputError, match="nowhere"):
        inline_change({"dir": "nowhere"}, tmp_path)


def test_reading_a_change(root):
    change = {"files": {"./a.txt": None, "c": "\ufeffc\r\n"}, "output": "done"}
    assert [file_text(root, REPO, change, name) for name in ("a.txt", "c", "sub/b.txt", "../x")] == [
        None,
        "c\n",
        "b\n",
        None,
    ]
    assert (said(change), said({"files": {}}), said("text")) == ("done", "", "text")


def test_the_diff(root):
    assert as_diff(root, REPO, {"files": {"a.txt": "one\r\n2", "bin": "\0", "sub/b.txt": None}}) == (
        "--- a/a.txt\n+++ b/a.txt\n@@ -1,2 +1,2 @@\n one\n-two\n+2\n\\ No newline at end of file\n"
        "Binary files /dev/null and b/bin differ\n"
        "--- a/sub/b.txt\n+++ /dev/null\n@@ -1 +0,0 @@\n-b\n"
    )


def test_setup_runs_once_for_each_content_and_never_in_the_users_folder(root):
    workspace = with_setup(root)

    def attempt(_=None):
        with fresh_copy(root, workspace) as copy:
            assert (copy / "made.log").exists()
            assert changes_in(root, workspace, copy) == {"files": {}}
            return (copy / "mods").resolve()

    with ThreadPoolExecutor(3) as pool:
        (shared,) = set(pool.map(attempt, range(3)))
    assert shared.is_dir()
    assert (root / "ran").read_text() == "x"
    assert not (root / "repo/mods").exists()
    write(root / "repo/a.txt", "other")
    assert attempt() != shared


@pytest.mark.skipif(sys.platform == "win32", reason="symbolic links need a privilege")
def test_a_linked_folder_leads_to_the_copys_own_packages(root):
    more = "os.mkdir('mods/@us'); os.symlink('../../sub', 'mods/@us/sub'); os.mkdir('mods/theirs')"
    workspace, change = with_setup(root, more), {"files": {"sub/b.txt": "changed"}}
    with fresh_copy(root, workspace, change) as copy:
        assert (copy / "mods/@us/sub/b.txt").read_text() == "changed"
        assert (copy / "mods/theirs").is_symlink()
        assert changes_in(root, workspace, copy) == change


@pytest.mark.parametrize("files", [{"mods/x": ""}, {"mods": None, "mods/runner": ""}])
def test_a_change_cannot_write_through_a_link_or_replace_it(root, files):
    with (
        pytest.raises(BadChange, match="link"),
        fresh_copy(root, with_setup(root), {"files": files}),
    ):
        pass


def test_a_failed_setup_is_reported_and_not_kept(root):
    for _ in range(2):
        with (
            pytest.raises(SetupFailed, match="no luck"),
            fresh_copy(root, with_setup(root, "raise SystemExit('no luck')")),
        ):
            pass
    assert (root / "ran").read_text() == "xx"


def test_a_sealed_task_leaves_nothing_in_the_cache(root, monkeypatch):
    monkeypatch.setenv("CUJSPEC_CACHE", str(root / "cache"))
    with fresh_copy(root, with_setup(root), sealed=True) as copy:
        assert (copy / "mods").is_dir()
    assert not (root / "cache").exists()


def test_a_copy_is_the_same_whatever_line_ends_the_checkout_has(root):
    for name in ("a.txt", "run.cmd", "wire.http"):
        (root / "repo" / name).write_bytes(b"x\r\n")
    write(root / "repo/.gitattributes", "*.http -text\n")
    with fresh_copy(root, REPO, {"files": {"sub/b.txt": "b\r\n"}}) as copy:
        held = [(copy / name).read_bytes() for name in ("a.txt", "sub/b.txt", "run.cmd", "wire.http")]
        assert held == [b"x\n", b"b\n", b"x\r\n", b"x\r\n"]
        (copy / "sub/b.txt").write_bytes(b"b\r\n")
        (copy / "wire.http").write_bytes(b"x\n")
        assert changes_in(root, REPO, copy) == {"files": {"wire.http": "x\n"}}
