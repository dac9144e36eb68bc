"""An assignment's notebooks as students got them, and how their cells form parts."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from nbformat import NotebookNode
from nbgrader.utils import is_solution, is_task

from mlcourse import code
from mlcourse.assignment.graded_cells import GradedCell, graded_cells
from mlcourse.engine.job import Method
from mlcourse.engine.preloading import libraries_of
from mlcourse.files import Files
from mlcourse.gradebook.rows import cell_key
from mlcourse.notebooks import CHECK_CALL, grade_id, has_points, is_test


@dataclass(frozen=True, eq=False)
class Template:
    """One notebook of the assignment."""

    name: str
    release: NotebookNode
    full: dict[str, str]  # Each locked cell's text by its id, with hidden tests and mark scheme.
    solved: dict[str, str]  # Each cell's text by its id, as in the instructor's notebook.
    method: Method

    @property
    def cells(self) -> list[NotebookNode]:
        return self.release.cells

    def key(self, cell: NotebookNode) -> str:
        return cell_key(self.name, grade_id(cell))

    @cached_property
    def answers(self) -> dict[int, list[str]]:
        """The names by which each answer cell is known, by the cell's position.

        Those are its functions, and with our checker whatever else of it is checked.
        """
        checked = {call["function"] for c in self.cells for call in CHECK_CALL.finditer(c.source)}
        found = {}
        for number, cell in enumerate(self.cells):
            if is_solution(cell):
                functions = code.functions(cell.source) if cell.cell_type == "code" else []
                others = checked & self.variables[number] - set(functions)
                found[number] = functions + sorted(others)
        return found

    @cached_property
    def variables(self) -> dict[int, set[str]]:
        """The names that each answer cell is to define for the tests, by the cell's position."""
        tests = " ".join(self.full[grade_id(cell)] for cell in self.cells if is_test(cell))
        used = set(re.findall(r"\w+", tests))
        return {
            number: code.bound_names(self.solved.get(grade_id(cell), "")) & used
            for number, cell in enumerate(self.cells)
            if is_solution(cell)
        }

    @cached_property
    def names(self) -> list[str]:
        return [name for names in self.answers.values() for name in names]

    @cached_property
    def parts(self) -> dict[str, str]:
        """The part that each answer and each graded cell belongs to, by the cell's id.

        With our checker, a part is an answer and all its tests. Otherwise it is a graded cell.
        """
        parts, latest = {}, ""
        waiting: list[str] = []  # Answers that the next graded cell will test.
        checked = self.method is Method.CHECKER
        for number, cell in enumerate(self.cells):
            own = grade_id(cell)
            if checked and self.answers.get(number) and not has_points(cell):
                parts[own] = latest = self.answers[number][-1]
            elif has_points(cell):
                part = (self._subject(cell, latest) if checked and is_test(cell) else "") or own
                parts |= dict.fromkeys([*waiting, own], part)
                waiting = []
            elif is_solution(cell):
                waiting.append(own)
                latest = ""
        return parts | {own: own for own in waiting}

    def _subject(self, test: NotebookNode, latest: str) -> str:
        if call := CHECK_CALL.search(test.source):
            return call["function"]
        text = self.full[grade_id(test)]
        named = [name for name in self.names if re.search(rf"\b{name}\b", text)]
        return named[0] if named and latest not in named else latest


@dataclass(frozen=True, eq=False)
class Assignment:
    name: str
    title: str  # Its own heading, or else its name.
    templates: list[Template]
    given: Files  # What lies beside the notebooks when they are graded.
    editable: Files  # The instructor's copies of the files that students hand in their own of.
    executable: frozenset[str]
    fingerprint: str  # Of all that can change a test's result, but for the student's files.

    @cached_property
    def parts(self) -> dict[str, str]:
        """The part of each cell by its key, after the notebook's name where two share one."""
        names = [part for template in self.templates for part in set(template.parts.values())]
        return {
            cell_key(t.name, cell): part if names.count(part) == 1 else f"{t.name}/{part}"
            for t in self.templates
            for cell, part in t.parts.items()
        }

    @cached_property
    def questions(self) -> dict[str, GradedCell]:
        """Every cell that has points, by its key."""
        several = len(self.templates) > 1
        return {q.key: q for t in self.templates for q in graded_cells(t, self.parts, several)}

    @cached_property
    def points(self) -> dict[str, float]:
        return {key: question.points for key, question in self.questions.items()}

    @cached_property
    def questions_by_part(self) -> dict[str, list[GradedCell]]:
        found = defaultdict(list)
        for question in self.questions.values():
            found[question.part].append(question)
        return dict(found)

    @cached_property
    def part_points(self) -> dict[str, float]:
        return {part: sum(q.points for q in qs) for part, qs in self.questions_by_part.items()}

    @cached_property
    def total(self) -> float:
        return sum(self.points.values())

    @cached_property
    def names(self) -> set[str]:
        """The functions and whatever else students are asked for by name."""
        return {name for template in self.templates for name in template.names}

    @cached_property
    def by_hand(self) -> set[str]:
        """The parts that a person marks. A task may be about any cell, also those of no part."""
        parts = {question.part for question in self.questions.values() if question.by_hand}
        has_task = any(is_task(cell) for template in self.templates for cell in template.cells)
        return parts | {""} if has_task else parts

    @cached_property
    def answer_cells(self) -> dict[str, list[str]]:
        """Each part's answer cells. A test that has none of its own tests those before it."""
        found: dict[str, list[str]] = {part: [] for part in self.parts.values()}
        for template in self.templates:
            latest: list[str] = []
            for cell in template.cells:
                part = self.parts.get(template.key(cell), "")
                if is_solution(cell):
                    latest = found[part]
                    latest.append(template.key(cell))
                elif is_test(cell) and not found[part]:
                    found[part] = list(latest)
        return found

    @cached_property
    def unsolved(self) -> set[str]:
        """The parts for which the instructor's notebook, too, has only a stub."""
        stubs = {
            template.key(cell)
            for template in self.templates
            for cell in template.cells
            if is_solution(cell)
            and _is_same_code(template.solved.get(grade_id(cell), ""), cell.source)
        }
        return {part for part, cells in self.answer_cells.items() if stubs.intersection(cells)}

    @property
    def modules(self) -> list[str]:
        """The installed modules that the instructor's code imports, to be loaded only once."""
        cells = [
            template.solved.get(grade_id(cell), cell.source)
            for template in self.templates
            for cell in template.cells
            if cell.cell_type == "code"
        ]
        return libraries_of(cells, self.given | self.editable)


def _is_same_code(solved: str, stub: str) -> bool:
    """Return whether the solved cell adds nothing to its stub but comments, `pass` or `...`."""
    lines = (line.strip() for line in solved.split("\n"))
    return all(line in stub or line.startswith("#") or line in ("pass", "...") for line in lines)
