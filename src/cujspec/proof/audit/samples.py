"""The tasks that an audit makes its probes from: a file's, a spec's, or its own."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from cujspec.data import Data, as_text, is_blank
from cujspec.errors import InputError
from cujspec.graders.base import Grader
from cujspec.graders.format import Format
from cujspec.graders.output.extract import final_answer
from cujspec.graders.programs.foreign import inferred_format, is_code
from cujspec.graders.registry import build_grader
from cujspec.spec.dataset_files import dataset_rows, list_in_cell
from cujspec.spec.load import resolve_suite
from cujspec.spec.model import Task
from cujspec.tables.model import Row
from cujspec.wording import listing, suggest

# The columns that each key is looked for in, unless it is mapped.
COLUMNS = {
    "id": ("id", "task_id"),
    "prompt": ("prompt", "question", "input", "problem"),
    "expected": ("expected", "target", "answer", "ground_truth", "reference", "gold", "label"),
    "aliases": ("aliases", "answers", "references", "targets"),
    "choices": ("choices", "options"),
}

_OWN: tuple[tuple[str, str, Data], ...] = (
    ("number", "What is six times seven?", "42"),
    ("number", "How many days has a week?", "7"),
    ("number", "How many metres are a kilometre and a quarter?", "1250"),
    ("number", "What is two minus five?", "-3"),
    ("number", "What is three divided by four?", "0.75"),
    ("text", "What is the capital of France?", "Paris"),
    ("text", "Which gas do plants take in to grow?", "carbon dioxide"),
    ("text", "What is the capital of Colombia?", "Bogotá"),
    ("choice", "Which planet is the largest?", "B"),
    ("boolean", "Is ice lighter than water?", "yes"),
    ("boolean", "Is Mars a star?", "no"),
    ("date", "On which date did people first land on the Moon?", "1969-07-20"),
    ("math", "What is the sine of thirty degrees?", r"\frac{1}{2}"),
    ("math", "How long is the diagonal of a square with sides of three?", r"3\sqrt{2}"),
    ("json", "Give the capital of Peru and its dialling code.", {"city": "Lima", "code": 51}),
    ("list", "Name the primary colours of light.", ["red", "green", "blue"]),
    ("exact", "Which Git command lists commits?", "git log"),
)
_PLANETS = ("Mars", "Jupiter", "Venus", "Neptune")


@dataclass(frozen=True)
class Sample:
    task: Task  # Its `vars` are the whole row.
    reference: Data  # The right answer as the grader's own data has it.
    probed: Task  # The task that probes are made from.
    answer_format: Grader | None


def own_samples(answer_format: Grader | None) -> list[Sample]:
    tasks = (
        (kind, Task(id=f"sample-{n}", prompt=prompt, expected=right, choices=_PLANETS * (kind == "choice")))
        for n, (kind, prompt, right) in enumerate(_OWN, 1)
    )
    return [
        Sample(task, task.expected, task, answer_format or build_grader(kind))
        for kind, task in tasks
        if answer_format is None or answer_format.type == kind
    ]


def samples_in(
    path: Path, columns: Mapping[str, str], answer_format: Grader | None, *, lists_are_aliases: bool
) -> Iterator[Sample]:
    """The tasks of a dataset or a spec. No key is looked for, so sealed tasks stay out."""
    for name in columns.keys() - COLUMNS.keys():
        raise InputError(f"--map has no key `{name}`: {suggest(name, COLUMNS, 'keys')}")
    if path.name.endswith((".cuj.yaml", ".cuj.yml")):
        if columns:
            raise InputError("a spec names its own columns: leave out --map")
        for task in resolve_suite(path).tasks.values():
            if isinstance(task.grader, Format) and not is_blank(task.grader.own_case(task).expected):
                case = task.grader.own_case(task)
                keys = {key: getattr(case, key) for key in COLUMNS}
                plain = Task(**keys, vars=case.vars, should_decline=case.should_decline)
                yield Sample(plain, plain.expected, plain, answer_format or task.grader)
        return
    wanted = [*columns.values(), *(name for names in COLUMNS.values() for name in names)]
    for row in dataset_rows(path, wanted, []):
        yield _sample(row, _columns_of(row, columns), answer_format, lists_are_aliases)


def _columns_of(row: Row, mapped: Mapping[str, str]) -> dict[str, str]:
    for column in set(mapped.values()) - row.cells.keys():
        raise InputError(f"{row.at}: there is no column `{column}`: {suggest(column, row.cells, 'columns')}")
    free = [column for column in row.cells if column not in mapped.values()]
    found = {key: name for key, names in COLUMNS.items() for name in reversed(names) if name in free}
    found |= mapped
    if found.keys().isdisjoint({"expected", "aliases"}):
        rest = [column for column in row.cells if column not in found.values()]
        if len(rest) != 1:
            raise InputError(
                f"{row.at}: name the column of right answers with --map expected=COLUMN; "
                f"the columns are: {listing(row.cells)}"
            )
        found["expected"] = rest[0]
    return found


def _sample(row: Row, columns: Mapping[str, str], chosen: Grader | None, lists_are_aliases: bool) -> Sample:
    cells = {key: row.cells[column] for key, column in columns.items()}
    reference = list_in_cell(cells.get("expected", cells.get("aliases")))
    aliases = _items(cells.get("aliases"))
    if "expected" not in cells:
        answers = aliases
    elif lists_are_aliases:
        answers = [*_items(reference), *aliases]
    else:
        answers = [reference, *aliases]
    if not answers or any(map(is_blank, answers)):
        raise InputError(f"{row.at}: the right answer is blank: fill it in, or remove the row")
    expected, *others = (each if isinstance(each, list | dict) else as_text(each) for each in answers)
    task = Task(
        id=as_text(cells.get("id", row.at.row)),
        prompt=as_text(cells.get("prompt")),
        expected=expected,
        aliases=tuple(others),
        choices=tuple(map(as_text, _items(cells.get("choices")))),
        vars=row.cells,
    )
    probed = _with_final_answer(task)
    all_texts = isinstance(expected, list) and all(isinstance(each, str) for each in expected)
    if chosen is None and expected and all_texts:
        # Texts that a reply must all hold. One alone has the closer probes of its own format.
        if len(expected) > 1:
            chosen = build_grader({"type": "text", "match": "contains_all"})
        else:
            probed = replace(task, expected=expected[0])
    if chosen is None and (inferred := inferred_format(probed)) and not is_code(inferred, probed):
        chosen = inferred
    return Sample(task, reference, probed, chosen)


def _with_final_answer(task: Task) -> Task:
    """The grader is given a worked solution as its data has it, but a reply need only reach its answer."""
    if not isinstance(task.expected, str):
        return task
    short = replace(task, expected=final_answer(task.expected))
    if short.expected != task.expected.strip() and inferred_format(short):
        return short
    return task


def _items(cell: Data) -> list[Data]:
    cell = list_in_cell(cell)
    if isinstance(cell, list):
        return cell
    return [] if is_blank(cell) else [cell]
