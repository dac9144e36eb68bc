"""Read a student's notebook leniently, keeping only what grading needs."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

import nbformat
from nbgrader.utils import compute_checksum

from mlcourse.notebooks import COLAB_MARK
from mlcourse.notes import Finding, Ungradable, as_text, note

MOST_CELLS = 3000
MOST_TEXT = 2_000_000  # Characters, without pictures.
INLINE_PICTURE = re.compile(r"data:image/[\w+]+;base64,[A-Za-z0-9+/=]+")


@dataclass(eq=False)
class Cell:
    kind: str  # "code", "markdown" or "raw".
    source: str
    id: str = ""
    marks: dict[str, Any] = field(default_factory=dict)  # nbgrader's metadata, as found.
    attachments: Any = None
    printed: str | None = None  # What it printed when last run; None if it failed or never ran.
    raised: str = ""  # The type of the error in its saved output.

    @property
    def grade_id(self) -> str:
        return str(self.marks.get("grade_id", ""))

    @property
    def is_altered(self) -> bool | None:
        """Whether it differs from the release that the student had; None if nothing tells."""
        cell = {"cell_type": self.kind, "source": self.source, "metadata": {"nbgrader": self.marks}}
        try:
            return bool(self.marks["checksum"] != compute_checksum(nbformat.from_dict(cell)))
        except LookupError, TypeError, ValueError:
            return None


def looks_like_notebook(name: str, content: bytes) -> bool:
    start = content[:2000].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    signs = (b'"cells"', b'"nbformat"', b'"worksheets"')
    return name.lower()[-6:] == ".ipynb" or (start[:1] == b"{" and any(s in start for s in signs))


def read_cells(name: str, content: bytes) -> list[Cell]:
    if not content.strip():
        raise Ungradable(note(Finding.EMPTY_FILE, name))
    try:
        data = json.loads(content, strict=False)  # It knows the BOM and UTF-16.
        if "worksheets" in data:
            data = nbformat.reads(json.dumps(data), as_version=4)
        raw = [cell for cell in data["cells"] if isinstance(cell, dict)]
    except RecursionError:
        raise Ungradable(note(Finding.NESTED_JSON, name)) from None
    except UnicodeError:
        raise Ungradable(note(Finding.NOT_UTF8, name)) from None
    except json.JSONDecodeError as error:
        damaged = note(Finding.DAMAGED, name, error.lineno)
        raise Ungradable(damaged if error.pos else note(Finding.NOT_A_NOTEBOOK, name)) from None
    except ValueError, TypeError, LookupError, AttributeError, nbformat.ValidationError:
        raise Ungradable(note(Finding.NOT_A_NOTEBOOK, name)) from None
    if len(raw) > MOST_CELLS:
        raise Ungradable(note(Finding.TOO_MANY_CELLS, name, MOST_CELLS))
    cells = [_without_unpacking(_cell(cell)) for cell in raw]
    if sum(len(INLINE_PICTURE.sub("", cell.source)) for cell in cells) > MOST_TEXT:
        raise Ungradable(note(Finding.TOO_MUCH_TEXT, name, f"{MOST_TEXT:,}"))
    return cells


def _cell(raw: dict[str, Any]) -> Cell:
    text = re.sub(r"\r\n?", "\n", as_text(joined(raw.get("source") or ""))).lstrip("\ufeff")
    metadata = raw["metadata"] if isinstance(raw.get("metadata"), dict) else {}
    marks = metadata["nbgrader"] if isinstance(metadata.get("nbgrader"), dict) else {}
    kind = raw["cell_type"] if raw.get("cell_type") in ("code", "markdown") else "raw"
    cell_id = str(raw.get("id") or metadata.get("id") or "")  # Colab keeps it in the metadata.
    saved = raw.get("outputs")
    outputs = [o for o in saved if isinstance(o, dict)] if isinstance(saved, list) else []
    errors = [str(o.get("ename")) for o in outputs if o.get("output_type") == "error"]
    ran = outputs or isinstance(raw.get("execution_count"), int)
    printed = _printed(outputs) if ran and not errors else None
    return Cell(kind, text, cell_id, marks, raw.get("attachments"), printed, "".join(errors[:1]))


def joined(text: Any) -> str:
    """Return text from a notebook file, which may store any as a list of lines."""
    return "".join(map(str, text)) if isinstance(text, list) else str(text)


def _printed(outputs: list[dict[str, Any]]) -> str:
    return "".join(joined(output.get("text", ""))[-2000:] for output in outputs[-20:])


def _without_unpacking(cell: Cell) -> Cell:
    """Take the packed files out of the one-file edition. Grading supplies the current ones."""
    if COLAB_MARK in cell.source:
        above, _, rest = cell.source.partition(COLAB_MARK)
        below = rest.partition("sys.path.insert(0, _folder)")[2]
        cell.source = re.sub(r"#@title .*\n", "", above) + below.lstrip("\n")
    return cell
