"""What `math` takes as equal."""

import re

import pytest
from grader_support import failed_probes, grade, rows
from support import ROOT

MATH = {"type": "math"}

SAME = r"""
\frac{1}{2} ¦ 0.5 ¦ .50 ¦ 1/2 ¦ \dfrac12 ¦ \tfrac{2}{4} ¦ ½ ¦ 2^{-1} ¦ {1 \over 2} ¦ 50\% ¦ \sin 30^\circ
    ¦ 1 \over 2
-\frac{3}{4} ¦ \frac{-3}{4} ¦ \frac{3}{-4} ¦ −0.75 ¦ -\left(\frac34\right) ¦ - 3 / 4
\frac{7}{3} ¦ 2\frac{1}{3} ¦ 2 1/3 ¦ 2.\overline{3} ¦ 2.\dot{3} ¦ 2⅓ ¦ 7:3 ¦ 2\,\tfrac13
-\frac{5}{2} ¦ -2\frac{1}{2} ¦ -2.5
73 ¦ 073 ¦ 73.0 ¦ \textbf{73} ¦ \mathbf{073} ¦ n = 73 ¦ m+n=73 ¦ 70+3=73 ¦ \text{(B) } 73 ¦ 73\text{ ways}
    ¦ 73.
12,\!600 ¦ 12600 ¦ 12,600 ¦ 12{,}600 ¦ 12\,600 ¦ 1.26 \times 10^4 ¦ 1.26e4 ¦ \$12,600.00
    ¦ 12.6 \text{ thousand}
3.2e-7 ¦ 3.2 \times 10^{-7} ¦ 0.00000032 ¦ 32 \cdot 10^{-8} ¦ 3.2 \times 10^{-7} \mathrm{~m} ¦ 3.2E-07
4.5e33 ¦ 4.5 \times 10^{33} \text{ erg/s} ¦ 4.5\times10^{33}\,\mathrm{erg\,s^{-1}}
9.8 ¦ 9.8 \, \text{m/s}^2 ¦ 9.8 \mathrm{~m} / \mathrm{s}^{2} ¦ 9.8\ \mathrm{m\,s^{-2}} ¦ g \approx 9.8
    ¦ 9.8 m/s^2
41 ¦ 41 \,\Omega ¦ 41^\circ \text{C} ¦ 41 \text{ \AA} ¦ 41\,\mu\text{m} ¦ 41 \mathrm{~K} ¦ 41 \text{ km/h}
9.8 \text{ m/s}^2 ¦ 9.8\ \mathrm{m\,s^{-2}} ¦ 9.8 \text{ meters per second squared} ¦ 9.8
15 \text{ cm}^2 ¦ 15 ¦ 15 \text{ square centimeters} ¦ 15\,\mathrm{cm^2} ¦ 15 cm² ¦ 15 \text{ sq cm}
60^\circ ¦ 60 ¦ 60° ¦ 60 \text{ degrees} ¦ \frac{\pi}{3} ¦ 60^{\circ} ¦ \angle ABC = 60^\circ
    ¦ m\angle A = 60^\circ
25\% ¦ 25 ¦ 0.25 ¦ \frac14 ¦ 25 \text{ percent}
2\sqrt{3} ¦ \sqrt{12} ¦ 2\sqrt3 ¦ \frac{6}{\sqrt{3}} ¦ 2√3 ¦ 2*sqrt(3) ¦ 12^{1/2} ¦ 2\sqrt{3} \approx 3.46
    ¦ \sqrt 3 \cdot 2
1+\sqrt{2} ¦ \sqrt{3+2\sqrt{2}} ¦ \frac{1}{\sqrt2-1} ¦ \tan\frac{3\pi}{8}
-2 ¦ \sqrt[3]{-8} ¦ \log_2 \frac14 ¦ \lfloor -1.5 \rfloor ¦ 2i^2 ¦ 2e^{i\pi} ¦ -|-2|
\frac{\pi}{4} ¦ \pi/4 ¦ \arctan 1 ¦ \tan^{-1}(1) ¦ 0.25\pi ¦ \frac14\pi ¦ 45^\circ ¦ pi/4
3\ln 2 ¦ \ln 8 ¦ \log 8 ¦ \ln(2^3) ¦ -\ln\frac18
\log_2 3 ¦ \frac{\ln 3}{\ln 2} ¦ \log_23 ¦ \log_{4} 9 ¦ \frac{\log 3}{\log 2}
120 ¦ 5! ¦ \binom{10}{3} ¦ C_{10}^{3} ¦ C(10,3) ¦ \sum_{k=1}^{15} k ¦ {10 \choose 3} ¦ 2^3 \cdot 3 \cdot 5
2^{2024} - 1 ¦ 4^{1012}-1 ¦ -1 + 2^{2024}
2^{1000000} ¦ 4^{500000}
3-4i ¦ -4i+3 ¦ \frac{25}{3+4i} ¦ (2-i)^2 ¦ 3 - 4\mathrm{i} ¦ z = 3-4i
x^2+2x+1 ¦ (x+1)^2 ¦ 1+2x+x^2 ¦ x**2 + 2*x + 1 ¦ x²+2x+1 ¦ f(x) = (x+1)^2 ¦ y = x^2+2x+1 ¦ x(x+2)+1
\frac{n(n+1)}{2} ¦ \frac{n^2+n}{2} ¦ \binom{n+1}{2} ¦ \sum_{k=1}^{n} k ¦ a_n = \frac12 n(n+1)
a b + a c ¦ a(b+c) ¦ ca+ba
x^2 y ¦ yx^2 ¦ xyx
\sin 2x ¦ 2\sin x\cos x ¦ \sin(2x) ¦ 2 \sin(x) \cos(x)
\sec^2 x ¦ 1+\tan^2 x ¦ \frac{1}{\cos^2(x)} ¦ \sec(x)^2
\frac{x^3}{3} + C ¦ C + \frac13 x^3 ¦ \frac{x^3}{3}+c
\ln|x| + C ¦ \ln\left|x\right|+C ¦ \frac12\ln(x^2)+C
e^{-2t}(1+t) ¦ (t+1)\exp(-2t) ¦ \frac{1+t}{e^{2t}} ¦ y(t) = e^{-2t}+te^{-2t} ¦ \mathrm{e}^{-2t}(1+t)
\frac{1}{s(s+a)} ¦ \frac{1}{a}\left(\frac1s-\frac1{s+a}\right) ¦ \frac{1}{s^2+as}
\frac{m v_0^2}{2} ¦ \frac12 m v_{0}^{2} ¦ 0.5mv_0^2
\sqrt{\frac{2 G M}{R}} ¦ \sqrt{2GM/R} ¦ \left(\frac{2MG}{R}\right)^{1/2}
\arcsin(0.5) ¦ np.arcsin(0.5) ¦ \frac{\pi}{6}
\lfloor n/2 \rfloor ¦ \left\lceil \frac{n-1}{2} \right\rceil
2x ¦ \frac{dy}{dx} = 2x ¦ f'(x) = 2x ¦ y' = 2x
x = 5 ¦ 5 ¦ x=5.0 ¦ 5 = x ¦ x = \frac{10}{2} = 5
y = 2x + 3 ¦ 2x+3 ¦ 2x - y + 3 = 0 ¦ y - 3 = 2x ¦ f(x) = 3+2x ¦ y-5=2(x-1)
3x - 4y + 5 = 0 ¦ 4y - 3x = 5 ¦ y = \frac34 x + \frac54 ¦ 6x-8y+10=0
\frac{x^2}{4} + y^2 = 1 ¦ x^2+4y^2=4 ¦ y^2 + \frac{x^2}{4} = 1
y = \pm\frac{3}{4}x ¦ y = \frac34 x \text{ or } y = -\frac34 x ¦ 3x \pm 4y = 0
f(n) = n + 1 ¦ f(x) = x+1 ¦ n+1 ¦ f(n) = n+1 \text{ for all } n \in \mathbb{N}
-1, 3 ¦ 3, -1 ¦ \{-1, 3\} ¦ x = 3 \text{ or } x = -1 ¦ x_1 = -1, x_2 = 3 ¦ 1 \pm 2 ¦ -1 \text{ and } 3
    ¦ x \in \{3,-1\} ¦ x = -1, 3
\frac{1 \pm \sqrt5}{2} ¦ \frac{1+\sqrt5}{2}, \frac{1-\sqrt5}{2} ¦ \frac12 \pm \frac{\sqrt5}{2}
\{1, 2, 3\} ¦ \{3,2,1\} ¦ 1,2,3 ¦ A = \{1,2,3\} ¦ \left\{ 2, 1, 3 \right\} ¦ \{1,2\} \cup \{3\}
(1, -2) ¦ \left(1,-2\right) ¦ (1.0, -\frac42) ¦ x = 1, y = -2 ¦ y = -2, x = 1 ¦ (x, y) = (1, -2) ¦ P(1,-2)
    ¦ \langle 1, -2\rangle
(1,2), (3,4) ¦ (3,4), (1,2) ¦ \{(1,2),(3,4)\} ¦ (x,y) = (1,2) \text{ or } (3,4) ¦ (x,y) \in \{(1,2),(3,4)\}
    ¦ (a,b)=(1,2),(3,4)
a = 2, b = 3 ¦ b = 3, a = 2 ¦ (2, 3) ¦ 2, 3 ¦ \begin{cases} a = 2 \\ b = 3 \end{cases}
[-2, 5) ¦ -2 \le x < 5 ¦ x \in [-2,5) ¦ 5 > x \geq -2 ¦ \{x \mid -2 \leqslant x < 5\}
    ¦ x \ge -2 \text{ and } x < 5
(-\infty, 1) \cup (3, \infty) ¦ x < 1 \text{ or } x > 3 ¦ (3,+\infty)\cup(-\infty,1)
    ¦ \mathbb{R} \setminus [1,3] ¦ (-oo, 1) U (3, oo)
x \neq 2 ¦ (-\infty,2)\cup(2,\infty) ¦ \mathbb{R}\setminus\{2\} ¦ \{x \in \mathbb{R} : x \ne 2\}
a \geq \frac{1}{e} ¦ [e^{-1}, +\infty) ¦ \frac1e \le a
(-\infty, \infty) ¦ \mathbb{R} ¦ \text{all real numbers} ¦ x \in \mathbb{R}
\emptyset ¦ \varnothing ¦ \{\} ¦ \text{no solution} ¦ \text{No real solutions}
\infty ¦ +\infty ¦ \text{infinity} ¦ ∞
b < a < c ¦ c > a > b
\begin{pmatrix} 1 & 2 \\ 3 & 1/2 \end{pmatrix} ¦ \begin{bmatrix}1&2\\3&0.5\end{bmatrix} ¦ [[1,2],[3,0.5]]
    ¦ \frac12\begin{pmatrix}2&4\\6&1\end{pmatrix} ¦ \left[\begin{array}{cc}1&2\\3&\frac12\end{array}\right]
\begin{pmatrix} 1 \\ -2 \\ 3 \end{pmatrix} ¦ (1,-2,3) ¦ (1,-2,3)^T ¦ \langle 1,-2,3 \rangle
    ¦ \mathbf{v} = \begin{bmatrix}1\\-2\\3\end{bmatrix} ¦ -\begin{pmatrix}-1\\2\\-3\end{pmatrix}
3:4 ¦ 3 : 4 ¦ \frac34 ¦ 6:8
\text{(C)} ¦ C ¦ (C) ¦ \textbf{(C)} ¦ \text{C} ¦ \text{(C) } 12 ¦ \text{Option C}
\text{ellipse} ¦ Ellipse ¦ \text{an ellipse} ¦ \textbf{ellipse}
\text{Tuesday} ¦ Tuesday ¦ \mathrm{Tuesday}
\text{does not exist} ¦ \text{DNE} ¦ \text{Does not exist}
1011_2 ¦ 1011_{2} ¦ 1011 ¦ (1011)_2 ¦ 1011_{\text{two}}
4:30 \text{ p.m.} ¦ 4:30 PM ¦ 4\!:\!30\text{ pm} ¦ \text{4:30 p.m.}
x \equiv 3 \pmod 7 ¦ 3 \pmod{7} ¦ x \equiv 10 \pmod 7
\frac{\pi}{2} + k\pi, k \in \mathbb{Z} ¦ x = n\pi + \frac{\pi}{2}, n \in \mathbb{Z} ¦ \frac{(2k+1)\pi}{2}
3 ¦ \text{three} ¦ 3\text{rd} ¦ \sqrt9 ¦ \lim_{x \to 0} f(x) = 3 ¦ k_{\max} = 3 ¦ |AB| = 3 ¦ P(X=1) = 3
    ¦ \text{Area} = 3
$f(x)=x$,$f(x)=-x$ ¦ f(x) = \pm x ¦ f(x) = x \text{ for all } x \text{ or } f(x) = -x \text{ for all } x
k \geq 4 ¦ \text{all integers } k \ge 4 ¦ [4,\infty) ¦ k \ge 4, k \in \mathbb{N}
y=C_{1} e^{x}+C_{2} e^{-x} ¦ y = c_1e^x+c_2e^{-x} ¦ C_2e^{-x}+C_1e^x
e^{x} \sin x ¦ \sin x \, e^x ¦ \sin(x)e^x
\frac{3}{8} ¦ \frac{3}{8}\ (= 0.375) ¦ 0.375 \text{ or } \frac38
x = k\pi ¦ n\pi
P(X=1) = 0.5 ¦ 1/2
AB = 5 ¦ 5
|AB| = 5 ¦ 5
\pi^\circ ¦ \pi \text{ degrees}
ax + by ¦ by + ax
\frac{1}{2}. ¦ 0.5
(-1, \sqrt{3}.] ¦ (-1, \sqrt3]
"""

