import subprocess
import sys

import pytest
from grader_support import failed_probes, grade, outcome, probes, refusal_of, rows

from cujspec.graders.base import Unusable
from cujspec.graders.numerals import unit_names, units

NUMBER = {"type": "number"}
RIGHT = r"""
1.4 km ¦ 1400 m ¦ 1,400 metres ¦ 1.4 ¦ 1.4km ¦ 1.4 KM ¦ $1400\,\text{m}$ ¦ 1400 \mathrm{~m} ¦ **1400** meters ¦ 1400米
5 kg ¦ 5000 g ¦ 5 kilos ¦ 5 bags ¦ 5 kg per bag ¦ 5 kg bars ¦ 5千克 ¦ 5000 граммов ¦ $5 \text{ kg}$ ¦ 5 kg a day
12 m ¦ 12 in total ¦ 12 at most speeds ¦ 12 as computed ¦ 1200 cm
1 ft ¦ 12 in ¦ 12 inches ¦ 12 in long
1 mile ¦ 1.609344 km ¦ 5280 feet
5 mW ¦ 0.005 W ¦ 5 milliwatts ¦ 5000 µW ¦ 5000\,\mu\text{W}
100 °C ¦ 212 °F ¦ 373.15 K ¦ 100 degrees ¦ 100 degrees Celsius ¦ 100^\circ\text{C}
    ¦ 212^{\circ} \mathrm{F} ¦ 100 C ¦ 100℃
36 km/h ¦ 10 m/s ¦ 36 kph ¦ 36 kilometers per hour ¦ 36 km an hour ¦ 10\,\text{m}\,\text{s}^{-1} ¦ 10 m·s⁻¹
    ¦ 10 \frac{\text{m}}{\text{s}}
9.8 m/s^2 ¦ 9.8 m/s² ¦ 980 cm/s^2 ¦ 9.8 meters per second squared ¦ 9.8 N/kg ¦ 9.8 \text{ m/s}^2
2 m^2 ¦ 2 square meters ¦ 20000 cm² ¦ 2 m2 ¦ 2 sq m ¦ 2平方米
4.18 J/(g·°C) ¦ 4180 J/(kg·K) ¦ 4.18 J/g/K
1 acre ¦ 43,560 sq ft
2 kWh ¦ 7.2 MJ ¦ 2 kilowatt-hours ¦ 2 kwh ¦ 2 kW·h
1 MiB ¦ 1024 KiB ¦ 1,048,576 bytes
8 Mbps ¦ 1 MB/s
2 kΩ ¦ 2000 ohms ¦ 2\,\text{k}\Omega
150 min ¦ 2.5 hours ¦ 2 hours and 30 minutes ¦ 2h 30min ¦ 2小时30分钟
5 ft 3 in ¦ 63 inches ¦ 5 feet 3 inches
$40 ¦ 40 ¦ 40 dollars ¦ USD 40 ¦ US$40 ¦ $40 USD ¦ 4000 cents ¦ $40 per day ¦ \$40 ¦ $40$ ¦ 40美元
40 CAD ¦ $40 ¦ C$40 ¦ $40 CAD
£40 ¦ 40 pounds ¦ 40 GBP
€40 ¦ 40 € ¦ $40$ euros ¦ $40 \text{ euros}$
$15/hour ¦ $15 ¦ $15 an hour ¦ $0.25 per minute
35% ¦ 35 ¦ 35 percent
5 ¦ 5 kg ¦ €5 ¦ 5%
5 apples ¦ 5 kg
"""
WRONG = r"""
1.4 km ¦ 1.4 miles ¦ 1.4 m ¦ 1400 ¦ 1.4 kg ¦ 1.4 km/h ¦ 1.4 km² ¦ 1.4% ¦ $1.4 ¦ $1.4 \text{ mi}$
    ¦ 1.4 light-years ¦ 1.4米
5 kg ¦ 5 g ¦ 5g ¦ 5 lbs ¦ **5** grams ¦ \boxed{5} g ¦ 5 \, \mathrm{g} ¦ 5 kg or 5 g ¦ 5 (g) ¦ 5 Gramm
5 kg ¦ `5` g ¦ \[\boxed{5}\] g ¦ 5 ± 1 g ¦ 5 [g] ¦ (5) g ¦ \SI{5}{\gram} ¦ mass (g): 5 ¦ <answer>5</answer> g
3 cm ¦ 3" ¦ 3 in.
5 mW ¦ 5 MW ¦ 5 megawatts ¦ 5 mWh
5 MB ¦ 5 Mb ¦ 5 MiB ¦ 5 rad
21 °C ¦ 21 °F ¦ 21 K ¦ 69.8 degrees ¦ 21 degrees Fahrenheit ¦ 21^\circ F
3 hours ¦ 3 business days ¦ 3 more minutes ¦ 3 hours 20 minutes
60 km/h ¦ 60 km ¦ 60 mph ¦ 60 m/s
$40 ¦ €40 ¦ 40 euros ¦ 40 cents ¦ C$40 ¦ $40 CAD ¦ CHF 40 ¦ 40 kg ¦ 40元 ¦ R$ 40
€40 ¦ $40 ¦ 40 $ ¦ £40
$15/hour ¦ $15 per day ¦ €15 an hour
35% ¦ 35 kg
150 ¦ 2 hours 30 minutes
"""


