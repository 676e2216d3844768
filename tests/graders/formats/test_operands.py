"""A value that another is only worked out from is not the answer."""

import pytest
from grader_support import outcome, rows

NUMBERS = r"""
The answer is a third of 120 ¦ The reciprocal of 120 ¦ It is 1/3 of 120. ¦ It is $\frac{1}{3}$ of $120$.
It is 25% of 120 ¦ two thirds of 120 ¦ It is twice 120 ¦ Double 120 ¦ The square of 120 ¦ It is 120 squared.
The answer is 120 doubled ¦ It is half of **120** ¦ It is 0.5 of 120 ¦ The answer is twice 60 + 120
"""
RESULTS = r"""
A total of 120 ¦ It grew by a factor of 120 ¦ Half of 240 is 120 ¦ 1/3 of 360 = 120 ¦ Twice 60 is 120.
So she has 1/3 of 360 = 120 apples. ¦ So half of 240 = 120. ¦ The answer is 1/3 of 360 = 120
The answer is half of 240, which is 120. ¦ The answer is 120, a third of 360. ¦ So 25% of 480 = 120.
The reciprocal of 1/120 is 120. ¦ The number between 119 and 121 is 120 ¦ A third of $360$ is $120$.
"""
COUNTED_FROM = """
2024-03-04 ¦ It is due 30 days from March 4, 2024. ¦ two weeks from **March 4, 2024** ¦ the eve of 4 March 2024
    ¦ The Monday following March 4, 2024 ¦ March 4, 2024 + 30 days ¦ 4 March 2024 plus 3 days
    ¦ 2024-03-04 - 3 days ¦ Add 30 days to March 4, 2024. ¦ later than 4 March 2024
    ¦ 4 March 2024 plus ten business days
14:30 ¦ ten minutes to 14:30 ¦ quarter past 2:30 pm ¦ an hour from 14:30 ¦ 14:30 + 2 hours ¦ 14:30 minus an hour
"""
NAMED = """
2024-03-04 ¦ 30 days from February 3, 2024 is March 4, 2024. ¦ 2024-02-03 + 30 days = 2024-03-04
    ¦ March 4, 2024, which is 30 days from February 3, 2024 ¦ It was delayed by 3 days to March 4, 2024.
    ¦ March 4, 2024 - 30 days after the order ¦ It applies from 4 March 2024. ¦ no later than 4 March 2024
    ¦ It is valid until 4 March 2024.
14:30 ¦ It was delayed by ten minutes to 14:30. ¦ An hour from 13:30 is 14:30. ¦ Set it to 14:30.
"""
OTHER_SHAPES = """
-2, 3 ¦ (-2, 3) ¦ The solutions are all x between -2 and 3. ¦ The answer is between $-2$ and $3$.
(-2, 3) ¦ -2, 3 ¦ x = -2, x = 3 ¦ The roots are -2 and 3.
1, 2, 3 ¦ (1, 2, 3)
1/3 ¦ The answer is 1/3 of 120
"""


def passing(grader, expected, replies):
    return [reply for reply in replies if outcome(grader, expected, reply) == "correct"]


@pytest.mark.parametrize("grader", ["number", "math"])
def test_a_fraction_multiple_or_function_of_a_number(grader):
    for replies in rows(NUMBERS):
        assert passing(grader, "120", replies) == []
    for replies in rows(RESULTS):
        assert passing(grader, "120", replies) == replies


def test_a_date_or_time_that_is_counted_from():
    for expected, *replies in rows(COUNTED_FROM):
        assert passing("date", expected, replies) == []
    for expected, *replies in rows(NAMED):
        assert passing("date", expected, replies) == replies


def test_roots_are_no_interval_or_point():
    for expected, *replies in rows(OTHER_SHAPES):
        assert passing("math", expected, replies) == []
