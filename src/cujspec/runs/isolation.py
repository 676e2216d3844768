"""Keeping a run apart from the project's files and from its own agent, and saying how far that held."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from cujspec.errors import CujspecError
from cujspec.runs.model import RunConfig
from cujspec.spec.model import Suite
from cujspec.spec.secrets import with_secrets
from cujspec.spec.snapshot import set_apart
from cujspec.wording import listing

UNAVAILABLE = "unavailable"
# Where a run's attempts differ, it is only as good as the weakest.
_WEAKEST_FIRST = ("off", UNAVAILABLE, "unknown", "landlock", "bubblewrap", "namespaces")


@contextmanager
def shielded(suite: Suite, records: Iterable[Path], *, has_agent: bool, gated: bool) -> Iterator[Suite]:
    """The suite as a run uses it. `records` are the run's folder and its inputs, which are hidden too."""
    assert suite.secrets is not None
    secrets = replace(suite.secrets.plus(records), required=gated and bool(suite.gates))
    with set_apart(with_secrets(suite, secrets, for_agent=has_agent)) as apart:
        yield apart


def machine_methods(suite: Suite, task_ids: Sequence[str], *, has_agent: bool) -> set[str]:
    """How this machine isolates, if the run needs it to. Raises CujspecError if it must and cannot."""
    lines = []
    if has_agent and suite.agent.isolate:
        lines.append("`agent: {isolate: false}` to the spec")
    if "auto" in _sandboxes(suite, task_ids):
        lines.append("`sandbox: none` to each grader that runs a program")
    if not lines:
        return set()
    from cujspec.processes.program import isolation_method

    method = isolation_method()
    if method is None and suite.secrets and suite.secrets.required:
        raise CujspecError(
            "this machine cannot isolate programs (it takes Linux with user namespaces, bubblewrap or Landlock), "
            f"so the answers could be read, and no gate can be decided. To go on all the same, add {listing(lines)} "
            "and amend the lock, or pass --exploratory"
        )
    return {method or UNAVAILABLE}


def isolation_held(suite: Suite, config: RunConfig, later: Iterable[str]) -> dict[str, str | None]:
    """The report's `isolation`. `later` are the methods of machines that joined after the start."""
    methods = ["unknown"] if config.isolation is None else [*config.isolation, *later]
    agent: str | None = _weakest(methods)
    if config.model:
        agent = None
    elif config.kind == "score" or config.agent_elsewhere:
        agent = "unknown"
    elif not suite.agent.isolate:
        agent = "off"
    of_sandbox = {"none": "off", "bubblewrap": "bubblewrap", "auto": _weakest(methods)}
    code = [of_sandbox[each] for each in _sandboxes(suite, config.task_ids)]
    return {"agent": agent, "code": _weakest(code) if code else None}


def _weakest(methods: Iterable[str]) -> str:
    return min(methods, key=_WEAKEST_FIRST.index, default="unknown")


def _sandboxes(suite: Suite, task_ids: Sequence[str]) -> set[str]:
    graders = {id(task.grader): task.grader for task in map(suite.tasks.__getitem__, task_ids)}
    parts = (part for grader in graders.values() if grader for part in grader.walk())
    return {sandbox for part in parts if (sandbox := getattr(part, "sandbox", None))}
