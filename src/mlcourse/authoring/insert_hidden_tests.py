"""Write the hidden cases into the instructor's test cells, never over an edit."""

import math
import pprint
import re
import textwrap
from typing import Any

from nbformat import NotebookNode

from mlcourse.authoring import regions
from mlcourse.authoring.catalogue import Catalogue
from mlcourse.authoring.expected_results import hidden_cases
from mlcourse.authoring.tasks import Property, Task
from mlcourse.checker.specs import CaseSpec, as_data
from mlcourse.errors import UsageError
from mlcourse.notebooks import CHECK_CALL, is_test

STAND_INS, CASES = "stand-ins, written by build", "cases, written by build"
FIRST_KEYS = ("claim", "code", "atol", "parts", "only")


def insert_hidden_tests(notebook: NotebookNode, file: str, catalogue: Catalogue) -> set[tuple]:
    """Add the hidden regions to each cell that calls the checker; return the properties tested."""
    tested = set()
    for number, cell in enumerate(notebook.cells):
        if not is_test(cell):
            continue
        where = regions.describe(file, number, cell)
        found = regions.find_regions(cell.source, where)
        ours = [region for region in found if region.label in (STAND_INS, CASES)]
        bare = regions.without(cell.source, ours).rstrip("\n")
        calls = list(CHECK_CALL.finditer(bare))
        if len(re.findall(r"(?m)^[^#\n]*_checks\.check\(", bare)) > len(calls):
            raise UsageError(
                f"{where} has a check that build cannot read, so it would get no hidden cases. "
                'Start a line with it, and quote the names: NAME_checks.check("task", "property").'
            )
        if not calls and not ours:
            continue
        before, after = [], []
        for call in calls:
            task, properties = _look_up(catalogue, call, where)
            before += [
                _stand_in(call["module"], *lent) for lent in catalogue.stand_ins(task).items()
            ]
            for prop in properties:
                tested.add((task.name, prop.name))
                if cases := hidden_cases(catalogue, task, prop):
                    after.append(_hidden_call(call["module"], task, prop, cases))
        old = "\n".join(regions.content(cell.source, region) for region in ours)
        home = "the task's file in solutions/"
        regions.record_written(cell, old, "\n".join(before + after), where, home)
        start = calls[0].start() if calls else 0
        pieces = [bare[:start], _region(STAND_INS, before), bare[start:], "\n"]
        cell.source = "".join([*pieces, _region(CASES, after)]).rstrip("\n")
        if after and any(catalogue.tasks[call["function"]].withhold for call in calls):
            regions.hide_record(cell, regions.find_regions(cell.source, where)[-1])
    return tested


def _look_up(catalogue: Catalogue, call: re.Match, where: str) -> tuple[Task, list[Property]]:
    if call["module"] != (module := f"{catalogue.assignment}_checks"):
        raise UsageError(f"{where} calls {call['module']}, of another assignment. Write {module}.")
    task = catalogue.tasks.get(call["function"])
    if task is None:
        raise UsageError(
            f"{where} checks {call['function']}, which has no task. Correct the name, "
            f"or write one in solutions/{catalogue.assignment}_tasks/."
        )
    graded = {prop.name: prop for prop in task.properties if not prop.practice}
    if call["property"] is None:
        return task, list(graded.values())
    if call["property"] not in graded:
        raise UsageError(
            f"{where} checks '{call['property']}', which is no graded property of {task.name}. "
            f"Choose from: {', '.join(map(repr, graded))}."
        )
    return task, [graded[call["property"]]]


def _stand_in(module: str, name: str, source: str) -> str:
    lines = (f"    {line!r}\n" for line in source.splitlines(keepends=True))
    return f"{module}.stand_in(\n    {name!r},\n{''.join(lines)})"


def _hidden_call(module: str, task: Task, prop: Property, cases: list[CaseSpec]) -> str:
    lines = []
    for case in cases:
        lines.append("    dict(")
        data = as_data(case)
        for key in dict.fromkeys([*filter(data.__contains__, FIRST_KEYS), *data]):
            text = pprint.pformat(_writable(data[key]), width=80, compact=True)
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
