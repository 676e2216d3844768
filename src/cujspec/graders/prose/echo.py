"""A reply that opens with a copy of its prompt, as a completion does when it is decoded whole."""

import re
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from cujspec.graders.prose.cues import Cue
from cujspec.graders.prose.reply import Reply
from cujspec.graders.prose.statements import statements
from cujspec.patterns import lazy, match_end

_TOKEN = r"<(?:/?s|[be]os|(?:start|end)_of_turn|[|｜][\w▁]{1,30}[|｜])>"
_USER = (
    r"(?:(?<!\|)user\b:?|\[INST\]|[#* ]{0,8}+(?:q|question|problem|human|user|instruction|input)\**[:：]\**)"
)
_SYSTEM = rf"(?:(?<=system\|>)|system(?=[\n:<])|(?:\[INST\] *+)?<<SYS>>).*(?:<</SYS>>|(?={_TOKEN}|{_USER}))"
# What a chat template or a harness puts before a prompt, and after it.
_TURN_BEFORE = lazy(
    rf"(?>\s*+{_TOKEN})*+(?:\s{{0,8}}?{_SYSTEM})?(?>\s*+(?:{_TOKEN}|{_USER}))*+\s*+",
    re.IGNORECASE | re.DOTALL,
)
_TURN_AFTER = lazy(
    rf"(?>\s*+(?:{_TOKEN}|\[/INST\]|(?<! )(?:assistant|model)(?=\n|{_TOKEN}|\Z)|(?:Assistant|ASSISTANT):))++"
)
_INSTRUCTION = lazy(r"(?>[^\W\d]++[ ,'-]++){2,60}+[^\W\d]++[.:]")
_OPTION = lazy(r"\s*+\(?[A-Z][.):] *+")
_WHOLE_OPTION = lazy(r"\(?[A-Z][.)] *+\S")
_REMARK = lazy(r" *+(?:[✅✓✔☑❌✗✘←]|\([a-z]{2}|is )")  # On the last option, and so of no use without it.
# Where all that came before is finished, so that no completion can go on with it.
_FINISHED = lazy(
    r"""[?!] [$"')\]*]*+ (?=\s) | [。？！] | \n
    | \. (?<!^\w\.)(?<!^\d\d\.) [$"')\]*]*+ (?=[ ]*+\n|[ ]++[^\sa-z\d])  # Not the stop of "1." or "Mar. 4".""",
    re.VERBOSE | re.MULTILINE,
)
_ENDS_SENTENCE = lazy(r"\?(?=\s|\Z)|\.?(?=[ \t\r]*+(?:\n|\Z))")
_OPENING_TAG = lazy(r"<(?:(?<![a-z] <)|(?!\w{1,20}> [a-z]))(\w{1,20})>")  # Not as in "use <think> tags".
_LAST_TURN = lazy(r"(\n[^\n:：]{1,30}+[:：])[^\n]*+\Z")
_LABEL = lazy(r"\w[\w ]{0,29}[:：]")
_WORD = lazy(r"\S++")
_ANSWER = Cue("{answer}")
_SETS_TASK = Cue("{sets_task}|{new_question}")
_LONGEST_LEAD = 4000
_MOST_TRIED = 8


class Echo(NamedTuple):
    rest: str  # The reply from the prompt's last unfinished sentence on, such as its "Answer:".
    is_all: bool  # The reply is only the copy.
    is_turn: bool  # A label or a template ends the copy, so it cannot be the start of an answer.


def echo_in(reply: str, prompt: str, choices: Sequence[str] = ()) -> Echo | None:
    """None unless the reply opens with the prompt, and perhaps its options. White space may differ."""
    said = _after_copy(reply, prompt)
    if said is None:
        return None
    for _ in range(_MOST_TRIED):
        if (again := _after_copy(said, prompt)) is None:
            break
        said = again
    listed = _end_of_options(said, choices)
    copy, said = (prompt.rstrip() + said[:listed]).lstrip(), said[listed:]
    start = match_end(_TURN_AFTER, said)
    own = said[start:].strip()
    if start and own:
        return Echo(own, is_all=False, is_turn=True)
    return Echo(_continued(copy, said).strip(), not own, bool(closing_label(prompt)))


