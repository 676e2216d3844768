"""The verdicts of `contains` and `contains_all`, each explained by the rules that it rests on."""

from collections.abc import Iterator, Sequence

from cujspec.graders.formats.text.phrase import phrase
from cujspec.graders.formats.text.search import Hit, hits
from cujspec.graders.formats.text.stated import readings
from cujspec.graders.formats.text.targets import Target
from cujspec.graders.formats.text.words import Words
from cujspec.verdict import Verdict
from cujspec.wording import listing, quote

BETWEEN_ITEMS = "; "
_WINDOW = 10_080  # Most short loops divide it evenly.
_CONTEXT = 400


def says(reply: Words, spellings: Sequence[Words]) -> Verdict:
    """Whether the reply says one thing, in any of its spellings."""
    owners = [want for want in spellings for _ in want.targets]
    denied: Hit | None = None
    best: tuple[Words, Hit] | None = None
    for index, hit in _hits(reply, [target for want in spellings for target in want.targets]):
        if hit.denied:
            denied = denied or hit
        elif reply.text[hit.start : hit.end] == owners[index].written:
            best = owners[index], hit
            break
        elif best is None or len(hit.rules) < len(best[1].rules):
            best = owners[index], hit
    if best is not None:
        want, hit = best
        how = f"allowing for {', '.join(hit.rules)}" if hit.rules else "as whole words"
        as_typed = want.written == reply.written
        return _found(want, want.written if as_typed else reply.text[hit.start : hit.end], how)
    if denied is not None:
        return _missed(reply, f"the reply denies {quote(reply.text[denied.start : denied.end])}")
    # As the whole answer, a text is safe even where it would not be among other words: "us" for "US".
    for text in readings(reply.text):
        cut = reply if text == reply.text else Words(text, text)
        for want in spellings:
            if cut.cut_equal_to(want):
                return _found(want, text, "as the whole answer")
    return _missed(
        reply, f"did not find {quote(spellings[0].written)}{' or an alias' * (len(spellings) > 1)}"
    )


def says_all(reply: Words, items: Sequence[Sequence[Words]]) -> Verdict:
    """Whether the reply says every item, with credit for each that it does."""
    verdicts = [says(reply, spellings) for spellings in items]
    right = [each for each in verdicts if each.status == "correct"]
    wrong = [each for each in verdicts if each.status != "correct"]
    return Verdict(
        "incorrect" if wrong else "correct",
        answer=BETWEEN_ITEMS.join(each.answer or "" for each in right) or reply.written,
        explanation=listing(each.explanation for each in wrong or right),
        score=len(right) / len(verdicts),
        parts={item[0].written: each.status == "correct" for item, each in zip(items, verdicts, strict=True)},
        strict=all(each.strict for each in verdicts),
    )


def _hits(reply: Words, wanted: Sequence[Target]) -> Iterator[tuple[int, Hit]]:
    """A long reply is read a window at a time, and a window that a looping model repeats only once."""
    if len(reply.text) <= _WINDOW:
        yield from hits(reply.phrase, wanted)
        return
    margin = _CONTEXT + 4 * max((len(target.words.text) for target in wanted), default=0)
    seen = set()
    for core in range(0, len(reply.text), _WINDOW):
        start = max(0, core - margin)
        window = reply.text[start : core + _WINDOW + margin]
        if window not in seen:
            seen.add(window)
            for index, hit in hits(phrase(window), wanted):
                if core <= start + hit.start < core + _WINDOW:
                    yield index, hit._replace(start=start + hit.start, end=start + hit.end)


def _found(want: Words, answer: str, how: str) -> Verdict:
    return Verdict(
        "correct", None, answer, f"found {quote(want.written)} {how}", strict=answer == want.written
    )


def _missed(reply: Words, explanation: str) -> Verdict:
    return Verdict("incorrect", None, reply.written, explanation)
