"""Answer an nbgrader converter, which asks for one notebook at a time, from one run for all."""

from abc import abstractmethod
from pathlib import Path
from typing import Any

from nbconvert.exporters import Exporter
from nbgrader.converters import BaseConverter

from mlcourse.commands.grade import grade
from mlcourse.course import Course
from mlcourse.grading.intake import Request
from mlcourse.grading.pipeline import ClassResults
from mlcourse.grading.standing import Standing


class GradingExporter(Exporter):
    """Grades the class when the first notebook is asked for, and keeps the texts for the rest.

    An exporter is the one hook that sees a submission before it has to be a valid notebook.
    """

    extension: str

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.file_extension = self.extension
        self.converter: BaseConverter = options["parent"]
        self._texts: dict[tuple[str, str], dict[str, str]] = {}

    @abstractmethod
    def files_for(self, course: Course, results: ClassResults, row: Standing) -> dict[str, str]:
        """Return the text for each of the student's notebooks, by the notebook's name."""

    def is_outdated(self, course: Course, name: str, student: str, notebook: Path) -> bool:
        return False

    def from_filename(self, filename: str, resources: Any = None, **_: Any) -> Any:
        course, where = Course(self.converter.coursedir), resources["nbgrader"]
        name, student = where["assignment"], where["student"]
        if (name, student) not in self._texts:
            everyone = course.directory.student_id == "*"
            self._grade(course, name, [] if everyone else [student])
        elif self.is_outdated(course, name, student, Path(filename)):
            self._grade(course, name, [student])
        text = self._texts[name, student][where["notebook"]]
        return text, resources | {"output_extension": self.extension}

    def _grade(self, course: Course, name: str, only: list[str]) -> None:
        results, _ = grade(course, name, Request(only=only, retry=True))
        for row in results.standings:
            if row.card and (not only or row.card.receipt.owner in only):
                self._texts[name, row.card.receipt.owner] = self.files_for(course, results, row)
