"""Make a student's Markdown harmless. Formgrader and nbgrader's feedback render it unchecked."""

import re
from typing import Any

from mlcourse.engine.outputs import safe_bundle
from mlcourse.notes import as_text
from mlcourse.repair.reading import joined

# Each of these stops working when a space is put after it, and the text still reads the same.
OPENERS = re.compile(
    r"""
      <(?=[a-z/!?])  # A tag.
    | \](?=\((?!https?://|attachment:|data:image/(png|jpeg);base64,))  # A link to anything else.
    | \](?=:(?!\ ?https?://))  # The same, by reference.
    | \\(?=href|require|style|class|cssId|unicode|mmlToken|def|let|(re)?newcommand)  # MathJax.
    | m(?=ermaid)  # A diagram, which a script draws.
    """,
    re.VERBOSE | re.IGNORECASE,
)


def sanitize_markdown(source: str) -> str:
    return OPENERS.sub(r"\g<0> ", source)


def safe_attachments(attachments: Any) -> dict[str, dict[str, str]]:
    """Return the pasted pictures that are plain rasters."""
    found = attachments.items() if isinstance(attachments, dict) else []
    bundles = {as_text(name): safe_bundle(_joined(bundle)) for name, bundle in found}
    return {name: b for name, b in bundles.items() if b and "text/plain" not in b}


def _joined(bundle: Any) -> dict:
    found = bundle.items() if isinstance(bundle, dict) else []
    return {mime: as_text(joined(text)) for mime, text in found}
