"""The stored result of a calibration, which holds only for the judge and the labels that it was made with."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote

from cujspec.data import Data
from cujspec.judge.calibration import shortfall
from cujspec.judge.prompts import prompt_for
from cujspec.lock.names import beside, spec_path
from cujspec.options import dump
from cujspec.spec.hashing import digest, file_digest
from cujspec.spec.judges import Judge
from cujspec.spec.model import Suite
from cujspec.wording import count

FORMAT = 1
# Nothing ties such votes to the rubric or the model: they would give any judge the same κ.
RECORDED = "was measured on recorded votes, which admit no gate: take `votes` out of its calibration"


def certificate_path(suite: Suite, name: str, spec: Path | None = None) -> Path:
    return beside(spec or spec_path(suite), f".{quote(name, safe='')}.cuj.calibration")


def judge_hash(suite: Suite, judge: Judge) -> str:
    """Of all that decides a vote, this release's wording of the prompt included."""
    models = suite.roles[judge.role]
    files = {
        Path(os.path.relpath(path, suite.root)).as_posix(): file_digest(path)
        for model in models
        for path in model.own_files(suite.root / model.folder)
    }
    return digest(
        {
            "judge": dump(judge, hashed_only=True, without=("role", "fixtures", "calibration", "folder")),
            "models": dump(models, hashed_only=True),
            "files": files,
            "prompt": prompt_for(judge, {}, [{}] * (1 + judge.is_pairwise)),
        }
    )


def labels_hash(suite: Suite, judge: Judge) -> str:
    (path,) = judge.own_files(suite.root / judge.folder)
    mapping = dump(judge.calibration, without=("from", "min_kappa", "use"))
    return digest({"file": file_digest(path), "mapping": mapping})


def failures_so_far(path: Path, hashes: Mapping[str, str]) -> int:
    """How often this judge has failed on these labels, by the result that is about to be replaced."""
    try:
        stored = json.loads(path.read_text(encoding="utf-8-sig"))
        if hashes.items() <= stored.items():
            return int(stored.get("earlier_failures", 0)) + int(stored["verdict"] == "failed")
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        pass
    return 0


def calibration_standing(suite: Suite, name: str, spec: Path | None = None) -> dict[str, Data]:
    """`passed`, `why` in words that follow the judge's name, and the `kappa` if there is a current one.

    `spec` says where to look, for a run's own copy of a suite.
    """
    judge = suite.judges[name]

    def standing(why: str, kappa: float | None = None, *, passed: bool = False) -> dict[str, Data]:
        return {"passed": passed, "why": why, "kappa": kappa}

    if judge.calibration is None or not (path := certificate_path(suite, name, spec)).is_file():
        return standing("is not calibrated")
    try:
        stored = json.loads(path.read_text(encoding="utf-8-sig"))
        if stored["format"] != FORMAT:
            return standing("was calibrated by a later cujspec")
        if stored["judge_hash"] != judge_hash(suite, judge):
            return standing("has changed since it was calibrated")
        if stored["labels_hash"] != labels_hash(suite, judge):
            return standing("was calibrated on other labels")
        if why := shortfall(judge.calibration, stored):
            return standing(f"failed its calibration: {why}", stored["kappa"])
        if stored["recorded"]:
            return standing(RECORDED)
        why = f"passed its calibration: κ {stored['kappa']:.3f} on {stored['examples']:,} examples"
        if failures := stored.get("earlier_failures"):
            why += f", after failing it {count(failures, 'time')}"
        return standing(why, stored["kappa"], passed=True)
    except (ValueError, LookupError, TypeError):
        return standing("has a damaged calibration file")
