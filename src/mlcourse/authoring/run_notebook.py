"""Run one of the author's notebooks in a real kernel, under nbval. Any warning is an error."""

import copy
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import nbformat
from nbconvert.filters import strip_ansi
from nbformat import NotebookNode

from mlcourse.files import Files, write_tree
from mlcourse.notebooks import grade_id, new_cell

CELL_SECONDS = 120
ENVIRONMENT = {
    "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    "PYTEST_ADDOPTS": "",
    "OMP_NUM_THREADS": "1",  # Several notebooks run side by side.
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",  # As in a student's notebook.
}
# Leaves out the same slow import as `cli.shared.start` does.
PYTEST = "import sys, pytest; sys.modules['rfc3987_syntax'] = None; sys.exit(pytest.main())"
# Any text on stderr fails its cell. nbval would ignore it, or compare it with stored output.
STRICT = """\
import sys as _sys, warnings as _warnings
_warnings.simplefilter("error")
def _refuse(text):
    if text.strip():
        raise RuntimeError("The cell wrote to stderr: " + text)
_sys.stderr.write = _refuse"""


def cell_label(number: int, cell: NotebookNode) -> str:
    return f"cell {grade_id(cell) or number + 1}"


def failing_cells(notebook: NotebookNode, beside: Files) -> dict[str, str]:
    """Run the notebook in a folder of its own, and return the error of each cell that fails."""
    labels = ["set-up"] + [
        cell_label(number, cell)
        for number, cell in enumerate(notebook.cells)
        if cell.cell_type == "code"
    ]
    strict = copy.deepcopy(notebook)
    sources = [STRICT] + [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    strict.update(nbformat_minor=5)
    strict.cells = [new_cell("code", text, f"c{n}") for n, text in enumerate(sources)]
    with tempfile.TemporaryDirectory() as folder:
        files = {name: content for name, content in beside.items() if not name.endswith(".ipynb")}
        write_tree(Path(folder), files | {"run.ipynb": nbformat.writes(strict).encode()})
        options = ["--nbval-lax", "--nbval-current-env", f"--nbval-cell-timeout={CELL_SECONDS}"]
        run = subprocess.run(
            [sys.executable, "-c", PYTEST, "-p", "nbval.plugin", *options, "--junitxml=run.xml"],
            cwd=folder,
            env=os.environ | ENVIRONMENT,
            capture_output=True,
            text=True,
        )
        report = Path(folder, "run.xml")
        cases = list(ElementTree.parse(report).iter("testcase")) if report.exists() else []
    if len(cases) != len(labels):
        return {"set-up": f"nbval did not run the notebook:\n{run.stdout[-2000:]}{run.stderr}"}
    return {
        label: _last_lines(problem.text or problem.get("message", ""))
        for label, case in zip(labels, cases, strict=True)
        for problem in case
        if problem.tag in ("failure", "error", "skipped")
    }


def _last_lines(report: str) -> str:
    text = strip_ansi(report.replace("#x1B", "\x1b"))  # As JUnit's XML spells an escape.
    return "\n".join(text.rpartition("Traceback:")[2].strip().splitlines()[-12:])
