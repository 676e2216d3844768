"""Collecting a panel's votes. Each is written down as it comes, so none is paid for twice."""

from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import asdict, fields
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from cujspec.data import Data, from_json, to_json
from cujspec.judge.fixtures import Trial
from cujspec.judge.panel import NOT_ASKED, Ballot, Panel, Question, Seat
from cujspec.judge.votes import ERROR, Vote
from cujspec.processes.threads import WAKE_SECONDS, thread_pool
from cujspec.progress import progress
from cujspec.runs.model import Entry
from cujspec.runs.options import Notify
from cujspec.runs.store.journal import Announce, Journal, entries, unannounced
from cujspec.runs.store.records import unsealed
from cujspec.sealing import encrypt_text
from cujspec.wording import count

if TYPE_CHECKING:
    from cujspec.sealing import Key

_VOTE_MEMBERS = tuple(each.name for each in fields(Vote))
_IN_THE_CLEAR = ("kind", "judge", "id", "epoch", "status")


class VoteBook(Journal):
    """A journal that knows the votes in it. A vote that errored is asked for again, and a withheld one is not."""

    def __init__(self, path: Path, key: "Key | None" = None, announce: Announce = unannounced) -> None:
        super().__init__(path, durable=True, announce=announce)
        self._key = key
        self._votes: dict[tuple[str, Seat], Vote] = {}
        for line in entries(path):
            # Without the key, a sealed vote has no `about`.
            if line.get("kind") == "vote" and "about" in (line := unsealed(line, key)):
                vote = Vote(**{name: line[name] for name in _VOTE_MEMBERS})
                self._votes[to_json(line["about"]), Seat(vote.model, vote.trial, line["swapped"])] = vote

    def vote(self, question: Question, seat: Seat) -> Vote | None:
        return self._votes.get((to_json(question.about), seat))

    def unanswered(self, panel: Panel, question: Question) -> list[Seat]:
        return [seat for seat in panel.seats if (vote := self.vote(question, seat)) is None or vote.errored]

    def ballot(self, panel: Panel, question: Question) -> Ballot:
        about = to_json(question.about)
        orders = ([seat for seat in panel.seats if seat.swapped == swapped] for swapped in (False, True))
        return Ballot(*([self._votes[about, seat] for seat in order] for order in orders))

    def cast(self, panel: Panel, question: Question, seat: Seat) -> None:
        vote = self._votes[to_json(question.about), seat] = panel.vote(question, seat)
        if vote.failure_mode != NOT_ASKED:
            line = {"kind": "vote", "about": dict(question.about), "swapped": seat.swapped, **asdict(vote)}
            self.enter(line, sealed=question.sealed)

    def enter(self, line: Entry, *, sealed: bool) -> None:
        if sealed:
            assert self._key is not None
            shown = {name: line[name] for name in _IN_THE_CLEAR if name in line}
            line = shown | {"sealed": encrypt_text(self._key, to_json(line))}
        self.add(line)

    def tokens(self, **about: Data) -> dict[str, int]:
        """Of the votes on the questions that have these members."""
        used: Counter[str] = Counter(input=0, output=0)
        for (question, _), vote in self._votes.items():
            if about.items() <= from_json(question).items():
                used.update(input=vote.input_tokens, output=vote.output_tokens)
        return dict(used)


def announce(panel: Panel, book: VoteBook, groups: dict[str, Iterable[Question]], notify: Notify) -> None:
    """Say how many calls the questions will take. Each group is named for what it holds."""
    sizes = {noun: [len(book.unanswered(panel, each)) for each in group] for noun, group in groups.items()}
    if calls := sum(map(sum, sizes.values())):
        what = " and ".join(count(sum(map(bool, each)), noun) for noun, each in sizes.items() if any(each))
        notify(f"judge {panel.name}: {count(calls, 'call')} to make, for {what}")


def poll(
    panel: Panel,
    book: VoteBook,
    questions: Iterable[Question],
    jobs: int | None,
    total: int,
) -> Generator[tuple[Question, Ballot], None, None]:
    """Each question with its votes, as soon as it has them all. Close it if it is left early."""
    jobs = min(jobs or panel.concurrency, panel.concurrency)
    running: dict[Future[None], Question] = {}
    awaited: Counter[int] = Counter()

    def finished(most_running: int) -> Iterator[tuple[Question, Ballot]]:
        while len(running) > most_running:
            for future in wait(running, WAKE_SECONDS, FIRST_COMPLETED).done:
                future.result()
                question = running.pop(future)
                awaited[id(question)] -= 1
                if not awaited[id(question)]:
                    del awaited[id(question)]
                    advance(1)
                    yield question, book.ballot(panel, question)

    with progress(f"judge {panel.name}", total) as advance, thread_pool(jobs, panel.close) as pool:
        for question in _untried_first(panel, book, questions):
            if seats := book.unanswered(panel, question):
                awaited[id(question)] = len(seats)
                running |= {pool.submit(book.cast, panel, question, seat): question for seat in seats}
                yield from finished(2 * jobs)
            else:
                advance(1)
                yield question, book.ballot(panel, question)
        yield from finished(0)


def _untried_first(panel: Panel, book: VoteBook, questions: Iterable[Question]) -> Iterator[Question]:
    """Or a few questions that always fail would make the model look down at every resume."""
    failed = []
    for question in questions:
        if any((vote := book.vote(question, seat)) and vote.errored for seat in panel.seats):
            failed.append(question)
        else:
            yield question
    yield from failed


class Tried(NamedTuple):
    """How a judge did on its fixtures."""

    wrong: list[str]
    error: str | None  # Why some could not be tried.


def try_fixtures(panel: Panel, book: VoteBook, trials: Sequence[Trial], jobs: int | None) -> Tried:
    list(poll(panel, book, [trial.question for trial in trials], jobs, len(trials)))
    reducer, wrong, error = panel.judge.reducer, [], None
    for trial in trials:
        ballot = book.ballot(panel, trial.question)
        if ballot.outcome(reducer) == ERROR:
            error = error or ballot.explanation(reducer)
        elif fault := trial.fault(reducer, ballot):
            wrong.append(fault)
    return Tried(wrong, error)
