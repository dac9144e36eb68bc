"""Make `nbgrader autograde` and Formgrader grade with our pipeline."""

from pathlib import Path

from mlcourse.course import Course
from mlcourse.grading.pipeline import ClassResults
from mlcourse.grading.standing import Standing
from mlcourse.plugins.exporter import GradingExporter
from mlcourse.reporting.sentences import summary


def expect_our_notebooks(assignment: str, student: str, notebooks: list[str]) -> None:
    """Have nbgrader ask for the assignment's notebooks, whatever the student named the files."""
    folder, source = Path(notebooks[0]).parent, Course.find(Path.cwd()).source(assignment)
    if names := sorted(path.name for path in source.glob("*.ipynb")):
        notebooks[:] = [str(folder / name) for name in names]


class EngineExporter(GradingExporter):
    """Hands nbgrader the notebooks that we graded."""

    extension = ".ipynb"

    def files_for(self, course: Course, results: ClassResults, row: Standing) -> dict[str, str]:
        assert row.card
        name, owner = results.assignment.name, row.card.receipt.owner
        if text := summary(row):
            self.log.warning("%s: %s", row.student, text)
        paths = course.autograded(name, owner).glob("*.ipynb")
        return {path.stem: path.read_text(encoding="utf-8", errors="replace") for path in paths}

    def is_outdated(self, course: Course, name: str, student: str, notebook: Path) -> bool:
        """nbgrader has just entered 0 for each notebook that is not there under its own name."""
        return notebook == Path(self.converter.notebooks[0]) and not all(
            (course.submitted(name, student) / path.name).is_file()
            for path in course.source(name).glob("*.ipynb")
        )
