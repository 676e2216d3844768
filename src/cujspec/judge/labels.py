"""The labelled examples of a calibration, with any votes that are recorded beside them."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from operator import itemgetter

from cujspec.data import Data, as_text, is_blank
from cujspec.diagnostics import Diagnostic, Location, has_errors
from cujspec.errors import SpecError
from cujspec.judge.exhibits import Exhibit, written_output, written_task
from cujspec.judge.panel import Ballot, Question
from cujspec.judge.prompts import FAIL, PASS, verdicts_of
from cujspec.judge.votes import Vote
from cujspec.options.declare import is_template
from cujspec.options.placed import place_of
from cujspec.spec.dataset_files import dataset_rows, list_in_cell
from cujspec.spec.judges import Calibration, Judge
from cujspec.spec.model import Suite
from cujspec.spec.templates import Render, TemplateError, Templates
from cujspec.tables.model import Row
from cujspec.wording import quote

_OF_THE_REPLIES = ("output", "diff", "output_a", "output_b")
_KEYS = ("id", "prompt", "expected", *_OF_THE_REPLIES, "label", "votes", "votes_swapped")
_SPELLINGS = dict.fromkeys(("true", "yes", "1"), PASS) | dict.fromkeys(("false", "no", "0"), FAIL)
_MOST_FAULTS = 10


@dataclass(frozen=True)
class Example:
    id: str
    labels: Mapping[str, str]  # By labeller.
    evidence: Question | Ballot  # What to ask, or the votes that were recorded.

    @property
    def label(self) -> str | None:
        """What more than half of the labellers say."""
        label, times = Counter(self.labels.values()).most_common(1)[0]
        return label if 2 * times > len(self.labels) else None


class _BadRow(Exception):
    """A message and its mend."""


def read_examples(suite: Suite, judge: Judge, calibration: Calibration) -> list[Example]:
    """Raises SpecError, or TableError."""
    path = suite.root / judge.folder / calibration.dataset
    faults: list[Diagnostic] = []
    templates, renders = Templates(faults), dict[str, Render]()
    written = suite.written[id(judge)].written["calibration"]
    for key in _KEYS:
        if (source := getattr(calibration, key)) is not None:
            at = place_of(written, key, None)
            renders[key] = templates.compile(source, at)
            if not is_template(source):
                mend = f'write {key}: "{{{{ {source} }}}}"'
                faults.append(Diagnostic("not-a-template", f"`{key}` is the same for every row", mend, at))
    if faults:
        raise SpecError(faults)
    examples: dict[str, Example] = {}
    for row in dataset_rows(path, {*_KEYS, *templates.columns}, faults):
        try:
            example = _example(judge, calibration, renders, row)
            if examples.setdefault(example.id, example) is not example:
                raise _BadRow(f"two examples have the id `{example.id}`", "rename one")
            if type(example.evidence) is not type(next(iter(examples.values())).evidence):
                raise _BadRow("only some rows have `votes`", "give every row its votes, or none")
        except _BadRow as bad:
            faults.append(Diagnostic("bad-dataset", bad.args[0], bad.args[1], row.at))
        except TemplateError as fault:
            faults.append(fault.diagnostic)
    if not examples and not faults:
        faults.append(Diagnostic("empty-dataset", "there are no examples", "add some", Location(str(path))))
    asked = [each.evidence for each in examples.values() if isinstance(each.evidence, Question)]
    if "diff" in judge.sections and asked and not any(one["diff"] for each in asked for one in each.replies):
        mend = "add a `diff` column"
        if judge.is_pairwise:
            mend = "write each reply as {diff: TEXT, output: TEXT}"
        message = "the judge sees the diff, and no example has one"
        faults.append(Diagnostic("bad-dataset", message, mend, Location(str(path))))
    if has_errors(faults):
        raise SpecError(list(dict.fromkeys(faults))[:_MOST_FAULTS])
    return list(examples.values())


def _example(judge: Judge, calibration: Calibration, renders: Mapping[str, Render], row: Row) -> Example:
    columns: dict[str, Render] = {key: itemgetter(key) for key in _KEYS if key in row.cells}
    cells = {key: render(row.cells) for key, render in (columns | dict(renders)).items()}

    def needed(key: str) -> Data:
        if key not in cells:
            raise _BadRow(f"the row has no `{key}`", f'add the column, or map it: {key}: "{{{{ COLUMN }}}}"')
        return cells[key]

    verdict = partial(_verdict, judge, calibration)
    said = list_in_cell(needed("label"))
    by_labeller = dict(enumerate(said, 1)) if isinstance(said, list) else _by_name(said, "1")
    labels = {str(name): label for name, each in by_labeller.items() if (label := verdict(each))}
    if not labels:
        raise _BadRow("the row has no label", "label it, or remove it")
    name = as_text(cells.get("id")).strip() or str(row.at.row)
    if "votes" in cells:
        orders = ("votes", "votes_swapped") if "votes_swapped" in cells and judge.is_pairwise else ("votes",)
        return Example(name, labels, Ballot(*(list(_votes(judge, calibration, cells[k])) for k in orders)))
    task = written_task(**{key: needed(key) for key in ("prompt", "expected") if key in judge.sections})
    if "diff" in cells and "diff" in judge.sections and not judge.is_pairwise:
        output = needed("output") if judge.sees_the_text else ""
        replies: tuple[Exhibit, ...] = ({**written_output(output), "diff": as_text(cells["diff"])},)
    else:
        keys = ("output_a", "output_b") if judge.is_pairwise else ("output",)
        replies = tuple(written_output(needed(key)) for key in keys)
    return Example(name, labels, Question({"example": name}, task, replies))


def _by_name(value: Data, otherwise: str) -> Mapping[Data, Data]:
    return value if isinstance(value, Mapping) and value else {otherwise: value}


def _votes(judge: Judge, calibration: Calibration, cell: Data) -> Iterator[Vote]:
    """A verdict, a list of trials, or either of those for each model by name. A blank is a withheld vote."""
    for model, trials in _by_name(list_in_cell(cell), "judge").items():
        listed = trials if isinstance(trials, list) else [trials]
        for trial, each in enumerate(listed or [None], 1):
            yield Vote(model=str(model), trial=trial, verdict=_verdict(judge, calibration, each))


def _verdict(judge: Judge, calibration: Calibration, cell: Data) -> str | None:
    if is_blank(cell):
        return None
    text, verdicts = as_text(cell).strip(), verdicts_of(judge)
    known = _SPELLINGS | {each.lower(): each for each in verdicts}
    verdict = calibration.values.get(text) or known.get(text.lower())
    if verdict not in verdicts:
        mend = f"write {' or '.join(verdicts)}, or say what it means: values: {{{quote(text, 20)}: {verdicts[0]}}}"
        raise _BadRow(f"{quote(cell, 40)} is no verdict of a {judge.mode} judge", mend)
    return verdict
