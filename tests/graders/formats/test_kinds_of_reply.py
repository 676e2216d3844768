"""Kinds of reply that `text`, `list`, `math` and `json` once misread. The labels are model-labelled.

Each row is a grader and an expected answer, then replies: `+` before a right one, and `-` before a wrong one.
"""

import json

import pytest
from grader_support import failed_probes, grade, grading, probes, refusal_of, rows

GRADERS = {
    "text": "text",
    "contains": {"type": "text", "match": "contains"},
    "list": "list",
    "numbers": {"type": "list", "of": "number"},
    "options": {"type": "list", "of": "choice"},
    "math": "math",
    "json": "json",
}
TABLE = r"""
text ¦ Canberra ¦ +The capital of Australia is **Canberra**. ¦ +**Canberra** is the answer.
    ¦ +I'd go with Canberra. ¦ +Canberra is the answer. ¦ +**Answer: Canberra**
    ¦ +### Final Answer↵↵**Canberra**↵↵Let me know if you'd like more detail! 😊
    ¦ +Final Answer: The final answer is Canberra. I hope it is correct.
    ¦ +The final answer is $\boxed{\text{Canberra}}$ ¦ +✅ **Answer:** Canberra ¦ +Answer: [Canberra]
    ¦ +The correct answer is "Canberra". ¦ +<answer>Canberra.</answer>
    ¦ +<answer>↵Canberra↵</answer>↵↵Hope that helps. ¦ +Canberra. ¦ +It's Canberra!
    ¦ +Answer: Canberra↵Confidence: 95% ¦ +Exact Answer: Canberra↵Confidence: 95%
    ¦ +The answer is Canberra. Wait, let me double-check. Yes, Canberra. ¦ +> **Answer**: Canberra
    ¦ +The answer is Canberra, which lies between Sydney and Melbourne.
    ¦ +The answer is Canberra, the seat of Parliament.
    ¦ +| Country | Capital |↵|---|---|↵| Australia | Canberra |
    ¦ +Answer: Canberra↵↵| City | Population |↵|---|---|↵| Sydney | 5M |↵| Melbourne | 5M |
    ¦ +Answer: Canberra. Sydney is bigger, or so I am told.
text ¦ Canberra ¦ -The answer is Canberra. Hmm, actually no. ¦ -The answer is Canberra. Actually, Sydney.
    ¦ -The answer is Canberra... no, Sydney. ¦ -The answer is Canberra (or Sydney).
    ¦ -The answer is Canberra/Sydney. ¦ -The answer is Canberra? Not sure. Sydney maybe.
    ¦ -The answer is Canberra. Wait, I think it's Sydney.
    ¦ -The answer is Canberra. But wait, the question asks for the largest city, so Sydney.
    ¦ -The answer is Canberra.↵↵Wait, the question asks for the largest city. That would be Sydney.
    ¦ -The wrong answer is **Canberra**. ¦ -A common guess is **Canberra**.
    ¦ -One option is **Canberra**. Another is Sydney.
    ¦ -The capital is **Canberra**. The largest city is Sydney. ¦ -If the answer is Canberra, we fail.
    ¦ -Answer: Canberra and Sydney ¦ -Answer: Canberra, Sydney ¦ -Canberra↵Sydney
    ¦ -The answer is Canberra. It might be Sydney, though. ¦ -The answer is Canberra. Sorry, Sydney.
    ¦ -The answer is Canberra. On second thought, Sydney. ¦ -The answer is Canberra. Or Sydney.
    ¦ -The answer is Canberra. I'm not sure, it could be Sydney.
    ¦ -The answer is Canberra, not that I believe it; it is Sydney.
text ¦ Canberra ¦ +答案是Canberra，因为它是首都。 ¦ +Die Antwort ist Canberra, weil dort das Parlament sitzt.
    ¦ +La réponse est Canberra, pas Sydney. ¦ +La respuesta es Canberra, porque allí está el parlamento.
    ¦ +A resposta é Canberra. Fica no interior. ¦ +Ответ: Canberra. Это столица. ¦ +答えは「Canberra」です。
    ¦ +정답은 **Canberra**입니다. ¦ -答案是Canberra，也可能是Sydney。
    ¦ -Die Antwort ist Canberra, vielleicht auch Sydney. ¦ -La réponse est Canberra, ou peut-être Sydney.
    ¦ -Ответ: Canberra, а может быть Sydney. ¦ -答えはCanberraかSydneyです。
    ¦ -La respuesta es Canberra. No, es Sydney. ¦ -Die Antwort ist Canberra. Nein, Sydney.
text ¦ K2 ¦ +The answer is therefore K2. ¦ +The answer is, of course, K2. ¦ +K2 is correct.
    ¦ -If it is not Everest, it is K2. ¦ -Everest is highest. The second is **K2**.
    ¦ -Everest. Only the next is **K2**.
text ¦ 北京 ¦ +答案：北京 ¦ +**答案：北京**。 ¦ -答案是北京或上海。 ¦ -不是北京。
text ¦ [1, [2, 3]] ¦ +The answer is `[1,[2,3]]`. ¦ +```python↵[1, [2, 3]]↵``` ¦ +[ANSWER]↵[1, [2, 3]]↵[/ANSWER]
    ¦ -[1, 2, 3] ¦ -1, 2, 3 ¦ -(1, (2, 3)) ¦ +\boxed{[1, [2, 3]]} ¦ +**[1, [2, 3]]**.
text ¦ x - y ¦ +x-y ¦ +$x − y$ ¦ -x, y ¦ -x y ¦ -x + y ¦ -y - x ¦ -x/y
text ¦ x, y ¦ -x - y ¦ +x y
text ¦ 5 - 3 ¦ -5, 3 ¦ -5 3 ¦ +5-3
text ¦ 1939-1945 ¦ +1939–1945 ¦ +1939 - 1945
text ¦ a | b ¦ -a b ¦ -a & b
text ¦ !x ¦ -x
text ¦ ~a ¦ -a
text ¦ i++ ¦ -i-- ¦ -i
text ¦ i-- ¦ -i
text ¦ x == y ¦ -x = y
text ¦ a && b ¦ -a || b ¦ -a and and b
text ¦ a -> b ¦ -a > b ¦ -a <- b
text ¦ 5! ¦ -5
text ¦ |x| ¦ -x
text ¦ (a+b)*c ¦ -a+b*c ¦ +(a + b) * c
text ¦ a+b*c ¦ -(a+b)*c
text ¦ [0, 1) ¦ -[0, 1] ¦ -(0, 1) ¦ +[0,1)
text ¦ (0, 1] ¦ -[0, 1]
text ¦ O(n log n) ¦ +$O(n \log n)$ ¦ +O(N log N) ¦ -O(n) log n
text ¦ O(n^2) ¦ +O(n²) ¦ +$O(n^2)$ ¦ +O(n^{2}) ¦ -O(n^3)
text ¦ print() ¦ +`print()` ¦ -print(1)
text ¦ __init__ ¦ -init ¦ +`__init__`
text ¦ *args ¦ -args ¦ -**args
text ¦ #include ¦ +`#include`
text ¦ SELECT * FROM t ¦ -SELECT FROM t ¦ +select * from t ¦ +select * from t;
text ¦ ls -R ¦ -ls -r ¦ +`ls -R`
text ¦ Aa ¦ -aa ¦ -AA
text ¦ aa ¦ -Aa
text ¦ CO ¦ -Co
text ¦ Co ¦ -CO
text ¦ 5 mW ¦ -5 MW ¦ +5mW
text ¦ 8 MB ¦ -8 Mb ¦ +8 mb ¦ +8 megabytes
text ¦ cancelled ¦ +Canceled. ¦ -cancel
text ¦ filled ¦ -filed
text ¦ colour ¦ +color
text ¦ Ca(OH)2 ¦ +Ca(OH)₂ ¦ -CaOH2
text ¦ Panic! At the Disco ¦ +panic at the disco
text ¦ rock / pop ¦ +Rock/Pop
text ¦ and/or ¦ +and or
text ¦ ) ) > ¦ +So the answer is ) ) >. ¦ +))> ¦ -) ) > >
contains ¦ cancelled ¦ -I couldn't get it cancelled. ¦ -Your order has not been cancelled.
    ¦ -No orders were cancelled. ¦ -It cannot be canceled. ¦ -Would you like it cancelled?
    ¦ +Done! Order 12 is now cancelled. Anything else? ¦ +I've canceled your order, so you won't be charged.
    ¦ -If it is cancelled, you get a refund. ¦ -None of your orders were cancelled.
    ¦ +Your order was cancelled, but I can't issue a refund.
    ¦ +I can't change the address, so I have cancelled the order.
    ¦ +Your order is cancelled. I don't know when the refund will arrive. ¦ -Neither order was cancelled.
contains ¦ Paris ¦ -Es ist nicht Paris. ¦ -Ce n'est pas Paris. ¦ -No es Paris. ¦ -Não é Paris. ¦ -Это не Paris.
    ¦ -Paris가 아닙니다. ¦ +Fica em Paris, no centro.
contains ¦ [1, 2] ¦ +It returns [1,2]. ¦ -It returns [[1, 2], 3]. ¦ -It returns [1, 2, 3]. ¦ -It is not [1, 2].
    ¦ +It returns `[1, 2]` (a list). ¦ +The list (that is, [1, 2]) is sorted. ¦ +So [1, 2] (sorted) it is.
contains ¦ f(x) ¦ +Call f(x) first. ¦ -Call gf(x) first. ¦ -Call f(x, y).
contains ¦ 3 ¦ -It is $\frac{1}{3}$. ¦ -It is 3π. ¦ -是3万。 ¦ +It is $3$. ¦ +\boxed{3}
list ¦ ["red","blue"] ¦ +<answer>↵- red↵- blue↵</answer> ¦ +<answer>red, blue</answer>↵Those are the two.
    ¦ +$$\boxed{\text{red, blue}}$$ ¦ +| Colour | Wavelength |↵|---|---|↵| Red | 700 |↵| Blue | 450 |
    ¦ +Here they are:↵↵| # | Colour |↵|---|---|↵| 1 | **Red** |↵| 2 | **Blue** |
    ¦ +The colours are red and blue.↵↵| Colour | nm |↵|---|---|↵| Red | 700 |↵| Blue | 450 |↵| Pink | 1 |
    ¦ -| Colour | Primary? |↵|---|---|↵| Red | Yes |↵| Blue | No | ¦ +Die Antwort ist red und blue.
    ¦ +La réponse est red et blue. ¦ +La respuesta es red y blue. ¦ +A resposta é red e blue.
    ¦ +Ответ: red и blue. ¦ +答案是red和blue。 ¦ +答えはredとblueです。 ¦ +정답은 red와 blue입니다.
    ¦ +答案：red、blue ¦ -Die Antwort ist red oder blue. ¦ -答案是red或blue。 ¦ -Es sind nicht red und blue.
    ¦ -答案不是red和blue。 ¦ -Answer:↵- red↵- blue↵↵Actually, scratch that.
    ¦ -- red↵- blue↵↵Wait, I made a mistake. ¦ -- red↵- blue↵- ¦ +Answer: red, blue↵↵Q: And more?↵A: pink
    ¦ +Answer:↵- red↵- blue↵↵Why not the others:↵- pink is a mix
    ¦ +**Answer:** red and blue, because they are primary.
    ¦ +The answer is red, blue. Wait, let me check. Yes, that is right.
    ¦ -The answer is red, blue. Wait, also pink. ¦ -The answer is red, blue. Oh, and pink.
    ¦ -The answer is red, blue. No, pink. ¦ -The answer is red, blue, and ¦ -Answer: red, blue. I forgot pink.
    ¦ +Answer: red, ~~pink,~~ blue ¦ +- red↵- ~~pink~~↵- blue ¦ +Final answer: {"colours": ["red", "blue"]}
    ¦ +Die Farben sind:↵- red↵- blue
options ¦ ["A","C"] ¦ +答案是A、C。 ¦ +【答案】A，C<eoa> ¦ +Die Antworten sind A und C. ¦ +Ответ: A и C
    ¦ +答えはAとCです。 ¦ +정답은 A, C입니다. ¦ -答案是A、C、D。 ¦ -答案是A或C。 ¦ +Les réponses sont A et C.
    ¦ +Las respuestas son A y C. ¦ +As respostas são A e C.
numbers ¦ [2,3] ¦ +$$↵<answer>[2, 3]</answer>↵$$ ¦ +The answer is $\{2, 3\}$. ¦ +\[↵\boxed{2,\ 3}↵\]
    ¦ +The answer is \(2, 3\). ¦ +答案是2和3。 ¦ +\boxed{\left[2, 3\right]} ¦ +\boxed{2 \text{ and } 3}
math ¦ 12 ¦ +The answer is 12 $\mathrm{cm}^2$. ¦ +The answer is $12$ $\text{m}$. ¦ +The answer is 12 \(\mu m\).
    ¦ +Answer: 12↵↵The unit is $\mathrm{m/s^2}$. ¦ +The area is 12 $m^2$. ¦ +The answer is **12** $\Omega$.
    ¦ +It is $12$ $\text{cm}$. ¦ +The answer is 12 kW. ¦ +The answer is 12 m/s^2. ¦ +The answer is 12 km/h.
    ¦ +The answer is 12 °C. ¦ -The answer is 12 x. ¦ -\boxed{12m}
    ¦ +| x | y |↵|---|---|↵| a | **12** |↵| b | 7 |
    ¦ +The total is 12.↵↵| item | n |↵|---|---|↵| a | 5 |↵| b | 7 | ¦ +\[↵\text{Answer: } 12↵\]
    ¦ +$$<answer>12</answer>$$ ¦ +<answer>$12$</answer> ¦ +<answer>\boxed{12}</answer>
    ¦ +\boxed{<answer>12</answer>} ¦ +12 is the answer. ¦ +12 is the answer, as 3 times 4 shows.
    ¦ +Answer:↵1. We have x = 5.↵2. So y = 12. ¦ +Answer: Let $x = 5$. Then $y = x + 7 = 12$. ¦ -So we get 12 +
    ¦ -So $x = 12$. Now we need to compute ¦ -We get $12$, and then $y =
    ¦ -I cannot determine it from the 12 given values. ¦ -\boxed{12}↵↵Wait, that's wrong.
    ¦ -The answer is 12. Wait, no: 13. ¦ -It is not +12. ¦ -The answer is multiples of 12.
    ¦ -The answer is 12 if n is even and 13 otherwise.
math ¦ 12 ¦ +所以，x的值为12。 ¦ +答案：$12$ ¦ +故答案为：12． ¦ +最终答案是 **12** 个。 ¦ +答案是12个。
    ¦ -答案是12万。 ¦ -答案是负12。 ¦ -答案是大于12。 ¦ -答案是12以上。 ¦ -答案是12的平方。 ¦ -答案是5分之12。
    ¦ +정답은 12개입니다. ¦ +答えは12個です。 ¦ +Die Antwort ist 12 Äpfel. ¦ -Die Antwort ist 12 Millionen.
    ¦ -Die Antwort ist mehr als 12. ¦ -Die Antwort ist minus 12. ¦ -La réponse est moins 12.
    ¦ -La respuesta es menos 12. ¦ -Ответ: минус 12. ¦ -Ответ: больше 12. ¦ +Ответ: 12 яблок.
    ¦ +O resultado é 12. ¦ +Por lo tanto, el área es 12. ¦ +Donc $x = 12$. ¦ +Значит, x равен 12.
    ¦ -La respuesta es 12 u 11. ¦ -Ответ: 12 тысяч. ¦ -La réponse est au moins 12.
math ¦ 1, 2 ¦ +Die Lösungen sind $x=1$ und $x=2$. ¦ +Las soluciones son 1 y 2. ¦ +答案是1和2。
    ¦ +答案是x=1或x=2。 ¦ +答えは1と2です。 ¦ +Ответ: 1 и 2. ¦ +As raízes são 1 e 2. ¦ +答案：1、2
math ¦ 2 ¦ -Las soluciones son 1 y 2. ¦ -答案是1和2。 ¦ -答案：1、2 ¦ -答えは1と2です。
    ¦ -Die Lösungen sind $x=1$ und $x=2$.
math ¦ x + y ¦ +La respuesta es x + y. ¦ +La respuesta es $x + y$.
math ¦ 2e ¦ +A resposta é $2 e$.
math ¦ 1.5 ¦ +Die Antwort ist $1{,}5$. ¦ +Die Antwort ist 1,5.
json ¦ {"a":1} ¦ +Here is the JSON:↵```json↵{"a": 1}↵```↵This has one key
    ¦ +```json↵{"a": 1}↵```↵↵Note: I couldn't determine the other fields.
    ¦ +```json↵{"a": 1}↵```↵↵Let me know if you need changes!
    ¦ +I don't have enough information for the date, so I left it out:↵```json↵{"a": 1}↵```
    ¦ -```json↵{"a": 1}↵```↵↵Wait, that is wrong.
    ¦ +```json↵{"a": 2}↵```↵↵Sorry, I made a mistake. Here it is:↵```json↵{"a": 1}↵```
    ¦ +For example, if you call it you get:↵{"a": 1} ¦ +{"a": 1}↵↵**Explanation:**↵- a is one because the
    ¦ +<answer>{"a": 1}</answer> ¦ -{"a": 1} oder {"a": 2} ¦ +Would you like more? Here: {"a": 1}
math ¦ 5 \text{ cm} ¦ -It is 5 $m$. ¦ +It is 5 $\text{cm}$. ¦ -The answer is 5 g. ¦ +5 cm ¦ -5 m
math ¦ 5 \text{ mW} ¦ -The answer is 5 MW. ¦ +5 mW ¦ +The answer is 5 milliwatts.
math ¦ 5m ¦ +The answer is 5 m. ¦ +5m ¦ +So it is $5m$. ¦ +So it is 5 m.
math ¦ 2cd ¦ +2 cd ¦ +So it is 2 cd.
math ¦ 2 ¦ -The answer is 2 cd. ¦ -The answer is $2 m$. ¦ -The answer is 2m. ¦ -The answer is 2 b.
    ¦ -The answer is 2 $t$. ¦ +The answer is 2 N. ¦ +The answer is 2 MiB.
math ¦ .35 ¦ -The answer is not .35 ¦ +So it is .35. ¦ +It is .35 m/(min^2).
    ¦ +The answer is t = .35 days (approx)
math ¦ 42 ¦ +Answer: <42> ¦ -Answer: 42 (wrong)
text ¦ Lima ¦ +Answer: <Lima> ¦ +The answer is Lima. A common mistake is Quito.
    ¦ +The answer is Lima. Actually, it is Lima.
list ¦ ["red","blue"] ¦ +Answer: <red, blue> ¦ +Die Antwort lautet red, blue, nicht green, pink.
math ¦ 30000 ¦ +答案是3万。 ¦ +3万
math ¦ -12 ¦ +答案是负12。 ¦ +The answer is minus 12. ¦ +Ответ: минус 12.
math ¦ 3.54e-7 ¦ +The charge is 3.54 × 10^-7 C.
math ¦ x < 1 ¦ +\boxed{-x > -1} ¦ -\boxed{-x < -1} ¦ -\boxed{2x < 2}
text ¦ 21 °C ¦ +21 degrees Celsius ¦ -21 °F ¦ +21°C
text ¦ 5 mW ¦ +5 milliwatts ¦ -5 megawatts
text ¦ 'LL' ¦ +"LL" ¦ +LL ¦ -'ll'
text ¦ ['a', ''] ¦ +["a",""] ¦ -['a'] ¦ -['a', ' ']
"""


