"""Proving a long list of aliases in linear time.

Each alias is a probe, and a check may compare a reply with every alias. But a reply passes if it matches any one,
so an alias that passes among a few passes among all.
"""

from dataclasses import replace
from functools import lru_cache

from cujspec.data import Data, as_text
from cujspec.graders.base import Grader
from cujspec.graders.case import Case
from cujspec.graders.failures import run_check
from cujspec.graders.probe import Check
from cujspec.verdict import Verdict

_FEW = 8
_MANY = 32


def bound_for_proof(grader: Grader, case: Case) -> Check:
    """`grader.bind(case)`, but the reply that gives an alias is first tried among that alias's neighbours."""
    whole = grader.bind(case)
    if len(case.aliases) <= _MANY:
        return whole

    def among(start: int) -> Case:
        return replace(case, aliases=case.aliases[start : start + _FEW])

    def golds(narrowed: Case) -> set[str]:
        return {as_text(probe.output) for probe in grader.probes(narrowed) if probe.kind == "gold"}

    # The expected answer and the last aliases meet the whole list, in case a grader reads only its start.
    unaliased = golds(replace(case, aliases=()))
    starts = {
        gold: start
        for start in range(0, len(case.aliases) - _FEW, _FEW)
        for gold in golds(among(start)) - unaliased
    }
    check_among = lru_cache(maxsize=_FEW)(lambda start: grader.bind(among(start)))

    def check(output: Data) -> Verdict:
        start = starts.get(as_text(output))
        if start is not None and (verdict := run_check(check_among(start), output)).status == "correct":
            return verdict
        return whole(output)

    return check
