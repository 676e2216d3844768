"""A spec drafted from the prompts and targets in another tool's log."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from cujspec.data import Data, as_text, to_json
from cujspec.errors import InputError
from cujspec.graders.case import Case
from cujspec.graders.output.extract import final_answer
from cujspec.graders.programs.foreign import inferred_format
from cujspec.runs.readers.logs.log import Log
from cujspec.runs.readers.logs.model import Question
from cujspec.wording import count, listing, printable, quote

# The graders that are more than a type's name.
_NAMED = {
    "amount": "{type: number, tolerance: {abs: 0}}   # exact: widen it if rounded answers are right",
    "mention": "{type: text, match: contains}",
}
_FRACTION = re.compile(r"-?[0-9]+/[1-9][0-9]*")
_LETTER = re.compile(r"\(?[A-J]\)?")


@dataclass(frozen=True)
class DraftTask:
    row: Mapping[str, Data]
    graders: Sequence[str]  # The best guess first. With none left, the task is excluded.

    @property
    def why_excluded(self) -> str:
        if not self.row["expected"]:
            return "the target is blank or missing"
        if not self.row["prompt"].strip():
            return "the prompt has no text"
        return "no answer format fits the target"


@dataclass(frozen=True)
class Draft:
    log: Log
    tasks: Mapping[str, DraftTask]
    shortened: int  # Targets that were cut down to their final answer.
    shows_choices: bool

    @property
    def name(self) -> str:
        named = (self.log.contents.task or self.log.path.stem).rpartition("/")[2]
        return "-".join(re.findall(r"[A-Za-z0-9_]+", named))[:60] or "draft"

    @property
    def spec_name(self) -> str:
        return f"{self.name}.cuj.yaml"

    @property
    def graders(self) -> Counter[str]:
        return Counter(task.graders[0] for task in self.tasks.values() if task.graders)

    @property
    def excluded(self) -> dict[str, str]:
        return {task_id: task.why_excluded for task_id, task in self.tasks.items() if not task.graders}

    def without_guess_for(self, task_ids: Collection[str | None]) -> "Draft":
        """The next guess for the tasks whose present one failed its proof."""
        tasks = {
            key: replace(task, graders=task.graders[1:])
            for key, task in self.tasks.items()
            if key in task_ids
        }
        return replace(self, tasks={**self.tasks, **tasks})

    def remarks(self) -> list[str]:
        """What was guessed and what was left out, each on one line."""
        return [" ".join(printable(line).split()) for line in self._remarks()]

    def _remarks(self) -> Iterator[str]:
        facts = self.log.facts
        yield f"Drafted {count(len(self.tasks), 'task')} from {facts.name}, a log of {facts.tool}."
        if facts.gap:
            yield f"The log is incomplete: {facts.gap}. Only those are here."
        yield from facts.notes
        for grader, tasks in self.graders.most_common():
            first = next(task for task in self.tasks.values() if list(task.graders[:1]) == [grader])
            like = quote(first.row["expected"], 40)
            kind = _NAMED[grader].partition("#")[0].strip() if grader in _NAMED else f"`{grader}`"
            yield f"Guessed the grader {kind} for {count(tasks, 'task')}, from targets such as {like}."
        if self.shortened:
            yield f"Guessed that the answer is after #### or in \\boxed{{}} in {count(self.shortened, 'target')}."
        if aliased := sum(bool(task.row["aliases"]) for task in self.tasks.values()):
            yield f"Guessed that any one of several targets is right, for {count(aliased, 'task')}."
        if scorer := facts.picked.get("scorer"):
            yield f"The log's own scorer, {quote(scorer, 60)}, is not copied: `score` shows where they differ."
        for why, tasks in Counter(self.excluded.values()).items():
            yield f"Excluded {count(tasks, 'task')}: {why}."

    def files(self) -> dict[str, str]:
        """Raises InputError if no task is left. The log's texts are cells, which are never rendered."""
        graders, dataset = self.graders, f"{self.name}.tasks.jsonl"
        if not graders:
            raise InputError(
                f"no task can be drafted from {self.log.path} ({listing(dict.fromkeys(self.excluded.values()))}): "
                f"write a spec with its ids, such as {quote(next(iter(self.tasks)), 60)}, and `score` the log"
            )
        grader = graders.most_common(1)[0][0]
        rows = [task.row for task in self.tasks.values()]
        if len(graders) > 1:
            rows = [{**task.row, "grader": (*task.graders, grader)[0]} for task in self.tasks.values()]
            grader = '"{{ grader }}"'
        unused = [name for name in ("aliases", "choices") if not any(row[name] for row in rows)]
        lines = (to_json({name: row[name] for name in row if name not in unused}) + "\n" for row in rows)
        return {self.spec_name: "\n".join(self._spec(dataset, grader)) + "\n", dataset: "".join(lines)}

    def _spec(self, dataset: str, grader: str) -> Iterator[str]:
        yield "# yaml-language-server: $schema=./cujspec.schema.json"
        yield from (f"# {line}" for line in self.remarks())
        yield from ("cujspec: 1", f"name: {_yaml(self.name)}")
        if named := [name for name in _NAMED if name in self.graders]:
            yield from ("", "graders:", *(f"  {name}: {_NAMED[name]}" for name in named))
        yield from ("", "tasks:", f"  - from: {dataset}", f"    grader: {grader}")
        if self.shows_choices:
            yield "    show_choices: false   # the prompts list them already"
        if excluded := self.excluded:
            yield from ("", "exclude:", *(f"  {_yaml(task_id)}: {why}" for task_id, why in excluded.items()))


