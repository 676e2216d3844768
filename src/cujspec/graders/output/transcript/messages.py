"""Stored messages into a transcript: who speaks, what is said, and which result answers which call."""

import re
from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from cujspec.data import Data, as_text, from_json
from cujspec.graders.output.transcript import markup
from cujspec.graders.output.transcript.blocks import (
    Block,
    Result,
    block_call,
    blocks_of,
    id_of,
    looks_like_call,
    read_block,
    read_call,
    read_result,
    text_in,
)
from cujspec.graders.output.transcript.model import Call, Entry, Message, Role, Transcript, first, mappings
from cujspec.patterns import lazy
from cujspec.wording import listing, quote

_SPEAKERS = {
    **dict.fromkeys(("assistant", "model", "ai", "gpt", "agent", "response", "function_call"), "assistant"),
    **dict.fromkeys(("user", "human", "request"), "user"),
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("tool", "function", "ipython", "observation", "environment"), "tool"),
}
_BODY_KEYS = ("content", "parts", "value", "message")
_CALL_KEYS = ("tool_calls", "toolCalls", "function_call")
_READ_KEYS = {*_BODY_KEYS, *_CALL_KEYS, "role", "invalid_tool_calls", "observation"}
_FINISH_KEYS = ("finish_reason", "finishReason", "stop_reason", "stopReason", "done_reason")
_HOLDS_CALLS = lazy(r"(?:tool|function)[_-]?(?:calls?|uses?|invocations?)|calls", re.IGNORECASE)
# How Hermes and Qwen hand a result back, as if the user said it.
_TOOL_RESPONSE = lazy(r"\s*+<tool_response>(.*?)</tool_response>\s*+", re.DOTALL)


def unwrapped(entry: Entry) -> Entry:
    """A message out of the wrapper that LangChain or a streaming SDK puts around each."""
    if "lc" in entry and isinstance(entry.get("kwargs"), Mapping) and isinstance(entry.get("id"), list):
        return {"type": as_text(entry["id"][-1:]).strip('[]"'), **entry["kwargs"]}
    inner = first(entry, "data", "message")
    if isinstance(inner, Mapping) and "content" in inner and "role" not in entry and "type" in entry:
        return {"type": entry["type"], **inner}
    return entry


def speaker_of(entry: Entry) -> str | None:
    """`assistant`, `user`, `system` or `tool`. None for any other, and for what is no message."""
    stated = first(entry, "role", "from")
    if stated is None:
        stated = entry.get("source") if "step_id" in entry else first(entry, "type", "kind")
    return _SPEAKERS.get(as_text(stated).lower().removesuffix("chunk").removesuffix("message"))


def is_message(entry: Entry) -> bool:
    """Whether it shows that the list which it stands in is a transcript, and not just data."""
    entry = unwrapped(entry)
    kind = as_text(entry.get("type"))
    if "role" in entry:
        has_body = any(key in entry for key in ("content", "parts", "refusal", *_CALL_KEYS))
        return has_body and speaker_of(entry) is not None and entry["role"] != "agent"
    if "from" in entry:
        return entry["from"] in ("human", "gpt") and "value" in entry
    if "parts" in entry:
        return any("part_kind" in part for part in mappings(entry["parts"]))
    if kind in ("human", "ai", "HumanMessage", "AIMessage", "AIMessageChunk"):
        return "content" in entry
    if kind in (
        "tool_use",
        "server_tool_use",
        "mcp_tool_use",
        "function_call",
        "custom_tool_call",
        "mcp_call",
    ):
        return "name" in entry
    if kind.endswith(("_call", "_call_output")) and kind != "tool_call":
        return "call_id" in entry or entry.keys() >= {"id", "status"}
    return kind == "reasoning" and "summary" in entry


def finish_reason_of(entry: Entry) -> str:
    reason = first(entry, *_FINISH_KEYS) or first(entry.get("response_metadata"), *_FINISH_KEYS)
    return as_text(reason or ("incomplete" if entry.get("status") == "incomplete" else None))


def holds_calls(key: str, value: Data) -> bool:
    return bool(value and _HOLDS_CALLS.fullmatch(str(key))) or any(looks_like_call(value, str(key)))


