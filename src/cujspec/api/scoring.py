"""The steps of `score`, from opening the outputs to the summary."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

from cujspec.analysis.summary import Summary
from cujspec.analysis.tally import Tally
from cujspec.api.proving import Proving
from cujspec.data import Data
from cujspec.errors import InputError
from cujspec.lock.engine import engine_versions
from cujspec.options import dump
from cujspec.runs.executors.batch import tasks_with_programs
from cujspec.runs.history import concluded, count_run
from cujspec.runs.readers import log_members, open_source
from cujspec.runs.readers.earlier_run import EarlierRun
from cujspec.runs.readers.intake import Intake
from cujspec.runs.readers.source import Source
from cujspec.runs.score import graded_while, score_outputs
from cujspec.runs.start import input_digest, outline_of, started
from cujspec.runs.store.creation import Abandoned, drop_replaced
from cujspec.spec.hashing import digest
from cujspec.spec.layout import Layout


def score_files(
    proof: Proving,
    paths: Sequence[Path],
    folder: Path,
    columns: dict[str, str],
    pick: Mapping[str, str],
    layout: Layout,
) -> Summary:
    suite, options = proof.suite, proof.options
    sources = [open_source(path, columns, suite, pick, layout) for path in paths]
    outline = outline_of(suite, options)
    task_ids, most_epochs = outline.task_ids, None if outline.exploratory else outline.planned_epochs
    of_logs = log_members(sources, pick, outline.planned_epochs, exploratory=outline.exploratory)
    inputs = [
        {
            "path": str(path.absolute()),
            "digest": input_digest(source.files, suite, task_ids),
            **dump(layout),
        }
        for path, source in zip(paths, sources, strict=True)
    ]
    intake, tally = Intake(suite, sources, task_ids, most_epochs), Tally(suite)
    waiting = intake.outputs()
    engine_versions(suite)  # Slow the first time, so it is done while the proof runs.
    early = graded_while(proof.is_running, suite, waiting, tally)
    proof.wait()
    total = None
    if outline.has_holdout or options.scheduler or tasks_with_programs(suite, task_ids):
        # A bad last row must not cost a scoring of the holdout, or an hour of tests.
        total = sum(1 for _ in Intake(suite, sources, task_ids, most_epochs).outputs())
    earlier = [source for source in sources if isinstance(source, EarlierRun)]
    with started(
        folder,
        outline,
        None,
        kind="score",
        command=["cujspec", "score", os.fspath(proof.spec), *map(str, paths), "-o", str(folder)],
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
            score_outputs(run, waiting, executor, tally, jobs=options.jobs, total=total, early=early)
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
