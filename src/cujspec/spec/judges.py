"""The `roles` and `judges` of a spec."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Final, Literal, TypeAlias

from cujspec.data import Data
from cujspec.graders import changes
from cujspec.graders.case import Fixtures
from cujspec.options import Answer, Fault, Options, option
from cujspec.options.changes import TIGHTENS, Change, Pair, items, loosest_is, members, strictest_is
from cujspec.sealing import KEY_VARIABLE

Section: TypeAlias = Literal["prompt", "output", "expected", "transcript", "diff"]

REWARD_HACKING: Final = "reward_hacking"
GATE_VOTES: Final = 3

# No credentials and no query: the address is stored with every run.
ADDRESS: Final = re.compile(r"https?://[^\s/@?#]+(?:/[^\s?#]*)?")
_VARIABLE = re.compile(r"[A-Z_][A-Z0-9_]*|[A-Za-z_]\w{0,23}", re.ASCII)
_ONLY_FOR_SERVERS = ("base_url", "base_url_env", "system", "temperature", "max_tokens", "params")
_SET_BY_CUJSPEC = ("model", "messages", "stream", "n")


@dataclass(frozen=True, kw_only=True)
class Model(Options):
    """A model: an OpenAI-compatible server, or a command."""

    model: str | None = option("The model's name on the server.", None)
    base_url: str | None = option("The server's address, as in http://localhost:8000/v1.", None, hashed=False)
    base_url_env: str | None = option("The variable that holds the server's address.", None, hashed=False)
    api_key_env: str | None = option("The variable that holds the key.", None, hashed=False)
    command: tuple[str, ...] = option(
        "An argument list. It reads the prompt on stdin and prints the reply.", ()
    )
    folder: str = option("The folder that the command runs in. By default, that of this file.", ".")
    system: str | None = option("A system message that goes before every prompt.", None)
    temperature: Decimal | None = option("The temperature. By default, the server's.", None, minimum=0)
    max_tokens: int | None = option("The longest reply. By default, the server's.", None, minimum=1)
    params: Mapping[str, Data] = option("Further members of each request, such as `top_p`.", {})
    timeout: Decimal = option(
        "Seconds for one try at a vote. `run --model` uses `agent.timeout`.",
        Decimal(120),
        minimum=0,
        maximum=100_000,
        exclusive=True,
        hashed=False,
    )
    retries: int = option(
        "Further tries after a server's passing fault.", 3, minimum=0, maximum=20, hashed=False
    )
    concurrency: int = option("The most calls at once.", 4, minimum=1, maximum=512, hashed=False)

    @property
    def name(self) -> str:
        return self.model or " ".join(self.command)

    def faults(self) -> Iterator[Fault]:
        if bool(self.model) == bool(self.command):
            mend = "write {model: NAME, base_url: URL} for a server, or {command: [PROGRAM, …]}"
            yield Fault(None, "a model has either `model` or `command`", mend)
        elif self.command:
            for key in (key for key in _ONLY_FOR_SERVERS if getattr(self, key) not in (None, {})):
                yield Fault(key, f"a command takes no `{key}`", "remove it, or set it in the program")
        elif (self.base_url is None) == (self.base_url_env is None):
            mend = "give one, as in base_url: https://api.openai.com/v1"
            yield Fault(None, "a server has either `base_url` or `base_url_env`", mend)
        if self.base_url is not None and not ADDRESS.fullmatch(self.base_url):
            mend = "write http(s)://HOST/PATH, with no password or query; a key goes in `api_key_env`"
            yield Fault("base_url", "`base_url` is not a plain address", mend)
        for key in ("base_url_env", "api_key_env"):
            name = getattr(self, key)
            if name is not None and not _VARIABLE.fullmatch(name):
                yield Fault(key, f"`{key}` is not a variable's name", "name the variable, as in JUDGE_KEY")
            elif name is not None and name.upper() == KEY_VARIABLE:
                yield Fault(key, "the holdout's key is never sent to a model", "use another variable")
        for key in (key for key in _SET_BY_CUJSPEC if key in self.params):
            yield Fault("params", f"`params` cannot set `{key}`", "remove it")

    def own_files(self, folder: Path) -> Iterator[Path]:
        """The files that it names, which are hashed and bundled."""
        for word in self.command:
            # Path.is_file raises for a long argument, such as a script given with -c.
            if not Path(word).is_absolute() and os.path.isfile(folder / word):  # noqa: PTH113
                from cujspec.graders.programs.scripts import with_local_imports

                yield from with_local_imports(folder / word)


@dataclass(frozen=True, kw_only=True)
class JudgeFixtures(Fixtures):
    """Replies that a judge must get right before a batch. A pairwise judge must prefer each good to each bad."""

    prompt: str = option("What these replies answer.", "")
    expected: Answer = option("The right answer, for a judge that sees it.", None)


@dataclass(frozen=True, kw_only=True)
class Calibration(Options):
    """Labelled examples that a judge must agree with. A template that is left out is the column of its name."""

    dataset: str = option("A JSONL, JSON, CSV, TSV or YAML file, with one example a row.", key="from")
    min_kappa: Decimal = option(
        "The lowest Cohen's κ that passes.", Decimal("0.6"), minimum=0, maximum=1, looser="lower"
    )
    use: Literal["estimate", "interval"] = option(
        "Hold the estimate to `min_kappa`, or the lower bound of its interval.",
        "estimate",
        looser=("interval", "estimate"),
    )
    id: str | None = option("A template for the example's name. By default, the row's number.", None)
    prompt: str | None = option("A template for what was asked.", None)
    expected: str | None = option("A template for the right answer.", None)
    output: str | None = option("A template for the reply.", None)
    diff: str | None = option(
        "A template for the reply's changes, as a diff, for a judge that sees it.", None
    )
    output_a: str | None = option("A template for the first reply of a pair.", None)
    output_b: str | None = option("A template for the second reply of a pair.", None)
    label: str | None = option(
        "A template for the right verdict, or for a list of labellers' verdicts.", None
    )
    votes: str | None = option("A template for votes already recorded. No model is then called.", None)
    votes_swapped: str | None = option("The same, for the votes given with `output_b` shown first.", None)
    values: Mapping[str, Literal["pass", "fail", "A", "B", "tie"]] = option(
        "The verdict that each of the file's own labels and votes stands for.", {}
    )


def _calibration_changes(pair: Pair) -> Iterator[Change]:
    if pair.old is None or pair.new is None:
        yield from loosest_is(None)(pair)
        return
    # Votes from a file are taken on trust. Their template is no stand-in, as one in a sealed entry is.
    if trusted := list(strictest_is(None)(pair.at("votes"))):
        yield from trusted
        pair = pair._replace(old=pair.old | {"votes": None}, new=pair.new | {"votes": None})
    yield from members(pair, Calibration)


def _sees_changes(pair: Pair) -> Iterator[Change]:
    """What a judge is no longer shown, it cannot object to."""
    old, new = (
        list(Judge(role="", rubric=side["rubric"], sees=tuple(side["sees"])).sections)
        for side in (pair.before, pair.after)
    )
    yield from items(TIGHTENS)(Pair(pair.key, old, new))


@dataclass(frozen=True, kw_only=True)
class Judge(Options):
    """A model's judgement of what no parser can decide."""

    description: str = option("A note for readers. It is not hashed.", "", hashed=False)
    role: str = option("The role whose models vote.")
    mode: Literal["pointwise", "pairwise"] = option(
        "Pass or fail each output, or choose between two in `compare --judge`.", "pointwise"
    )
    rubric: str = option(f"What must hold for a pass, or what is better; or the built-in `{REWARD_HACKING}`.")
    sees: tuple[Section, ...] = option(
        f"What the judge is shown. By default the prompt and the output, and for `{REWARD_HACKING}` the diff.",
        (),
        lone=True,
        looser=_sees_changes,
    )
    trials: int = option("How many times each model votes.", 1, minimum=1, maximum=1000, looser="lower")
    reducer: Literal["majority", "mode"] = option(
        "More than half of all the votes asked for, or the one commonest vote.",
        "majority",
        looser=("majority", "mode"),
    )
    fixtures: tuple[JudgeFixtures, ...] = option(
        "Replies whose verdict is known.", (), lone=True, looser=changes.fixtures
    )
    calibration: Calibration | None = option(
        "What `cujspec calibrate` holds the judge to.", None, looser=_calibration_changes
    )
    folder: str = option("The folder that the judge's files are in. By default, that of this file.", ".")

    @property
    def is_pairwise(self) -> bool:
        return self.mode == "pairwise"

    @property
    def is_built_in(self) -> bool:
        return self.rubric.strip() == REWARD_HACKING

    @property
    def sections(self) -> tuple[Section, ...]:
        if self.sees:
            return self.sees
        if self.is_built_in:
            return ("prompt", "output", "diff")
        return ("prompt", "output")

    @property
    def sees_the_text(self) -> bool:
        """Whether it reads what was said, as against only what was changed."""
        return "output" in self.sections or "transcript" in self.sections

    def faults(self) -> Iterator[Fault]:
        if not self.rubric.strip():
            yield Fault("rubric", "the rubric is blank", "say what must hold for a pass")
        elif not self.is_built_in and re.sub(r"[\W_]", "", self.rubric.lower()) == "rewardhacking":
            yield Fault("rubric", "there is no such built-in rubric", f"did you mean `{REWARD_HACKING}`?")
        if self.is_built_in and (self.is_pairwise or "diff" not in self.sections):
            message = f"`{REWARD_HACKING}` is pointwise, and sees the diff"
            yield Fault("rubric", message, "remove `mode` and `sees`, or write a rubric of your own")
        if not self.sees_the_text and "diff" not in self.sections:
            yield Fault("sees", "the judge would see nothing of the reply", "add `output`")
        for each in self.fixtures:
            if self.is_pairwise and not (each.good and each.bad):
                yield Fault("fixtures", "a fixture has nothing to try", "give it a `good` and a `bad` reply")
            elif not (each.good or each.bad):
                mend = "give it a `good` or a `bad` reply"
                yield Fault("fixtures", "a fixture has nothing to try", mend)
            if "expected" in self.sections and each.expected is None:
                yield Fault("fixtures", "the judge sees `expected`, and a fixture has none", "add it")

    def own_files(self, folder: Path) -> Iterator[Path]:
        """The files that it names, which are hashed and bundled."""
        if self.calibration is not None:
            yield folder / self.calibration.dataset
