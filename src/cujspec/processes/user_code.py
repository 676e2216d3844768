"""Loading and calling a user's Python function. This runs only in a worker, since it changes the process."""

import os
import re
import sys
from collections.abc import Coroutine
from functools import cache, reduce
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from cujspec.processes.reads import Bounds, watch


class UserFunction(NamedTuple):
    where: str  # A file that ends in .py, or a module's name.
    name: str  # It may be dotted, as in Checker.grade.
    folder: str = "."  # The working folder. A worker has only one, so give it in full.
    # Whether it may import from that folder and from its package. A spec's grader may not: only its
    # file and the modules beside it are hashed.
    in_project: bool = False

    def load(self) -> Any:
        return reduce(getattr, self.name.split("."), _module(self.where, self.folder, self.in_project))

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        """What the function returns, awaited if it is async."""
        result = self.load()(*args, **kwargs)
        if not isinstance(result, Coroutine):
            return result
        import asyncio

        return asyncio.run(result)

    def describe(self, error: BaseException, width: int = 2000) -> str:
        """As in "KeyError at g.py:3: 'total'", with the last line of the user's file that it passed."""
        place, step, file = "", error.__traceback__, Path(self.where).absolute()
        while step:
            if step.tb_frame.f_code.co_filename == str(file):
                place = f" at {file.name}:{step.tb_lineno}"
            step = step.tb_next
        return f"{type(error).__name__}{place}: {str(error)[:width]}"


def preload(function: UserFunction, bounds: Bounds | None = None) -> None:
    """As `load`, with no result to send back."""
    if bounds:
        watch(bounds)
    function.load()


@cache
def _module(where: str, folder: str, in_project: bool) -> ModuleType:
    os.chdir(folder)
    sys.dont_write_bytecode = True  # The folder is the user's.
    if in_project:
        sys.path.insert(0, str(Path.cwd()))
    if not where.endswith(".py"):
        return import_module(where)
    file = Path(where).absolute()
    if in_project and file.with_name("__init__.py").is_file():  # So that its relative imports work.
        top = next(each for each in file.parents if not (each / "__init__.py").is_file())
        sys.path.insert(0, str(top))
        return import_module(".".join(file.relative_to(top).with_suffix("").parts))
    sys.path.insert(0, str(file.parent))
    # Under a name of its own, so that a file called json.py replaces nothing.
    spec = spec_from_file_location("cujspec_user_" + re.sub(r"\W", "_", file.stem), file)
    assert spec is not None
    module = sys.modules[spec.name] = module_from_spec(spec)
    # From the source, since cached bytecode can miss an edit.
    exec(compile(file.read_bytes(), str(file), "exec", dont_inherit=True), vars(module))
    return module
