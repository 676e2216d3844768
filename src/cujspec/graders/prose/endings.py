"""How a reply ends: cut off in the middle of its working, or running on into a question of its own."""

import re
from functools import cache
from itertools import islice, pairwise

from cujspec.graders.prose import sentences
from cujspec.graders.prose.cues import Cue, words
from cujspec.graders.prose.echo import closing_label
from cujspec.graders.prose.question import question_of
from cujspec.graders.prose.reply import LANGUAGES, Reply
from cujspec.graders.prose.statements import statements
from cujspec.patterns import lazy

_TAIL = 40
# An operator, an opening bracket or a comma, with nothing after it.
_OPEN_MARK = (
    r"(?:[,:、=×÷≈(\[{\\]|(?<=[ \d)])(?:(?<= )[-+*/x−]|[/^])|\\(?:times|cdot|div|d?frac)|<<[^>]*|\n\d\d?[.)])"
)
_DANGLES = Cue(r"(?:" + _OPEN_MARK + r"|(?<![-'/]){dangles})[ $]*+(?:\.\.\.|…)?\Z")
# After a stated answer, which is then only the start of one.
_BREAKS_OFF = Cue(r"[ $]*+(?:[=×÷/^]|(?<= )[-+*−]|\\(?:times|cdot|div)|,? ?(?:{or}|{and}))\s*+\Z")
_GOES_ON = Cue(r"[\s#*_]*+{goes_on}(?! {only_checks})")
_SIGNS_OFF = Cue(r"{clause}[*_]*+{signs_off}")
_CLOSED = re.compile(r"[^\w\s]|[_了다요す]")  # A last character that can end a reply.
# Lines that need no full stop: "Confidence: high", "C. Rome", an address.
_FIELD = re.compile(r"[ \t*_]*+[^\s:][^\n:]{0,30}:[*_]* \S|\W*+[A-Z][.)]\** (?:\S+ ){0,7}\S+\Z|.*://")
_NEW_CLAUSE = Cue(r"(?:, {continues_clause}(?: \S+){3}|\([^()]*\Z)")
_MOST_WORDS = 6  # After an answer, in a last sentence that has no full stop.
_THINKS_ALOUD = Cue("{thinks_aloud}")
_FINAL = Cue("{final}")
_NEXT_EXAMPLE = lazy(
    r"\s*+(?P<head>[{\[][^\n]{1,1000}+|[^\n:?]{1,80}+)\n*(?P<label>\n[^\n:]{1,30}+:)\s*+(?P<asked>[^\n]{1,1000}+)"
)
_LONGEST_QUESTION = 1000
_MOST_QUESTIONS = 20


def is_cut_off(reply: Reply, start: int, end: int) -> bool:
    """Whether the reply stops before it has finished, so that a span in it is only a step on the way."""
    stop = len(reply.rstrip())
    if stop <= end:
        return False
    line = sentences.line_start(reply, stop)
    if (step := _GOES_ON.match(reply, line)) and line <= start and end == step.end():
        return not reply.startswith(" ", end)  # The span is the number of a last heading "Step 2:".
    if (dangling := _DANGLES.search(reply, max(end, stop - _TAIL), stop)) and not _is_name(reply, dangling):
        return True
    last = sentences.sentence_start(reply, stop - 1)
    if last >= end and _GOES_ON.match(reply, last):
        return True
    if _CLOSED.match(reply, stop - 1) or _SIGNS_OFF.search(reply, max(end, stop - 2 * _TAIL), stop):
        return False
    # With no full stop, a last sentence is cut off if those before it had theirs.
    if sentences.is_item(reply, line) or (line >= end and _FIELD.match(reply, line, stop)):
        return False
    if last >= end:
        return reply[max(0, last - _TAIL) : last].rstrip('*_ \n"”)').endswith((".", "。", "!", "?"))
    if reply[stop - 1].isalpha() and _NEW_CLAUSE.search(reply, end, stop):
        return True
    return reply.count(" ", end, stop) > _MOST_WORDS and ". " in reply[max(0, start - 1000) : start]


def breaks_off(reply: Reply, end: int) -> bool:
    """Whether the reply stops in the middle of the answer that it states: "The answer is 24 +"."""
    return len(reply) - end < _TAIL and bool(_BREAKS_OFF.match(reply, end))


def _is_name(reply: Reply, word: re.Match[str]) -> bool:
    """Whether a last word is a capital, as in "5 A", and so no article."""
    return reply[word.start() : word.end()].strip().isupper()


