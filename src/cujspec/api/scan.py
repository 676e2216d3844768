"""`scan`: look for tasks' text in corpora."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from cujspec.data import Data
from cujspec.errors import InputError
from cujspec.lock.corpus import Unreadable, corpus_files
from cujspec.lock.names import lock_path, spec_path
from cujspec.lock.overlap import FEWEST_WORDS, Overlap, Search
from cujspec.progress import progress
from cujspec.sealing import find_key
from cujspec.spec.checks import NEEDS_KEY
from cujspec.spec.load import resolve_suite

WORDS = 13
CAVEAT = (
    "Finding nothing is weak evidence: it covers only these files, word for word, "
    "and misses paraphrases, translations and whatever else a model was trained on."
)


@dataclass(frozen=True)
class Scan:
    ngram: int
    tasks: int  # How many were looked for.
    files: int
    words: int
    overlaps: tuple[Overlap, ...]
    too_short: tuple[str, ...]  # Tasks with too few words of their own to be looked for.
    unopened: tuple[str, ...]  # Sealed files, for want of the key.
    unread: Mapping[str, str]  # Files of the corpus, each with the reason.

    @property
    def exit_status(self) -> int:
        if self.overlaps:
            return 1
        return 3 if self.unread or self.unopened else 0

    def as_data(self) -> Data:
        overlaps = [each.as_data() for each in self.overlaps]
        return vars(self) | {"overlaps": overlaps, "caveat": CAVEAT}


def scan(
    spec: str | Path,
    corpora: Iterable[str | Path],
    *,
    ngram: int = WORDS,
    min_share: float = 0,
    split: str | None = None,
    key_file: Path | None = None,
) -> Scan:
    """Look for runs of `ngram` words from each task in files and folders of text."""
    if ngram < 1:
        raise InputError("`ngram` is a number of words: use 1 or more")
    suite = resolve_suite(Path(spec), find_key(key_file))
    unopened = () if suite.key or split == "dev" else tuple(entry.file for entry in suite.sealed)
    tasks = [task for task in suite.tasks.values() if split in (None, task.split)]
    if not tasks:
        mend = NEEDS_KEY if unopened else "leave out --split"
        raise InputError(f"there is no task to look for: {mend}")
    search = Search(tasks, ngram)
    if len(search.unsought) == len(tasks):
        raise InputError(
            f"no task has {min(ngram, FEWEST_WORDS)} words of its own to look for: try a lower --ngram"
        )
    named = [corpora] if isinstance(corpora, str | Path) else corpora
    files = corpus_files(map(Path, named), own=(spec_path(suite), lock_path(suite), *suite.sources))
    unread = {}
    with progress("Scanning", len(files)) as advance:
        for file in files:
            try:
                search.read(file)
            except Unreadable as error:
                unread[str(file)] = str(error)
            advance(1)
    if not search.words_read:
        why = "".join(f" ({file}: {reason})" for file, reason in list(unread.items())[:1])
        raise InputError(f"the corpus holds no text{why}: name files of UTF-8 text, or folders of them")
    return Scan(
        ngram=ngram,
        tasks=len(tasks) - len(search.unsought),
        files=len(files) - len(unread),
        words=search.words_read,
        overlaps=tuple(each for each in search.overlaps() if each.share >= min_share),
        too_short=tuple(search.unsought),
        unopened=unopened,
        unread=unread,
    )
