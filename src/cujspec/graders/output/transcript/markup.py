"""Calls that a model writes as text, for its server to parse: in its family's markup, or as Python."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress

from cujspec.data import JSON_DECODER, Data, from_json, to_json
from cujspec.graders.output import python_literals
from cujspec.graders.output.reasoning import without_reasoning
from cujspec.graders.output.transcript.blocks import ARGUMENT_KEYS, looks_like_call, read_call
from cujspec.graders.output.transcript.model import Call
from cujspec.patterns import lazy, match_end
from cujspec.wording import quote

_NAME = r"[\w.:/-]{1,200}+"
_TAG = r"(?:\w{1,20}:|｜DSML｜)?"
_CALL_WORD = r"(?:tool|function)[_▁-]?(?:calls?|use)(?:_section)?"
_OPENER = lazy(
    rf"""
      <function=(?P<function>{_NAME})>                                    # Llama 3, Qwen3 Coder, Seed
    | <{_TAG}(?:invoke|function|tool_call)\ name="(?P<invoke>{_NAME})">   # MiniMax, DeepSeek V4
    | <{_TAG}{_CALL_WORD}>                                                # Hermes, Qwen, GLM, Nemotron
    | <[|｜]{_CALL_WORD}(?:[_▁](?:begin|start))?[|｜]?>                    # Kimi, DeepSeek V3, Gemma, Granite
    | <\|(?:python_tag|python_start|START_ACTION|plugin)\|>               # Llama, Command, InternLM
    | <start_function_call> | \[TOOL_CALLS\] | \bfunctools(?=\[) | ```tool_(?:code|call)\b
    # Harmony, and what is left of it when special tokens are dropped.
    | (?:<\|start\|>assistant)?(?:<\|channel\|>\w{{1,20}})?\ ?
      to=(?!assistant)(?:functions\.|(?=[\w.]{{1,200}}+[\ \w]{{0,20}}<\|))(?P<harmony>[\w.-]{{1,200}}?)
      (?:<\|channel\|>\w{{1,20}}|commentary)?\s{{0,3}}(?:<\|constrain\|>)?\ ?(?:json|code)?(?:<\|message\|>|(?=\{{))
    | to=functions\.
    """,
    re.VERBOSE | re.IGNORECASE,
)
_HINT = lazy(r"[<`]|\[TOOL_CALLS|to=|functools\[")
_CLOSER = lazy(
    rf"""(?>\s?(?:
      </{_TAG}(?:{_CALL_WORD}|function|invoke)> | <tool_call\|> | <end_function_call>
    | <[|｜](?:{_CALL_WORD}[_▁]end|call|eom_id|eot_id|python_end|END_ACTION|action_end|/tool_calls?)[|｜]>
    ))++""",
    re.VERBOSE | re.IGNORECASE,
)
# A name and what parts it from its arguments: `functions.pay:0<|tool_call_argument_begin|>`, `pay[ARGS]`, `call:pay`.
_NAMED = lazy(
    r"""(?:function<｜tool▁sep｜>|functions\.|call:)?(?P<name>[\w./-]{1,200}+)(?::\d++)?(?:\[CALL_ID\]\w*+)?
    \s*+(?:<｜tool▁sep｜>|<\|tool_call_argument_begin\|>|\[ARGS\])?\s*+""",
    re.VERBOSE,
)
_PARAMETER = lazy(
    rf"""\s*+(?:
      <parameter=(?P<bare>[^<>]{{1,200}})>
    | <{_TAG}param(?:eter)?\ name="(?P<quoted>[^"]{{1,200}})"(?:\ string="(?P<string>true|false)")?>
    | <arg_key>(?P<key>[^<>]{{1,200}})</arg_key>\s*+<arg_value>
    )\n?(?P<value>.*?)\n?</{_TAG}(?:param|parameter|arg_value)>\s*+""",
    re.VERBOSE | re.DOTALL,
)
_GEMMA_QUOTE = lazy(r'<\|"\|>|<escape>')
_BARE_KEY = lazy(r"(?<=[{,])\s*+([\w.-]++)\s*+:")
_FENCE = lazy(r"\A```\w*+\s*+|```\Z")
_BETWEEN_VALUES = lazy(r"[\s;,]*+")
# `[pay(id=…` at the start of a line, or a reply that opens with `pay(`.
_PYTHON_LIST = lazy(r"^\[\s{0,20}+[\w.]{1,200}+\(\s{0,20}+(?:\w{1,200}+\s?=|\)\s?[,\]])", re.MULTILINE)
_PYTHON_LINE = lazy(r"(?:^|[;,] ?)([\w.]++)\(", re.MULTILINE)
_PYTHON_CALL = lazy(r"(?P<list>\[\s*+)?[\w.]{1,200}+\(\s*+(?P<named>\w++\s?=(?!=))?")
_SPELLS_A_CALL = lazy(rf"""["'](?:{"|".join(ARGUMENT_KEYS)}|\w{{1,10}}_input|params|tool_calls)["']\s?:""")
_PLACE = lazy("\0(\\d+)\0")


def marked_calls(text: str) -> tuple[str, list[Call]]:
    """The text without its call markup, and the calls that stand outside its reasoning."""
    openers = list(_OPENER.finditer(text)) if _HINT.search(text) else []
    openers = [each for each in openers if not _is_quoted(each)]
    if not openers:
        return text, []
    # Calls are taken out before reasoning is, so that a tag in an argument cannot hide one.
    pieces, found = [text[: openers[0].start()]], []
    for opener, end in zip(openers, [*(each.start() for each in openers[1:]), None], strict=True):
        calls, rest = _after(opener, text[opener.end() : end], is_last=end is None)
        found.append(calls)
        pieces.append(rest)
    # In Harmony a call also ends the reasoning before it.
    ends = ["</think>" if each["harmony"] else "" for each in openers]
    marked = "".join(
        (f"{ends[at - 1]}\0{at - 1}\0" if at else "") + piece.replace("\0", "")
        for at, piece in enumerate(pieces)
    )
    kept = set(map(int, _PLACE.findall(without_reasoning(marked))))
    calls = [call for at, each in enumerate(found) if at in kept or ends[at] for call in each]
    return _PLACE.sub("", marked), calls


def has_markup(text: str) -> bool:
    return bool(_OPENER.search(text))


def _is_quoted(opener: re.Match[str]) -> bool:
    text = opener.string
    return text.endswith("`", 0, opener.start()) and text.startswith("`", opener.end())


def _after(opener: re.Match[str], span: str, *, is_last: bool) -> tuple[list[Call], str]:
    """The calls that an opener brings in, and the text that follows them."""
    name = opener["function"] or opener["invoke"] or opener["harmony"]
    if not name and not span.strip() and not is_last:  # It only wraps the markup that comes next.
        return [], ""
    closer = re.search("```", span) if opener[0].startswith("```") else _CLOSER.search(span)
    body, rest = (span[: closer.start()], span[closer.end() :]) if closer else (span, "")
    try:
        calls, left = _parsed(name, body.strip(), is_closed=bool(closer))
        if closer and left:
            raise ValueError(f"{quote(left, 40)} follows it")
    except ValueError as error:
        if closer and opener["harmony"]:  # Its built-in tools take plain text.
            return [Call(name, body)], rest
        fault = f"the call after {quote(opener[0].strip(), 60)} cannot be parsed: {error}"
        return [Call("", body, fault=fault)], rest if closer and "</think>" not in body else span
    return calls, left + rest


def _parsed(name: str | None, body: str, *, is_closed: bool) -> tuple[list[Call], str]:
    """Raises ValueError."""
    named = None
    if not name:
        if _PYTHON_CALL.match(body):
            return _python_calls(body), ""
        named = _NAMED.match(body)
        if not named:
            return _json_calls(body)
        name, body = named["name"], body[named.end() :]
    body = _FENCE.sub("", body)
    if body.startswith("{"):
        if named and named[0].startswith("call:"):
            body = _gemma_as_json(body)
        arguments, end = _decoded(body, 0)
        return [Call(name, arguments)], body[end:].strip()
    if not is_closed:
        raise ValueError("it does not end")
    return [Call(name, dict(_parameters(body)))], ""


def _decoded(text: str, start: int) -> tuple[Data, int]:
    try:
        return JSON_DECODER.raw_decode(text, start)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def _json_calls(body: str) -> tuple[list[Call], str]:
    """One call, a list of them, or several in a row."""
    entries, at = [], 0
    while not at or body.startswith("{", at):
        value, at = _decoded(body, at)
        entries += value if isinstance(value, list) else [value]
        at = match_end(_BETWEEN_VALUES, body, at)
    calls = [read_call(each) for each in entries if isinstance(each, Mapping)]
    if len(calls) < len(entries) or not all(call.name for call in calls):
        raise ValueError("it names no tool")
    return calls, body[at:]


def _python_calls(body: str) -> list[Call]:
    # Llama calls its built-in tools as `brave_search.call(…)`.
    return [Call(name.removesuffix(".call"), arguments) for name, arguments in python_literals.calls(body)]


def _gemma_as_json(body: str) -> str:
    """Gemma leaves keys bare, and has a token of its own for a quotation mark."""
    pieces = _GEMMA_QUOTE.split(body)
    pieces[::2] = [_BARE_KEY.sub(r'"\1":', each) for each in pieces[::2]]
    pieces[1::2] = map(to_json, pieces[1::2])
    return "".join(pieces)


def _parameters(body: str) -> Iterator[tuple[str, Data]]:
    at = 0
    while at < len(body):
        found = _PARAMETER.match(body, at)
        if not found:
            raise ValueError(f"{quote(body[at:], 40)} is no argument")
        at, value = found.end(), found["value"]
        key = found["bare"] or found["quoted"] or found["key"]
        yield key.strip(), value if found["string"] == "true" else _typed(value)


def _typed(text: str) -> Data:
    """These tags hold strings bare, and any other value as JSON or as Python prints it."""
    with suppress(ValueError):
        return from_json(text)
    if text in ("True", "False", "None") or text.startswith(("[", "{")):
        with suppress(ValueError):
            return python_literals.literal(text)
    return text


def bare_calls(text: str) -> list[Call]:
    """The calls of a reply that has no markup and is only calls, in JSON or in Python."""
    reply = _FENCE.sub("", without_reasoning(text).strip()).strip()
    if opening := _PYTHON_CALL.match(reply):
        try:
            return _python_calls(reply)
        except ValueError as error:
            if opening["named"] and not opening["list"]:
                fault = f"the call cannot be parsed: {error}"
                return [Call(name, None, fault=fault) for name in _PYTHON_LINE.findall(reply)]
    if listed := _PYTHON_LIST.search(reply):
        body = reply[listed.start() :]
        try:
            return _python_calls(body[: body.rfind(")]") + 2] if ")]" in body else body)
        except ValueError as error:
            return [Call("", body, fault=f"the list of calls cannot be parsed: {error}")]
    return _bare_json_calls(reply) if reply.startswith(("{", "[")) else []


def _bare_json_calls(reply: str) -> list[Call]:
    with suppress(ValueError):
        calls, left = _json_calls(reply)
        if not left and all(call.arguments is not None for call in calls):
            return calls
    with suppress(ValueError):
        if not any(looks_like_call(from_json(reply))):
            return []
    if _SPELLS_A_CALL.search(reply):
        return [Call("", reply, fault="the reply is JSON that spells out a call, in no form that is parsed")]
    return []
