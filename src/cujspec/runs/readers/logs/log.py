"""One model, prompt and filter of a log, as a source of outputs."""

import shlex
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from cujspec.analysis.disagreements import LOG_MEMBERS, LogFacts
from cujspec.data import Data, is_blank
from cujspec.errors import InputError
from cujspec.graders.output.extract import final_answer
from cujspec.runs.model import Failure
from cujspec.runs.readers.logs.model import Contents, Sample, understood
from cujspec.runs.readers.source import StoredRow
from cujspec.runs.usage import usage_in
from cujspec.wording import count, listing, quote, shorten

_LISTED = 30
_NO_OUTPUT = Failure("machine", "no output in the log", "the log has neither an output nor an error for it")


@dataclass(frozen=True)
class Log:
    path: Path
    contents: Contents
    facts: LogFacts
    id_path: str | None
    folder: None = None

    @property
    def files(self) -> Sequence[Path]:
        return (self.path,)

    @property
    def identity(self) -> Mapping[str, str | None]:
        """What logs must share to be scored together. Tasks number their samples alike, unless mapped."""
        return {"model": self.facts.picked.get("model"), "task": None if self.id_path else self.contents.task}

    def place(self, line: int) -> str:
        return f"{self.path}:{line}" if self.contents.by_line else f"{self.path}, sample {line}"

    def samples(self) -> Iterator[Sample]:
        with understood(self.path):
            for sample in self.contents.samples():
                if _belongs(sample.variant, self.facts.picked):
                    yield replace(sample, id=self._mapped_id(sample)) if self.id_path else sample

    def rows(self) -> Iterator[StoredRow]:
        scorer = self.facts.picked.get("scorer", "")
        for sample in self.samples():
            error = _NO_OUTPUT if _is_empty(sample) else sample.error
            more = None if error is not None else _logs_side(sample, scorer)
            yield (
                sample.at,
                sample.id,
                sample.epoch,
                sample.output,
                error,
                (more or {}) | usage_in(sample.usage),
            )

    def _mapped_id(self, sample: Sample) -> Data:
        value = sample.raw
        for key in (self.id_path or "").split("."):
            if not isinstance(value, dict) or key not in value:
                has = f" (there it has {listing(value)})" if isinstance(value, dict) else ""
                raise InputError(
                    f"{self.place(sample.at)}: the sample has no `{self.id_path}`{has}: "
                    "give --map id= the keys that lead to its id, joined by dots"
                )
            value = value[key]
        return value


def surveyed(path: Path, contents: Contents, columns: Mapping[str, str], pick: Mapping[str, str]) -> Log:
    """Go through the log once, to learn what there is to choose from and how much it holds."""
    if others := [name for name in columns if name != "id"]:
        raise InputError(f"{path} is a log of {contents.tool}, which fixes its `{others[0]}`: --map only id")
    held: Counter[tuple[tuple[str, str], ...]] = Counter()
    scorers: dict[str, None] = {}
    for sample in contents.samples():
        held[tuple(sample.variant.items())] += not _is_empty(sample)
        scorers |= dict.fromkeys(sample.scores)
    if not held.total():
        what = "has samples, but none with an output" if held else "has no samples"
        raise InputError(f"{path} {what}{contents.why_empty}: name a log of a run that produced some")
    picked = _variant(path, [dict(variant) for variant in held], pick)
    results = sum(times for variant, times in held.items() if _belongs(dict(variant), picked))
    notes = list(contents.notes)
    if scorers:
        # Which scorer is compared with decides no verdict, so there is no need to ask.
        picked["scorer"] = _named(path, "scorer", list(scorers), pick.get("scorer", next(iter(scorers))))
        if len(scorers) > 1 and "scorer" not in pick:
            notes.append(f"It also has scores by {listing(list(scorers)[1:], 6)}: see --pick scorer=NAME.")
    lacking = max(0, (contents.planned or 0) - results)
    gap = f"it holds {results:,} of its run's {count(results + lacking, 'result')}" if lacking else None
    facts = LogFacts(path.name, contents.tool, picked, gap, notes, contents.epochs, lacking)
    return Log(path, contents, facts, columns.get("id"))


def _logs_side(sample: Sample, scorer: str) -> dict[str, Data] | None:
    """Targets are kept even where the log has no score, since they show ids that name other tasks."""
    targets = [shorten(final_answer(each), 200) for each in sample.question.targets[:20]]
    status, reason, answer = sample.scores.get(scorer) or (None, None, None)
    if status is None and not any(targets):
        return None
    return dict(zip(LOG_MEMBERS, (status, reason, answer and shorten(answer, 400), targets), strict=True))


def _is_empty(sample: Sample) -> bool:
    return sample.output is None and is_blank(sample.error)


def _belongs(variant: Mapping[str, str], picked: Mapping[str, str]) -> bool:
    return all(picked.get(kind) == name for kind, name in variant.items())


def _variant(path: Path, variants: Sequence[Mapping[str, str]], pick: Mapping[str, str]) -> dict[str, str]:
    picked, questions = {}, []
    for kind in dict.fromkeys(kind for variant in variants for kind in variant):
        names = sorted({variant[kind] for variant in variants if kind in variant})
        if kind in pick or len(names) == 1:
            picked[kind] = _named(path, kind, names, pick.get(kind, names[0]))
        else:
            questions.append(f"{len(names):,} {kind}s: {_offer(kind, names)}")
    if questions:
        raise InputError(f"{path} has " + "\nand ".join(questions))
    if not any(_belongs(variant, picked) for variant in variants):
        raise InputError(f"{path} has no results for that {' and '.join(picked)} together: pick others")
    return picked


def _named(path: Path, kind: str, names: Sequence[str], wanted: str) -> str:
    """By name, or by its number in the list that is offered."""
    by_number = {str(number): name for number, name in enumerate(names, 1)}
    if wanted in names:
        return wanted
    if (name := by_number.get(wanted)) is None:
        raise InputError(f"{path} has no {kind} {quote(wanted, 60)}: {_offer(kind, names)}")
    return name


def _offer(kind: str, names: Sequence[str]) -> str:
    lines = [f"  {number}  {quote(name, 100)}" for number, name in enumerate(names[:_LISTED], 1)]
    if len(names) > _LISTED:
        lines.append(f"  and {len(names) - _LISTED:,} more")
    example = f"{kind}={names[0]}"
    if len(example) >= 60 or shlex.quote(example) != example:
        example = f"{kind}=1"
    return "\n".join([f"choose one by name or number, as in --pick {example}", *lines])
