"""A judge with its models: who votes, and asking for one vote."""

import threading
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from cujspec.data import Data, to_json
from cujspec.errors import InputError
from cujspec.judge.exhibits import Exhibit
from cujspec.judge.models import connect, key_variables
from cujspec.judge.prompts import prompt_for, read_reply
from cujspec.judge.replies import Unanswered
from cujspec.judge.votes import SWAPPED, Vote, explanation_of, in_both_orders, reduced
from cujspec.spec.judges import Judge, Model
from cujspec.spec.model import Suite
from cujspec.wording import suggest

# A model that fails on this many questions in a row is down, and the rest are left for a resume.
_FAILURES_WHEN_DOWN = 5
NOT_ASKED = "not asked, since the model is down"


@dataclass(frozen=True)
class Question:
    """One output to judge, or two to choose between."""

    about: Mapping[str, Data]  # What tells it from any other, as the members of its votes' lines.
    task: Exhibit
    replies: tuple[Exhibit, ...]
    sealed: bool = False


class Seat(NamedTuple):
    """One of the votes that a question gets."""

    model: str
    trial: int
    swapped: bool


class Ballot(NamedTuple):
    """A question's votes. For a pair, every vote names the output that it prefers, wherever that stood."""

    votes: Sequence[Vote]
    swapped: Sequence[Vote] = ()

    def outcome(self, reducer: str) -> str:
        straight = reduced(reducer, self.votes)
        return in_both_orders(straight, reduced(reducer, self.swapped)) if self.swapped else straight

    def flipped(self, reducer: str) -> bool | None:
        """Whether the two orders disagree. None unless both have a verdict."""
        straight, swapped = reduced(reducer, self.votes), reduced(reducer, self.swapped)
        cast = {vote.verdict for vote in self.every}
        return straight != swapped if straight in cast and swapped in cast else None

    def explanation(self, reducer: str) -> str:
        if self.flipped(reducer):
            return "it changes with the order"
        return explanation_of(self.outcome(reducer), self.every)

    @property
    def every(self) -> list[Vote]:
        return [*self.votes, *self.swapped]


def judge_named(suite: Suite, name: str) -> Judge:
    if name not in suite.judges:
        raise InputError(f"there is no judge `{name}`: {suggest(name, suite.judges, 'judges')}")
    return suite.judges[name]


class Panel:
    """Making one calls no model. Raises InputError if this machine lacks what one needs."""

    def __init__(self, suite: Suite, name: str) -> None:
        self.name, self.judge = name, judge_named(suite, name)
        models = _by_name(suite.roles[self.judge.role])
        self.seats = [
            Seat(model, trial, swapped)
            for swapped in (False, True)[: 1 + self.judge.is_pairwise]
            for trial in range(1, self.judge.trials + 1)
            for model in models
        ]
        self.concurrency = sum(model.concurrency for model in models.values())
        self._clients = {
            key: connect(each, suite.files_root, key_variables(suite)) for key, each in models.items()
        }
        self._turns = {key: threading.BoundedSemaphore(each.concurrency) for key, each in models.items()}
        self._failing: dict[str, set[str]] = {key: set() for key in models}

    def vote(self, question: Question, seat: Seat) -> Vote:
        model, trial, swapped = seat
        replies = question.replies[::-1] if swapped else question.replies
        prompt = prompt_for(self.judge, question.task, replies)
        with self._turns[model]:
            failing = self._failing[model]
            if len(failing) >= _FAILURES_WHEN_DOWN:
                return Vote(model=model, trial=trial, explanation=NOT_ASKED, failure_mode=NOT_ASKED)
            try:
                reply = self._clients[model].ask(prompt)
            except Unanswered as fault:
                if fault.fault != "crash":
                    failing.add(to_json(question.about))
                return Vote(model=model, trial=trial, explanation=str(fault), failure_mode=fault.mode)
            failing.clear()
        verdict, explanation = read_reply(self.judge, reply, (question.task, *question.replies))
        if verdict and swapped:
            verdict = SWAPPED.get(verdict, verdict)
        return Vote(
            model=model,
            trial=trial,
            verdict=verdict,
            explanation=explanation,
            reply=reply.text,
            input_tokens=reply.input_tokens,
            output_tokens=reply.output_tokens,
        )

    def close(self) -> None:
        for client in self._clients.values():
            client.close()


def _by_name(models: Sequence[Model]) -> dict[str, Model]:
    times = Counter(model.name for model in models)
    return {
        f"{model.name} #{number}" if times[model.name] > 1 else model.name: model
        for number, model in enumerate(models, 1)
    }
