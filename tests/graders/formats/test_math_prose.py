"""The answer that a reply commits to. In the tables, `↵` is a line break."""

import pytest
from grader_support import grade, rows

COMMITS = r"""
42 ¦ The answer is 42. ¦ **Final Answer:** 42 ¦ So there are **42** ways. ¦ It is 42! ¦ #### 42
    ¦ <answer>42</answer>
42 ¦ Final Answer: The final answer is $42$. I hope it is correct. ¦ \[↵\boxed{42}↵\] ¦ $\boxed 42$
    ¦ \fbox{42}
42 ¦ First \boxed{41}. Wait, that is off by one, so \boxed{42}. ¦ \boxed{42}↵↵Check: 42 - 2 = 40.
    ¦ \boxed{\boxed{42}}
42 ¦ <think>\boxed{41}</think>The value of $x$ is $42$. ¦ The answer is 42, not 41.
    ¦ The answer is not 41 but 42.
42 ¦ Hence $2x = 84$, or $x = \boxed{42}$. ¦ Thus $3x + 6 = 132$ or $x=\boxed{42}$. ¦ So $x = 6 \cdot 7 = 42$.
42 ¦ It is $3!\times 7=\boxed{42}$. ¦ We get \boxed{42}. Testing it gives 7, so our answer is correct.
    ¦ So $\boxed{42}$ is the 5th term.
42 ¦ The maximum is $42$, attained at $x = 3$. ¦ The area is 42 square units.
    ¦ The sum is \(\boxed{42}\) when \(n = 6\).
42 ¦ The answer is $\boxed{42}$ (since $6 \cdot 7 = 42$). ¦ Answer: $42$ ¦ The answer is:↵$$↵42↵$$
    ¦ 答案是 $\boxed{42}$。
42 ¦ Put the answer in \boxed{}. It is \boxed{42}.
    ¦ Therefore, the remainder when $N$ is divided by $1000$ is $42$.
42 ¦ The answer is 42 because 6 times 7 is 42. ¦ She pays $42 for 3 books, so the answer is $42.
    ¦ \boxed{42} and \boxed{42}
42 ¦ Then $$\frac{x}{6} = 7,$$ so $x + 1 = 43$, or $x = \boxed{42}$.
    ¦ It is \boxed{42}.↵Let us verify the answer: $6 \cdot 7 - 2 = 40$.
1.25 ¦ Then \[c^2 = \frac{25}{16},\]so $PQ = \frac54$, or $\boxed{1.25}$.
10080 ¦ That makes $7!\times 2!=\boxed{10,\!080}$. ¦ There are 10,080 of them.
1.25 ¦ So $AB=\frac{5}{4}=1\frac{1}{4}$, or $\boxed{1.25}$. ¦ It is $\boxed{\frac54}$ or $\boxed{1.25}$.
    ¦ The answer is 5/4 (or 1.25).
\frac{1}{3} ¦ The probability is 1/3. ¦ The answer is $\frac13 \approx 0.333$.
    ¦ The answer is 1/3, or about 0.33. ¦ The answer is one third.
\frac{1}{3} ¦ The probability is $\boxed{\frac13}$ or approximately $0.333$.
    ¦ The answer is $\frac{1}{3}$ (about 33.3%).
2\sqrt{3} ¦ The side is 2√3 cm. ¦ The answer is 2*sqrt(3). ¦ So the length is \(2\sqrt{3}\) units.
    ¦ **Answer: $2\sqrt{3}$**
-1, 3 ¦ The roots are $x = -1$ and $x = 3$. ¦ So x = 3 or x = -1. ¦ \boxed{-1} and \boxed{3}
    ¦ The solutions are $\boxed{3}$, $\boxed{-1}$.
-1, 3 ¦ The answers are -1 and 3. ¦ $x = \boxed{-1}$ or $x = \boxed{3}$ ¦ \[\boxed{-1}\]↵\[\boxed{3}\]
(2, 3) ¦ The point is (2, 3). ¦ So $x = \boxed{2}$ and $y = \boxed{3}$. ¦ The solution is x = 2, y = 3.
[1, \infty) ¦ The domain is $x \ge 1$. ¦ The range is [1, ∞). ¦ The answer is x >= 1.
x^2 - 1 ¦ It simplifies to x^2 - 1. ¦ The answer is $(x-1)(x+1)$. ¦ Thus,↵\[↵f(x) = x^2 - 1.↵\]
\text{even} ¦ The answer is even. ¦ The function is $\boxed{\text{even}}$. ¦ Even.
\text{(B)} ¦ The answer is (B). ¦ The answer is $\boxed{\textbf{(B)}\ 12}$. ¦ Answer: B
-7 ¦ The answer is negative 7. ¦ The slope is −7. ¦ - The answer is -7
"""

