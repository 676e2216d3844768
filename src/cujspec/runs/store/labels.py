"""A run's labels. They decide no gate, so they stand outside the hash chain."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Final, Literal, TypeAlias

from cujspec.analysis.labelled import Labels
from cujspec.analysis.sample import Population
from cujspec.data import Data, to_json
from cujspec.runs.cells import Cell
from cujspec.runs.model import Entry, Record, RunConfig
from cujspec.runs.store import layout
from cujspec.runs.store.journal import Journal, entries
from cujspec.runs.store.owner import now
from cujspec.spec.hashing import digest

Label: TypeAlias = Literal["good", "bad", "skip"]
# How a result came before its labeller: in the seeded sample, as one that the model reader disputes, or by hand.
Way: TypeAlias = Literal["sample", "reader", "hand"]
LABELS: Final[tuple[Label, ...]] = ("good", "bad", "skip")


class LabelBook:
    """Each line names its run, so `--overwrite` neither erases a person's work nor lends it to other outputs."""

    def __init__(self, folder: Path, config: RunConfig, records: Iterable[Record]) -> None:
        self._folder, self._records = folder, records
        self.run = digest([config.started_at, config.counted_at, config.hash, config.outputs])[:12]

    @cached_property
    def population(self) -> Population:
        return Population(self._records)

    def samples(self) -> list[Entry]:
        """Each request for the sample: its `seed`, its `size`, and the digest of any `sheet` made of it."""
        return [
            line
            for line in self._own(layout.SAMPLES)
            if type(line.get("seed")) is type(line.get("size")) is int and line["size"] > 0
        ]

    def add_sample(self, seed: int, size: int, **more: Data) -> None:
        self._add(layout.SAMPLES, [{"seed": seed, "size": size, **more}])

    def add(self, labels: Iterable[Entry]) -> None:
        self._add(layout.LABELS, labels)

    def said(self, *ways: Way, by_model: bool = False) -> dict[Cell, Entry]:
        """The last label of each result, among those drawn in these ways. A skip takes no label back."""
        last: dict[Cell, Entry] = {}
        for line in self._own(layout.LABELS):
            match line:
                case {"id": str(task_id), "epoch": int(epoch), "label": label, "drawn": way} if (
                    label in LABELS and way in ways and bool(line.get("model")) == by_model
                ):
                    if label != "skip" or (task_id, epoch) not in last:
                        last[task_id, epoch] = line
        return last

    def labels(self) -> Labels | None:
        """What the estimate rests on. None if no person has labelled anything."""
        if not (every := _answered(self.said("sample", "reader", "hand"))):
            return None
        samples = self.samples()
        sizes = sorted({min(each["size"], len(self.population)) for each in samples})
        seed = samples[0]["seed"] if samples else 0
        sample = self.population.draw(max(sizes, default=0), seed)
        # A disputed result is labelled blind too. That counts only where the sample itself comes to it.
        in_turn, blind = self.said("sample"), self.said("sample", "reader")
        reach = max((place for place, each in enumerate(sample, 1) if each.cell in in_turn), default=0)
        unbroken = next((place for place, each in enumerate(sample) if each.cell not in blind), len(sample))
        reached = sample[: max([reach, *(size for size in sizes if size <= unbroken)])]
        counted = _answered({each.cell: blind[each.cell] for each in reached if each.cell in blind})
        return Labels(
            self.population,
            reached,
            {cell: line["label"] == "good" for cell, line in counted.items()},
            sizes,
            seed,
            by=sorted({str(line.get("by")) for line in counted.values()}),
            picked={cell: line["label"] == "good" for cell, line in every.items() if cell not in counted},
            changed=[cell for cell, line in counted.items() if every[cell]["label"] != line["label"]],
        )

    def _own(self, name: str) -> Iterator[Entry]:
        return (line for line in entries(self._folder / name) if line.get("run") == self.run)

    def _add(self, name: str, lines: Iterable[Entry]) -> None:
        with Journal(self._folder / name, durable=True) as journal:
            journal.write("".join(to_json(line | {"at": now(), "run": self.run}) + "\n" for line in lines))


def _answered(said: dict[Cell, Entry]) -> dict[Cell, Entry]:
    return {cell: line for cell, line in said.items() if line["label"] != "skip"}
