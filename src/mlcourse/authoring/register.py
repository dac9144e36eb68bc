"""Let an assignment's cells change after grading has begun, which nbgrader refuses."""

from nbformat import NotebookNode
from nbgrader.api import (
    BaseCell,
    Comment,
    Grade,
    GradeCell,
    Notebook,
    SolutionCell,
    SourceCell,
    TaskCell,
)
from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import SaveCells
from traitlets.utils.importstring import import_item

from mlcourse.errors import UsageError
from mlcourse.gradebook.marks import keep_shares
from mlcourse.gradebook.rows import OUR_TABLES, cell_key, transaction


def release_steps(converter: GenerateAssignment) -> list[type]:
    """Return the converter's preprocessors as classes. A configuration may give them by name."""
    steps = converter.preprocessors
    return [import_item(step) if isinstance(step, str) else step for step in steps]


class SaveChangedCells(SaveCells):
    """Add and remove cells in the gradebook first, so that `SaveCells` finds only updates."""

    def _create_notebook(self, nb: NotebookNode) -> None:
        notebooks = self.gradebook.find_assignment(self.assignment_id).notebooks
        for notebook in notebooks:
            if notebook.name == self.notebook_id and self._is_saved(notebook):
                return  # nbgrader would make every row anew, and so a new backup would be due.
            if notebook.name == self.notebook_id and notebook.submissions:
                OUR_TABLES.create_all(self.gradebook.engine)
                with transaction(self.gradebook):
                    self._change_points(notebook)
                    self._remove_cells(notebook)
                    self._add_cells(notebook)
        super()._create_notebook(nb)

    def _is_saved(self, notebook: Notebook) -> bool:
        return all(
            {cell.name for cell in old} == new.keys()
            and all(cell.to_dict().items() >= new[cell.name].items() for cell in old)
            for _, old, new in self._kinds(notebook)
        )

    def _change_points(self, notebook: Notebook) -> None:
        cells = self.new_grade_cells | self.new_task_cells
        points = {cell_key(notebook.name, name): cell["max_score"] for name, cell in cells.items()}
        keep_shares(self.gradebook, self.assignment_id, points)
        for cell in [*notebook.grade_cells, *notebook.task_cells]:
            cell.max_score = points.get(cell_key(notebook.name, cell.name), cell.max_score)

    def _kinds(self, notebook: Notebook) -> list[tuple[type, list[BaseCell], dict]]:
        return [
            (GradeCell, notebook.grade_cells, self.new_grade_cells),
            (SolutionCell, notebook.solution_cells, self.new_solution_cells),
            (TaskCell, notebook.task_cells, self.new_task_cells),
            (SourceCell, list(notebook.source_cells), self.new_source_cells),
        ]

    def _remove_cells(self, notebook: Notebook) -> None:
        db = self.gradebook.db
        for cell in [c for _, old, new in self._kinds(notebook) for c in old if c.name not in new]:
            grades = db.query(Grade).filter_by(cell_id=cell.id).all()
            comments = db.query(Comment).filter_by(cell_id=cell.id).all()
            marked = [g for g in grades if g.manual_score is not None or g.extra_credit]
            if by_hand := marked + [comment for comment in comments if comment.manual_comment]:
                students = ", ".join(sorted({row.student.id for row in by_hand}))
                raise UsageError(
                    f"The cell '{cell.name}' has been removed, but holds marks or comments "
                    f"entered by hand (for {students}). Put the cell back, "
                    "with 0 points if you like."
                )
            for row in [*grades, *comments, cell]:
                db.delete(row)

    def _add_cells(self, notebook: Notebook) -> None:
        db = self.gradebook.db
        for kind, old, new in self._kinds(notebook):
            for name in [name for name in new if name not in {cell.name for cell in old}]:
                db.add(cell := kind(name=name, notebook=notebook, **new[name]))
                db.flush()
                for submission in notebook.submissions:
                    if kind in (GradeCell, TaskCell):
                        db.add(Grade(cell_id=cell.id, notebook=submission))
                    if kind in (SolutionCell, TaskCell):
                        db.add(Comment(cell_id=cell.id, notebook=submission))
