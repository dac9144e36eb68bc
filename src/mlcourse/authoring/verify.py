"""Prove an assignment sound before it goes out. Each proof yields the faults that it finds."""

import copy
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import nbformat
from nbconvert.filters import strip_ansi
from nbformat import NotebookNode
from nbgrader.utils import is_solution

from mlcourse.authoring.build import built_folders
from mlcourse.authoring.colab import SUFFIX
from mlcourse.authoring.verify_tasks import catalogue_faults
from mlcourse.course import Course
from mlcourse.files import Files, read_tree, write_tree
from mlcourse.notebooks import (
    CHECK_CALL,
    UNANSWERED,
    grade_id,
    is_assignment_notebook,
    is_test,
    new_cell,
)

CELL_SECONDS = 120
ENVIRONMENT = {
    "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    "PYTEST_ADDOPTS": "",
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",  # As in a student's notebook.
}
# Any text on stderr fails its cell. nbval would ignore it, or compare it with stored output.
STRICT = """\
import sys as _sys, warnings as _warnings
_warnings.simplefilter("error")
def _refuse(text):
    if text.strip():
        raise RuntimeError("The cell wrote to stderr: " + text)
_sys.stderr.write = _refuse"""


def verify(course: Course, name: str, quick: bool) -> Iterator[tuple[str, list[str]]]:
    """Yield each claim with the faults that refute it. `quick` runs no notebook."""
    folders = built_folders(course, name, use_cache=False)
    source, release = folders[course.source(name)], folders[course.release(name)]
    stale = _changes(course.release(name), release)
    for folder, files in folders.items():
        if folder != course.release(name):  # A fresh clone lacks what `build` writes there.
            stale += [path for path in _changes(folder, files) if path.exists()]
    yield "the committed release is current", [f"{s}: run `mlcourse build {name}`" for s in stale]

    proofs: dict[str, Callable[[Files, Files, str], Iterator[str]]] = {
        "the source runs with no error or warning": _source_runs,
        "the release, filled with the solutions, runs on the released files": _filled_release_runs,
        "the blank release fails only where an answer is missing": _blank_release_fails,
    }
    notebooks = list(filter(is_assignment_notebook, source))

    def faults(claim: str) -> list[str]:
        return [f"{n}: {fault}" for n in notebooks for fault in proofs[claim](source, release, n)]

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        claims = [] if quick else list(proofs)
        runs = pool.map(faults, claims)
        if course.tasks(name).is_dir():
            yield (
                "each right style passes, and each mistake is caught",
                [*catalogue_faults(course, name, source)],
            )
        yield from zip(claims, runs, strict=True)


def _changes(folder: Path, wanted: Files) -> list[Path]:
    found = read_tree(folder)
    return [folder / n for n in sorted({*found, *wanted}) if found.get(n) != wanted.get(n)]


def _source_runs(source: Files, release: Files, file: str) -> Iterator[str]:
    notebook = _read(source[file])
    yield from (f"{cell}: {error}" for cell, error in _nbval(notebook, source).items())


def _filled_release_runs(source: Files, release: Files, file: str) -> Iterator[str]:
    answers = {grade_id(cell): cell for cell in _read(source[file]).cells if is_solution(cell)}
    notebook = _read(release[file])
    notebook.cells = [answers.get(grade_id(cell), cell) for cell in notebook.cells]
    yield from (f"{cell}: {error}" for cell, error in _nbval(notebook, release).items())


def _blank_release_fails(source: Files, release: Files, file: str) -> Iterator[str]:
    # Where there is a one-file edition, it is the one run here, in an empty folder.
    edition = release.get(file.removesuffix(".ipynb") + SUFFIX)
    notebook = _read(edition or release[file])
    errors = _nbval(notebook, {} if edition else release)
    if "set-up" in errors:
        yield errors["set-up"]
    after_answer = False
    for number, cell in enumerate(notebook.cells):
        after_answer |= is_solution(cell)
        error = errors.get(_label(number, cell), "")
        if error and not (after_answer and (UNANSWERED.search(error) or "NameError" in error)):
            yield f"{_label(number, cell)}: {error}"
        elif not error and is_test(cell) and CHECK_CALL.search(cell.source):
            yield f"{_label(number, cell)}: passes with no answer"


def _read(content: bytes) -> NotebookNode:
    return nbformat.reads(content.decode("utf-8-sig"), as_version=4)


def _label(number: int, cell: NotebookNode) -> str:
    return f"cell {grade_id(cell) or number + 1}"


def _nbval(notebook: NotebookNode, beside: Files) -> dict[str, str]:
    """Run the notebook in a folder of its own, and return the error of each cell that fails."""
    labels = ["set-up"] + [
        _label(number, cell)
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
            [sys.executable, "-m", "pytest", "-p", "nbval.plugin", *options, "--junitxml=run.xml"],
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
