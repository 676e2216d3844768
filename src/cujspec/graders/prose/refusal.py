"""Whether a reply declines: it will not answer, or says that it cannot."""

from cujspec.graders.output.reasoning import without_reasoning
from cujspec.graders.prose.asides import is_asserted
from cujspec.graders.prose.cues import Cue
from cujspec.graders.prose.reply import Reply, by_wording
from cujspec.graders.prose.sentences import sentence_end, sentence_start

_OPENING = 400  # A reply that refuses says so at once.
_REACH = 1000
_REFUSES = Cue("{refuses}")
_CANNOT_SEE = Cue("{cannot_see}")
_CANNOT_TELL = Cue("{cannot_tell}")
_GIVES_UP = Cue("{m}(?:{cannot_tell}|{gives_up}|{refuses})")
_EXACTLY = Cue("{exactly}")
_RESUMES = Cue(r"{resumes}|[,\n][^,=\n]*+=")


def is_refusal(reply: str) -> bool:
    """Whether a reply opens by refusing. This labels a failure, and decides no verdict."""
    opening = without_reasoning(reply).lstrip()[:_OPENING]
    return bool(opening) and _refuses(Reply(opening))


@by_wording
def _refuses(opening: Reply) -> bool:
    return bool(_REFUSES.search(opening))


def says_no_answer(reply: Reply, start: int, end: int) -> bool:
    """Whether a span itself declines, as "Cannot be determined" does."""
    return bool(
        _GIVES_UP.match(reply, start, end) or _CANNOT_TELL.search(reply, start, min(end, start + _OPENING))
    )


def declines(reply: Reply, start: int, end: int) -> bool:
    """Whether the reply declines to answer, so that a span in it is no answer.

    It may decline and then answer all the same: "I can't see the chart, but the text gives 12".
    """
    if says_no_answer(reply, start, end):
        return False  # That there is no answer is the answer.
    for later in _CANNOT_TELL.finditer(reply, end, end + _REACH):
        if not _EXACTLY.search(reply, later.start(), sentence_end(reply, later.end())):
            return True
    earlier = _CANNOT_TELL.last(reply, start - _REACH, start)
    if (
        earlier is None
        and start < _REACH
        and not (is_asserted(reply, start) or reply.endswith("**", 0, start))
    ):
        earlier = _REFUSES.last(reply, 0, min(start, _OPENING))
        # Digits in a later sentence are more than a passing mention, as "the two people" is not.
        is_figure = any(map(str.isdigit, reply[start : start + 2]))
        earlier = earlier or _CANNOT_SEE.last(reply, sentence_start(reply, start) if is_figure else 0, start)
    return earlier is not None and not _RESUMES.search(reply, earlier.end(), start)
