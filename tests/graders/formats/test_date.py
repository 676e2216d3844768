from datetime import date, datetime, timedelta, timezone

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cujspec.graders.base import Unusable
from cujspec.graders.case import Case
from cujspec.graders.failures import run_check
from cujspec.graders.formats.date import DateFormat
from cujspec.graders.registry import build_grader

seeded = settings(derandomize=True, deadline=None, max_examples=150)


def grade(expected, output, **options):
    return run_check(build_grader({"type": "date", **options}).bind(Case(expected=expected)), output)


@pytest.mark.parametrize(
    "output",
    [
        "2024-03-04",
        "2024/3/4",
        "20240304",
        "4 March 2024",
        "MARCH 4, 2024.",
        "Mar. 4th 2024",
        "Monday, the 4th of March, 2024",
        "the fourth of March 2024",
        "March\u00a04,\u00a02024",
        "**March 4**, 2024",
        "04-Mar-2024",
        "4-Mar-24",
        "04MAR2024",
        "Mon Mar  4 10:00:00 UTC 2024",
        "We sat 4 March 2024",
        "4. März 2024",
        "4 de marzo de 2024",
        "是2024年3月4日。",
        "2024-03-04T23:30:00-05:00",
        "It shipped on 4 March 2024 at 5 pm. All 3 may arrive late.",
        "It shipped on 4 March 2024. It arrived by 17:00.",
        "It shipped on 4 March 2024, early in March 2024.",
        "It was ordered on 1 March 2024 and shipped on 4 March 2024.",
        "It was moved from 1 March 2024 to 4 March 2024.",
        "It is 4 March 2024, not 5 March 2024.",
        "It is 4 March 2024, three days after 1 March 2024.",
        "The answer is 4 March 2024. The order dates from 1 March 2024.",
        "4 March 2024 (or 2024-03-04)",
        "March 4, 2024 (03/04/2024)",
        r"\boxed{\text{March 4, 2024}}",
        "<think>5 March 2024</think>4 March 2024",
    ],
)
def test_spellings_of_one_day(output):
    assert grade("2024-03-04", output).status == "correct"


@pytest.mark.parametrize(
    "output",
    ["2024-04-03", "14 March 2024", "4 March 2023", "March 4", "March 2024", "2024", "4 March 2024 BC"],
)
def test_other_or_incomplete_dates(output):
    verdict = grade("2024-03-04", output)
    assert (verdict.status, verdict.reason) == ("incorrect", None)


@pytest.mark.parametrize(
    "output",
    [
        "03/04/2024",
        "04.03.2024",
        "04/03/24",
        "It was ordered on 4 March 2024 and shipped on 03/04/2024.",
        "today",
        "next Monday",
        "30 February 2024",
        "Tuesday, 4 March 2024",
        "not 4 March 2024",
        "It was not on 4 March 2024.",
        "3 March 2024 or 4 March 2024",
        "on 3 March 2024 or on 4 March 2024",
        "3 or 4 March 2024",
        "March 4 or 5, 2024",
        "4 March 2024 or 2025",
        "3–4 March 2024",
        "Dates:\n- 2024-03-03\n- 2024-03-04",
        "between 1 March 2024 and 4 March 2024",
        "before 4 March 2024",
        "<think>4 March 2024",
    ],
)
def test_replies_that_commit_to_no_date(output):
    verdict = grade("2024-03-04", output)
    assert (verdict.status, verdict.reason, verdict.answer) == (
        "incorrect",
        "invalid_response_format",
        output,
    )


def test_order_reads_figures_and_leaves_iso_alone():
    assert grade("2024-03-04", "03/04/2024", order="mdy").status == "correct"
    assert grade("2024-03-04", "03/04/2024", order="dmy").status == "incorrect"
    assert grade("04/03/2024", "2024-03-04", order="dmy").status == "correct"
    assert grade("2024-03-04", "4.3.24", order="dmy").status == "correct"
    assert grade("2024-12-25", "25/12/2024").status == "correct"
    assert grade("2024-03-03", "03/03/2024").status == "correct"


