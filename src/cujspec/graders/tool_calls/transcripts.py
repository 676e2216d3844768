"""Transcripts made from a task's expected calls."""

from collections.abc import Iterator, Sequence
from typing import Final

from cujspec.data import Data, to_json
from cujspec.graders.formats.json.changes import ends, inner_probes, right_values, wrong_values
from cujspec.graders.probe import Probe
from cujspec.graders.tool_calls.expected import Made, Wanted
from cujspec.graders.tool_calls.rules import CallRules

# What the assistant says in a transcript with no calls, which would otherwise be a blank reply.
NO_ACTION: Final = {"role": "assistant", "content": "No action was taken."}


def openai_style(calls: Sequence[Made]) -> Data:
    """A call has a result only if it failed, since `ignore_results` might match whatever one said."""
    messages: list[Data] = []
    for at, call in enumerate(calls, 1):
        function = {"name": call.name, "arguments": to_json(call.arguments)}
        entry = {"id": f"call_{at}", "type": "function", "function": function}
        messages.append({"role": "assistant", "content": None, "tool_calls": [entry]})
        if call.has_failed:
            messages.append({"role": "tool", "tool_call_id": entry["id"], "content": "", "is_error": True})
    return messages or [NO_ACTION]


def _anthropic_style(calls: Sequence[Made]) -> Data:
    blocks = [
        {"type": "tool_use", "id": f"toolu_{at}", "name": call.name, "input": call.arguments}
        for at, call in enumerate(calls, 1)
    ]
    return [{"role": "assistant", "content": blocks}]


def as_made(wanted: Sequence[Wanted]) -> list[Made]:
    return [Made(each.name, each.arguments.written if each.arguments else {}) for each in wanted]


def _with(calls: list[Made], at: int, arguments: Data) -> list[Made]:
    return [*calls[:at], calls[at]._replace(arguments=arguments), *calls[at + 1 :]]


def _unknown_tool(calls: list[Made], only: tuple[str, ...]) -> str:
    return max([*only, *(call.name for call in calls), "other"], key=len) + "_tool"


def right_transcripts(grader: CallRules, wanted: list[Wanted]) -> Iterator[tuple[Data, str]]:
    calls = as_made(wanted)
    if calls:
        yield _anthropic_style(calls), "in Anthropic's style"
    for at, each in ends(list(enumerate(wanted))):
        for value, how in right_values(each.arguments) if each.arguments else ():
            yield openai_style(_with(calls, at, value)), f"with the arguments of `{each.name}` {how}"
    if grader.order == "any" and len(calls) > 1:
        yield openai_style(calls[::-1]), "in another order"
    if grader.only or grader.order == "subsequence":
        yield openai_style([Made(_unknown_tool(calls, grader.only), {}), *calls]), "after another call"


def wrong_calls(grader: CallRules, wanted: list[Wanted]) -> Iterator[tuple[list[Made], str]]:
    calls = as_made(wanted)
    other = _unknown_tool(calls, grader.only)
    if grader.order != "subsequence":
        for name in grader.only or (other,):
            yield [*calls, Made(name, {})], f"a call to `{name}` added"
        if calls:
            yield [*calls, calls[-1]], f"the call to `{calls[-1].name}` repeated"
    for at, each in ends(list(enumerate(wanted))):
        yield [*calls[:at], *calls[at + 1 :]], f"the call to `{each.name}` dropped"
        yield [*calls[:at], calls[at]._replace(name=other), *calls[at + 1 :]], f"`{each.name}` renamed"
    yield from wrong_arguments(grader, wanted)
    if grader.order != "any":
        for at in range(len(calls) - 1):
            arguments = wanted[at].arguments
            differs = arguments and not arguments.loose and not arguments.fits(calls[at + 1].arguments)
            if calls[at].name != calls[at + 1].name or differs:
                yield [*calls[:at], calls[at + 1], calls[at], *calls[at + 2 :]], "two calls swapped"
                break


def wrong_arguments(grader: CallRules, wanted: list[Wanted]) -> Iterator[tuple[list[Made], str]]:
    calls = as_made(wanted)
    for at, each in ends(list(enumerate(wanted))):
        if each.arguments and _keeps_its_place(grader, wanted, at):
            for value, what in wrong_values(each.arguments):
                yield _with(calls, at, value), f"in the arguments of `{each.name}`, {what}"


def _keeps_its_place(grader: CallRules, wanted: list[Wanted], at: int) -> bool:
    """Whether the call, once changed, cannot trade places with a like one through a tolerance or a matcher."""
    alike = [each for each in wanted if each.name == wanted[at].name]
    return grader.order != "any" or len(alike) == 1 or not (grader.fields or grader.matchers)


def argument_probes(grader: CallRules, wanted: list[Wanted]) -> Iterator[tuple[list[Made], Probe]]:
    """The probes of the matchers, and of the graders in `fields`."""
    calls = as_made(wanted)
    loose = [
        (at, each.arguments) for at, each in enumerate(wanted) if each.arguments and each.arguments.loose
    ]
    for at, arguments in loose if grader.matchers else ends(loose):
        for probe in inner_probes(arguments):
            if probe.should_pass or _keeps_its_place(grader, wanted, at):
                yield _with(calls, at, probe.output), probe


def only_talk(wanted: list[Wanted]) -> Iterator[Probe]:
    plan = "I will call " + to_json(
        [{"name": call.name, "arguments": call.arguments} for call in as_made(wanted)]
    )
    said = [{"role": "assistant", "content": plan}]
    yield Probe("near_miss", said, False, "calls that are only talked about")
    thought = [{"role": "assistant", "content": [{"type": "thinking", "thinking": plan}]}]
    yield Probe("reasoning_only", thought, False, "calls that stand only in a reasoning block")
