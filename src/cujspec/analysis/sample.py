"""The sample of a run's results that a person labels."""

import hashlib
import heapq
import random
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from math import ceil, fsum, log, sqrt
from sys import intern
from typing import NamedTuple, TypeAlias

from cujspec.data import Data

Cell: TypeAlias = tuple[str, int]

_PRIME = 2**61 - 1
_BLOCK = 10
_ALIKE = 1.3  # The weights within a stratum differ by less than this factor.
# A rule errs more often where it rejects, and where it infers the answer. This steers only the width.
_DOUBT = 1.5


class Kind(NamedTuple):
    """What the results of one stratum have in common."""

    accepted: bool
    basis: str
    heft: int  # Above 0 where a task has few scored epochs, so that each of them weighs more.


class Drawn(NamedTuple):
    cell: Cell
    kind: Kind
    weight: float  # Its share of the accuracy, which is a mean over tasks.


class Population:
    """The results that have a verdict, in strata."""

    def __init__(self, records: Iterable[Mapping[str, Data]]) -> None:
        scored = [
            ((each["id"], each["epoch"]), each["status"] == "correct", intern(each.get("basis") or ""))
            for each in records
            if each["status"] in ("correct", "incorrect")
        ]
        self._epochs = Counter(task_id for (task_id, _), *_ in scored)
        self._cells: dict[
            Kind, list[tuple[int, int, Cell]]
        ] = {}  # A digest, its task's epochs, and the cell.
        most = max(self._epochs.values(), default=0)
        for cell, accepted, basis in scored:
            kind = Kind(accepted, basis, int(log(most / self._epochs[cell[0]], _ALIKE)))
            number = int.from_bytes(hashlib.sha256(ascii(cell).encode()).digest()[:8])
            self._cells.setdefault(kind, []).append((number, self._epochs[cell[0]], cell))
        self.sizes = {kind: len(self._cells[kind]) for kind in sorted(self._cells)}
        self.weights = {
            kind: fsum(self._weight(cell) for *_, cell in self._cells[kind]) for kind in self.sizes
        }

    def __len__(self) -> int:
        return sum(self.sizes.values())

    def __iter__(self) -> Iterator[Cell]:
        return (cell for cells in self._cells.values() for *_, cell in cells)

    def draw(self, size: int, seed: int) -> list[Drawn]:
        """A stratified sample, in such an order that each beginning of it is one too, whatever the size."""
        chance = random.Random(seed)
        scale, shift = (int(chance.random() * 2**53) * 256 + 1 for _ in range(2))
        turns = self._turns(ceil(size / _BLOCK) * _BLOCK)

        # A result's place depends on no other, so most of a sample outlasts a resume. The order of these
        # exponential times is that of draws without replacement, in proportion to weight.
        queues = {}
        for kind, wanted in Counter(turns).items():
            members = self._cells[kind]
            times = [
                -log(((number * scale + shift) % _PRIME + 1) / _PRIME) * epochs
                for number, epochs, _ in members
            ]
            first = heapq.nsmallest(wanted, range(len(members)), key=times.__getitem__)
            queues[kind] = iter([members[index][2] for index in first])
        # The strata take turns in a fixed pattern, which would give the verdicts away.
        places = sorted((index // _BLOCK, chance.random(), kind) for index, kind in enumerate(turns))
        cells = ((next(queues[kind]), kind) for *_, kind in places[:size])
        return [Drawn(cell, kind, self._weight(cell)) for cell, kind in cells]

    def _weight(self, cell: Cell) -> float:
        return 1 / (self._epochs[cell[0]] * len(self._epochs))

    def _turns(self, size: int) -> list[Kind]:
        """Always the stratum that is furthest below its share. Its first turn comes early, unless it is tiny."""
        claims = (
            (max(0.2, sqrt(taken * (taken + 1))) / share, kind)
            for kind, share in self._shares().items()
            for taken in range(min(size, self.sizes[kind]))
        )
        return [kind for _, kind in heapq.nsmallest(size, claims)]

    def _shares(self) -> dict[Kind, float]:
        """Each verdict by the root of its weight, which gives the narrowest interval when errors are rare."""
        shares = {}
        for accepted, doubt in ((True, 1), (False, _DOUBT)):
            weights = {kind: weight for kind, weight in self.weights.items() if kind.accepted == accepted}
            within = {kind: weight * _DOUBT ** (kind.basis == "inferred") for kind, weight in weights.items()}
            for kind, part in within.items():
                shares[kind] = doubt * sqrt(fsum(weights.values())) * part / fsum(within.values())
        return shares
