"""The part of an audit that runs inside the worker, beside someone else's function."""

import asyncio
import inspect
import math
import reprlib
import sys
from collections.abc import Coroutine, Mapping
from functools import cache, reduce
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from cujspec.proof.audit.signatures import Slot, Wiring, wire
from cujspec.verdict import SCORING_FAILED, Verdict, machinery_error

# Where a result that is a mapping or an object keeps its verdict, the plainest first.
_MEMBERS = ("pass", "passed", "correct", "is_correct", "acc", "score", "reward", "value")


def prepare(where: str, name: str) -> None:
    _load(where, name)


@cache
def _load(where: str, name: str) -> Any:
    sys.dont_write_bytecode = True  # The folder is the user's.
    sys.path.insert(0, str(Path.cwd()))
    return reduce(
        getattr, name.split("."), _file(Path(where)) if where.endswith(".py") else import_module(where)
    )


def _file(file: Path) -> ModuleType:
    """A file inside a package is imported as part of it, so that its relative imports work."""
    file = file.absolute()
    top = next(folder for folder in file.parents if not (folder / "__init__.py").is_file())
    sys.path.insert(0, str(top))
    if top != file.parent:
        return import_module(".".join(file.relative_to(top).with_suffix("").parts))
    spec = spec_from_file_location("cujspec_audited", file)
    assert spec is not None and spec.loader is not None
    module = sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def wiring_of(
    where: str, name: str, args: tuple[Any, ...], kwargs: dict[str, Any], columns: list[str]
) -> Wiring:
    return wire(inspect.signature(_load(where, name)), args, kwargs, columns)


def call(where: str, name: str, wiring: Wiring, values: Mapping[str, Any], threshold: float) -> Verdict:
    def filled(argument: Any) -> Any:
        if not isinstance(argument, Slot):
            return argument
        value = values["row"].get(argument.name) if argument.is_column else values[argument.name]
        return [value] if wiring.batch else value

    kwargs = {parameter: filled(each) for parameter, each in wiring.kwargs.items()}
    try:
        result = _load(where, name)(*map(filled, wiring.args), **kwargs)
        return _verdict(asyncio.run(result) if isinstance(result, Coroutine) else result, threshold)
    except (Exception, SystemExit) as error:
        kind = type(error).__name__
        return machinery_error(f"grader raised {kind}", f"it raised {kind}: {error!s:.300}")


def _verdict(result: Any, threshold: float) -> Verdict:
    said = f"it returned {reprlib.repr(result)}"
    if isinstance(result, Verdict):
        return Verdict(result.status, explanation=said)
    value = result[0] if isinstance(result, list | tuple) and result else result
    members = (
        value
        if isinstance(value, Mapping)
        else {name: getattr(value, name) for name in _MEMBERS if hasattr(value, name)}
    )
    only = next(iter(members.values())) if len(members) == 1 else value
    value = next((members[name] for name in _MEMBERS if name in members), only)
    if value is not None and not hasattr(value, "__float__"):
        return machinery_error("grader returned no score", f"{said}, which is no bool and no number")
    if value is None or math.isnan(value):
        return Verdict("unscored", SCORING_FAILED, explanation=said)
    is_bool = type(value).__name__ in ("bool", "bool_")  # NumPy's too.
    return Verdict("correct" if (value if is_bool else value >= threshold) else "incorrect", explanation=said)
