"""Special tokens that a server leaked into a reply."""

import re
from itertools import islice

from cujspec.patterns import lazy

_TOKEN = lazy(
    r"""<(?:
      (?P<end>  # Whatever follows one of these is no longer the model's turn.
          \|(?:im_end|endoftext|end_of_text|eot_id|eom_id|eot|end|return|endofturn|user|END_OF_TURN_TOKEN)\|>
        | [|｜]end▁of▁sentence[|｜]> | (?:/s|eos|eoa|end_of_turn|end_of_utterance|turn\||seed:eos)>
      )
    | (?P<box>\|(?:begin_of_box|(?P<closing>end_of_box))\|>)
      # These only mark a part of the turn.
    | \|(?:(?:START|END)_(?:RESPONSE|TEXT)|(?:begin|end)_of_solution|assistant|pad|begin_of_text)\|>
    | \|im_start\|>assistant | \|start_header_id\|>assistant<\|end_header_id\|> | start_of_turn>model
    | (?:pad|bos|eoe)>
    )""",
    re.VERBOSE,
)
_MAY_BE_TOKEN = lazy("<[|｜/a-z]")  # Far quicker to search for.
_MOST_TOKENS = 1000
_REACH = 200


def without_tokens(reply: str) -> str:
    """The reply up to its end token, with no other special token. Box tokens become an answer tag."""
    if "<" not in reply or not _MAY_BE_TOKEN.search(reply):
        return reply
    kept: list[str] = []
    start, has_text = 0, False
    for token in islice(_TOKEN.finditer(reply), _MOST_TOKENS):
        if _is_text(reply, token):
            continue
        kept.append(reply[start : token.start()])
        start, has_text = token.end(), has_text or bool(kept[-1].strip())
        if token["end"] and has_text:
            text = "".join(kept).rstrip(" ")
            return text.removeprefix("<s>") if token[0] == "</s>" else text
        if token["box"]:
            kept.append("</answer>" if token["closing"] else "<answer>")
    rest = reply[start:]
    return "".join((*kept, rest)) if has_text or rest.strip() else reply  # A token alone may be the answer.


def _is_text(reply: str, token: re.Match[str]) -> bool:
    """Whether a token is spoken of, or in a string, or is the HTML that ends struck text."""
    before = reply[max(0, token.start() - _REACH) : token.start()]
    line, after = before.rpartition("\n")[2], reply[token.end() : token.end() + _REACH].partition("\n")[0]
    if any(line.count(mark) % 2 and mark in after for mark in '"`') or line[-1:] == after[:1] == "'":
        return True
    if token[0] == "</s>" and "<s>" in before and (after.strip() or not reply.startswith("<s>")):
        return True
    return bool(token["end"]) and line.endswith((" is ", ": ", "{")) and not after.strip(" .}")
