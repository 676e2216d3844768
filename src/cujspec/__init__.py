"""A compiler for evaluations of models and agents.

suite = cujspec.load("support.cuj.yaml")
suite.grade("cart-total", "It comes to $1,234.50").status
"""

from importlib import import_module

from cujspec.version import __version__ as __version__

# Type checkers take this name as true. Importing it from `typing` would slow `cujspec --help`.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from cujspec.api.audit import audit as audit
    from cujspec.api.calibrate import calibrate as calibrate
    from cujspec.api.compare import compare as compare
    from cujspec.api.compile import compile_spec as compile_spec
    from cujspec.api.diff import diff as diff
    from cujspec.api.grade import explain as explain
    from cujspec.api.grader import grader as grader
    from cujspec.api.init import init_from as init_from
    from cujspec.api.keep import keep as keep
    from cujspec.api.label import label as label
    from cujspec.api.lock import lock_spec as lock_spec
    from cujspec.api.plan import plan as plan
    from cujspec.api.report import summarize_run as summarize_run
    from cujspec.api.report import write_report as write_report
    from cujspec.api.resume import resume as resume
    from cujspec.api.review import review as review
    from cujspec.api.run import run as run
    from cujspec.api.scan import scan as scan
    from cujspec.api.score import score as score
    from cujspec.api.seal import keygen as keygen
    from cujspec.api.seal import seal as seal
    from cujspec.api.seal import unseal as unseal
    from cujspec.api.status import status as status
    from cujspec.api.suite import ProvenSuite as ProvenSuite
    from cujspec.api.suite import check as check
    from cujspec.api.suite import load as load
    from cujspec.api.verify import verify as verify
    from cujspec.diagnostics import Diagnostic as Diagnostic
    from cujspec.emit.runtime import GraderError as GraderError
    from cujspec.emit.runtime import open_build as open_build
    from cujspec.errors import CujspecError as CujspecError
    from cujspec.errors import InputError as InputError
    from cujspec.errors import SpecError as SpecError
    from cujspec.graders.case import Case as Case
    from cujspec.graders.custom import CustomFormat as CustomFormat
    from cujspec.options import Fault as Fault
    from cujspec.options import option as option
    from cujspec.verdict import Verdict as Verdict

# Each public name and its module, which is imported when the name is first used.
_EXPORTS = {
    "load": "api.suite",
    "check": "api.suite",
    "ProvenSuite": "api.suite",
    "grader": "api.grader",
    "compile_spec": "api.compile",
    "GraderError": "emit.runtime",
    "open_build": "emit.runtime",
    "score": "api.score",
    "run": "api.run",
    "resume": "api.resume",
    "status": "api.status",
    "plan": "api.plan",
    "summarize_run": "api.report",
    "write_report": "api.report",
    "review": "api.review",
    "label": "api.label",
    "explain": "api.grade",
    "keep": "api.keep",
    "calibrate": "api.calibrate",
    "compare": "api.compare",
    "audit": "api.audit",
    "verify": "api.verify",
    "diff": "api.diff",
    "keygen": "api.seal",
    "seal": "api.seal",
    "unseal": "api.seal",
    "scan": "api.scan",
    "init_from": "api.init",
    "lock_spec": "api.lock",
    "Verdict": "verdict",
    "Diagnostic": "diagnostics",
    "CujspecError": "errors",
    "InputError": "errors",
    "SpecError": "errors",
    "CustomFormat": "graders.custom",
    "Case": "graders.case",
    "option": "options",
    "Fault": "options",
}
__all__ = list(_EXPORTS)


def __getattr__(name: str) -> object:
    if name not in _EXPORTS:
        raise AttributeError(f"module 'cujspec' has no attribute {name!r}")
    return getattr(import_module(f"cujspec.{_EXPORTS[name]}"), name)


def __dir__() -> list[str]:
    return [*_EXPORTS, "__version__"]
