"""The `inspect` grader: an Inspect AI scorer, called in a worker."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import ClassVar

from cujspec.data import Data
from cujspec.graders.base import Unusable
from cujspec.graders.case import Case
from cujspec.graders.probe import Check
from cujspec.graders.programs.blame import guarded
from cujspec.graders.programs.python import Caller, FunctionGrader, PythonGrader
from cujspec.options import Fault, option
from cujspec.wording import how_to_install

_CALL = "cujspec.graders.programs.inspect_call"  # By name, since only the worker imports Inspect.
_SCORER = re.compile(r"(?:[^\0]+\.py@|[\w.-]+/)?[^\W\d]\w*")  # scorers.py@mine, package/mine, match


@dataclass(frozen=True, kw_only=True)
class InspectGrader(FunctionGrader):
    """Calls an Inspect AI scorer, with the expected answer and its aliases as the target."""

    type: ClassVar[str] = "inspect"
    libraries: ClassVar[tuple[str, ...]] = ("inspect-ai",)

    scorer: str = option("One of Inspect's, such as match; or package/name; or file.py@name.")
    args: Mapping[str, Data] = option("The scorer's arguments.", {})
    key: str | None = option("For a scorer whose value is a mapping: the member that decides.", None)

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
        settings = {"scorer": self.scorer, "args": self.args, "key": self.key, "metadata": case.vars}
        case = self.own_case(replace(case, vars=settings))
        return guarded(Caller(self, case, _CALL, "grade", self.scorer).check)
