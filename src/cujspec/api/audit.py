"""Probing someone else's grader."""

import math
from collections.abc import Collection, Mapping
from itertools import islice
from pathlib import Path
from typing import get_args

from cujspec.api.suite import AnyPath
from cujspec.data import Data
from cujspec.errors import InputError, SpecError
from cujspec.graders.base import Grader
from cujspec.graders.format import Format
from cujspec.graders.probe import WaivableProbe
from cujspec.graders.registry import build_grader
from cujspec.proof.audit.probing import FRAMES, probe_grader
from cujspec.proof.audit.results import Audit
from cujspec.proof.audit.samples import own_samples, samples_in
from cujspec.proof.audit.subjects import is_scorer, ways_to_call
from cujspec.spec.yaml_tree import parse_yaml
from cujspec.wording import suggest

WAIVABLE = tuple(kind for kind in get_args(WaivableProbe) if kind not in ("gold", "constant"))


def audit(
    grader: str,
    tasks: AnyPath | None = None,
    *,
    columns: Mapping[str, str] | None = None,
    answer_format: str | Mapping[str, Data] | None = None,
    frame: str | None = None,
    waive: Collection[str] = (),
    limit: int | None = None,
    threshold: float = 1,
    timeout: float = 30,
) -> Audit:
    """Try the answer formats' probes on `grader`, made from the file `tasks` or from built-in samples.

    `grader` is FILE.py:NAME, MODULE:NAME, inspect:NAME or a command. Raises InputError.
    """
    for kind in set(waive).difference(WAIVABLE):
        raise InputError(f"there is no probe `{kind}` to waive: {suggest(kind, WAIVABLE, 'probes')}")
    if frame is not None and "{answer}" not in frame:
        raise InputError("the frame has no place for the answer: write {answer} where it goes")
    if not (math.isfinite(threshold) and 0 < timeout < math.inf):
        raise InputError("the threshold must be a number, and the timeout a number of seconds above 0")
    if columns and tasks is None:
        raise InputError("--map names the columns of a task file, and none was given")
    chosen = None if answer_format is None else _format(answer_format)
    if tasks is None:
        every = iter(own_samples(chosen))
    else:
        every = samples_in(Path(tasks), columns or {}, chosen, lists_are_aliases=is_scorer(grader))
    if not (samples := list(islice(every, limit))):
        raise InputError(f"{tasks} has no task with an answer to make probes from")
    ways = ways_to_call(grader, list(samples[0].task.vars), timeout, threshold)
    frames = FRAMES if frame is None else [frame]
    return probe_grader(grader, ways, samples, frames, waive, own_samples=tasks is None)


def _format(written: str | Mapping[str, Data]) -> Grader:
    try:
        if isinstance(written, str):
            written = parse_yaml(written, "--answer-format", [])
        chosen = build_grader(written)
    except SpecError as error:
        first = error.diagnostics[0]
        raise InputError(f"--answer-format: {first.message}: {first.mend}") from None
    if not isinstance(chosen, Format):
        raise InputError(f"`{chosen.type}` is not an answer format: use one such as number, text or choice")
    return chosen
