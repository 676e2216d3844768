"""The `roles` and `judges` of a spec."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from cujspec.options import Options, option


@dataclass(frozen=True, kw_only=True)
class Model(Options):
    """A model: an OpenAI-compatible server, or a command."""

    model: str | None = option("The model's name on the server.", None)
    base_url: str | None = option("The server's address.", None, hashed=False)
    base_url_env: str | None = option("The variable that holds the server's address.", None, hashed=False)
    api_key_env: str | None = option("The variable that holds the key.", None, hashed=False)
    command: tuple[str, ...] = option(
        "An argument list. It reads the prompt on stdin and prints the reply.", ()
    )
    folder: str = option("The folder that the command runs in. By default, that of this file.", ".")

    def own_files(self, folder: Path) -> Iterator[Path]:
        """The files that it names, which are hashed and bundled."""
        return iter(())


@dataclass(frozen=True, kw_only=True)
class Judge(Options):
    """A model's judgement of what no parser can decide."""

    role: str = option("The role whose models vote.")
    rubric: str = option("What must hold for a pass.")
    folder: str = option("The folder that the judge's files are in. By default, that of this file.", ".")

    def own_files(self, folder: Path) -> Iterator[Path]:
        """The files that it names, which are hashed and bundled."""
        return iter(())
