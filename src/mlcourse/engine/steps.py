"""Turn a repaired notebook into steps for the engine."""

import re

from nbformat import NotebookNode
from nbgrader.utils import is_locked

from mlcourse import code
from mlcourse.engine.job import Method, Program
from mlcourse.engine.orders import Statement, Step
from mlcourse.notebooks import grade_id, has_tag, is_test

# Statements that depend on the student's own machine. If one fails, the rest of its cell runs.
INCIDENTAL = re.compile(r"get_ipython\(\)|google\.colab|\b(input|chdir|drive\.mount|files\.\w+)\(")
STAND_IN = re.compile(r"\w+_checks\.stand_in\(")  # Hidden, but visible tests need it too.


def plan(program: Program, run_figures: bool) -> dict[int, Step]:
    """Return a step for each cell that is to run, by the cell's position."""
    cells = {
        number: cell
        for number, cell in enumerate(program.notebook.cells)
        if cell.cell_type == "code"
        and (run_figures or number in program.shown or is_test(cell) or not has_tag(cell, "figure"))
    }
    texts = [text for cell in cells.values() for text in code.statements(cell.source)]
    answered = {name for text in texts if not code.is_stub(text) for name in code.functions(text)}
    return {
        number: _test(program, cell) if is_test(cell) else _cell(program, cell, answered)
        for number, cell in cells.items()
    }


def _cell(program: Program, cell: NotebookNode, answered: set[str]) -> Step:
    whole = program.method is Method.ORDINARY and not code.parse(
        cell.source
    )  # It fails, as under nbgrader.
    statements = [
        # Answers that our checker calls are functions, which a failure above them cannot harm.
        Statement(text, optional=program.method is Method.CHECKER or bool(INCIDENTAL.search(text)))
        for text in ([cell.source] if whole else code.statements(cell.source))
        if not (code.is_stub(text) and answered.intersection(code.functions(text)))
    ]
    return Step(
        "given" if is_locked(cell) and not has_tag(cell, "figure") else "student", statements
    )


def _test(program: Program, cell: NotebookNode) -> Step:
    released, statements, hidden = code.statements(cell.source), [], False
    for text in code.statements(program.full[grade_id(cell)]):
        hidden |= text not in released and not STAND_IN.match(text)
        statements.append(Statement(text, hidden=hidden))
    outside = program.method is Method.CHECKER and not has_tag(cell, "live")
    return Step("test" if outside else "live test", statements)
