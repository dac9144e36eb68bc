"""The templates of all our pages, in which whatever is filled in is escaped."""

import base64
import functools
import hashlib

from jinja2 import Environment, PackageLoader, StrictUndefined

from mlcourse.reporting.markdown import render, render_line
from mlcourse.reporting.sentences import counted, number


def script_hash(script: str) -> str:
    """Return what lets this one script run under a page's content security policy."""
    return "sha256-" + base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()


TEMPLATES = Environment(
    loader=PackageLoader("mlcourse.reporting"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.filters.update(
    number=functools.partial(number, digits=2),
    counted=counted,
    markdown=render,
    line=render_line,
    script_hash=script_hash,
)
