"""Let an assignment's cells change after grading has begun, which nbgrader refuses."""

from nbformat import NotebookNode
from nbgrader.api import BaseCell, Comment, Grade, Notebook, SourceCell
from nbgrader.api import GradeCell as GradeRow
from nbgrader.api import SolutionCell as SolutionRow
from nbgrader.api import TaskCell as TaskRow
from nbgrader.preprocessors import SaveCells

from mlcourse.errors import UsageError


class SaveChangedCells(SaveCells):
    """Add and remove cells in the gradebook first, so that `SaveCells` finds only updates."""

    def _create_notebook(self, nb: NotebookNode) -> None:
        notebooks = self.gradebook.find_assignment(self.assignment_id).notebooks
        for notebook in notebooks:
            if notebook.name == self.notebook_id and notebook.submissions:
                self._remove_cells(notebook)
                self._add_cells(notebook)
                self.gradebook.db.commit()
        super()._create_notebook(nb)

    def _kinds(self, notebook: Notebook) -> list[tuple[type, list[BaseCell], dict]]:
        return [
            (GradeRow, notebook.grade_cells, self.new_grade_cells),
            (SolutionRow, notebook.solution_cells, self.new_solution_cells),
            (TaskRow, notebook.task_cells, self.new_task_cells),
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
                    f"entered by hand (for {students}). Keep the cell, with 0 points if you like, "
                    "or clear those entries in Formgrader."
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
                    if kind in (GradeRow, TaskRow):
                        db.add(Grade(cell_id=cell.id, notebook=submission))
                    if kind in (SolutionRow, TaskRow):
                        db.add(Comment(cell_id=cell.id, notebook=submission))
