"""A client for each kind of model."""

import os
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from cujspec import limits
from cujspec.data import to_json
from cujspec.errors import InputError
from cujspec.judge.replies import (
    Client,
    Prompt,
    Reply,
    Unanswered,
    fault_without_secret,
    messages_of,
    without_secret,
)
from cujspec.processes.lookup import find_program
from cujspec.processes.program import CannotStart, caller_environment, run_program
from cujspec.spec.judges import ADDRESS, Model
from cujspec.spec.model import Suite
from cujspec.wording import how_to_install


def key_variables(suite: Suite) -> frozenset[str]:
    """The variables that hold the roles' keys. Only its own model is given one."""
    return frozenset(each.api_key_env for role in suite.roles.values() for each in role if each.api_key_env)


def environment_without(names: Collection[str]) -> dict[str, str]:
    withheld = {name.upper() for name in names}  # Windows does not tell cases apart.
    return {name: value for name, value in caller_environment().items() if name.upper() not in withheld}


def connect(model: Model, root: Path, keys: frozenset[str]) -> Client:
    """Nothing is called yet. Raises InputError if this machine lacks what the model needs."""
    key = _variable(model, model.api_key_env)
    if model.command:
        command = _Command(model, root / model.folder, keys - {model.api_key_env}, key)
        try:
            find_program(model.command[0], command.folder, caller_environment())
        except CannotStart as fault:
            raise InputError(f"the model `{model.name}` cannot be started: {fault}") from None
        return command
    address = _variable(model, model.base_url_env) or model.base_url or ""
    if not ADDRESS.fullmatch(address):
        raise InputError(f"{model.base_url_env} does not hold a plain address: set it to http(s)://HOST/PATH")
    if key is not None and not (key.isascii() and key.isprintable()):
        raise InputError(f"{model.api_key_env} holds a character that no key has: copy the key again")
    try:
        from cujspec.judge.server import Server
    except ImportError:
        raise InputError(
            f"the model `{model.name}` needs the extra `models`; {how_to_install('models')}"
        ) from None
    return Server(model, address, key)


def _variable(model: Model, name: str | None) -> str | None:
    if not name:
        return None
    if value := os.environ.get(name, "").strip():
        return value
    raise InputError(f"the model `{model.name}` needs the variable {name}: set it")


@dataclass(frozen=True, repr=False)
class _Command:
    model: Model
    folder: Path
    withheld: frozenset[str]
    key: str | None

    def ask(self, prompt: Prompt, seconds: float | None = None) -> Reply:
        seconds = seconds or float(self.model.timeout)
        try:
            done = run_program(
                self.model.command,
                cwd=self.folder,
                stdin=_as_stdin(prompt),
                env=environment_without(self.withheld),
                timeout=seconds,
                output_bytes=limits.OUTPUT_CHARACTERS,
            )
        except CannotStart as fault:
            raise Unanswered("machine", "model could not be started", str(fault)) from None
        if done.timed_out:
            raise Unanswered("timeout", "model timed out", f"no reply in {seconds:g} s")
        if done.exit_code:
            mode = f"model exited with status {done.exit_code}"
            raise Unanswered("crash", mode, fault_without_secret(done.last_words(), self.key))
        text = without_secret(done.stdout.removeprefix("\ufeff").removesuffix("\n"), self.key)
        return Reply(text, "cut_off" if done.truncated else "finished")

    def close(self) -> None:
        """Its programs are killed by whoever stops the threads."""


def _as_stdin(prompt: Prompt) -> str:
    """A lone message is its text. Any more are a JSON list."""
    first, *more = messages_of(prompt)
    return to_json([first, *more]) if more else str(first["content"])