def value_in(prompt: str) -> str:
    """The prompt without a fence, or a label such as "Total:" that sets no task, as "Simplify:" does."""
    text = prompt.strip()
    if text.startswith("```") and text.endswith("```"):
        return text[:-3].partition("\n")[2]
    label = _LABEL.match(text)
    is_named = label and text.startswith(" ", label.end()) and not _SETS_TASK.search(Reply(label[0]))
    return text[label.end() :] if label and is_named else text


def closing_label(prompt: str) -> str:
    """The label that opens its last line, with the line break before it, as in a few-shot prompt. Or none."""
    turn = _LAST_TURN.search(prompt.strip())
    return turn[1] if turn else ""


def _after_copy(reply: str, prompt: str) -> str | None:
    """A prompt with examples is known by its end, from the last example's answer on."""
    last_words = prompt.rsplit(None, 1)
    if not last_words or last_words[-1] not in reply:  # Most replies are ruled out here.
        return None
    if reply.startswith(whole := prompt.rstrip()):
        return reply[len(whole) :]
    label = closing_label(prompt)
    example = prompt.rfind(label, 0, prompt.rfind(label)) if label else -1
    opening = reply[: 2 * len(prompt) + _LONGEST_LEAD]
    wanted = _unspaced(prompt[max(example, 0) :])
    at = _unspaced(opening).find(wanted)
    if at < 0 or (at and not _is_lead(opening[: _place(opening, at)], prompt if example >= 0 else "")):
        return None
    return reply[_place(opening, at + len(wanted)) :]


def _is_lead(text: str, examples: str) -> bool:
    """Whether the text before a copy is no answer: a template's, or the `examples` and an instruction."""
    text = text[match_end(_TURN_BEFORE, text) :]
    if not (text and examples):
        return not text
    known = _unspaced(examples)
    first, _, others = text.partition("\n")
    is_instruction = _INSTRUCTION.fullmatch(first.strip()) and not next(statements(Reply(first)), None)
    return _unspaced(others if is_instruction else text) in known


def _unspaced(text: str) -> str:
    return "".join(text.split())


def _place(text: str, count: int) -> int:
    """Where the text's first `count` characters end, not counting white space."""
    for word in _WORD.finditer(text):
        count -= len(word[0])
        if count <= 0:
            return word.end() + count
    return len(text)


def _end_of_options(text: str, choices: Sequence[str]) -> int:
    """0 unless the text opens with them all."""
    at = 0
    for choice in map(str.strip, choices):
        letter = _OPTION.match(text, at)
        if not (letter and text.startswith(choice, letter.end())):
            return 0
        at = letter.end() + len(choice)
    return at if len(choices) > 1 else 0


def _continued(prompt: str, said: str) -> str:
    """What the reply says, after what the prompt left open."""
    stops = deque(_FINISHED.finditer(prompt + (said[:1].strip() or "\n")), _MOST_TRIED)
    ends = (stop.end() for stop in reversed(stops) if stop.end() <= len(prompt))
    left = prompt[next((end for end in ends if _is_closed(prompt[:end])), 0) :].lstrip()
    if _LABEL.fullmatch(left):
        # "A:" and "Output:" only name a speaker. "Answer:" makes a statement of what follows.
        return left + said if _ANSWER.search(Reply(left)) or left == prompt else said
    if _is_closed(prompt):
        if end := _ENDS_SENTENCE.match(said):
            return said[end.end() :]
        if _WHOLE_OPTION.match(left) and not _REMARK.match(said):
            return said
    return left + said


def _is_closed(text: str) -> bool:
    """Whether the text leaves no brace, array, fence or tag for a completion to close."""
    if text.count("{") > text.count("}") or text.count("```") % 2:
        return False
    if text.rstrip().endswith((",", "[")) and text.count("[") > text.count("]"):
        return False
    return "<" not in text or all(
        text.rfind(f"<{name}>") < text.rfind(f"</{name}>")
        for name in _OPENING_TAG.findall(text)[-_MOST_TRIED:]
    )
