"""`plan`: what a number of tasks can detect."""

from dataclasses import replace
from decimal import Decimal
from os import PathLike
from pathlib import Path

from cujspec.analysis.power import EXACT_TASKS
from cujspec.analysis.sizing import Sizing, sizing_of
from cujspec.data import Data
from cujspec.errors import InputError
from cujspec.spec.plan import Plan

_SMALLEST = 1e-9  # Nearer than this to 0 or 1, a float cannot carry the sums.


def plan(
    spec: str | PathLike[str] | None = None,
    *,
    tasks: int | None = None,
    baseline: float | None = None,
    mde: float | None = None,
    confidence: float | None = None,
    power: float | None = None,
    key_file: str | PathLike[str] | None = None,
) -> Sizing:
    """The figures of a spec's plan, or of the numbers given, which override it. It runs no code."""
    suite = None
    if spec is not None:
        from cujspec.sealing import find_key
        from cujspec.spec.load import resolve_suite

        suite = resolve_suite(Path(spec), find_key(key_file))
    elif tasks is None and mde is None:
        raise InputError("give a spec, or --tasks, or --baseline with --mde")
    if tasks is not None and not 1 <= tasks <= EXACT_TASKS:
        raise InputError(f"--tasks is from 1 to {EXACT_TASKS:,}, not {tasks}")
    given = {"baseline": baseline, "mde": mde, "confidence": confidence, "power": power}
    shares: dict[str, Data] = {
        name: _share(name, value) for name, value in given.items() if value is not None
    }
    chosen = replace((suite and suite.plan) or Plan(), **shares)
    for fault in chosen.faults():
        raise InputError(f"{fault.message}: {fault.mend}")
    return sizing_of(chosen, suite and replace(suite, plan=chosen), tasks)


def _share(name: str, value: float) -> Decimal:
    margin = 0 if name == "baseline" else _SMALLEST
    if not margin <= value <= 1 - margin:
        example = f": write {value / 100:g} for {value:g}%" if 1 < value < 100 else ""
        raise InputError(f"--{name} is a share between 0 and 1, not {value:g}{example}")
    return Decimal(str(value))
