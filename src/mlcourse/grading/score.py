"""From the engine's results to the autograded notebook, and its scores by nbgrader's own rule."""

import logging

from nbformat import NotebookNode, from_dict
from nbgrader.utils import determine_grade, is_grade, is_task

from mlcourse import code
from mlcourse.engine.job import Output, Result
from mlcourse.engine.student import PASSED
from mlcourse.grading.assignment import Assignment, Template
from mlcourse.grading.records import Entry
from mlcourse.notebooks import grade_id, is_test

QUIET = logging.Logger("partial credit", logging.CRITICAL)


def score(
    assignment: Assignment, template: Template, notebook: NotebookNode, results: dict[int, Result]
) -> list[Entry]:
    """Fill in the notebook as staff see it, and return an entry for each cell that matters.

    Each cell's metadata keeps what its student may see instead, for `plugins.HideHiddenTests`.
    """
    entries = []
    for number, cell in enumerate(notebook.cells):
        result, own, source = results.get(number, Result()), grade_id(cell), cell.source
        cell.source = template.full.get(own, source)
        public = {} if cell.source == source else {"source": source}
        if cell.cell_type == "code":
            cell.outputs = from_dict(result.outputs)
            public |= {} if result.public == result.outputs else {"outputs": result.public}
        cell.metadata["mlcourse"] = {"public": public}

        part = assignment.parts.get((template.name, own), "")
        if not part and (own or source in template.sources):
            continue
        told, known = (_errors(o, is_test(cell)) for o in (result.public, result.outputs))
        kind = "test" if is_test(cell) else "task" if is_task(cell) else cell.cell_type
        entry = Entry(template.name, own, part, kind.replace("markdown", "text"), source, told)
        entry.private, entry.cause = (
            known * (known != told),
            PASSED[result.limit] if result.limit else result.mistake,
        )
        entry.score = _points(cell)
        if not part:
            homes = [
                assignment.parts[template.name, cell] for cell in _answers_in(source, template)
            ]
            entry.part = homes[0] if homes else ""
        entries.append(entry)
    return entries


def _points(cell: NotebookNode) -> float | None:
    try:
        return determine_grade(cell, QUIET)[0] if is_grade(cell) else None
    except ValueError:  # The test gave more partial credit than it has points: a person decides.
        return None


def _answers_in(source: str, template: Template) -> list[str]:
    """Return the ids of the answer cells whose functions this code defines."""
    defined = set(code.functions(source))
    cells = (template.cells[n] for n, names in template.answers.items() if defined & set(names))
    return [grade_id(cell) for cell in cells]


def _errors(outputs: list[Output], test: bool) -> str:
    """Return the text of what went wrong. In a test, nbgrader counts stderr as well."""
    stderr = [output["text"] for output in outputs if test and output.get("name") == "stderr"]
    errors = [output["evalue"] for output in outputs if output["output_type"] == "error"]
    return "\n".join(errors or [text[:2000] for text in stderr])
