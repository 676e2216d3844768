"""Which way a change to a judge goes."""

from decimal import Decimal

import pytest

from cujspec.lock.diff.settings import setting_changes


def effects(old, new):
    forms = ({"judges": {"j": {"role": "r", "rubric": "Kind.", **each}}} for each in (old, new))
    return [each.effect for each in setting_changes(*forms)]


def calibration(**options):
    return {"calibration": {"from": "labels.jsonl", **options}}


@pytest.mark.parametrize(
    ("strict", "loose"),
    [
        ({}, {"sees": ["output"]}),
        ({"sees": ["prompt", "output", "diff"]}, {}),
        (calibration(), calibration(min_kappa=Decimal("0.5"))),
        (calibration(use="interval"), calibration()),
        (calibration(), calibration(votes="{{ recorded }}")),
    ],
)
def test_a_looser_judge_weakens(strict, loose):
    assert (effects(strict, loose), effects(loose, strict)) == (["weakens"], ["tightens"])
