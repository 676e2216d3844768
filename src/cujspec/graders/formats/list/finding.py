"""The list that a reply commits to. Nothing here sees the expected answer."""

import re
from itertools import islice, pairwise

from cujspec import limits
from cujspec.graders.formats.list.items import BULLET, Readings, inline, one_a_line
from cujspec.graders.nested import as_reply
from cujspec.graders.output.json_text import find_json, spans, whole_json
from cujspec.graders.prose.candidates import Found
from cujspec.graders.prose.reply import Reply
from cujspec.graders.prose.statements import statements
from cujspec.patterns import LimitExceeded

# The words around a list in a sentence: "The colours are …", "… are the colours", "Colours are …".
_LEAD_IN = re.compile(
    r"(?:The|They|These|Those|There|Here|Its?|My|Our|Your|Their|So|Sure|Thus|Hence|Therefore|I)\b"
    r"[^.!?;]{0,200}?(?:\b(?:are|were|is|was|includes?|would be)|['’](?:re|s)(?= ))\s+"
)
_TRAILER = re.compile(r" (?:are|were) (?:the|all|both) [^,;]{0,100}\Z")
_SUBJECT = re.compile(r"[A-Z][\w'’ -]{0,80} (?:are|were) ")
# A sentence about the list before it: "These mix to make white", but not "They are red and blue".
_EXPLAINS = re.compile(
    r"(?:These|They|This|That|Each|Together|Both)\b(?!(?: \w+)?(?: are| is| were|['’]re| includes?) "
    r"(?!the |all |both |known |called |used ))[^:]*\Z"
)
_QUALIFIES = re.compile(
    r"\b(?:also|too|plus|as well|along with|maybe|perhaps|guess\w*|but|except|should|really|actually|instead)\b"
)
_PLEASANTRY = re.compile(
    r"(?:let me know|(?:i )?hope (?:this|that)|feel free|would you like|is there anything)\b"
    r"|(?:sure|certainly|of course|okay|ok)[.!]\Z",
    re.IGNORECASE,
)
_CONCLUSION = re.compile(r"\W*(?:so|thus|hence|therefore|in (?:summary|conclusion)|final|results?)\b", re.I)
_MORE = re.compile(r"\b(?:also|additional\w*|others?|more|maybe|possibly|perhaps|or|alternative\w*)\b", re.I)
_ADDS = re.compile(r"\W*(?:also|and|plus|or|maybe|possibly|perhaps|alternatively|additionally)\b", re.I)
_DENIES = re.compile(r"(?:\bnot|n['’]t|\bnever|\bincorrect|\bwrong|\bexclud\w+)\b", re.IGNORECASE)
# A stop after three small letters or digits, so that "St. Louis" and "1. Red" stay whole.
_SENTENCE_END = re.compile(
    r"(?<=[a-z0-9)][a-z0-9)][a-z0-9)][.!?]) +(?=[A-Z])"
    r"|(?<=[0-9*]\.) +(?=(?:The[sy]e?|Their|This|That|Each|Together)\b\S* [a-z0-9])"
)
_RELATIVE_CLAUSE = re.compile(r", (?:(?:all|each|both) of )?which [^,;]{1,200}\Z")
_ASIDE_HEADING = re.compile(
    r"\W*(?:Notes?\b|(?:Sources?|References?|Citations?|See also|Further reading)\W*\Z)"
)
# What follows is made from the list before, or belongs to it: "Mixing them gives", "Their capitals are".
_DERIVES = re.compile(r"\W*(?:Their\b|\w+ing (?:them|these)\b)")
_NUMBERED_HEADING = re.compile(r"#{1,6} +\**([0-9]{1,4}[.)] .*?)\**")
_CITATION = re.compile(r"\[[0-9]{1,3}\]")
# An array with these beside it is an item of a longer list.
_ITEM_BEFORE = re.compile(r"(?<!Sure)(?<!So)(?:[,;]| and) *\Z")
_ITEM_AFTER = re.compile(r" *(?:[,;]|and ) *\S{1,40}(?:,|\s*\Z)")
_BETWEEN_BOXES = re.compile(r"\}[\s$,;\\()]*(?:(and|or)[\s$\\(]*)?(?:\w ?= ?)?\\boxed\s*\{")


