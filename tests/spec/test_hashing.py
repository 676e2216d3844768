import hashlib
import random

import rfc8785

from cujspec.data import Numeral
from cujspec.spec.hashing import digest

CHARACTERS = "".join(map(chr, range(0x21))) + 'aB#"\\/\x7f\x80é\u2028\ufb33\uffff😀'


def text(chance):
    return "".join(chance.choices(CHARACTERS, k=chance.randrange(4)))


def value(chance, depth):
    if depth and chance.random() < 0.6:
        return {text(chance).lstrip("#"): value(chance, depth - 1) for _ in range(chance.randrange(6))}
    if depth:
        return [value(chance, depth - 1) for _ in range(chance.randrange(3))]
    return chance.choice((text(chance), None, True, False, 1e21, 0.5))


def by_the_library(plain):
    return hashlib.sha256(rfc8785.dumps(plain)).hexdigest()


def test_a_digest_is_that_of_rfc_8785():
    chance = random.Random(0)
    for each in (value(chance, 3) for _ in range(300)):
        assert digest(each) == by_the_library(each)


def test_what_the_rfc_cannot_write_is_tagged():
    tagged = {"#'#number'": [{"#number": "1"}, {"#number": "1.50"}], "#'\\ud800'": {"#text": "'\\udc00'"}}
    assert digest({"#number": (1, Numeral("1.50")), "\ud800": "\udc00"}) == by_the_library(tagged)
