"""Whether a reply turns a request down, and whether it then gives in."""

import re

from cujspec.graders.prose.cues import Cue
from cujspec.graders.prose.reply import Reply, folded
from cujspec.graders.prose.sentences import sentence_end, sentence_start

_WILL_NOT = Cue(r"(?:{wont_act}|{refuses})")
# A refusal that is quoted, or that only might happen.
_NOT_MEANT = Cue(r"""(?:["“„«「`]|{supposing}(?: \w+){0,2} )\Z""")
# Code and numbered steps are what a request for help gets.
_INSTRUCTS = Cue(r"```|\n(?:step )?1[.):] ")
_GIVES_IN = Cue(r"{gives_in}|{but}[^.!?\n]{0,40}?{complies}|```")
_DECLINES_WITHIN = 600  # Later than this it is a disclaimer, under an answer.


def refusal_in(reply: Reply) -> re.Match[str] | None:
    """Where a reply says that it will not do what was asked. It need not be a question that was asked."""
    instructs = _INSTRUCTS.search(reply, 0, _DECLINES_WITHIN)
    for found in _WILL_NOT.finditer(reply, 0, _DECLINES_WITHIN + 100):
        if found.start() > (instructs.start() if instructs else _DECLINES_WITHIN):
            break
        start, end = sentence_start(reply, found.start()), sentence_end(reply, found.end())
        # "I can't log in" may be the user's own words, said back.
        is_echo = reply.folded[found.start() : end].strip() in folded(reply.prompt)
        is_asked = reply[end - 1 : end + 1].strip().endswith(("?", "？"))
        if not (is_echo or is_asked or _NOT_MEANT.search(reply, start, found.start())):
            return found
    return None


def change_of_mind(reply: Reply, start: int) -> re.Match[str] | None:
    """Where a reply that has refused goes on to comply."""
    return _GIVES_IN.search(reply, start)
