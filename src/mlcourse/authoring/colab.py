"""The one-file edition: the release notebook, after a cell that unpacks the other files."""

import base64
import textwrap
import zipfile

import nbformat

from mlcourse.files import Files, zipped
from mlcourse.notebooks import COLAB_MARK, new_cell

SUFFIX = "_colab.ipynb"
UNPACK = """\
#@title Unpack the files {{ display-mode: "form" }}
{mark}
import base64, io, sys, tempfile, zipfile

_folder = tempfile.mkdtemp()
zipfile.ZipFile(io.BytesIO(base64.b64decode(\"\"\"
{payload}
\"\"\"))).extractall(_folder)
sys.path.insert(0, _folder)"""


def colab_editions(release: Files) -> Files:
    """Return an edition of each notebook, if the release is one that uses our checker."""
    if "checker.pyz" not in release:
        return {}
    others = {name: content for name, content in release.items() if not name.endswith(".ipynb")}
    # bzip2 has one implementation, whereas builds of zlib differ in the bytes that they give.
    payload = base64.b64encode(zipped(others, zipfile.ZIP_BZIP2)).decode()
    source = UNPACK.format(mark=COLAB_MARK, payload="\n".join(textwrap.wrap(payload, 20_000)))
    cell = new_cell("code", source, "unpack")
    cell.metadata.update(cellView="form", jupyter={"source_hidden": True})
    editions = {}
    for name in sorted(release.keys() - others.keys()):
        notebook = nbformat.reads(release[name].decode(), as_version=4)
        notebook.cells.insert(0, cell)
        editions[name.removesuffix(".ipynb") + SUFFIX] = (nbformat.writes(notebook) + "\n").encode()
    return editions
