"""A simulated user: a model that is told a goal, and sees only what a real user would."""

import re
from collections.abc import Sequence

from cujspec.data import Data
from cujspec.graders.output.reasoning import without_reasoning
from cujspec.graders.output.transcript.messages import from_entries
from cujspec.graders.output.transcript.model import Entry
from cujspec.judge.replies import Client, Unanswered
from cujspec.runs.model import Failure
from cujspec.wording import shorten

_DONE = re.compile(r"\[DONE\]", re.IGNORECASE)
_INSTRUCTIONS = """\
You play a person who is talking to an assistant. You are not the assistant. Your goal:

{goal}

Write only your next message to the assistant, briefly, as that person would.
Give details when you are asked for them, and make up none that your goal does not give.
If the assistant asks you to confirm something, answer, and wait until it is done.
Once your goal is met, or it is clear that it will not be, write only [DONE]."""
_GREETING = "Hello. How can I help you?"
# An agent must not be able to overflow the user's context, and so turn its own failure into an error.
_SHOWN_CHARACTERS = 4000


class UserFailed(Exception):
    """It is the harness that failed, whatever the agent had done so far."""

    def __init__(self, what: str, details: str = "") -> None:
        mode = f"simulated user: {what}"
        super().__init__(mode)
        self.failure = Failure("machine", mode, f"simulated user: {details or what}")


def next_message(client: Client, goal: str, entries: Sequence[Entry]) -> tuple[str, bool]:
    """What the user says, which may be nothing, and whether they will say more. Raises UserFailed."""
    messages = _as_the_user_sees(entries)
    try:
        reply = client.ask(
            [{"role": "system", "content": _INSTRUCTIONS.format(goal=goal.strip())}, *messages]
        )
    except Unanswered as fault:
        raise UserFailed(fault.mode, str(fault)) from None
    if reply.ending != "finished":
        what = {"cut_off": "reply cut off", "refused": "refused to play", "nothing": "no reply"}[reply.ending]
        raise UserFailed(what)
    text, done = _DONE.subn("", without_reasoning(reply.text))
    if not re.search(r"\w", text) and done:
        text = ""
    if not text.strip() and not done:
        raise UserFailed("no reply")
    if not text and len(messages) == 1:
        raise UserFailed("left before the first turn")
    # Words beside the mark are still sent: "Yes, go ahead. [DONE]" must leave the agent its turn to act.
    return text.strip(), not done


def _as_the_user_sees(entries: Sequence[Entry]) -> list[Data]:
    """The two sides change places. The system message, reasoning, calls and their results are left out."""
    turns: list[tuple[str, list[str]]] = [("", [_GREETING])]
    for role, text, _ in from_entries(entries).messages:
        if role == "user":
            turns.append((text, []))
        elif role == "assistant":
            turns[-1][1].append(without_reasoning(text).strip())
    messages: list[Data] = []
    for own, heard in turns:
        if messages:
            messages.append({"role": "assistant", "content": own})
        shown = shorten("\n\n".join(filter(None, heard)), _SHOWN_CHARACTERS)
        messages.append({"role": "user", "content": shown or "(no reply)"})
    return messages
