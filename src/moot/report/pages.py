"""Fills the templates. A page carries its own styles and script, and its policy forbids every request."""

import re
from base64 import b64encode
from collections.abc import Mapping
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any, Protocol

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from moot.measures.wording import counted, dollars, p_value
from moot.report.packing import inert

_ASSETS = Path(__file__).parent / "assets"
_STYLES = ("page.css", "run.css", "step.css", "list.css")
# The scripts are joined into one module. page.js starts it, so it comes last.
_SCRIPTS = ("dom.js", *sorted({file.name for file in _ASSETS.glob("*.js")} - {"dom.js", "page.js"}), "page.js")


class HtmlReport(Protocol):
    """The report of a store or of logs, as the viewer needs it."""

    def page(self, *, live: str) -> str:
        """The whole page. `live` is the viewer's stamp. The page holds no runs, and asks the viewer for them."""

    def run(self, id_: str) -> bytes:
        """One run, packed."""

    def stamp(self, id_: str | None = None) -> str:
        """A version string that changes whenever the store or the logs do, or else the one run."""


def render(template: str, runs: Mapping[str, bytes], *, live: str, **context: Any) -> str:
    script = _assets(_SCRIPTS)
    allowed = b64encode(sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; script-src 'sha256-{allowed}'; style-src 'unsafe-inline'; img-src data:"
    return (
        _templates()
        .get_template(template)
        .render(
            policy=policy + "; base-uri 'none'; form-action 'none'" + "; connect-src 'self'" * bool(live),
            styles=_assets(_STYLES),
            script=script,
            runs={id_: Markup(b64encode(packed).decode()) for id_, packed in runs.items()},
            live=live,
            version=version("moot"),
            **context,
        )
    )


def fragment(template: str, **context: Any) -> str:
    """A part of a page, which the viewer's script asks for."""
    return _templates().get_template(template).render(context)


def _with_code(text: str, opening: str = r"moot |--|params\.|games\.") -> Markup:
    """The text as HTML, with each `moot ...` command, `--flag` and study key in a code element, or what opens so."""
    pieces = enumerate(re.split(f"`((?:{opening})[^`]*)`", inert(text)))
    return Markup().join(Markup("<code>{}</code>").format(piece) if n % 2 else piece for n, piece in pieces)


@cache
def _assets(names: tuple[str, ...]) -> Markup:
    return Markup("\n".join((_ASSETS / name).read_text(encoding="utf-8") for name in names))


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: inert(value) if type(value) is str else value,
    )
    templates.filters |= {"counted": counted, "dollars": dollars, "p_value": p_value, "with_code": _with_code}
    return templates
