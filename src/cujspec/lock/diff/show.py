"""Changes as lines, text and Markdown."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from cujspec.options.changes import EFFECTS, Change, Effect, tasks_text
from cujspec.wording import count, printable

_EXAMPLES = 3
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$@#!:]")


def change_lines(changes: Iterable[Change]) -> list[tuple[Effect, str]]:
    """A line for each change. Many different changes to one option of tasks become examples and a count."""
    groups: dict[object, list[Change]] = {}
    for change in changes:
        option = re.sub(r"^(expected|vars|choices)[.\[].*", r"\1", change.key, flags=re.DOTALL)
        shares_line = change.tasks and option
        key = (change.effect, option) if shares_line else change
        groups.setdefault(key, []).append(change)
    lines = []
    for identity, group in groups.items():
        examples = group if len(group) <= 2 * _EXAMPLES else group[:_EXAMPLES]
        lines += [(change.effect, str(change)) for change in examples]
        if isinstance(identity, tuple) and (rest := group[len(examples) :]):
            ids = tuple(dict.fromkeys(id_ for change in rest for id_ in change.tasks))
            more = count(len(rest), "more change")
            lines.append((identity[0], f"{tasks_text(ids)}: {more} to {identity[1]}"))
    return [(effect, printable(text).replace("\n", "\\n")) for effect, text in lines]


def changes_text(changes: Iterable[Change], most: int | None = None) -> str:
    lines = [f"  {effect:<8}  {text}" for effect, text in change_lines(changes)]
    if most is not None and len(lines) > most:
        lines[most:] = [f"  and {len(lines) - most:,} more, which `cujspec diff` shows"]
    return "\n".join(lines)


def changes_markdown(changes: Sequence[Change]) -> str:
    labels = {"weakens": "**weakens**"}
    rows = [
        f"| {labels.get(effect, effect)} | {markdown_text(text)} |" for effect, text in change_lines(changes)
    ]
    table = ["| effect | change |", "|---|---|", *rows, ""] if rows else []
    return "\n".join([*table, tally_text(changes)])


def markdown_text(text: str) -> str:
    """Users' text, with nothing in it left to act as markup."""
    return _MARKUP.sub(lambda found: found[0] if _is_plain_colon(found) else f"\\{found[0]}", text)


def tally_text(changes: Sequence[Change]) -> str:
    if not changes:
        return "No change."
    counts = Counter(change.effect for change in changes)
    words = {"weakens": "weakening", "tightens": "tightening", "changes": "other"}
    parts = ", ".join(f"{counts[effect]:,} {words[effect]}" for effect in EFFECTS)
    return f"{count(len(changes), 'change')}: {parts}."


def _is_plain_colon(found: re.Match[str]) -> bool:
    return found.string.startswith(": ", found.start())
