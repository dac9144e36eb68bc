"""Read a student's notebook leniently, keeping only what grading needs."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

import nbformat

from mlcourse.errors import Ungradable
from mlcourse.notebooks import COLAB_MARK

MOST_CELLS = 3000
MOST_CODE = 2_000_000  # Characters.


@dataclass(eq=False)
class Cell:
    kind: str  # "code", "markdown" or "raw".
    source: str
    id: str = ""
    marks: dict[str, Any] = field(default_factory=dict)  # nbgrader's metadata, as found.
    attachments: Any = None

    @property
    def grade_id(self) -> str:
        return str(self.marks.get("grade_id", ""))


def looks_like_notebook(name: str, content: bytes) -> bool:
    start = content[:2000].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    signs = (b'"cells"', b'"nbformat"', b'"worksheets"')
    return name.lower()[-6:] == ".ipynb" or (start[:1] == b"{" and any(s in start for s in signs))


def read_cells(name: str, content: bytes) -> list[Cell]:
    if not content.strip():
        raise Ungradable(f"{name} is empty")
    try:
        data = json.loads(content, strict=False)  # It knows the BOM and UTF-16.
        if "worksheets" in data:
            data = nbformat.reads(json.dumps(data), as_version=4)
        raw = [cell for cell in data["cells"] if isinstance(cell, dict)]
    except RecursionError:
        raise Ungradable(f"{name} is nested too deeply to be a notebook") from None
    except UnicodeError:
        raise Ungradable(f"{name} is not a notebook, or was not saved as UTF-8") from None
    except json.JSONDecodeError as error:
        cause = f"is cut off or damaged at line {error.lineno}" if error.pos else "is no notebook"
        raise Ungradable(f"{name} {cause}") from None
    except (ValueError, TypeError, LookupError, AttributeError, nbformat.ValidationError):
        raise Ungradable(f"{name} is no notebook") from None
    if len(raw) > MOST_CELLS:
        raise Ungradable(f"{name} has more than {MOST_CELLS} cells")
    cells = [_without_unpacking(_cell(cell)) for cell in raw]
    if sum(len(cell.source) for cell in cells if cell.kind == "code") > MOST_CODE:
        raise Ungradable(f"{name} has more than {MOST_CODE:,} characters of code")
    return cells


def _cell(raw: dict[str, Any]) -> Cell:
    source = raw.get("source") or ""
    text = "".join(map(str, source)) if isinstance(source, list) else str(source)
    text = re.sub(r"\r\n?", "\n", text.encode(errors="replace").decode()).lstrip("\ufeff")
    metadata = raw["metadata"] if isinstance(raw.get("metadata"), dict) else {}
    marks = metadata["nbgrader"] if isinstance(metadata.get("nbgrader"), dict) else {}
    kind = raw["cell_type"] if raw.get("cell_type") in ("code", "markdown") else "raw"
    cell_id = str(raw.get("id") or metadata.get("id") or "")  # Colab keeps it in the metadata.
    return Cell(kind, text, cell_id, marks, raw.get("attachments"))


def _without_unpacking(cell: Cell) -> Cell:
    """Take the packed files out of the one-file edition. Grading supplies the current ones."""
    if COLAB_MARK in cell.source:
        cell.source = cell.source.partition("sys.path.insert(0, _folder)")[2]
    return cell
