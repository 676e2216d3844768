"""The signs, commands and words that answers are written with."""

from functools import partial

from cujspec.graders.formats.word_lists import spelling_table, word_set
from cujspec.graders.numerals import words as number_words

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

# Units that can contradict each other. A square or cubic one gets a 2 or a 3 on its end.
MEASURES = _spellings(
    """mm millimeter millimetre; cm centimeter centimetre; dm decimeter; m meter metre; km kilometer kilometre;
    in inch inches; ft foot feet; yd yard; mi mile; mg milligram; g gram; kg kilogram; lb lbs pound; oz ounce;
    ton tonne; ml milliliter millilitre; l liter litre; gal gallon; qt quart; pint; cup; acre; ha hectare;
    ms millisecond; s sec second; min minute; h hr hrs hour; day; week; month; yr year; mph; kph kmh; rad radian;
    dollar usd; cent; euro; yuan; rupee; am; pm; n newton; j joule; kj; w watt; kw; v volt; pa pascal; kpa;
    hz hertz; mol mole; k kelvin; c celsius; f fahrenheit; ev; kev; mev; gev; ohm; kohm; erg; cal calorie; kcal; atm;
    nm nanometer nanometre; um micron micrometer micrometre; angstrom; au; pc parsec; kpc; mpc; khz; mhz; ghz"""
)
RATES = {"mph": {"mi": 1, "h": -1}, "kph": {"km": 1, "h": -1}}
DIMENSIONS = {"square": 2, "sq": 2, "cubic": 3, "cu": 3}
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
