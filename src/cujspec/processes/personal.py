"""Which of a user's files are private, and which are the tools that any program may need."""

import os
import site
import stat
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent.parent

# The dot-folders of a home that hold languages and their packages. Every other one is private.
_TOOLS = frozenset(
    """
    .asdf .bun .cabal .cache .cargo .conda .deno .dotnet .elan .gem .ghcup .gradle .ivy2 .jdks .julia .local .m2
    .nix-profile .node_modules .nuget .nvm .opam .pyenv .rbenv .rustup .rvm .sbt .sdkman .stack
    .nvmrc .python-version .tool-versions .venv .virtualenvs .volta
    """.split()  # noqa: SIM905
)
_PRIVATE_AMONG_TOOLS = """
    .cache/huggingface/token .cache/huggingface/stored_tokens .cache/mozilla .cache/google-chrome .cache/chromium
    .cargo/credentials .cargo/credentials.toml .gem/credentials .gradle/gradle.properties .ivy2/.credentials
    .local/share/keyrings .local/share/kwalletd .local/share/python_keyring .local/share/uv/credentials
    .local/share/fish .local/share/Trash .local/state .m2/settings.xml .m2/settings-security.xml .nuget/NuGet
""".split()  # noqa: SIM905
_TOOL_VARIABLES = "VIRTUAL_ENV CONDA_PREFIX JAVA_HOME GOROOT GOPATH DOTNET_ROOT PYENV_ROOT PYTHONHOME".split()  # noqa: SIM905


def home_folder() -> Path:
    return Path(os.path.realpath(os.path.expanduser("~")))  # noqa: PTH111 (it never raises)


def private_files() -> Iterator[Path]:
    """In the home folder: settings and credentials, and whatever other users may not read."""
    home = home_folder()
    with suppress(OSError):
        for entry in home.iterdir():
            with suppress(OSError):
                closed = entry.name.startswith(".") or not entry.stat().st_mode & stat.S_IROTH
                if closed and entry.name not in _TOOLS:
                    yield entry.resolve()
    yield from (Path(os.path.realpath(home / name)) for name in _PRIVATE_AMONG_TOOLS)


def tool_folders(env: Mapping[str, str]) -> frozenset[Path]:
    """Where the programs on the PATH, this Python and cujspec are installed."""
    return _tool_folders(*(env.get(name, "") for name in _TOOL_VARIABLES), *os.get_exec_path(env))


@lru_cache(maxsize=16)
def _tool_folders(*named: str) -> frozenset[Path]:
    folders = {PACKAGE, *filter(Path.is_absolute, map(Path, (*named, sys.prefix, sys.base_prefix)))}
    # Beside a `bin` are its libraries, but a project may have a `bin` too.
    roots = {each.parent for each in folders if each.name == "bin" and (each.parent / "include").is_dir()}
    roots |= {each.parent for each in folders if each.name == ".bin"}
    return frozenset(Path(os.path.realpath(each)) for each in folders | roots)


@cache
def libraries() -> tuple[Path, ...]:
    """Where cujspec and its graders import from: itself, this Python's own modules, and installed packages."""
    folders = (
        str(PACKAGE),
        str(Path(os.__file__).parent),
        *site.getsitepackages(),
        site.getusersitepackages(),
    )
    return tuple(Path(os.path.realpath(each)) for each in folders)


def installed_in(folder: Path) -> list[Path]:
    """The folders of installed packages that stand in a folder."""
    try:
        entries = sorted(folder.iterdir())
    except OSError:
        return []
    return [each for each in entries if each.name == "node_modules" or os.path.isfile(each / "pyvenv.cfg")]  # noqa: PTH113


@cache
def disks() -> tuple[Path, ...]:
    """Root could read any file from the disk itself."""
    found = (each for each in Path("/dev").glob("*") if not each.is_symlink() and each.is_block_device())
    return tuple(each for each in found if os.access(each, os.R_OK))