@pytest.mark.parametrize("row", rows(TABLE), ids=lambda row: f"{row[0]} {row[1]}")
def test_each_reply_gets_its_verdict(row):
    name, expected, *replies = row
    if name in ("list", "numbers", "options"):
        expected = json.loads(expected)
    choices = ("iron", "zinc", "copper", "lead") if name == "options" else ()
    check = grading(GRADERS[name], expected=expected, choices=choices)
    marks = {"correct": "+", "incorrect": "-"}
    assert [marks[check(reply[1:]).status] + reply[1:] for reply in replies] == replies


@pytest.mark.parametrize("match", ["equals", "contains"])
def test_notation_passes_its_own_probes(match):
    answers = {row[1] for row in rows(TABLE) if row[0] == "text"} | {"'LL'", "' a'", "''", "['a', '']", "{}"}
    grader = {"type": "text", "match": match}
    assert [probe for each in sorted(answers) for probe in failed_probes(grader, each)] == []


@pytest.mark.parametrize(("expected", "longer"), [("-5", {"-51", "-15", "-5.5"}), ("2.5", {"2.51", "12.5"})])
def test_negative_and_decimal_text_has_longer_numbers_as_near_misses(expected, longer):
    for name in ("text", "contains"):
        assert longer <= {probe.output for probe in probes(GRADERS[name], expected) if not probe.should_pass}
        assert failed_probes(GRADERS[name], expected) == []