def find_list(reply: str) -> Found[Readings] | None:
    """The list that a reply commits to."""
    if found := _array(whole_json(reply)):
        return found
    stated = list(islice(statements(Reply(reply)), 50))
    if stated and stated[0].boxed:
        boxes = [stated[0]]
        for later, earlier in pairwise(stated):
            between = earlier.boxed and _BETWEEN_BOXES.fullmatch(reply, earlier.end, later.start)
            if not between:
                break
            if between[1] == "or":
                return None
            boxes.insert(0, earlier)
        return inline(", ".join(reply[box.start : box.end] for box in boxes))
    return _in_prose(reply[stated[0].start :] if stated else reply, stated=bool(stated))


def read_list(text: str) -> Found[Readings] | None:
    """The items of a text that is a list and nothing else."""
    if found := _array(whole_json(text)):
        return found
    lines = _lines(text)
    if len(lines) == 1 and not BULLET.fullmatch(lines[0]):
        return inline(lines[0])
    return one_a_line(text.strip(), lines) if lines else None


def _array(found: Found[object] | None) -> Found[Readings] | None:
    if found is not None and isinstance(found.value, dict) and len(found.value) == 1:
        ((key, value),) = found.value.items()
        if _DENIES.search(key.replace("_", " ")):
            return None
        found = found._replace(value=value)
    if found is None or not isinstance(found.value, list):
        return None
    return Found(found.text, (tuple((as_reply(item),) for item in found.value),))


def _lines(text: str) -> list[str]:
    lines = [
        line.rstrip() for line in text.split("\n") if line.strip() and not line.strip().startswith("```")
    ]
    if len(lines) > limits.REPLY_ITEMS:
        raise LimitExceeded(f"the reply has over {limits.REPLY_ITEMS:,} lines")
    return lines


def _in_prose(reply: str, *, stated: bool) -> Found[Readings] | None:
    lines = [line for line in _lines(reply) if not _PLEASANTRY.match(line.strip())]
    if not lines:
        return None
    marked = [at for at, line in enumerate(lines) if BULLET.fullmatch(line)]
    if not marked and not stated and (found := _under_headings(lines)):
        return found
    if marked and (marked[0] == 0 or not stated):
        return _bulleted(lines, marked)
    if stated:  # What follows the stated list only explains it, unless it adds to it.
        lines = _lines(
            re.split(r"\n[ \t\r]*\n(?![ \t]*(?:Also|And|Or|Maybe)\b)", reply.strip(), maxsplit=1)[0]
        )
        reply = "\n".join(lines)
    if _gives_an_array(reply):
        return _array(find_json(reply))
    headings = [at for at, line in enumerate(lines[:-1]) if line.rstrip("*_").endswith(":")]
    if headings:
        if _DENIES.search(lines[headings[-1]]):
            return None
        lines = lines[headings[-1] + 1 :]
    lines = _without_explanation(lines)
    if len(lines) > 1 and not any(map(_is_sentence, lines)):
        return one_a_line("\n".join(lines), lines)
    if not lines or any(_ADDS.match(line) for line in lines[1:]):
        return None
    return _sentence(lines[0 if stated else -1].strip(), stated=stated)


def _under_headings(lines: list[str]) -> Found[Readings] | None:
    """Numbered headings as items, unless they are steps that end in a list, or their text denies one."""
    headings = {at: found[1] for at, line in enumerate(lines) if (found := _NUMBERED_HEADING.fullmatch(line))}
    if len(headings) < 2:
        return None
    ends_in_list = (_LEAD_IN.match(lines[-1]) and "," in lines[-1]) or _CONCLUSION.match(lines[-1])
    if ends_in_list or _QUALIFIES.search(lines[-1]):
        return None
    if any(_DENIES.search(each) for each in lines if each[0] != "#"):
        return None
    return one_a_line("\n".join(headings.values()), list(headings.values()))


def _gives_an_array(reply: str) -> bool:
    """Whether the list is a JSON array, as against one with arrays for items or with citations."""
    if reply.lstrip().startswith("```") and _array(find_json(reply)):
        return True
    arrays = [span for span in islice(spans(reply), 50) if span.found and reply[span.start] == "["]
    for start, end, _ in arrays:
        if _ITEM_BEFORE.search(reply, max(0, start - 10), start) or _ITEM_AFTER.match(reply, end):
            return False
    return any(
        not (_CITATION.fullmatch(reply, start, end) and "," in reply[:start]) for start, end, _ in arrays
    )


def _without_explanation(passages: list[str]) -> list[str]:
    end = len(passages)
    while end > 1 and _EXPLAINS.match(last := passages[end - 1]) and last.count(" ") > 2:
        if _DENIES.search(last) or _QUALIFIES.search(last):
            break
        end -= 1
    return passages[:end]


def _is_sentence(line: str) -> bool:
    return bool(_LEAD_IN.match(line.strip())) or (line[-1] in ".!?" and line.count(" ") > 4)