DOES_NOT = r"""
42 ¦ The answer is not 42. ¦ The answer is 42 or 43. ¦ Either 41 or 42. ¦ \boxed{42} or \boxed{43}
    ¦ \boxed{41} or \boxed{42}
42 ¦ It is $41$ or $\boxed{42}$. ¦ $x = 41$ or $x = \boxed{42}$ ¦ $\boxed{42}$, or maybe $43$.
    ¦ \boxed{41}, \boxed{42} ¦ \boxed{41}↵\boxed{42}
42 ¦ $y = 41$ or $\boxed{42}$ ¦ $x = 40 + 1$ or $x = \boxed{42}$ ¦ \boxed{41 \text{ or } 42}
42 ¦ <think>\boxed{42}</think>I do not know. ¦ <think>\boxed{42} ¦ \boxed{42}. No wait, it is \boxed{43}.
    ¦ \boxed{42}, so \boxed{4
42 ¦ The answer is more than 42. ¦ The answer is at least $42$. ¦ It is 42 or more.
    ¦ It is between 40 and 42. ¦ The answer is 40-42.
42 ¦ The answer is -42. ¦ The answer is 42/5. ¦ The answer is 42.5. ¦ The answer is 142.
    ¦ The answer is 42 million. ¦ The answer is $42\pi$.
42 ¦ The answer is 42 + x. ¦ The answer is 42 plus 1. ¦ The answer is 42 and a half.
    ¦ The answer is the square root of 42. ¦ It is 42 squared.
42 ¦ The answer is 42 times 2. ¦ The answer is 42 divided by 5. ¦ The answer is 42 over 5.
    ¦ The answer is 1 over 42. ¦ It is 84 minus 42.
42 ¦ So $x \neq \boxed{42}$. ¦ $x \ne 42$ ¦ The answer is $x > 42$. ¦ It cannot be \boxed{42}.
    ¦ \boxed{42} is wrong. ¦ The answer is $42!$.
42 ¦ The answer is 7 when n = 42. ¦ The maximum is $7$, attained at $x = 42$.
    ¦ The answer is 41.↵↵I first thought of 42. ¦ 41, 42, 43
42 ¦ The answer is 42 to 45. ¦ It is up to 42. ¦ The answer is under 42. ¦ The answer is 42 pi.
    ¦ The answer is 42 root 2. ¦ The answer is 42 thirds.
42 ¦ The answer is $42$ $\pi$. ¦ The answer is 2 to the power of 42. ¦ The answer is log 42.
    ¦ The answer is 42 factorial. ¦ The answer is ±42.
42 ¦ The answer is plus or minus 42. ¦ I cannot solve problem 42 or any other. The answer is unknown.
42 ¦ $a+b = 41$ or $a+b = \boxed{42}$ ¦ $AB = 41$ or $\boxed{42}$
    ¦ It is \boxed{42}. On checking, the answer is 43. ¦ $\boxed{42}$ or about $43.5$
-1, 3 ¦ The root is $x = 3$. ¦ The roots are -1, 3 and 4. ¦ \boxed{-1}. Actually \boxed{3}.
    ¦ It is neither -1 nor 3. ¦ The answer is not -1 or 3.
3 ¦ The roots are $x = -1$ and $x = 3$. ¦ The point is (2, 3). ¦ The answer is 2^3. ¦ The answer is 2:3.
    ¦ The answer is x_3. ¦ The answer is √3.
\frac{1}{3} ¦ The answer is 1/3 or 0.4. ¦ The answer is 2 1/3. ¦ The answer is about 0.33.
    ¦ The answer is 2 and 1/3.
\text{even} ¦ The answer is not even. ¦ The answer is even or odd. ¦ I cannot even start.
\text{(B)} ¦ The answer is (A) or (B). ¦ The answer is not (B). ¦ (A), (B), (C)
5 \text{ cm} ¦ The answer is 5 m. ¦ The answer is 5 inches. ¦ The answer is $5$ kg.
"""


def accepted(expected, replies):
    return [reply for reply in replies if grade({"type": "math"}, expected, reply).status == "correct"]


@pytest.mark.parametrize("row", rows(COMMITS), ids=lambda row: row[1])
def test_a_reply_that_commits_to_the_answer(row):
    expected, *replies = row
    assert accepted(expected, replies) == replies


@pytest.mark.parametrize("row", rows(DOES_NOT), ids=lambda row: row[1])
def test_a_reply_that_does_not(row):
    expected, *replies = row
    assert accepted(expected, replies) == []
