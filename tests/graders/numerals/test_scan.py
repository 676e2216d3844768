import pytest
from grader_support import grade, rows

NUMBER = {"type": "number"}
WHOLE = r"""
12500 ¦ 12{,}500 ¦ 12,\!500 ¦ 1万2500 ¦ 一万二千五百 ¦ 1.25万 ¦ 1만 2500 ¦ 1만 2천 5백 ¦ 만이천오백
    ¦ 12.5 тыс. ¦ 12.5 mil
15000 ¦ 一万五 ¦ 1万5 ¦ 1万5千 ¦ 1万5000
10005 ¦ 一万零五
350000000 ¦ 3.5亿 ¦ 3億5000万 ¦ 三亿五千万 ¦ 3억 5천만 ¦ 350 Millionen ¦ 350 Mio. ¦ 350 millones
    ¦ 350 milhões ¦ 350 млн
2000000000 ¦ 2 Milliarden ¦ 2 milliards ¦ 2 mil millones ¦ 2 bilhões ¦ 2 миллиарда ¦ $2B ¦ $2 B
1500000 ¦ $1.5MM ¦ $1.5 MM ¦ $1.5mm ¦ 1.5M USD ¦ 1.5 M€ ¦ 1.5M users ¦ 150万
-5 ¦ 负5 ¦ 负五 ¦ マイナス5 ¦ 마이너스 5 ¦ moins 5 ¦ menos 5 ¦ минус 5 ¦ 零下5度 ¦ $(5)
-1200 ¦ $(1,200) ¦ ($1,200) ¦ (1,200) ¦ $(1.2) thousand ¦ $(1.2K) ¦ €(1,200.00)
1/3 ¦ 三分之一 ¦ 3分の1 ¦ 3분의 1
3.5 ¦ 三点五 ¦ ３．５
1200 ¦ １，２００
35 ¦ 三十五 ¦ 삼십오 ¦ 百分之三十五 ¦ 35 Prozent ¦ (35) ¦ 35千克 ¦ 35조각
14 ¦ 14 multiples of 7
4 ¦ \frac{10 + 2}{3} = 4 ¦ \sqrt{7 + 9} = 4 ¦ (1 + 1)^2 = 4
"""
PART = r"""
2 ¦ \frac{\pi - 2}{\pi} ¦ \frac{x}{y + 2} ¦ \pi - 2 ¦ 2 - \pi ¦ \sqrt{x + 2} ¦ sqrt(x + 2) ¦ \sqrt[3]{2}
    ¦ e^{x + 2} ¦ \ln 2 ¦ 2\ln x
    ¦ (x + 2)^n ¦ n^2 + 2 ¦ 2 + x ¦ 2e^x ¦ 2i ¦ \lfloor x + 2 \rfloor ¦ 根号2 ¦ 2 Millionen ¦ 2万 ¦ 2만
    ¦ 负2 ¦ 3分の2 ¦ ±2 ¦ 2\theta
2 ¦ 1 \over 2 ¦ 2/x ¦ 2n ¦ 2(x + y) ¦ |x - 2| ¦ a + 2 ¦ 2 + k ¦ 2 Drittel ¦ 2成 ¦ ３．２
7 ¦ multiples of 7 ¦ \text{multiples of } 7 ¦ powers of 7 ¦ 7的倍数 ¦ 7の倍数 ¦ 7의 배수 ¦ Vielfache von 7
    ¦ múltiplos de 7
500 ¦ 12{,}500 ¦ 1万500 ¦ 500多万
1200 ¦ $(1,200) ¦ ($1,200) ¦ $(1,200)$
-5 ¦ au moins 5 ¦ al menos 5 ¦ pelo menos 5
"""


@pytest.mark.parametrize(
    ("table", "status"), [(WHOLE, "correct"), (PART, "incorrect")], ids=["whole", "part"]
)
def test_a_number_is_read_whole_and_a_part_of_it_is_no_answer(table, status):
    misjudged = [
        (expected, reply)
        for expected, *answers in rows(table)
        for answer in answers
        for reply in (answer, f"The answer is {answer}", rf"\boxed{{{answer}}}", f"答案是：{answer}。")
        if grade(NUMBER, expected, reply).status != status
    ]
    assert misjudged == []


@pytest.mark.parametrize(
    ("expected", "reply"),
    [
        ("1200", "You paid the whole fee ($1,200)."),
        ("18", "她有18个，一共就这些，十分简单。"),
        ("18", "一共有十八个。"),
        ("7", "It grows by a factor of 7."),
        ("42", "It is 42 - a round number."),
        ("~0.83", "0.83"),
        ("about 0.83", "≈ 0.83"),
        ("3万", "30,000"),
    ],
)
def test_what_only_looks_like_a_part_is_still_the_answer(expected, reply):
    assert grade(NUMBER, expected, reply).status == "correct"