DIFFERENT = r"""
\frac{1}{3} ¦ 0.33 ¦ 0.333333333333333333333333 ¦ -\frac13 ¦ 3 ¦ 1, 3 ¦ 33\% ¦ (1,3) ¦ \frac13 x
    ¦ \frac13 \pi ¦ \pm\frac13
\frac{1}{3^{60}} ¦ \frac{1}{3^{61}} ¦ 0
0.0000001 ¦ 0.0000004 ¦ 0
\pi ¦ 3.14 ¦ \frac{22}{7} ¦ 3.14159265358979323846264338327950288 ¦ \pi + 10^{-300} ¦ 180 ¦ \pi + e^{-500}
\sqrt{2} ¦ 1.41421356237 ¦ \pm\sqrt2 ¦ \sqrt[3]{2} ¦ \sqrt{-2} ¦ 2 ¦ \sqrt{2}i
1 ¦ \tanh(500) ¦ \cos(10^{-40}) ¦ 0.999 ¦ \frac00 ¦ \infty^0 ¦ 1^\infty ¦ \frac{\infty}{\infty} ¦ x = x + 1
    ¦ \sin^2 x ¦ i ¦ l
0 ¦ \emptyset ¦ \text{no solution} ¦ x^2 - 1 = 0 ¦ e^{-1000} ¦ \sin(10^{-90}) ¦ \frac{1}{0} ¦ O ¦ \text{none}
5 ¦ -5 ¦ 5! ¦ 5^2 ¦ 5x ¦ 5i ¦ 5\pi ¦ x > 5 ¦ x \ne 5 ¦ x \le 5 ¦ 5, 6 ¦ 5 \text{ or } 6 ¦ 4 = 5
    ¦ \text{not } 5 ¦ 5 \text{ million} ¦ (5, 5) ¦ [5, 6]
5 ¦ \text{at least } 5 ¦ 5 \text{ or more} ¦ 5 \pm 1 ¦ 5 \pmod 7 ¦ 5_{7} + 1 ¦ 5 \text{ squared}
    ¦ 5 \text{ and a half} ¦ 5k ¦ 5\text{ thirds}
5 ¦ 5 \text{ if } n \text{ is odd} ¦ 5, \ldots ¦ 5 \text{ times } x ¦ 5\,\text{i} ¦ 5\mathrm{e}
5 ¦ 5 \text{ pi} ¦ 5 \text{ is wrong} ¦ 5 \text{ sevenths} ¦ 5 \text{ for } n > 3 \text{ only}
    ¦ 5 \text{ lakh} ¦ 5\text{ ft } 3\text{ in} ¦ \cancel{5} ¦ 5\text{ fifteenths}
5 ¦ 5 \text{ (or 6)} ¦ 5 \text{ to } 6 ¦ 5.\overline{1} ¦ 5^\circ 30' ¦ 5 \quad 6 ¦ 5 \\ 6
    ¦ \text{minus } 5 ¦ \text{half of } 5 ¦ 5 \text{ crore} ¦ 5abc ¦ 5 \text{ bn}
12 ¦ 1 2 ¦ 1,2 ¦ 1.2 ¦ 1_2 ¦ 1^2 ¦ 21 ¦ 12_{3}+0
100 ¦ 1,00 ¦ 100\%\% ¦ 10^{20} ¦ 100\text{k}
123456 ¦ 123, 456 ¦ (123,456) ¦ 123.456
2^{100} ¦ 2^{100}+1 ¦ 1.2676506002282294e30
2^{1000000} ¦ 2^{1000001} ¦ 2^{1000000}+1 ¦ (-2)^{1000001} ¦ 5
\frac{5}{2} ¦ 2\frac{1}{3} ¦ 2 \cdot \frac12 ¦ \frac25 ¦ 2:5
8 ¦ 2^3^2 ¦ -2^3 ¦ 2^{-3}
4 ¦ -2^2 ¦ \pm 4 ¦ \{4, -4\} ¦ 4, 4.4 ¦ 4 \text{ or } 4.0001
25\% ¦ 2.5 ¦ 0.25\% ¦ 2500\% ¦ 25^\circ
30^\circ ¦ \frac{\pi}{3} ¦ 30\pi ¦ 150^\circ ¦ -30^\circ ¦ 30 \text{ radians} ¦ 390^\circ
\frac{\pi}{6} ¦ 30 ¦ \frac{\pi}{6}^\circ
5 \text{ cm} ¦ 5 \text{ m} ¦ 5 \text{ cm}^2 ¦ 5 \text{ kg} ¦ 50 \text{ cm} ¦ 5^\circ ¦ 500\%
5 \text{ m/s} ¦ 5 \text{ m/s}^2 ¦ 5 \text{ km/h} ¦ 5\,\mathrm{m\,s^{-2}}
5 \text{ miles east} ¦ 5 \text{ miles west}
20\% \text{ increase} ¦ 20\% \text{ decrease}
\$5 ¦ -\$5
x ¦ |x| ¦ \sqrt{x^2} ¦ X + 1 ¦ y ¦ \min(x, 1000) ¦ \lfloor x \rfloor ¦ \arcsin(\sin x) ¦ X
x^2+1 ¦ x^2-1 ¦ y^2+1 ¦ (x+1)^2 ¦ x^2+1=0 ¦ x^2+1+10^{-50} ¦ x^2 + 1 + C ¦ x^2+1 > 0
|x - 50| ¦ 50 - x ¦ x - 50
|x + 50| ¦ x + 50
|ab| ¦ ab ¦ a|b|
\max(x, -20) ¦ x
\ln|x| ¦ \ln x
2^n ¦ n^2 ¦ 2^{n-1} ¦ 2n
\lfloor n/2 \rfloor ¦ \lceil n/2 \rceil ¦ n/2
(-1)^n ¦ 1 ¦ -1 ¦ (-1)^{n+1}
\frac{1}{2x} ¦ \frac12 x ¦ \frac{x}{2}
\frac{a}{b} ¦ \frac{b}{a}
r R ¦ r^2 ¦ R^2
a_1 + a_2 ¦ 2a ¦ a_{12}
f(x+1) ¦ f(x)+1 ¦ fx+f
\frac{x^3}{3} + C ¦ \frac{x^3}{3} ¦ \frac{x^3}{2}+c ¦ \frac{x^3}{3}+x
\ln 2 ¦ \log_{10} 2 ¦ \lg 2 ¦ 0.693
x = 5 ¦ y = 5 ¦ x = -5 ¦ x > 5 ¦ 2x = 10 ¦ x^2 = 25 ¦ x = \pm 5
y = 2x + 3 ¦ y = 2x - 3 ¦ x = 2y+3 ¦ y > 2x+3 ¦ 3 ¦ y^2 = (2x+3)^2 ¦ 0 = 0 ¦ z = 2x+3
x^2 + y^2 = 25 ¦ 25 ¦ x^2+y^2 ¦ x^2+y^2=5 ¦ x^2+y^2 \le 25 ¦ x + y = 5
x + y - 1 = 0 ¦ 0 ¦ x+y+1=0 ¦ x + y - 1 \ne 0
y = x ¦ y = -x ¦ y^2 = x^2 ¦ y = |x|
1, 2 ¦ 1 ¦ 1, 2, 3 ¦ 1, 1 ¦ 12 ¦ 1.2 ¦ [1, 2] ¦ 1 \le x \le 2 ¦ 1, -2 ¦ 1 < x < 2
1, 1, 2 ¦ 1, 2, 2 ¦ 1, 2
\{1, 2\} ¦ (1,2) ¦ [1,2] ¦ \{1\} ¦ \{\{1,2\}\} ¦ \{1,2,3\}
(1, 2) ¦ (2, 1) ¦ [1, 2] ¦ (1, 2] ¦ \{1, 2\} ¦ (1,2,0) ¦ x = 2, y = 1 ¦ 1 \text{ or } 2
    ¦ (y, x) = (1, 2), (3, 4) ¦ (\pm 1, 2)
(1,2), (3,4) ¦ (1,4), (3,2) ¦ (2,1), (4,3) ¦ (1,2) ¦ 1,2,3,4
a = 2, b = 3 ¦ a = 3, b = 2 ¦ (3, 2) ¦ 3, 2 ¦ a = 2 ¦ \{3, 2\} ¦ a = 2 \text{ or } b = 3 ¦ a = 3, 2
    ¦ 2 \text{ or } 3
[0, 1) ¦ [0,1] ¦ (0,1) ¦ (0,1] ¦ 0 < x < 1 ¦ x \ge 0 \text{ or } x < 1 ¦ x < 1 ¦ 0, 1 ¦ [1, 0)
    ¦ 0 \le x < 1, x \in \mathbb{Z}
x > 2 ¦ x \ge 2 ¦ x < 2 ¦ 2 ¦ y > 2 ¦ x = 2 ¦ [2, \infty) ¦ x^2 > 4 ¦ \{x \in \mathbb{Z} \mid x > 2\}
    ¦ \{y \mid x > 2\}
(-\infty, 1) \cup (3, \infty) ¦ (1,3) ¦ (-\infty,1] \cup [3,\infty) ¦ (-\infty,1)\cap(3,\infty) ¦ x < 1
    ¦ 3 < x < 1
(0, \infty) ¦ x > 0 \text{ or } x > 1 ¦ \mathbb{R} ¦ \mathbb{Z}^+ ¦ \mathbb{N}
\mathbb{R} ¦ \mathbb{Z} ¦ \mathbb{R}^+ ¦ \mathbb{R}^2
\infty ¦ -\infty ¦ 10^{100} ¦ \frac10 ¦ \infty - \infty
b < a < c ¦ a < b < c ¦ b \le a < c ¦ b > a > c
\begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix} ¦ \begin{pmatrix}1&3\\2&4\end{pmatrix} ¦ (1,2,3,4)
    ¦ \begin{vmatrix}1&2\\3&4\end{vmatrix} ¦ 2\begin{pmatrix}1&2\\3&4\end{pmatrix}
    ¦ \left|\begin{array}{cc}1&2\\3&4\end{array}\right|
\begin{pmatrix} 1 \\ 2 \end{pmatrix} ¦ \begin{pmatrix} 1 & 2 \end{pmatrix} ¦ (2, 1) ¦ \binom{2}{1}
3:4 ¦ 4:3 ¦ 3:4:5 ¦ 3, 4
4:30 ¦ 2:15 ¦ 4:03
4:30 \text{ p.m.} ¦ 4:30 \text{ a.m.}
\text{(C)} ¦ B ¦ \text{(C) or (D)} ¦ C, D ¦ CD ¦ \text{not C} ¦ \text{(B) } C
\text{even} ¦ \text{odd} ¦ \text{not even} ¦ \text{even or odd} ¦ neve ¦ \text{uneven}
\text{east} ¦ seat ¦ \text{northeast}
ABC ¦ CBA ¦ ACB
\text{no} ¦ on ¦ \text{yes}
1011_2 ¦ 1011_3 ¦ 1101_2 ¦ 11
3 \pmod 7 ¦ 3 \pmod 8 ¦ 4 \pmod 7
2k\pi, k \in \mathbb{Z} ¦ k\pi, k \in \mathbb{Z} ¦ 2k\pi, k \in \mathbb{N} ¦ 2\pi ¦ 2k\pi, k \in \mathbb{R}
x \le 3 ¦ x \le 3 \text{ for } x > 0 ¦ \text{all positive } x \le 3 ¦ \text{all even } x \le 3 ¦ |x| \le 3
[4, \infty) ¦ \text{all integers } k \ge 4
f(x) = x^2 ¦ f(x) = x^2 + c ¦ f(y) = x^2 ¦ f'(x) = x^2 ¦ f(2) = x^2
y = x^2 ¦ \frac{dy}{dx} = x^2 ¦ x = y^2
k\pi ¦ 2n\pi ¦ x\pi
2n ¦ 2k
xy = 5 ¦ 5
P(X=1) = 0.5 ¦ P(X=2) = 0.5 ¦ 1
7 ¦ 7 \text{ tens} ¦ 7 \text{ remainder } 2 ¦ 7\ (= 8) ¦ x = 7, y = 2
n \ge 2 ¦ n \ge 2, n \text{ even} ¦ n \ge 2 \text{ for even } n
"""


