"""Asking judges, and storing their votes. A run that has none imports nothing of theirs."""

from collections.abc import Callable, Sequence

from cujspec.analysis.judged import pointwise_judges
from cujspec.runs.options import Notify
from cujspec.runs.store.folder import Run
from cujspec.spec.model import Suite


def judges_ready(
    suite: Suite, task_ids: Sequence[str], *, wanted: bool, binding: bool, jobs: int | None, notify: Notify
) -> Callable[[Run], None]:
    """What to do once the graders are done. Whatever the judges lack is refused now, before anything is spent."""
    if not wanted or not pointwise_judges(suite, task_ids):
        return lambda run: None
    from cujspec.runs.judging.track import judge_run, seat_panels

    panels = seat_panels(suite, task_ids, binding=binding)
    return lambda run: judge_run(run, panels, jobs, notify)
