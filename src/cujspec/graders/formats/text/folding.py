"""One word without its case and accents, and the other words that it may stand for."""

import re
import unicodedata
from functools import lru_cache

from cujspec.graders.formats.text.lexicon import ABBREVIATIONS, IRREGULAR_PLURALS, NOT_PLURALS, SPELLINGS
from cujspec.graders.formats.word_lists import spelling_table

# Marks on Latin and Greek letters, and the optional vowels of Hebrew and Arabic. In other scripts a
# mark makes another letter (й, が, कि), so it stays.
_ACCENTS = re.compile(
    r"(?<=[a-z\u00df-\u024f\u0370-\u03ff])[\u0300-\u036f]+|(?<=е)\u0308|(?<=[\u0400-\u04ff])\u0301"
    r"|[\u0591-\u05bd\u05c1\u05c2\u064b-\u0652\u0640]"
)
_PLAIN = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th", "♯": "#"}
    | dict.fromkeys("'’‘`´ʼʻ\u00ad\u200b\u200c\u200d\u2060\ufeff\ufe0f", "")
    | {"−": "-"}
)
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_SUPERSCRIPTS = re.compile("[⁰¹²³⁴-⁹]+")
_POSSESSIVE = re.compile(r"['’ʼ][sS]$")
_ELIDED = re.compile(r"[ldLD]['’](?=\w{3})")
_BRITISH = re.compile(
    r"""(?<=col|hon|fav|lab|hum|vap|rum|tum|arm|val|vig|sav|lav|arb|ghb|avi|eav)our  # colour, favourite
    | (?<=\Aod)our
    | (?:(?<=cent|heat|omet|imet|ilit|alib|somb|pect)|(?<=\Amet|\Alit|\Afib))re(?=s?$)    # centre, litres
    | (?:(?<=\w{4})is|(?<=[a-z]al)ys)(?=(?:e[ds]?|ers?|ing|ations?)$)                     # organise, analysed
    | (?:(?<=[aeiou][^aeiou][ae])|(?<=[aeiou][^aeiou]{2}[ae])|(?<=ia|ue|ua))
      ll(?=(?:ed|ing|ers?|ors?|ation|ous)$)                                               # cancelled, dialled
    | (?<=al)ogue(?=s?$) | sulph                                                          # catalogue, sulphate
    | (?<=\A[hp])ae(?=[md]) | ae(?=mi[ac]|sth|olog|di[ac]) | (?<![^f])oe(?=[dst]\w\w)     # haemoglobin, foetus""",
    re.VERBOSE,
)
_AMERICAN = spelling_table("or our, er re, iz is, yz ys, l ll, og ogue, sulf sulph, e ae oe")
_KOREAN_ENDING = re.compile(r"(?<=[가-힣]{2})(?:입니다|이에요|예요|이다|에서|으로|[은는이가을를의에와과로])$")
_MARKS_AT_ONCE = 200  # Unicode normalization is quadratic in a run of marks.


def fold(word: str) -> str:
    if word.isascii():
        return word.lower().replace("'", "")
    word = _SUPERSCRIPTS.sub(r"^\g<0>", word.translate(_PLAIN))
    pieces = (word[at : at + _MARKS_AT_ONCE] for at in range(0, len(word), _MARKS_AT_ONCE))
    apart = "".join(unicodedata.normalize("NFKD", piece) for piece in pieces).casefold()
    return _ACCENTS.sub("", apart).translate(_PLAIN)


def american(key: str) -> str:
    """A folded word in its American spelling."""
    return SPELLINGS.get(key) or _BRITISH.sub(lambda found: _AMERICAN[found[0]], key)


@lru_cache(maxsize=1 << 14)
def other_forms(word: str) -> tuple[tuple[str, str], ...]:
    """What `contains` also takes the word for, each as (folded word, the rule that says so)."""
    forms = {}
    if _POSSESSIVE.search(word):
        word = word[:-2]
        forms[fold(word)] = "a possessive"
    key = fold(word)
    for singular in _singulars(key):
        forms[singular] = "a plural"
    for each in (key, *forms):
        forms.setdefault(ABBREVIATIONS.get(each) or american(each), "another spelling")
    if _ELIDED.match(word):
        forms[fold(word[2:])] = "an elided article"
    if not word.isascii():
        composed = unicodedata.normalize("NFC", word.lower())
        forms[fold(composed.translate(_UMLAUTS))] = "another spelling"
        forms.setdefault(fold(_KOREAN_ENDING.sub("", composed)), "a particle")
    return tuple(forms.items())


def _singulars(key: str) -> list[str]:
    if key in IRREGULAR_PLURALS:
        return [IRREGULAR_PLURALS[key]]
    if len(key) < 4 or not key.endswith("s") or key.endswith(("ss", "us", "is")) or key in NOT_PLURALS:
        return []
    if key.endswith("ies") and len(key) > 4:
        return [key[:-1], key[:-3] + "y"]
    if key.endswith(("sses", "uses", "xes", "ches", "shes", "toes", "roes", "noes", "goes", "gases")):
        return [key[:-1], key[:-2]] if len(key) > 4 else [key[:-1]]
    return [key[:-1]]