def without_run_on(text: str, prompt: str = "") -> str:
    """The reply up to where, having answered, it makes up another question."""
    if "\n" in text and _question_label().search(text.rstrip()):
        for label in islice(_question_label().finditer(text), _MOST_QUESTIONS):
            head = Reply(text[: label.start()], prompt)
            if _has_answered(head, text, label):
                return head.rstrip()
    if prompt.rstrip().endswith(":") and (answer := _before_next_example(text, prompt)):
        return answer
    if "?" in text and (end := _unlabelled_question(Reply(text, prompt))) < len(text):
        return text[:end].rstrip()
    return text


def _before_next_example(text: str, prompt: str) -> str:
    """A short first line, if a made-up example follows it under the prompt's own labels, such as "Review:"."""
    found = _NEXT_EXAMPLE.match(text)
    if not (found and (closing := closing_label(prompt)) and text.find(closing, found.end()) >= 0):
        return ""
    head, label, asked = Reply(found["head"], prompt), found["label"], found["asked"].strip(' "*')
    is_made_up = label != closing and label in f"\n{prompt}" and asked not in prompt
    is_short = head[0] in "{[" or head.count(" ") < _MOST_WORDS
    is_answer = is_short and not sentences.leads_in(head, len(head) - 1)
    return head if is_made_up and is_answer else ""


def _unlabelled_question(reply: Reply) -> int:
    """Where a made-up question begins between two statements, or else the reply's end."""
    stated = sorted(islice(statements(reply), _MOST_QUESTIONS))
    for first, second in pairwise(stated):
        start = min(first.end, sentences.sentence_end(reply, first.start) + 1)
        if first.kind in ("box", "tag"):
            start = min(sentences.sentence_end(reply, first.end) + 1, sentences.line_end(reply, first.end))
        end = reply.find("?", start, min(second.start, start + _LONGEST_QUESTION))
        if end < 0 or _THINKS_ALOUD.search(reply, start, end) or reply.count(" ", start, end) < 2:
            continue
        # "Answer: 24. How many are left? Final answer: 20" works through one question in steps.
        is_step = _is_final(reply, second.start) and not _is_final(reply, first.start)
        asked = reply[max(start, sentences.sentence_start(reply, end)) : end]
        if not is_step and not question_of(reply.prompt).is_repeated_in(asked):
            return start
    return len(reply)


def _is_final(reply: Reply, start: int) -> bool:
    return bool(_FINAL.search(reply, start - _TAIL, start))


@cache
def _question_label() -> re.Pattern[str]:
    """ "Question:" or the like at the start of a line, in any language."""
    labels = words("new_question", LANGUAGES)
    label, firsts = "|".join(labels), "".join(sorted({each[0].upper() for each in labels}))
    return re.compile(
        rf"\n(?=[ #*{firsts}\[【])[ #*]*+(?=[{firsts}\[【])"
        rf"(?i:(?:{label}) ?(?P<number>\d{{1,3}})?\** ?(?:[:：]|(?<=\d)\. )|[\[【](?:{label})[\]】])"
    )


def _has_answered(head: Reply, text: str, label: re.Match[str]) -> bool:
    """Whether the text before a question's label is a whole reply, and no lead-in to that question."""
    end = len(head.rstrip())
    if not end or head.count("```") % 2:
        return False
    if label["number"] and label[0].replace(label["number"], "1").strip() in head:
        return False  # It answers several questions in turn.
    if next(statements(head), None):
        return True
    if "**" in label[0] or sentences.is_item(head, sentences.line_start(head, end)):
        return False  # The reply sets out what it was given, and then what it was asked.
    is_set_apart = end < len(head) or "\n" not in head.strip()
    asked = text[label.end() : sentences.line_end(text, label.end() + 2)]
    return is_set_apart and not (
        head.endswith((":", "?", "：", ":**"), 0, end)
        or sentences.leads_in(head, end - 1)
        or _question_label().match(f"\n{head.lstrip()[:40]}")
        or _asks_again(asked, head.prompt)
    )


def _asks_again(asked: str, prompt: str) -> bool:
    """After examples, a made-up question has the prompt's words too, so only the last one itself counts."""
    last = max((label.end() for label in _question_label().finditer(prompt)), default=0)
    if last and closing_label(prompt):
        return " ".join(asked.split()) in " ".join(prompt[last:].split())
    return question_of(prompt).is_repeated_in(asked)
