"""The `inspect` grader: an Inspect AI scorer, called through the `python` grader's worker."""

import glob
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, replace
from decimal import Decimal
from importlib.util import find_spec
from pathlib import Path
from typing import ClassVar

from cujspec.data import Data
from cujspec.graders.base import Unusable
from cujspec.graders.case import Case
from cujspec.graders.output.extract import Extract
from cujspec.graders.probe import Check
from cujspec.graders.programs.foreign import ForeignGrader
from cujspec.graders.programs.python import PythonGrader
from cujspec.options import Fault, option
from cujspec.verdict import Verdict
from cujspec.wording import how_to_install

# The worker puts this file's folder on its path, so no other module may stand beside it.
_BRIDGE = f"{Path(__file__).with_name('cujspec_bridge.py')}:grade"
_SCORER = re.compile(r"(?:[^\0]+\.py@|[\w.-]+/)?[^\W\d]\w*")


@dataclass(frozen=True, kw_only=True)
class InspectGrader(ForeignGrader):
    """Calls an Inspect AI scorer, with the expected answer and its aliases as the target."""

    type: ClassVar[str] = "inspect"
    libraries: ClassVar[tuple[str, ...]] = ("inspect-ai",)
    runs_code: ClassVar[bool] = True

    scorer: str = option("One of Inspect's, such as match; or package/name; or file.py@name.")
    args: Mapping[str, Data] = option("The scorer's arguments.", {})
    key: str | None = option("For a scorer whose value is a mapping: the member that decides.", None)
    extract: Extract = option("How the answer is found in that text.", "whole")
    timeout: Decimal = option(
        "Seconds that one call may take.", Decimal(30), minimum=0, exclusive=True, looser="higher"
    )
    memory: int = option(
        "MiB of memory that the scorer may use; 0 for no limit.", 4096, minimum=0, looser="higher or 0"
    )
    env: tuple[str, ...] = option("Names of environment variables to pass on.", (), lone=True)

    def faults(self) -> Iterator[Fault]:
        yield from super().faults()
        if not _SCORER.fullmatch(self.scorer):
            mend = "write it as in match or scorers.py@my_scorer, with its arguments in `args`"
            yield Fault("scorer", f"`scorer` cannot be `{self.scorer}`", mend)
        elif self.scorer.removeprefix("inspect_ai/").startswith("model_graded_"):
            message = f"`{self.scorer}` asks a model, and a proof never calls one"
            yield Fault("scorer", message, "write its rubric under `judges`, and calibrate that")

    def own_files(self, folder: Path) -> Iterator[Path]:
        file, _, name = self.scorer.rpartition("@")
        return PythonGrader(call=f"{file}:{name}").own_files(folder) if file else iter(())

    def bind(self, case: Case) -> Check:
        if find_spec("inspect_ai") is None:
            raise Unusable("Inspect AI is not installed", how_to_install("inspect"), "missing-extra")
        folder = case.root / self.folder
        # As dependencies, so that a changed scorer gets a new worker.
        own = [glob.escape(os.path.relpath(file, folder)) for file in self.own_files(folder)]
        shared = {each.name: getattr(self, each.name) for each in fields(self)}
        settings = {name: shared.pop(name) for name in ("scorer", "args", "key")}
        caller = replace(PythonGrader(**shared, call=_BRIDGE), depends=(*self.depends, *own))
        call = caller.bind(replace(case, vars=settings | {"metadata": case.vars}))

        def check(output: Data) -> Verdict:
            verdict = call(output)
            return replace(verdict, explanation=verdict.explanation.replace(_BRIDGE, self.scorer))

        return check
