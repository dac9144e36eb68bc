"""The worked notebook: solutions and figures, without hidden tests or the mark scheme."""

import subprocess
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError
from nbconvert.filters import strip_ansi

from mlcourse.authoring.prepare import prepared_source
from mlcourse.authoring.regions import find_regions
from mlcourse.authoring.run_notebook import CELL_SECONDS
from mlcourse.course import Course
from mlcourse.errors import UsageError
from mlcourse.files import write_tree, write_whole
from mlcourse.notebooks import is_assignment_notebook, read_notebook


def write_answers(course: Course, name: str) -> list[Path]:
    """Write the executed notebooks to `answers/NAME/`, beside the files that they need."""
    source, folder, written = prepared_source(course, name), course.root / "answers" / name, []
    write_tree(folder, {n: content for n, content in source.items() if not n.endswith(".ipynb")})
    for file in filter(is_assignment_notebook, source):
        notebook = read_notebook(file, source[file])
        for cell in notebook.cells:
            cell.source = _worked(cell.source, file)
            cell.metadata = nbformat.NotebookNode()
        where = {"metadata": {"path": str(folder)}}
        client = NotebookClient(notebook, timeout=CELL_SECONDS, resources=where)
        client.record_timing = False
        try:
            client.execute(stderr=subprocess.DEVNULL)  # The kernel's own log, not the cells'.
        except (CellExecutionError, CellTimeoutError) as error:
            cause = strip_ansi(str(error)).strip().splitlines()[-1]
            raise UsageError(
                f"{file} does not run: {cause}. See `mlcourse verify {name}`."
            ) from None
        written.append(folder / file)
        write_whole(folder / file, nbformat.writes(notebook) + "\n")
    return written


def _worked(source: str, file: str) -> str:
    dropped: set[int] = set()
    for region in find_regions(source, file):
        markers = [region.begin, region.end]
        dropped.update(
            markers if region.kind == "SOLUTION" else range(region.begin, region.end + 1)
        )
    return "\n".join(line for n, line in enumerate(source.split("\n")) if n not in dropped).rstrip()
