"""Markdown with mathematics as HTML that runs nothing and fetches nothing."""

import functools
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

import nh3
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

LONGEST_TEXT, LONGEST_FORMULA = 50_000, 5000  # Characters. Anything longer is shown as typed.
MACRO = re.compile(r"\\(def|let|(re)?new\w+|DeclareMathOperator)\b")  # They can expand without end.
# Any other `<` is the student's own text, as in `lam<lam0`.
PLAIN_TAG = re.compile(r"</?(b|i|u|em|strong|sub|sup|code|br|p|center) ?/?>", re.IGNORECASE)
IMAGE_TAG = re.compile(r"""<img\s[^>]*?\bsrc=(?:"([^"]*)"|'([^']*)')""", re.IGNORECASE)
PICTURE_URL = re.compile(r"data:image/(png|jpeg);base64,[A-Za-z0-9+/=]+")
MATH_TAGS = """
    math mi mn mo ms mtext mspace mrow mfrac msqrt mroot mstyle mpadded mphantom menclose msub msup
    msubsup munder mover munderover mtable mtr mtd
""".split()
MATH_ATTRIBUTES = """
    display displaystyle mathvariant stretchy fence form accent linethickness movablelimits
    columnalign lspace rspace minsize maxsize scriptlevel width
""".split()
CLEANER = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS | set(MATH_TAGS),
    attributes={"a": {"href"}, "img": {"src", "alt"}, "ol": {"start"}}
    | {tag: set(MATH_ATTRIBUTES) for tag in MATH_TAGS},
    url_schemes={"http", "https", "data"},
    attribute_filter=lambda tag, name, value: _allowed(name, value),
)


def render(text: str, pictures: Mapping[str, str] | None = None) -> Markup:
    """Return the text as HTML. `pictures` has a data URL for each picture that it may show."""
    if len(PICTURE_URL.sub("", text)) > LONGEST_TEXT:
        return Markup("<pre>{}</pre>").format(text)
    return Markup(CLEANER.clean(_parser().render(text, {"pictures": pictures or {}})))


@functools.lru_cache(maxsize=256)  # Headings and rubric items recur on every page.
def render_line(text: str) -> Markup:
    """Return one line as HTML, in which "1. Title" is no list."""
    return Markup(CLEANER.clean(_parser().renderInline(text, {"pictures": {}})))


@functools.cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("html_block")
    parser.use(dollarmath_plugin, double_inline=True, allow_labels=False, renderer=_formula)
    parser.use(amsmath_plugin, renderer=lambda latex: _formula(latex, {"display_mode": True}))
    parser.add_render_rule("html_inline", _tag)
    parser.add_render_rule("image", _image)
    return parser


def _formula(latex: str, options: dict[str, Any]) -> str:
    return _mathml(latex, "block" if options["display_mode"] else "inline")


@functools.lru_cache(maxsize=4096)
def _mathml(latex: str, display: str) -> str:
    if len(latex) <= LONGEST_FORMULA and not MACRO.search(latex):
        bare = re.sub(r"\\(begin|end)\{equation\*?\}|\\nonumber\b", "", latex)
        with suppress(Exception):  # The converter's errors have no common base.
            return convert(re.sub(r"\{(aligned|eqnarray\*?)\}", "{align*}", bare), display=display)
    return f"<code>{escape(latex)}</code>"


def _tag(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    tag = tokens[index].content
    if image := IMAGE_TAG.match(tag):
        return _picture(image[1] or image[2] or "", env["pictures"]) or str(escape(tag))
    return tag if PLAIN_TAG.fullmatch(tag) else str(escape(tag))


def _image(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    source = str(tokens[index].attrs["src"])
    missing = str(escape(f"[A picture that did not come with the work: {unquote(source)[:200]}]"))
    return _picture(source, env["pictures"]) or missing


def _picture(source: str, pictures: Mapping[str, str]) -> str:
    url = pictures.get(unquote(source).removeprefix("./"), source)
    return f'<img alt="A picture" src="{url}">' if PICTURE_URL.fullmatch(url) else ""


def _allowed(attribute: str, value: str) -> str | None:
    if attribute == "src":
        return value if PICTURE_URL.fullmatch(value) else None
    return value if attribute != "href" or value.startswith(("http://", "https://")) else None