def draft_of(log: Log) -> Draft:
    questions: dict[str, Question] = {}
    for sample in log.samples():
        task_id, question = as_text(sample.id).strip(), sample.question
        if not task_id:
            raise InputError(f"{log.place(sample.at)}: the id is blank: name another with --map id=")
        if questions.setdefault(task_id, question).targets != question.targets:
            raise InputError(
                f"{log.place(sample.at)}: the id {quote(task_id, 60)} has two different targets: "
                "name what tells the samples apart with --map id="
            )
    rows = {task_id: _row(task_id, question) for task_id, question in questions.items()}
    looks = {task_id: _look(row) for task_id, row in rows.items()}
    answers = [as_text(row["expected"]) for row in rows.values() if row["expected"]]
    # One answer says little: "A" may be a word, and "12" one of a set of answers in maths.
    lettered = all(map(_LETTER.fullmatch, answers))
    if 2 * sum(look == "number" for look in looks.values()) > len(answers):
        looks |= {
            task_id: "number"
            for task_id, row in rows.items()
            if looks[task_id] == "text" and row["expected"][0].isdigit()
        }
    maths = "math" in looks.values() or any(re.search(r"\\[a-z]|\w\^[\w{(-]", each) for each in answers)
    tasks = {task_id: DraftTask(row, ()) for task_id, row in rows.items()}
    for task_id, row in rows.items():
        if row["expected"]:
            guesses = _guesses(looks[task_id], questions[task_id], lettered=lettered, maths=maths)
            tasks[task_id] = DraftTask(row, guesses)
    every = questions.values()
    shortened = sum(final_answer(target) != target.strip() for each in every for target in each.targets[:1])
    return Draft(log, tasks, shortened, any(each.choices and each.shows_choices for each in every))


def _row(task_id: str, question: Question) -> dict[str, Data]:
    expected: Data
    expected, *aliases = list(dict.fromkeys(filter(None, map(final_answer, question.targets)))) or [""]
    if question.choices and aliases:
        expected, aliases = [expected, *aliases], []
    return {
        "id": task_id,
        "prompt": question.prompt,
        "expected": expected,
        "aliases": aliases,
        "choices": [as_text(each) for each in question.choices],
    }


def _look(row: Mapping[str, Data]) -> str | None:
    if not row["choices"] and _FRACTION.fullmatch(row["expected"]):
        return "number"
    found = inferred_format(Case(expected=row["expected"], choices=tuple(row["choices"])))
    return None if found is None else found.type


def _guesses(look: str | None, question: Question, *, lettered: bool, maths: bool) -> Sequence[str]:
    if question.contains:
        return ("mention",)
    if lettered or look == "choice":
        return ("choice",)
    guesses = ["math"] if maths and look != "boolean" else []
    if look == "number":
        guesses += ["amount", "text"]
    elif look is not None:
        guesses += [look, "text"]
    return list(dict.fromkeys(guesses))


def _yaml(text: str) -> str:
    import yaml

    return yaml.safe_dump(text, default_style='"', width=1 << 30).rstrip("\n")