@dataclass
class _Reading:
    """A transcript under way. Messages hold their calls by number, since results come later."""

    keeps_markup: bool
    reads_bare_calls: bool
    messages: list[tuple[Role, str, list[int]]] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    # The calls with no result yet: by id, by name, and all of them under "".
    waiting: defaultdict[str, deque[int]] = field(default_factory=lambda: defaultdict(deque))
    answered_up_to: int = 0  # How many calls there were at the last result.
    batch_start: int = 0
    approvals: dict[str, int] = field(default_factory=dict)
    in_markup: list[int] = field(default_factory=list)
    stray_results: list[Result] = field(default_factory=list)
    finish_reason: str = ""
    unread: str = ""
    unread_calls: str = ""

    def add_call(self, call: Call, id_: str = "") -> int:
        at = len(self.calls)
        if self.answered_up_to == at:
            self.batch_start = at
        for key in (f"id {id_}", f"name {call.name}", ""):
            queue = self.waiting[key]
            if queue and queue[-1] < self.batch_start:  # Never answered, and the id has moved on.
                queue.clear()
            queue.append(at)
        self.calls.append(call)
        return at

    def add_result(self, result: Result) -> None:
        """Ids are reused, so a result goes to the first call that waits under its id."""
        self.answered_up_to = len(self.calls)
        keys = [f"id {result.id}", "id "] if result.id else [f"name {result.name}", ""]
        queue = next((self.waiting[key] for key in keys if key in self.waiting), deque())
        while queue and self.calls[queue[0]].result is not None:
            queue.popleft()
        if not queue:
            self.stray_results.append(result)
            return
        at = queue.popleft()
        self.calls[at] = self.calls[at]._replace(result=result.text, is_error=result.is_error)

    def add(self, entry: Entry, where: str) -> None:
        item = read_block(entry) if "role" not in entry or "name" in entry else None
        speaker = speaker_of(entry)
        if item and "type" in entry and item.kind in ("call", "result") and speaker != "user":
            self._add_reply({}, [item], where)
        elif speaker is None:
            if item is None or "role" in entry or "type" not in entry or item.kind != "other":
                self.unread = self.unread or f"{where} {_shape(entry)}"
        elif speaker == "assistant":
            self._add_reply(entry, _content(entry), where)
        else:
            self._add_other(entry, speaker)

    def _add_other(self, entry: Entry, speaker: str) -> None:
        blocks = blocks_of(first(entry, *_BODY_KEYS))
        results = [read_result(block.body) for block in blocks if block.kind == "result"]
        if speaker == "tool" and not results:
            results = [read_result(entry)]
        if rules := [block for block in blocks if block.type == "system-prompt"]:
            self.messages.append(("system", text_in(rules), []))
        text = "" if speaker == "tool" else text_in([each for each in blocks if each.type != "system-prompt"])
        end = 0
        while found := _TOOL_RESPONSE.match(text, end):
            results.append(Result("", "", found[1].strip()))
            end = found.end()
        text = text[end:]
        for result in results:
            self.add_result(result)
        if speaker != "tool" and (text or not (results or rules)):
            self.messages.append(("system" if speaker == "system" else "user", text, []))

    def _add_reply(self, entry: Entry, blocks: list[Block], where: str) -> None:
        listed, made = _listed_calls(entry), []
        # Some libraries keep a message's calls in both places.
        twins = {id_of(each) or read_call(each).name for each in listed}
        for block in blocks:
            if block.kind == "unknown":
                self.unread = self.unread or f"{where} has a {quote(block.type, 60)} block"
            elif block.kind == "result":
                self.add_result(read_result(block.body))
            elif block.kind == "call" and twins.isdisjoint((id_of(block.body), read_call(block.body).name)):
                made += self._add_block_call(block)
        made += [self.add_call(read_call(each), id_of(each)) for each in listed]
        parsed = {self.calls[at].name for at in made}
        if any(not self.calls[at].name and not self.calls[at].fault for at in made):
            self.unread_calls = f"{where} has a call whose name is under no known key"
        if key := _key_with_calls(entry, parsed):
            self.unread_calls = f"{where} may have a call under the key {quote(key, 60)}"
        text = "" if entry.get("channel") == "analysis" else text_in(blocks) or as_text(entry.get("refusal"))
        said, written = markup.marked_calls(text)
        if self.reads_bare_calls:
            written = markup.bare_calls(text)
        marked = [self.add_call(call) for call in written if call.name not in parsed]
        self.in_markup += marked
        self.messages.append(("assistant", text if self.keeps_markup else said, made + marked))
        for each in mappings(first(entry.get("observation"), "results")):
            self.add_result(read_result(each))
        self.finish_reason = finish_reason_of(entry)

    def _add_block_call(self, block: Block) -> list[int]:
        """A call that waited for approval is stored twice, and made once."""
        call, id_ = block_call(block), id_of(block.body)
        if block.type == "mcp_call" and id_ in self.approvals:
            self.calls[self.approvals.pop(id_)] = call
            return []
        at = self.add_call(call, id_)
        if block.type == "mcp_approval_request":
            self.approvals[id_] = at
        return [at]