def accepted(expected, replies):
    return [reply for reply in replies if grade(MATH, expected, rf"\boxed{{{reply}}}").status == "correct"]


@pytest.mark.parametrize("row", rows(SAME), ids=lambda row: row[0])
def test_the_same_answer_written_otherwise(row):
    assert accepted(row[0], row) == row


@pytest.mark.parametrize("row", rows(DIFFERENT), ids=lambda row: row[0])
def test_a_different_answer(row):
    assert accepted(row[0], row[1:]) == []


def test_every_expected_answer_passes_its_own_probes():
    expected = {row[0] for row in rows(SAME) + rows(DIFFERENT)}
    assert {each: failed for each in sorted(expected) if (failed := failed_probes(MATH, each))} == {}


def test_the_table_in_the_manual_holds():
    page = (ROOT / "docs" / "graders" / "math.md").read_text(encoding="utf-8")
    lines = page.partition("## What is equal")[2].partition("\n## ")[0].splitlines()
    table = [
        [re.findall("`(.+?)`", cell) for cell in line.split(" | ")[1:]] for line in lines if "| `" in line
    ]
    assert table
    for (expected,), equal, different in table:
        assert accepted(expected, equal + different) == equal


@pytest.mark.parametrize(
    ("expected", "reply", "same"),
    [
        (r"\lfloor n/2024 \rfloor", r"\lfloor n/2023 \rfloor", False),
        ("0", r"\lfloor n/1000 \rfloor", False),
        ("1", r"\lceil n/10^9 \rceil", False),
        (r"\lfloor (n+5)/2023 \rfloor", r"\lfloor (n+6)/2023 \rfloor", False),
        (r"\lfloor \sqrt{n}/500 \rfloor", r"\lfloor \sqrt{n}/501 \rfloor", False),
        (r"\lfloor x \rfloor + 1", r"\lceil x \rceil", False),
        (r"\lfloor x \rfloor", r"\lfloor x + 0.0001 \rfloor", False),
        (r"\min(x, 10^6)", "x", False),
        (r"\min(n!, 5)", r"\min(n!, 6)", False),
        (r"\gcd(n, 1009)", "1", False),
        ("|2x - 201|", "|x - 100| + |x - 101|", False),
        ("2^{20} - x", r"\sqrt{(x - 2^{20})^2}", False),
        (r"\lceil n/2024 \rceil", r"\lfloor (n+2023)/2024 \rfloor", True),
        (r"\lfloor n^2/4 \rfloor", r"\lfloor n/2 \rfloor \lceil n/2 \rceil", True),
        (r"\max(x, 1000)", r"\frac{x + 1000 + |x - 1000|}{2}", True),
        (r"\lfloor 2^n/3 \rfloor", r"\lceil (2^n - 2)/3 \rceil", True),
        (r"\binom{n}{\lfloor n/2 \rfloor}", r"\binom{n}{\lceil n/2 \rceil}", True),
    ],
)
def test_sample_points_find_each_step_and_corner(expected, reply, same):
    for want, got in ((expected, reply), (reply, expected)):
        verdict = grade("math", want, rf"\boxed{{{got}}}")
        assert (verdict.status, verdict.reason) == ("correct" if same else "incorrect", None)
