"""Turn a repaired notebook into steps for the engine."""

import re
from collections.abc import Iterator
from dataclasses import replace

from nbformat import NotebookNode
from nbgrader.utils import is_locked, is_solution

from mlcourse import code
from mlcourse.engine.job import Method, Program
from mlcourse.engine.orders import Role, Script, Step
from mlcourse.notebooks import grade_id, has_tag, is_test

# Statements that depend on the student's own machine. If one fails, the rest of its cell runs.
INCIDENTAL = re.compile(
    r"get_ipython\(\)\.(?!run_line_magic\('(time|run)')|google\.colab"
    r"|(?<![\w.])(input|(os\.)?chdir|drive\.mount|files\.(upload|download))\("
)
STAND_IN = re.compile(r"\w+_checks\.stand_in\(")  # Hidden, but visible tests need it too.


def script_for(program: Program) -> Script:
    cells = {
        position: cell
        for position, cell in enumerate(program.notebook.cells)
        if cell.cell_type == "code" and not has_tag(cell, "skip-execution")
    }
    texts = [text for cell in cells.values() for text in code.statements(cell.source)]
    answered = {name for text in texts if not code.is_stub(text) for name in code.functions(text)}
    steps, released = [], []
    for position, cell in cells.items():
        full = cell.source if is_solution(cell) else program.full.get(grade_id(cell), cell.source)
        blank = Step(
            position,
            _role(cell, program.method),
            "",
            0,
            shown=position in program.shown,
            hinted=has_tag(cell, "figure"),
            points=cell.metadata.get("nbgrader", {}).get("points", 0),
        )
        if blank.is_test or full != cell.source:
            steps.append(_with_hidden(_filled(blank, full), cell.source))
            released.append(_as_released(steps[-1], _filled(blank, cell.source)))
        else:
            for text in _pieces(cell.source, program.method):
                steps.append(_forgiving(_filled(blank, text), program.method, answered))
                released.append(steps[-1])
    return Script(tuple(steps), tuple(released), program.method, program.answers)


def _role(cell: NotebookNode, method: Method) -> Role:
    if not is_test(cell):
        return Role.GIVEN if is_locked(cell) else Role.STUDENT
    outside = method is Method.CHECKER and not has_tag(cell, "live")
    return Role.OUTSIDE_TEST if outside else Role.LIVE_TEST


def _filled(step: Step, source: str) -> Step:
    return replace(step, source=source, size=len(code.numbered_statements(source)))


def _with_hidden(step: Step, released: str) -> Step:
    """Mark where the step's statements begin to differ from those that students were given."""
    step = replace(step, secret=step.source != released)
    awaited = list(code.numbered_statements(released))
    for number, text in enumerate(code.numbered_statements(step.source)):
        if awaited[:1] == [text]:
            awaited.pop(0)
        elif not STAND_IN.match(text):
            return replace(step, hidden_from=number, visible_after=bool(awaited))
    return step


def _as_released(step: Step, released: Step) -> Step:
    if step.role is Role.LIVE_TEST or step.role is Role.GIVEN or step.visible_after:
        return released
    # The judge may keep the whole text, and with it the stand-ins.
    size = step.size if step.hidden_from is None else step.hidden_from
    return replace(step, size=size, hidden_from=None, secret=False)


def _pieces(source: str, method: Method) -> Iterator[str]:
    """Yield the cell. For our checker, a syntax error is set apart from the code around it."""
    if method is Method.ORDINARY or code.parse(source):
        yield source if method is Method.ORDINARY else code.unwrapped(source)
        return
    searched = 0
    for text in code.statements(source):
        searched = max(searched, source.find(text, searched))
        yield "\n" * source.count("\n", 0, searched) + text  # It keeps its line numbers.


def _forgiving(step: Step, method: Method, answered: set[str]) -> Step:
    texts = dict(enumerate(code.numbered_statements(step.source)))
    # Answers that our checker reaches are judged one by one, so a failure above cannot harm them.
    optional = [n for n, t in texts.items() if method is Method.CHECKER or INCIDENTAL.search(t)]
    stubs = [n for n, t in texts.items() if code.is_stub(t) and answered & set(code.functions(t))]
    return replace(step, optional=frozenset(optional), dropped=frozenset(stubs))