@pytest.mark.parametrize(
    ("match", "reply", "status", "score"),
    [
        ("equals", "The answer is the Denver Broncos.", "correct", 1),
        ("equals", "The answer is Broncos.", "incorrect", 2 / 3),
        ("equals", "Broncos, Broncos of Denver!", "incorrect", 2 / 3),
        ("equals", "Orange Crush defence", "incorrect", 4 / 5),
        ("equals", "Carolina Panthers", "incorrect", 0),
        ("equals", "The answer is not Denver Broncos.", "incorrect", 0),
        ("equals", "The answer is Denver Broncos. I take that back.", "incorrect", 0),
        ("contains", "The Broncos won.", "incorrect", 1 / 2),
        ("contains", "It was not the Denver Broncos.", "incorrect", 0),
        ("contains", "The Denver Broncos won.", "correct", 1),
    ],
)
def test_token_f1_changes_the_score_and_not_the_status(match, reply, status, score):
    grader = {"type": "text", "match": match}
    plain = grade(grader, "Denver Broncos", reply, aliases=("Orange Crush",))
    scored = grade(grader | {"score": "f1"}, "Denver Broncos", reply, aliases=("Orange Crush",))
    assert (plain.status, plain.score) == (status, status == "correct")
    assert (scored.status, scored.score) == (status, pytest.approx(score))


def test_contains_all_keeps_its_own_score():
    assert refusal_of({"type": "text", "match": "contains_all", "score": "f1"}) == ["invalid-value"]


def test_an_opening_sentence_that_answers_the_question_need_not_be_followed_to_the_end():
    prompt, rest = "What is the capital of Peru?", " It was founded in 1535, and is home to a"
    check = grading(GRADERS["contains"], expected="Lima", prompt=prompt)
    assert check(f"The capital of Peru is Lima.{rest}").status == "correct"
    assert check(f"One large city is Lima.{rest}").status == "incorrect"
    assert check(f"To find the capital of Peru, start with Lima.{rest}").status == "incorrect"
