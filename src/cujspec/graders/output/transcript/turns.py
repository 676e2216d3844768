"""Cutting a transcript where the user speaks, with its messages kept as they were stored."""

from collections.abc import Sequence

from cujspec.data import Data
from cujspec.graders.output.transcript import read_transcript
from cujspec.graders.output.transcript.messages import from_entries, speaker_of, unwrapped
from cujspec.graders.output.transcript.model import Entry, Transcript


def user_texts(entries: Sequence[Entry]) -> dict[int, str]:
    """What the user said, by its place. A tool's result that comes in the user's name is none of it."""
    return {
        at: message.text
        for at, entry in enumerate(entries)
        if speaker_of(unwrapped(entry)) == "user"
        for message in from_entries([entry]).messages
        if message.role == "user"
    }


def says(text: str, words: str) -> bool:
    """Whether a stored message carries these words. A harness may have put more around them."""
    return " ".join(words.split()) in " ".join(text.split())


def standing_alone(entries: Sequence[Entry]) -> list[Entry]:
    """The entries as a transcript of their own. Some formats are known only by their envelope."""
    if read_transcript(entries) is not None:
        return list(entries)
    return [*from_entries(entries).as_chat()] or [{"role": "assistant", "content": ""}]


def can_be_cut(transcript: Transcript) -> bool:
    """Whether its entries tell all. What could not be read may lie in the envelope around them."""
    if transcript.unread_text:
        return False
    return not transcript.unread_calls or bool(from_entries(transcript.entries).unread_calls)


def from_prompt_on(output: Data, prompt: str, earlier_turns: int) -> Data:
    """The output without the messages that the task itself put before its prompt."""
    transcript = read_transcript(output)
    if transcript is None or not can_be_cut(transcript):
        return output
    spoken = list(user_texts(transcript.entries).items())[earlier_turns:]
    start = next((at for at, text in spoken if says(text, prompt)), 0)
    if not start:
        return output
    transcript.require("text")
    return standing_alone(transcript.entries[start:])