def _bulleted(lines: list[str], marked: list[int]) -> Found[Readings] | None:
    """The last run of bullets, with earlier runs that only a group's heading parts from it."""
    after = [line for line in lines[marked[-1] + 1 :] if not line[0].isspace()]
    if after and _ADDS.match(after[0]):
        return None
    if after and _CONCLUSION.match(after[-1]):
        summary = _sentence(after[-1], stated=False)
        if summary and len(summary.value[0]) > 1 and _LEAD_IN.match(after[-1]):
            return summary
    runs = [[marked[0]]]
    for earlier, later in pairwise(marked):
        between = [line for line in lines[earlier + 1 : later] if not line[0].isspace()]
        if between and marked[0] == 0 and len(runs) == 1 and _DERIVES.match(between[-1]):
            if _share_no_item(lines[: earlier + 1], lines[later:]) and not any(map(_CONCLUSION.match, lines)):
                break
            runs.append([later])
            continue
        if all(map(_continues, between)):
            runs[-1].append(later)
        else:
            runs.append([later])
    run = next((run for run in reversed(runs) if not (run[0] and _denies_list(lines[run[0] - 1]))), None)
    if run is None:
        return None
    bullets = [found for at in run if (found := BULLET.fullmatch(lines[at]))]
    depth = min(len(bullet[1]) for bullet in bullets)
    # Deeper bullets describe their parent, unless that is only a heading for them.
    kept, under_heading = [], False
    for bullet, following in zip(bullets, [*bullets[1:], None], strict=True):
        if len(bullet[1]) < depth + 2:
            has_children = following is not None and len(following[1]) >= depth + 2
            under_heading = has_children and bullet[2].rstrip("*_").endswith(":")
            if not under_heading:
                kept.append(bullet[0])
        elif under_heading:
            kept.append(bullet[0])
    return one_a_line("\n".join(lines[run[0] : run[-1] + 1]), kept)


def _share_no_item(first: list[str], second: list[str]) -> bool:
    """Whether a later list is about other things, and does not sort or sift the first."""
    ours, theirs = (
        {bullet[2].lower() for line in lines if (bullet := BULLET.fullmatch(line))}
        for lines in (first, second)
    )
    return ours.isdisjoint(theirs) and all(item.count(" ") < 3 for item in ours)


def _denies_list(heading: str) -> bool:
    """Whether the bullets under it are set apart from the answer."""
    aside = _ASIDE_HEADING.match(heading) and not ("Note" in heading and _MORE.search(heading))
    is_heading = heading.startswith("#") or heading.rstrip("*_").endswith(":")
    return is_heading and bool(aside or _DENIES.search(heading.rpartition(". ")[2]))


def _continues(heading: str) -> bool:
    if _CONCLUSION.match(heading) or _denies_list(heading):
        return False
    return heading.count(" ") < 3 or bool(_MORE.search(heading))


def _sentence(line: str, *, stated: bool) -> Found[Readings] | None:
    sentences = [each for each in _SENTENCE_END.split(line) if not _PLEASANTRY.match(each)]
    if not sentences or any(_ADDS.match(each) for each in sentences[1:]):
        return None
    if len(sentences) == 2 and not stated and _DERIVES.match(sentences[1]) and "," in sentences[0]:
        return None  # Either list may be the answer.
    text = _without_explanation(sentences)[0 if stated else -1]
    clause = _RELATIVE_CLAUSE.search(text, max(0, len(text) - 240))
    if clause and not _DENIES.search(clause[0]) and not _QUALIFIES.search(clause[0]):
        text = text[: clause.start()]
    label, colon, rest = text.replace(":**", ":").partition(": ")
    if colon and ": " not in rest and not re.search(r"[;(\[{]|\d,", label) and not _lists_items(label):
        lead, text = label, rest
    elif found := _LEAD_IN.match(text):
        lead, text = found[0], text[found.end() :]
    elif found := _TRAILER.search(text, max(0, len(text) - 120)):
        lead, text = found[0], text[: found.start()]
    elif found := _SUBJECT.match(text):
        lead, text = found[0], text[found.end() :]
    else:
        lead = ""
    if _DENIES.search(lead) or re.match(r"\W*(?:not|neither)\b", text):
        return None
    return inline(text, whole=line if len(sentences) > 1 or lead or clause else None)


def _lists_items(label: str) -> bool:
    """Whether the text before a colon is items, and not words that lead in to them."""
    return "," in label and not re.search(r"\b(?:are|is|were|the|here|these)\b", label.rpartition(",")[2])
