"""The signs, commands and words that answers are written with."""

from functools import partial

from cujspec.graders.formats.word_lists import spelling_table, word_set
from cujspec.graders.numerals import words as number_words
from cujspec.graders.numerals.unit_names import unit_name

_spellings = partial(spelling_table, separator=";")  # The comma is a sign here.


SIGNS = _spellings(
    r"""- − – — ‐ ‑ ﹣; * × · ⋅ ∙ • ∗ \cdot \times \ast; / ÷ ⁄ ∕ \div; ^ **; ± \pm +/- +-; ∓ \mp;
    ≤ <= ⩽ ≦ \le \leq \leqslant \leqq; ≥ >= ⩾ ≧ \ge \geq \geqslant \geqq; < \lt; > \gt;
    ≠ \ne \neq =/= /=; = == := \coloneqq; ≈ ≃ \approx \simeq \doteq; ≡ \equiv; ∈ \in; ∉ \notin;
    ∪ \cup \bigcup \sqcup; ∩ \cap; ∖ \setminus \backslash \smallsetminus; ∅ \emptyset \varnothing \empty;
    | ∣ \mid \vert \lvert \rvert; ‖ \| \Vert \lVert \rVert; ⌊ \lfloor; ⌋ \rfloor; ⌈ \lceil; ⌉ \rceil;
    ⟨ 〈 \langle; ⟩ 〉 \rangle; \{ \lbrace; \} \rbrace; [ \lbrack; ] \rbrack; % \%; : ∶ \colon; , 、;
    ° º ∘ \circ \degree \textdegree; ' ′ ’ \prime; … ... ⋯ \dots \ldots \cdots \dotsc \dotsb; ∀ \forall;
    \frac \dfrac \tfrac \cfrac \nicefrac \sfrac; \binom \dbinom \tbinom; √ \sqrt \surd; ∠ \angle;
    \overline \bar; ∑ \sum; ∏ \prod; \\ \cr; \mod \bmod; \vec \overrightarrow; △ \triangle"""
)
_GREEK = """alpha α; beta β; gamma γ; delta δ; epsilon ε ϵ varepsilon; zeta ζ; eta η; theta θ ϑ vartheta;
    iota ι; kappa κ; lambda λ; mu μ µ; nu ν; xi ξ; pi π; rho ρ varrho; sigma σ; tau τ; upsilon υ;
    phi φ ϕ varphi; chi χ; psi ψ; omega ω; Gamma Γ; Delta Δ; Theta Θ; Lambda Λ; Xi Ξ; Pi Π; Sigma Σ;
    Phi Φ; Psi Ψ; Omega Ω; hbar ℏ; l ell ℓ; i imath; inf ∞ infty infinity Infinity oo"""
LETTERS = _spellings(_GREEK)
FUNCTIONS = _spellings(
    """sin; cos; tan tg; cot ctg cotan; sec; csc cosec; asin arcsin; acos arccos; atan arctan arctg;
    acot arccot arcctg; asec arcsec; acsc arccsc; sinh; cosh; tanh; coth; asinh arcsinh arsinh;
    acosh arccosh arcosh; atanh arctanh artanh; exp; ln; log; lg; sqrt; cbrt; abs Abs; floor; ceil ceiling;
    max; min; gcd; lcm; re Re; im Im; arg; sign sgn; binomial binom; cis"""
)
INVERSES = {name: f"a{name}" for name in word_set("sin cos tan cot sec csc sinh cosh tanh")}
NUMBER_SETS = {"ℝ": "R", "ℤ": "Z", "ℕ": "N", "ℚ": "Q", "ℂ": "C"}
MATRICES = word_set("matrix pmatrix bmatrix Bmatrix smallmatrix array")

# Commands whose argument is prose, and commands that only change how things look.
PROSE = word_set(
    "text textrm textbf textit textsf texttt textnormal textup mbox hbox mathrm operatorname emph rm"
)
LAYOUT = word_set(
    """left right middle big Big bigg Bigg bigl bigr Bigl Bigr biggl biggr Biggl Biggr displaystyle textstyle
    scriptstyle quad qquad limits nolimits enspace thinspace space boxed fbox framebox mathbf mathit mathsf
    boldsymbol bm bf it underline large Large small allowbreak textdollar pounds euro yen cent"""
)

JOINERS = _spellings(r"or \lor \vee ∨ 或; and \land \wedge ∧ 且 和")
SHORT_WORDS = word_set("am an as at be by do go he if in is it me no of ok on or pm so to up us we")

# Of the units with two small letters, those that are seldom a product, as "cd" is.
SHORT_UNITS = word_set(
    "am pm mm cm dm km nm um in ft yd mi mg kg lb oz ml ha ms hr yr hz kj kw pa ev au pc sq cu"
)
SCALES = {
    **{word: 10**power for word, power in number_words.SCALES.items()},
    "dozen": 12,
    "k": 10**3,
    "bn": 10**9,
    "quadrillion": 10**15,
}
DEGREES = word_set("degree degrees deg")
POWERS = {"squared": 2, "cubed": 3}

# Words that may come before a value and leave it as it is.
LEAD_INS = word_set("about approximately approx roughly exactly only just the option choice")
# Words that change what a value beside them means, so that they are never a unit or a label.
LOADED = word_set(
    """not no never none neither nor cannot isn t except excluding but unless if when otherwise wrong incorrect
    false impossible maybe perhaps possibly either than more less fewer least most over under above below
    between beyond onward onwards upward upwards plus minus negative twice double triple half third
    quarter tens tenth hundredth thousandth root factorial power divided multiplied reciprocal multiple
    doubled tripled halved
    multiples mod modulo base repeating recurring zero one two three four five six seven eight nine ten"""
)

FRACTION_WORD = (
    "halves|thirds|(?:four|fif|six|seven|eigh|nin|ten|eleven|twelf|[a-z]+(?:teen|tie|dred|sand|lion))ths"
)

# A condition after an answer, such as "for all integers n", is made of these.
CONDITION_OPENERS = word_set("for where with")
CONDITION_FILLERS = CONDITION_OPENERS | word_set(
    "all any every each some arbitrary an the is are being in number numbers constant constants value fixed"
)
CONDITION_WORDS = _spellings(
    "Z integer integers; R real reals; N natural; Q rational; C complex; + positive; nonnegative;"
    "nonzero; negative; even; odd; prime"
)

EMPTY_PHRASES = frozenset(
    {"none", "empty set", "no solution", "no solutions", "no real solution", "no real solutions"}
)
REAL_PHRASES = frozenset({"all reals", "all real numbers", "any real number", "real numbers"})


def measure(word: str) -> dict[str, int]:
    """The units that a word names, with their exponents. Only these can contradict each other."""
    if word.lower() in ("am", "pm"):
        return {word.lower(): 1}
    name = unit_name(word) or (unit_name(word.swapcase()) if len(word) == 1 else None)
    if name is None or name in ("degree", "percent"):
        return {}
    return dict(zip(name.split("/"), (1, -1), strict=False))
