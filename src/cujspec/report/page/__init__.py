"""The report as one HTML file that uses no network."""

import re
from base64 import b64encode
from collections.abc import Iterable, Iterator, Mapping
from hashlib import sha256
from importlib.resources import files
from urllib.parse import urlencode

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup, escape

from cujspec.analysis.gates import rule_of
from cujspec.analysis.shares import Share, percent, span, typed_percent
from cujspec.analysis.summary import Summary
from cujspec.report import disagreements, judges, phrases
from cujspec.report.page import words
from cujspec.report.page.results import results_json
from cujspec.report.rows import Row, plain
from cujspec.version import __version__

_LISTED = 500
_SCRIPTS = ("results.js", "marks.js", "detail.js", "page.js")  # Each uses those before it.


def html_report(summary: Summary, rows: Iterable[Row]) -> Iterator[str]:
    template, style, *scripts = (
        files(__name__).joinpath(name).read_text(encoding="utf-8")
        for name in ("page.html.j2", "page.css", *_SCRIPTS)
    )
    script = "".join(scripts)
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True, finalize=_printable
    )
    environment.filters |= {
        "percent": percent,
        "typed": typed_percent,
        "span": span,
        "x": _x,
        "coded": _coded,
        "dated": words.dated,
        "link": _link,
        "n": "{:,}".format,
    }
    return environment.from_string(template).generate(
        s=summary,
        phrases=phrases,
        disagreements=disagreements,
        judges=judges,
        words=words,
        rule_of=rule_of,
        provenance=list(phrases.provenance(summary, _LISTED)),
        findings=phrases.brief_findings(summary),
        listed=_LISTED,
        version=__version__,
        style=Markup(style),
        script=Markup(script),
        # Only this script and this style may run, whatever a model wrote.
        policy=f"default-src 'none'; style-src {_source(style)}; script-src {_source(script)}",
        results=map(Markup, results_json(summary, rows)),
    )


def _printable(value: object) -> object:
    return plain(value) if type(value) is str else value


def _coded(text: str) -> Markup:
    """The text, with what stands between backticks set as code. `re` would escape the tags in a Markup."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(plain(text)))))


def _link(filters: Mapping[str, str | None]) -> str:
    """The address of a view of the results."""
    return "#" + urlencode({name: plain(value) for name, value in filters.items() if value})


def _x(share: Share) -> str:
    """A share as a position or a length in a drawing."""
    return f"{float(share):.2%}"


def _source(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode('utf-8')).digest()).decode('ascii')}'"
