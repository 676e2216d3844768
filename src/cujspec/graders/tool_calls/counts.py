"""`require` and `at_most`: what must be among the calls, and how often a tool may be called."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from cujspec.graders.matching import best_matching
from cujspec.graders.tool_calls.expected import Made, Wanted
from cujspec.graders.tool_calls.transcripts import as_made
from cujspec.wording import count, quote


class Counts(NamedTuple):
    required: list[Wanted]
    at_most: Mapping[str, int]

    def unmet(self, calls: list[Made]) -> list[int]:
        """The required calls, by index, that are not among those that worked. Each needs one of its own."""
        worked = [call for call in calls if not call.has_failed]
        pairs = best_matching(
            len(self.required), len(worked), lambda at, got: self.required[at].fits(worked[got])
        )
        return [at for at in range(len(self.required)) if at not in pairs]

    def findings(self, calls: list[Made]) -> Iterator[tuple[str, str]]:
        """Each rule's name, and how the calls break it. That is blank if they keep it."""
        unmet, times = self.unmet(calls), Counter(call.name for call in calls)
        for at, (name, arguments) in enumerate(self.required):
            shown = f" with {quote(arguments.written)}" if arguments else ""
            fault = f"there is no successful call to `{name}`{shown}"
            yield f"require {at + 1}. {name}", fault if at in unmet else ""
        for name, most in self.at_most.items():
            fault = f"`{name}` is called {count(times[name], 'time')}, and at most {most} may be"
            yield f"at_most {name}", fault if times[name] > most else ""

    def completed(self, calls: list[Made]) -> list[Made]:
        """The calls, after any required ones that they lack."""
        return [*as_made([self.required[at] for at in self.unmet(calls)]), *calls]

    def wrong_calls(self, right: list[Made]) -> Iterator[tuple[list[Made], str]]:
        for name in dict.fromkeys(each.name for each in self.required):
            yield [call for call in right if call.name != name], f"no call to `{name}`"
            failed = [call._replace(has_failed=call.name == name) for call in right]
            yield failed, f"a call to `{name}` that failed"
        for name, most in self.at_most.items():
            yield _with_times(right, name, most + 1), f"`{name}` called {count(most + 1, 'time')}"

    def right_calls(self, right: list[Made]) -> Iterator[tuple[list[Made], str]]:
        """For a grader with no expected list, which might forbid these."""
        for name in dict.fromkeys([*(each.name for each in self.required), *self.at_most]):
            times = self.at_most.get(name, sum(call.name == name for call in right) + 1)
            yield _with_times(right, name, times), f"with `{name}` called {count(times, 'time')}"
        if len(right) > 1:
            yield right[::-1], "in another order"


def _with_times(calls: list[Made], name: str, times: int) -> list[Made]:
    alike = [call for call in calls if call.name == name]
    return [*calls, *(alike[-1:] or [Made(name, {})]) * (times - len(alike))]
