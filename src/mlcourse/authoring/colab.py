"""The one-file edition: the release notebook, whose set-up cell also unpacks the other files."""

import base64
import zipfile

import nbformat
from nbformat import NotebookNode
from nbgrader.utils import is_grade, is_solution

from mlcourse.files import Files, zipped
from mlcourse.notebooks import COLAB_MARK, has_tag, new_cell, read_notebook

SUFFIX = "_colab.ipynb"
UNPACK = """\
#@title Set-up {{ display-mode: "form" }}
{mark}
import base64, io, sys, tempfile, zipfile

_folder = tempfile.mkdtemp()
zipfile.ZipFile(io.BytesIO(base64.b64decode(
    "{payload}"
))).extractall(_folder)
sys.path.insert(0, _folder)"""


def colab_editions(release: Files) -> Files:
    """Return an edition of each notebook, if the release is one that uses our checker."""
    if "checker.pyz" not in release:
        return {}
    others = {name: content for name, content in release.items() if not name.endswith(".ipynb")}
    # bzip2 has one implementation, whereas builds of zlib differ in the bytes that they give.
    payload = base64.b64encode(zipped(others, zipfile.ZIP_BZIP2)).decode()
    editions = {}
    for name in sorted(release.keys() - others.keys()):
        notebook = read_notebook(name, release[name])
        cell = _set_up_cell(notebook)
        cell.source = f"{UNPACK.format(mark=COLAB_MARK, payload=payload)}\n\n{cell.source}"
        cell.metadata.update(cellView="form")
        editions[name.removesuffix(".ipynb") + SUFFIX] = (nbformat.writes(notebook) + "\n").encode()
    return editions


def _set_up_cell(notebook: NotebookNode) -> NotebookNode:
    """Return the first code cell, or a new one if other code cannot go before that one's own."""
    if cell := next((cell for cell in notebook.cells if cell.cell_type == "code"), None):
        must_lead = cell.source.lstrip().startswith("%%") or "__future__" in cell.source
        if not (must_lead or is_solution(cell) or is_grade(cell) or has_tag(cell, "figure")):
            return cell
    notebook.cells.insert(0, new_cell("code", "", "unpack"))
    return notebook.cells[0]