@pytest.mark.parametrize(
    ("expected", "output", "status"),
    [
        ("March 2024", "2024-03", "correct"),
        ("March 2024", "On 4 March 2024.", "correct"),
        ("March 2024", "March 2023", "incorrect"),
        ("March 2024", "February or March 2024", "incorrect"),
        ("March 4", "4 March 1986", "correct"),
        ("March 4", "On March 4, 200 people came.", "correct"),
        ("1986", "It was in 1986.", "correct"),
        ("1986", "1985 or 1986", "incorrect"),
        ("15 March 44 BC", "March 15, 44 BCE", "correct"),
        ("15 March 44 BC", "March 15, AD 44", "incorrect"),
        ("14:30", "At 2:30 p.m.", "correct"),
        ("14:30", "At 2:30", "incorrect"),
        ("14:30", "14:30:45", "incorrect"),
        ("14:30", "On 4 March 2024 at 14:30.", "correct"),
        ("14:30", "14:00-14:30", "incorrect"),
        ("14:00", "14:00-14:30", "incorrect"),
        ("17:00", "4 or 5 pm", "incorrect"),
        ("00:00", "12 am", "correct"),
        ("12:00", "noon", "correct"),
        ("12:00", "midnight", "incorrect"),
        ("2024-03-04 14:30", "2:30 pm on March 4, 2024", "correct"),
        ("2024-03-04 14:30", "It is on March 4, 2024. We start at 2:30 pm.", "correct"),
        ("2024-03-04 14:30", "March 4, 2024 at 2:30 pm or 3:30 pm", "incorrect"),
        ("2024-03-04 14:30", "March 4, 2024", "incorrect"),
        ("2024-03-04T02:30:00Z", "March 3, 2024, 9:30 PM EST", "correct"),
        ("2024-03-04T02:30:00Z", "2024-03-04T08:00+05:30", "correct"),
        ("2024-03-04T02:30:00Z", "2024-03-04T02:30:00+01:00", "incorrect"),
        ("2024-03-04T02:30:00Z", "2024-03-04 02:30-05:00", "incorrect"),
        ("2024-03-04T02:30:00Z", "2024-03-04 02:30", "correct"),
        ("9:00 EST", "9 am Eastern Time", "correct"),
        ("9:00 EST", "9 am PT", "incorrect"),
        ("9:00 UTC", "9 am ACST", "incorrect"),
    ],
)
def test_partial_dates_and_times(expected, output, status):
    assert grade(expected, output).status == status


@pytest.mark.parametrize(
    ("expected", "options", "said"),
    [
        ("03/04/2024", {}, "`order`"),
        ("25/12/2024", {"order": "mdy"}, "`order: mdy`"),
        ("2023-02-29", {}, "calendar"),
        ("Monday, March 4, 1986", {}, "weekday"),
        ("tomorrow", {}, "not a date"),
        ("4 March 2024 in Paris", {}, "not a date"),
    ],
)
def test_an_unreadable_expected_date_is_refused(expected, options, said):
    with pytest.raises(Unusable) as refused:
        grade(expected, "", **options)
    assert said in refused.value.message


@pytest.mark.parametrize("text", ["1986", "20240304", "May", "1.2.3", "3/4", "Mars 2020", "due 4 March 2024"])
def test_what_does_not_look_like_a_date(text):
    assert DateFormat().read(text, Case(expected=text)) is None


@pytest.mark.parametrize("options", [{}, {"order": "dmy"}, {"extract": "whole"}, {"extract": "boxed"}])
@pytest.mark.parametrize(
    "expected",
    [
        *("2024-03-04", "Tuesday, March 4, 1986.", "March 2024", "1986", "on 4 May", "29 Feb 2024", "noon"),
        *(
            "23:59",
            "2024-03-04T14:30:05.250-05:00",
            "4 March 2024 at 5 pm ET",
            "15 March 44 BC",
            "0001-01-01",
        ),
    ],
)
def test_the_proof_passes(expected, options):
    grader, case = build_grader({"type": "date", **options}), Case(expected=expected)
    check, probes = grader.bind(case), list(grader.probes(case))
    assert {"gold", "near_miss", "negation", "hedge"} <= {probe.kind for probe in probes}
    assert [each for each in probes if (check(each.output).status == "correct") != each.should_pass] == []


@seeded
@given(
    st.dates(date(1000, 1, 1), date(9998, 12, 31)),
    st.sampled_from(["%Y-%m-%d", "%d %B %Y", "%b %d, %Y", "%A, %B %d, %Y", "%d-%b-%Y", "%d/%m/%Y"]),
)
def test_a_date_written_any_way_reads_back(day, layout):
    output = f"It was on {day.strftime(layout)}."
    assert grade(day.isoformat(), output, order="dmy").status == "correct"
    assert grade((day + timedelta(1)).isoformat(), output, order="dmy").status == "incorrect"


@seeded
@given(st.datetimes(datetime(1900, 1, 1), datetime(2100, 1, 1)), st.integers(-48, 56), st.integers(-48, 56))
def test_an_instant_is_the_same_in_every_zone(naive, here, there):
    instant = naive.replace(tzinfo=timezone(timedelta(minutes=15 * here)))
    elsewhere = instant.astimezone(timezone(timedelta(minutes=15 * there)))
    assert grade(instant.isoformat(), elsewhere.isoformat()).status == "correct"
    assert grade(instant.isoformat(), (elsewhere + timedelta(hours=1)).isoformat()).status == "incorrect"


PIECES = [
    *"0139 -/.:,T٣ſİ\ud800",
    "2024",
    "0000",
    "May",
    "ſep",
    "first",
    " pm",
    " BC",
    "Mon ",
    " or ",
    "月",
    "ıst",
]


@seeded
@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_no_text_makes_it_raise(output):
    assert grade("2024-03-04 14:30 UTC", output).scored
