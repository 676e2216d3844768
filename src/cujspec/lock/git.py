"""The few things that cujspec asks of git. Plumbing commands, so that a user's settings change nothing."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from cujspec.errors import CujspecError
from cujspec.processes.environment import without_key

# A hook that calls cujspec has these set for the repository's top folder, and we ask from others.
_OF_THE_CALLER = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_LITERAL_PATHSPECS")


class GitError(CujspecError):
    """Git refused."""


class Edit(NamedTuple):
    """What one commit did to one file."""

    commit: str
    name: str  # From the repository's top.
    blob: str | None  # None if it deleted the file.


@dataclass(frozen=True)
class Repository:
    top: Path
    shallow: bool
    head: str | None  # None before the first commit.

    def run(self, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
        done = _git(self.top, arguments, stdin, env)
        if done.returncode:
            said = (done.stderr or done.stdout).decode("utf-8", "replace").strip()
            verb = next(each for each in arguments if not each.startswith("-"))
            raise GitError(f"`git {verb}` failed in {self.top}:\n{said}")
        return done.stdout

    def names(self, *arguments: str) -> list[str]:
        """The output of a command that ends each name with a NUL."""
        return [os.fsdecode(name) for name in self.run(*arguments).split(b"\0") if name]

    def name_of(self, path: Path) -> str | None:
        """The path as git names it, or None if it lies outside."""
        absolute = path.parent.resolve() / path.name
        if absolute.is_relative_to(self.top):
            return absolute.relative_to(self.top).as_posix()
        return None

    def resolve(self, revision: str) -> str | None:
        """The id of the object that `revision` names."""
        done = _git(self.top, ("rev-parse", "--quiet", "--verify", "--end-of-options", revision))
        if done.returncode:
            return None
        return done.stdout.decode("ascii").strip()

    def content(self, blob: str) -> bytes:
        return self.run("cat-file", "blob", blob)

    def edits(self, *pathspecs: str) -> list[Edit]:
        """Every edit to these files in the history of HEAD, merged branches included, oldest first."""
        if self.head is None:
            return []
        walk = ("rev-list", "--full-history", "--topo-order", "--reverse", self.head, "--", *pathspecs)
        show = ("diff-tree", "--stdin", "-r", "-c", "--root", "--raw", "-z", "--no-renames", "--no-abbrev")
        fields = iter(self.run(*show, "--", *pathspecs, stdin=self.run(*walk)).split(b"\0"))
        edits, commit = [], ""
        for each in fields:
            if each.startswith(b":"):
                blob = each.split()[-2].decode("ascii")
                edits.append(Edit(commit, os.fsdecode(next(fields)), blob if blob.strip("0") else None))
            else:
                commit = each.decode("ascii").strip()
        return edits

    def date_of(self, commit: str) -> str:
        seconds = int(self.run("rev-list", "--max-count=1", "--timestamp", commit).split()[0])
        return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")

    def pushed_to(self, commit: str) -> list[str]:
        """The remote branches that held the commit when they were last fetched."""
        listed = self.run("for-each-ref", "--format=%(refname)", "--contains", commit, "refs/remotes")
        names = (name.removeprefix("refs/remotes/") for name in os.fsdecode(listed).split())
        return [name for name in names if not name.endswith("/HEAD")]

    def uncommitted(self, *pathspecs: str) -> set[str]:
        """The files that differ from HEAD or are new, without those that git ignores."""
        listed = self.names("status", "--porcelain", "-z", "-uall", "--no-renames", "--", *pathspecs)
        return {entry[3:] for entry in listed}

    def ever_held(self, name: str) -> bool:
        return bool(self.head and self.run("rev-list", "--max-count=1", self.head, "--", literal(name)))

    def ignore(self, name: str) -> None:
        """Have this clone ignore the file, with no change to a tracked one. Raises OSError."""
        rules = self.top / os.fsdecode(self.run("rev-parse", "--git-path", "info/exclude").rstrip(b"\r\n"))
        pattern = re.sub(r"[][*?\\ ]", r"\\\g<0>", name).replace("\n", "?")
        rules.parent.mkdir(exist_ok=True)
        with rules.open("ab") as file:
            file.write(b"\n/" + os.fsencode(pattern) + b"\n")

    def commit(self, names: Iterable[str], message: str) -> str:
        """Commit these files as they are now and nothing else, whatever is staged."""
        every = sorted(names)
        from_stdin = ("--pathspec-from-file=-", "--pathspec-file-nul")
        if present := [name for name in every if os.path.lexists(self.top / name)]:
            self.run("add", *from_stdin, stdin=_pathspecs(present))
        self.run("commit", "--only", "--message", message, *from_stdin, stdin=_pathspecs(every))
        return self.run("rev-parse", "HEAD").decode("ascii").strip()

    def export(self, commit: str, folder: Path) -> None:
        """Write the commit's files into `folder`. The work tree and its index are left alone."""
        own_index = {"GIT_INDEX_FILE": str(folder.with_name(f"{folder.name}.index"))}
        self.run("read-tree", commit, env=own_index)
        self.run("checkout-index", "--all", f"--prefix={folder.as_posix()}/", env=own_index)


def literal(name: str) -> str:
    """A pathspec for exactly this file, whatever characters its name has."""
    return f":(top,literal){name}"


def find_repository(folder: Path) -> Repository | None:
    """The work tree that holds `folder`. None if there is none, or git is missing or will not read it."""
    folder = folder.resolve()
    if not _under_git(folder) or shutil.which("git") is None:
        return None
    asked = ("rev-parse", "--is-shallow-repository", "--show-cdup", "--quiet", "--verify", "HEAD")
    done = _git(folder, asked)
    answers = done.stdout.decode("ascii", "replace").splitlines()
    if done.returncode > 1 or len(answers) < 2:
        return None
    shallow, way_up, *head = answers
    return Repository((folder / way_up).resolve(), shallow == "true", head[0] if head else None)


def why_no_repository(folder: Path) -> str:
    """The reason that `find_repository` found none."""
    if not _under_git(folder.resolve()):
        return f"{folder.resolve()} is not in a git repository"
    if shutil.which("git") is None:
        return "git is not installed"
    said = _git(folder, ("rev-parse", "--show-toplevel")).stderr.decode("utf-8", "replace")
    return f"git will not read the repository ({' '.join(said.split())})"


def why_out_of_sight(folder: Path, repository: Repository | None) -> str | None:
    """Why some of the folder's history cannot be read, with the mend. `repository` is the one found there."""
    if repository is None:
        return why_no_repository(folder) if _under_git(folder.resolve()) else None
    if repository.shallow:
        return (
            "this clone is shallow (run `git fetch --unshallow`; on GitHub, check out with `fetch-depth: 0`)"
        )
    return None


def _under_git(folder: Path) -> bool:
    return any((each / ".git").exists() for each in (folder, *folder.parents))


def _pathspecs(names: Iterable[str]) -> bytes:
    return b"\0".join(os.fsencode(literal(name)) for name in names)


def _git(
    folder: Path, arguments: Iterable[str], stdin: bytes = b"", env: Mapping[str, str] | None = None
) -> "subprocess.CompletedProcess[bytes]":
    inherited = {name: value for name, value in os.environ.items() if name not in _OF_THE_CALLER}
    return subprocess.run(
        ["git", "--no-replace-objects", "--no-optional-locks", *arguments],
        cwd=folder,
        env=without_key({**inherited, **(env or {})}),
        input=stdin,
        capture_output=True,
        check=False,
    )