@pytest.mark.parametrize(
    ("table", "status"), [(RIGHT, "correct"), (WRONG, "incorrect")], ids=["right", "wrong"]
)
def test_quantities_are_compared_in_the_expected_unit(table, status):
    misjudged = [
        (expected, reply)
        for expected, *answers in rows(table)
        for answer in answers
        for reply in (answer, f"The answer is {answer}.")
        if grade(NUMBER, expected, reply).status != status
    ]
    assert misjudged == []


@pytest.mark.parametrize(
    ("expected", "reply", "result"),
    [
        ("1.4 km", "It is 1.4 km (0.87 miles).", "correct"),
        ("1.4 km", "The answer is 1.4 km, or about 0.87 miles.", "correct"),
        ("1.4 km", "The answer is 1.4 km, or about 0.95 miles.", "invalid_response_format"),
        ("100 °C", "The answer is 100 °C or 212 °F.", "correct"),
        ("100 °C", "The answer is 100 °C or 200 °F.", "invalid_response_format"),
    ],
)
def test_the_same_amount_in_another_unit_is_no_hedge(expected, reply, result):
    assert outcome(NUMBER, expected, reply) == result


@pytest.mark.parametrize("kind", ["text", "math"])
@pytest.mark.parametrize(
    ("expected", "wrong"),
    [
        ("5 kg", "5 g"),
        ("5 mW", "5 MW"),
        ("5 MB", "5 MiB"),
        ("21 °C", "21 °F"),
        ("$40", "€40"),
        (r"\$40", "40 euros"),
    ],
)
def test_other_formats_refuse_another_unit(kind, expected, wrong):
    assert grade({"type": kind}, expected, f"The answer is {expected}.").status == "correct"
    assert grade({"type": kind}, expected, f"The answer is {wrong}.").status == "incorrect"


def test_a_tolerance_is_in_the_expected_unit():
    grader = {**NUMBER, "tolerance": {"abs": 1}}
    assert [outcome(grader, "5 kg", reply) for reply in ("6000 g", "6001 g", "11 lb")] == [
        "correct", "incorrect", "correct",
    ]  # fmt: skip


def test_the_unit_key_gives_a_bare_answer_its_unit():
    grader = {**NUMBER, "unit": "kg"}
    assert [outcome(grader, 5, reply) for reply in ("5", "5000 g", "5 g")] == [
        "correct",
        "correct",
        "incorrect",
    ]
    assert outcome(grader, "500 g", "0.5") == "correct"
    assert grade(grader, 5, "It is 5 g.").answer == "5 g"
    with pytest.raises(Unusable, match="cannot be converted"):
        grade(grader, "5 m", "5")
    assert refusal_of({**NUMBER, "unit": "apples"})


@pytest.mark.parametrize(
    "reply",
    [
        "I refunded $27.24 for 2 mugs.",
        "We sent back $27.24. Quote 88 if you call.",
        "Of $30 and $2.76, that leaves 30 - 2.76 = 27.24",
    ],
)
def test_a_currency_as_the_unit_prefers_money(reply):
    assert outcome({**NUMBER, "unit": "$", "tolerance": {"abs": 0}}, "27.24", reply) == "correct"


def test_a_unit_outlasts_normalizing():
    grader = {**NUMBER, "normalize": ["strip"]}
    assert [outcome(grader, "5 kg", f"It is {each}.") for each in ("5000 g", "5 g")] == [
        "correct",
        "incorrect",
    ]


@pytest.mark.parametrize(
    "expected", ["1.4 km", "0 °C", "-40 °F", "$40", "35%", "3 days", "1/3 cup", "2 h 5 min", "0 kg"]
)
@pytest.mark.parametrize("options", [{}, {"tolerance": {"rel": 0.5}}, {"normalize": [{"round": 0}]}])
def test_every_probe_of_a_quantity_gets_its_verdict(expected, options):
    assert failed_probes({**NUMBER, **options}, expected) == []


def test_probes_catch_a_grader_that_ignores_units():
    made = {(probe.output, probe.should_pass) for probe in probes(NUMBER, "1.4 km")}
    assert {("1400 m", True), ("1.4 m", False), ("1.4 g", False)} <= made


def test_pint_defines_every_unit_that_is_spelt():
    names = {name for table in unit_names._tables() for readings in table.values() for name in readings}
    assert all(units._defined(name)[0] > 0 for name in names - unit_names.OWN_UNITS)
    assert units.read_unit("$") == units.DOLLARS


def test_a_spec_with_no_units_never_imports_pint(tmp_path):
    spec = tmp_path / "spec.cuj.yaml"
    good = '{good: ["The answer is 2 hours, or 120 minutes.", "2 kg"], bad: ["2 kg or 2 g", "2 h 30 min"]}'
    spec.write_text(
        "cujspec: 1\nname: plain\ntasks:\n"
        f"  - {{id: a, prompt: How many, expected: 2, grader: {{type: number}}, fixtures: {good}}}\n"
        "  - {id: b, prompt: How much, expected: $40, grader: {type: number}, fixtures: {bad: [40 kg]}}\n"
    )
    code = "import sys, cujspec; print(cujspec.check(sys.argv[1]).ok, 'pint' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", code, spec], capture_output=True, text=True, check=False)
    assert done.stdout.split() == ["True", "False"], done.stderr
