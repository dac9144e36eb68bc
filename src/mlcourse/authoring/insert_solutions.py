"""Copy solutions and hidden cases into the instructor's notebook, never over an edit."""

import math
import pprint
import re
import textwrap
from typing import Any

from nbformat import NotebookNode
from nbgrader.utils import is_solution

from mlcourse import code
from mlcourse.authoring import regions
from mlcourse.authoring.catalogue import Catalogue
from mlcourse.authoring.excerpts import solution_body
from mlcourse.authoring.expected_results import hidden_cases
from mlcourse.authoring.tasks import Property, Task
from mlcourse.checker.specs import CaseSpec, as_data
from mlcourse.errors import UsageError
from mlcourse.files import digest
from mlcourse.notebooks import CHECK_CALL, grade_id, has_tag, is_test

STAND_INS, CASES = "stand-ins, written by build", "cases, written by build"


def describe(file: str, number: int, cell: NotebookNode) -> str:
    return f"{file}, cell {number + 1}" + (f" ({grade_id(cell)})" if grade_id(cell) else "")


def fill_solutions(notebook: NotebookNode, file: str, module: str, module_file: str) -> None:
    """Fill the region of each answer cell whose function the solutions module defines."""
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    answers = [name for c in cells if is_solution(c) for name in code.functions(c.source)]
    given = [c.source for c in cells if not (is_solution(c) or has_tag(c, "figure"))]
    for number, cell in enumerate(notebook.cells):
        if cell.cell_type != "code" or not is_solution(cell):
            continue
        names = [name for name in code.functions(cell.source) if name in code.functions(module)]
        where = describe(file, number, cell)
        found = regions.find_regions(cell.source, where)
        if not names:
            continue
        if len(names) != 1 or len(found) != 1:
            raise UsageError(
                f"{where} must hold one function of {module_file} with one solution region. "
                "Put ### BEGIN SOLUTION and ### END SOLUTION once into its body."
            )
        body = solution_body(module, names[0], answers, given)
        _claim(cell, regions.content(cell.source, found[0]), body, where, module_file)
        cell.source = regions.with_content(cell.source, found[0], body)


def fill_hidden_tests(notebook: NotebookNode, file: str, catalogue: Catalogue) -> set[tuple]:
    """Add the hidden regions to each cell that calls the checker; return the properties tested."""
    tested = set()
    for number, cell in enumerate(notebook.cells):
        if not is_test(cell):
            continue
        where = describe(file, number, cell)
        found = regions.find_regions(cell.source, where)
        ours = [region for region in found if region.label in (STAND_INS, CASES)]
        bare = regions.without(cell.source, ours).rstrip("\n")
        calls = list(CHECK_CALL.finditer(bare))
        if not calls and not ours:
            continue
        before, after = [], []
        for call in calls:
            task, prop = _look_up(catalogue, call, where)
            tested.add((task.name, prop.name))
            before += [_stand_in(call["module"], catalogue.tasks[n]) for n in task.builds_on]
            if cases := hidden_cases(catalogue, task, prop):
                after.append(_hidden_call(call["module"], task, prop, cases))
        old = "\n".join(regions.content(cell.source, region) for region in ours)
        _claim(cell, old, "\n".join(before + after), where, "the task's file in solutions/")
        start = calls[0].start() if calls else 0
        pieces = [bare[:start], _region(STAND_INS, before), bare[start:], "\n"]
        cell.source = "".join([*pieces, _region(CASES, after)]).rstrip("\n")
    return tested


def _look_up(catalogue: Catalogue, call: re.Match, where: str) -> tuple[Task, Property]:
    task = catalogue.tasks.get(call["function"])
    if task is None:
        raise UsageError(f"{where} checks {call['function']}, which has no task. Write one.")
    graded = {prop.name: prop for prop in task.properties if not prop.practice}
    if call["property"] not in graded:
        raise UsageError(
            f"{where} checks '{call['property']}', which is no graded property of {task.name}. "
            f"Choose from: {', '.join(map(repr, graded))}."
        )
    return task, graded[call["property"]]


def _stand_in(module: str, task: Task) -> str:
    lines = (f"    {line!r}\n" for line in task.styles[0].source.splitlines(keepends=True))
    return f"{module}.stand_in(\n    {task.name!r},\n{''.join(lines)})"


def _hidden_call(module: str, task: Task, prop: Property, cases: list[CaseSpec]) -> str:
    lines = []
    for case in cases:
        lines.append("    dict(")
        for key, value in as_data(case).items():
            text = pprint.pformat(_writable(value), width=80, compact=True)
            lines.append(textwrap.indent(f"{key}={text},", " " * 8))
        lines.append("    ),")
    return "\n".join([f"{module}.check_hidden({task.name!r}, {prop.name!r}, [", *lines, "])"])


class _NotFinite(float):
    def __repr__(self) -> str:
        return f'float("{float(self)}")'


def _writable(data: Any) -> Any:
    """Return the data with a repr that Python can read back, which that of inf and nan is not."""
    if isinstance(data, list):
        return [_writable(item) for item in data]
    if isinstance(data, dict):
        return {key: _writable(item) for key, item in data.items()}
    return _NotFinite(data) if isinstance(data, float) and not math.isfinite(data) else data


def _region(label: str, statements: list[str]) -> str:
    lines = [f"### BEGIN HIDDEN TESTS: {label}", *statements, "### END HIDDEN TESTS", ""]
    return "\n".join(lines) if statements else ""


def _claim(cell: NotebookNode, old: str, new: str, where: str, home: str) -> None:
    """Note what `build` writes, so that next time it can tell its own text from an edit."""
    old_mark, new_mark = (digest([line.rstrip() for line in t.splitlines()]) for t in (old, new))
    if old and old_mark not in (new_mark, cell.metadata.get("mlcourse", {}).get("written")):
        raise UsageError(
            f"{where} was edited inside a region that build writes, and building would discard "
            f"that edit. Move it to {home}, empty the region, and build again."
        )
    cell.metadata["mlcourse"] = {"written": new_mark}
