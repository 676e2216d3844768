"""Grading stored outputs."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from cujspec.analysis.summary import Summary
from cujspec.analysis.tally import Tally
from cujspec.api.suite import load
from cujspec.data import Data
from cujspec.diagnostics import render
from cujspec.errors import InputError
from cujspec.options import dump
from cujspec.runs.executors.batch import tasks_with_programs
from cujspec.runs.history import concluded, count_run
from cujspec.runs.readers import expanded, log_members, open_source
from cujspec.runs.readers.earlier_run import EarlierRun
from cujspec.runs.readers.intake import Intake
from cujspec.runs.readers.source import Source
from cujspec.runs.score import score_outputs
from cujspec.runs.start import (
    RunOptions,
    StrPath,
    as_paths,
    check_jobs,
    input_digest,
    outline_of,
    started,
    takes_run_options,
)
from cujspec.runs.store.creation import Abandoned, check_free, drop_replaced
from cujspec.spec.hashing import digest
from cujspec.spec.layout import Layout
from cujspec.spec.model import Suite


@takes_run_options
def score(
    spec: StrPath,
    outputs: StrPath | Sequence[StrPath],
    folder: StrPath,
    *,
    columns: Mapping[str, str] | None = None,
    pick: Mapping[str, str] | None = None,
    header: Sequence[str] = (),
    rows: str | None = None,
    **keywords: Any,
) -> Summary:
    """Grade files of outputs, other tools' logs, or earlier runs' outputs, into a new run folder.

    `columns` names the files' own columns, as {"id": "task_id"}. `pick` chooses among a log's models,
    prompts, filters or scorers, as {"filter": "strict-match"}. `header` names the columns of a table that
    has none, and `rows` is a JSONPath to the rows of nested JSON. `notify` is told what was skipped.
    """
    options, paths, folder = RunOptions(**keywords), expanded(as_paths(outputs)), Path(folder)
    columns, pick = dict(columns or {}), pick or {}
    layout = Layout(columns=tuple(header), rows=rows).checked()
    _check_paths(paths, folder)
    suite = proven(spec, folder, options)
    sources = [open_source(path, columns, suite, pick, layout) for path in paths]
    outline = outline_of(suite, options)
    task_ids, most_epochs = outline.task_ids, None if outline.exploratory else outline.planned_epochs
    of_logs = log_members(sources, pick, outline.planned_epochs, exploratory=outline.exploratory)
    inputs = [
        {"path": str(path.absolute()), "digest": input_digest(source.files, suite, task_ids), **dump(layout)}
        for path, source in zip(paths, sources, strict=True)
    ]
    total = None
    if outline.has_holdout or options.scheduler or tasks_with_programs(suite, task_ids):
        # A bad last row must not cost a scoring of the holdout, or an hour of tests.
        total = sum(1 for _ in Intake(suite, sources, task_ids, most_epochs).outputs())
    earlier = [source for source in sources if isinstance(source, EarlierRun)]
    intake, tally = Intake(suite, sources, task_ids, most_epochs), Tally(suite)
    with started(
        folder,
        outline,
        None,
        kind="score",
        command=["cujspec", "score", os.fspath(spec), *map(str, paths), "-o", str(folder)],
        inputs=inputs,
        origins=[
            asdict(each) for source in earlier for each in source.origins(task_ids, outline.registration.head)
        ],
        outputs=_outputs_id(
            sources,
            [each["digest"] for each in inputs],
            options.split,
            [columns, dict(pick), *dump(layout).values()],
        ),
        columns=columns,
        **of_logs,
    ) as (run, executor, judge_outputs):
        carried = [each for source in earlier for each in source.run.counted()]
        try:
            score_outputs(run, intake.outputs(), executor, tally, jobs=options.jobs, total=total)
        except InputError as error:
            raise Abandoned from error
        except KeyboardInterrupt:
            count_run(run, "unfinished", options.notify, carried)
            raise
        # Only now, so that a file with a bad row leaves nothing behind.
        count_run(run, "unfinished", options.notify, carried)
        drop_replaced(folder)
        judge_outputs(run)
        tally.judges = run.judged()
        for line in intake.notes():
            options.notify(line)
        return concluded(run, tally, options.notify)


def _outputs_id(sources: Sequence[Source], digests: Sequence[str], split: str | None, read_as: Data) -> str:
    """Alike for two scorings of the same outputs, and for a run and the scoring of its folder."""
    if len(sources) == 1 and isinstance(only := sources[0], EarlierRun):
        config = only.run.config
        if config.selection.get("split") == split:
            return config.outputs_id
    ids = [
        source.run.config.outputs_id if isinstance(source, EarlierRun) else known
        for source, known in zip(sources, digests, strict=True)
    ]
    return digest([sorted(ids), split, read_as])


def proven(spec: StrPath, folder: Path, options: RunOptions) -> Suite:
    """The suite for a new run. What is quick to refuse is refused before the proof."""
    check_jobs(options.jobs)
    check_free(folder, overwrite=options.overwrite)
    suite = load(spec, key_file=options.key_file, jobs=options.jobs)
    # Whatever the model says, one task of each pair fails.
    if conflicts := [each for each in suite.warnings if each.code == "conflicting-tasks"]:
        options.notify(render(conflicts))
    if codes := ", ".join(sorted({each.code for each in suite.warnings})):
        options.notify(f"the spec has warnings ({codes}): `cujspec check {os.fspath(spec)}` shows them")
    return suite


def _check_paths(paths: Sequence[Path], folder: Path) -> None:
    if not paths:
        raise InputError("name at least one file of outputs")
    seen = set()
    for path in paths:
        real = Path(os.path.realpath(path))  # `resolve` raises on a loop of links.
        if real.is_relative_to(os.path.realpath(folder)):
            raise InputError(f"the outputs {path} are in the folder to be written: choose another with -o")
        if real in seen:
            raise InputError(f"{path} is given twice, and would count as further epochs: name it once")
        seen.add(real)
