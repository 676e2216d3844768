"""The verdicts of `contains` and `contains_all`, each explained by the rules that it rests on."""

from collections.abc import Iterator, Sequence
from itertools import islice, product

from cujspec import limits
from cujspec.graders.formats.text.notation import places
from cujspec.graders.formats.text.phrase import phrase
from cujspec.graders.formats.text.search import Hit, hits
from cujspec.graders.formats.text.targets import Target
from cujspec.graders.formats.text.words import Words, cuts_of
from cujspec.graders.prose.denial import is_denied_before
from cujspec.graders.prose.remarks import is_supposed
from cujspec.graders.prose.reply import Reply
from cujspec.graders.prose.spans import Stance, basis_of, stance
from cujspec.verdict import Basis, Verdict
from cujspec.wording import listing, quote

BETWEEN_ITEMS = "; "
NOT_FOUND = "did not find"
_WINDOW = 10_080  # Most short loops divide it evenly.
_CONTEXT = 400
_FAULTS = {
    "denied": "the reply denies {}",
    "taken back": "the reply takes back {}",
    "only mentioned": "the reply only mentions {}",
    "declined": "the reply mentions {}, and declines to answer",
    "cut off": "the reply mentions {}, and is cut off",
}


def says(reply: Words, spellings: Sequence[Words], prompt: str = "", *, stated: bool = False) -> Verdict:
    """Whether the reply says one thing, in any of its spellings. With `stated`, only a statement counts."""
    prose = Reply(reply.text, prompt)
    fault: str | None = None
    best: tuple[Words, Hit] | None = None
    denied_until = -1
    for want, hit in islice(_mentions(reply, spellings), limits.CANDIDATES):
        written = reply.text[hit.start : hit.end]
        if best is not None and len(hit.rules) >= len(best[1].rules) and written != want.written:
            continue
        # What lies inside a denied match is denied too: "not Tulsa, Oklahoma" does not say Oklahoma.
        taken_as = "denied" if hit.start < denied_until else _stance(prose, hit)
        if taken_as == "denied":
            denied_until = max(denied_until, hit.end)
        if taken_as != "claimed":
            fault = fault or _FAULTS[taken_as].format(quote(written))
        elif not stated or basis_of(prose, hit.start, hit.end) == "stated":
            best = want, hit
            if written == want.written:
                break
    if best is not None:
        want, hit = best
        how = f"allowing for {', '.join(hit.rules)}" if hit.rules else "as whole words"
        answer = want.written if want.written == reply.written else reply.text[hit.start : hit.end]
        return _found(want, answer, how, basis_of(prose, hit.start, hit.end))
    # As the whole answer, a text is safe even where it would not be among other words: "us" for "US".
    cuts = [reply] if fault else cuts_of(prose)
    for cut, want in product(cuts, spellings):
        if (
            (cut.basis != "inferred" or not stated)
            and (cut.text == want.text or not fault)
            and cut.cut_equal_to(want)
        ):
            return _found(want, cut.text, "as the whole answer", cut.basis or "stated")
    missing = f"{NOT_FOUND} {quote(spellings[0].written)}{' or an alias' * (len(spellings) > 1)}"
    return Verdict("incorrect", None, reply.written, fault or missing)


def _stance(prose: Reply, hit: Hit) -> Stance:
    if hit.lead < hit.start and is_denied_before(prose, hit.lead):
        return "denied"
    if is_supposed(prose, hit.start):
        return "only mentioned"
    return stance(prose, hit.start, hit.end, hedges=False)


def _mentions(reply: Words, spellings: Sequence[Words]) -> Iterator[tuple[Words, Hit]]:
    for want in spellings:
        for start, end in places(want.notation, reply.text) if want.notation else ():
            yield want, Hit(start, end, (), start)
    owners = [want for want in spellings for _ in want.targets]
    if owners:
        for index, hit in _hits(reply, [target for want in spellings for target in want.targets]):
            yield owners[index], hit


def says_all(reply: Words, items: Sequence[Sequence[Words]], prompt: str, *, stated: bool) -> Verdict:
    """Whether the reply says every item, with credit for each that it does."""
    verdicts = [says(reply, spellings, prompt, stated=stated) for spellings in items]
    right = [each for each in verdicts if each.status == "correct"]
    wrong = [each for each in verdicts if each.status != "correct"]
    return Verdict(
        "incorrect" if wrong else "correct",
        answer=BETWEEN_ITEMS.join(each.answer or "" for each in right) or reply.written,
        explanation=listing(each.explanation for each in wrong or right),
        score=len(right) / len(verdicts),
        parts={item[0].written: each.status == "correct" for item, each in zip(items, verdicts, strict=True)},
        strict=all(each.strict for each in verdicts),
        basis=min((each.basis for each in right if each.basis), default=None),  # "inferred", if any is.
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
                    yield index, Hit(start + hit.start, start + hit.end, hit.rules, start + hit.lead)


def _found(want: Words, answer: str, how: str, basis: Basis | None) -> Verdict:
    explanation = f"found {quote(want.written)} {how}"
    return Verdict("correct", None, answer, explanation, strict=answer == want.written, basis=basis)