def from_entries(entries: Sequence[Entry]) -> Transcript:
    reading = _read(entries, bare=False)
    if not reading.calls:  # Only where nothing else is a call can a reply that spells one be more than talk.
        if any(markup.bare_calls(text) for role, text, _ in reading.messages if role == "assistant"):
            reading = _read(entries, bare=True)
    elif len(reading.in_markup) < len(reading.calls):  # The harness parses calls, and left these as text.
        for at in reading.in_markup:
            if (call := reading.calls[at]).result is None and not call.fault:
                reading.calls[at] = call._replace(fault="the call was left as text, and never run")
    calls, unread_calls = reading.calls, reading.unread or reading.unread_calls
    names = {"", *(call.name for call in calls)}
    by_model, is_written = False, len(reading.in_markup) == len(calls)
    strays = (each for each in reading.stray_results if is_written or each.name not in names)
    if not unread_calls and any(strays):
        unread_calls = "it has a tool's result, and no call before it"
        # A harness may run a call that the model left in its reasoning.
        by_model = any(
            markup.has_markup(text_in(_content(each))) for each in entries if speaker_of(each) == "assistant"
        )
    messages = [Message(role, text, [calls[at] for at in made]) for role, text, made in reading.messages]
    if reading.reads_bare_calls:  # `sqrt(2)` may be an answer. Only a result shows that it was just a call.
        messages = [each._replace(text="") if _was_answered(each) else each for each in messages]
    return Transcript(messages, entries, reading.finish_reason, reading.unread, unread_calls, by_model)


def _was_answered(message: Message) -> bool:
    return any(call.result is not None for call in message.calls)


def _read(entries: Sequence[Entry], *, bare: bool) -> _Reading:
    # A lone message is graded as the same reply in plain text would be, markup and all.
    reading = _Reading(keeps_markup=len(entries) == 1, reads_bare_calls=bare)
    for at, entry in enumerate(entries, 1):
        reading.add(unwrapped(entry), f"message {at}")
    return reading


def _content(entry: Entry) -> list[Block]:
    content = first(entry, *_BODY_KEYS)
    if entry.get("from") == "function_call":  # ShareGPT
        content = f"<tool_call>{as_text(content)}</tool_call>"
    blocks = blocks_of(content)
    if isinstance(content, Mapping) and blocks[0].kind == "unknown" and not any(looks_like_call(content)):
        return blocks_of(as_text(content))  # A structured reply.
    return blocks


def _listed_calls(entry: Entry) -> list[Entry]:
    for holder in (entry, entry.get("additional_kwargs")):
        for key in _CALL_KEYS:
            listed = first(holder, key)
            if isinstance(listed, str):
                with suppress(ValueError):
                    listed = from_json(listed)
            if calls := mappings(listed) + (
                mappings(entry.get("invalid_tool_calls")) if holder is entry else []
            ):
                return calls
    return []


def _key_with_calls(entry: Entry, read: set[str]) -> str | None:
    """A key that may hold calls which were not read, so that they cannot pass for none."""
    for key, value in entry.items():
        if not read and value and _HOLDS_CALLS.fullmatch(str(key)) and value != "[]":
            return key
        if key not in _READ_KEYS and not read.issuperset(looks_like_call(value, str(key))):
            return key
    if not read and "action" in entry and "action_input" in entry:
        return "action"
    return None


def _shape(entry: Entry) -> str:
    for key in ("role", "from", "type"):
        if entry.get(key) is not None:
            return f"has the {key} {quote(entry[key], 60)}"
    return f"has no role, only {listing((quote(key, 30) for key in entry), 6) or 'nothing'}"
